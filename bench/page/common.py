"""Running a bed or a program, and making tables of what it gives."""

from __future__ import annotations

import argparse
import subprocess
from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean
from types import ModuleType

from beds.cells import BedError, Cell, ratio
from beds.programs import ENVIRONMENT, ROOT

Row = Sequence[str]


def run_bed(bed: ModuleType, *words: object) -> list[Cell]:
    """As `bench/compare BED WORDS` would. A word may be several, with blanks between."""
    parser = argparse.ArgumentParser()
    bed.add_arguments(parser)
    line = [
        part for word in words for part in (word.split() if isinstance(word, str) else [str(word)])
    ]
    cells: list[Cell] = list(bed.run(parser.parse_args(line)))
    if any(timing.fault == "wrong" for cell in cells for timing in cell.ours.values()):
        raise BedError(f"remap gave a wrong result in {bed.__name__}")
    return cells


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=ROOT, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise BedError(f"this failed: {' '.join(words)}\n{done.stdout}")
    return done.stdout


def markdown(head: str, rows: Iterable[Row], labels: int = 1) -> str:
    """The head's titles stand between bars. Columns after the `labels` hold numbers."""
    titles = head.split("|")
    rule = "|---" * labels + "|--:" * (len(titles) - labels) + "|"
    lines = [f"| {' | '.join(row)} |" for row in (titles, *rows)]
    return "\n".join([lines[0], rule, *lines[1:]])


def number(value: float | None, unit: float = 1) -> str:
    if value is None:
        return ""
    value /= unit
    return f"{value:,.{sum(value < bound for bound in (10, 100))}f}"


def time_of(cell: Cell, name: str, unit: float = 1) -> str:
    timing = cell.times().get(name)
    return timing.fault or number(timing.microseconds, unit) if timing else ""


def over_peer(cells: Iterable[Cell], name: str) -> list[float]:
    ratios = (ratio(cell.ours[name].microseconds, cell.best_peer_time()) for cell in cells)
    return [value for value in ratios if value]


def mean_and_worst(ratios: Sequence[float]) -> list[str]:
    return [number(geometric_mean(ratios)), number(max(ratios))] if ratios else ["", ""]


def grouped(cells: Iterable[Cell], key: Callable[[Cell], str]) -> dict[str, list[Cell]]:
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return groups
