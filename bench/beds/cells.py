"""What a bed measures: a cell is one collective at one size in one scenario."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

WHOLE_BUFFER = ("allreduce", "bcast", "reduce", "scan", "exscan")
GATHERS = ("gather", "gatherv", "scatter", "scatterv")
SHARES = ("allgather", "allgatherv", "reduce_scatter", "reduce_scatter_block")
EXCHANGES = ("alltoall", "alltoallv", "alltoallw")
COLLECTIVES = (*WHOLE_BUFFER, *SHARES, *GATHERS, *EXCHANGES, "barrier")

UNITS = {"G": 1 << 30, "M": 1 << 20, "K": 1 << 10}


class BedError(Exception):
    """A fault whose message is all that the user needs."""


@dataclass
class Timing:
    microseconds: float | None = None  # None if, and only if, there is a fault
    fault: str = ""
    ran: str = ""
    verified: bool = False
    spread: float = 0.0
    predicted_us: float = 0.0
    setup_us: float = 0.0
    mean_us: float = 0.0
    last_us: float = 0.0


@dataclass
class Cell:
    scenario: str
    collective: str
    size: int
    limit_us: float | None = None
    ours: dict[str, Timing] = field(default_factory=dict)  # the first is the one that is judged
    peers: dict[str, Timing] = field(default_factory=dict)

    def times(self) -> dict[str, Timing]:
        return {**self.peers, **self.ours}

    def our_time(self) -> float | None:
        return next((timing.microseconds for timing in self.ours.values()), None)

    def best_peer_time(self) -> float | None:
        return min((t.microseconds for t in self.peers.values() if t.microseconds), default=None)

    def reordering_gain(self) -> float | None:
        """One algorithm's time in the given order, over its time when mapped."""
        for name, given in self.ours.items():
            mapped = self.ours.get(name.removesuffix("@none") + "@auto")
            if name.endswith("@none") and mapped:
                return ratio(given.microseconds, mapped.microseconds)
        return None


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def group_by_collective(cells: Iterable[Cell]) -> dict[str, list[Cell]]:
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.collective, []).append(cell)
    return groups


def parse_sizes(text: str) -> list[int]:
    return [
        int(item[:-1]) * UNITS[item[-1]] if item[-1:] in UNITS else int(item)
        for item in text.upper().split(",")
    ]


def format_size(size: int) -> str:
    whole = (f"{size // unit}{name}" for name, unit in UNITS.items() if size and not size % unit)
    return next(whole, str(size))
