"""The results as Markdown and as CSV."""

from __future__ import annotations

import csv
import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from .cells import Cell, Timing, format_size, group_by_collective, ratio

LEGEND = """\
Times are in microseconds. The limit is the busiest link's bytes over its bandwidth. The ratios
"over best peer" and "over limit" are of the first remap variant's time, so lower is better.
"Reordering" is a flat algorithm's time in the given order over its time when mapped."""


def over_best_peer(cell: Cell) -> float | None:
    return ratio(cell.our_time(), cell.best_peer_time())


def over_limit(cell: Cell) -> float | None:
    return ratio(cell.our_time(), cell.limit_us)


RATIOS: dict[str, Callable[[Cell], float | None]] = {
    "over best peer": over_best_peer,
    "over limit": over_limit,
    "reordering": Cell.reordering_gain,
}


def format_number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.{sum(value < bound for bound in (1, 10, 1000))}f}"


def format_ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def lay_out(rows: Sequence[dict[str, str]]) -> str:
    """An aligned Markdown table, without the columns that are empty throughout."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    columns = [[name, "--:", *(row.get(name, "") for row in rows)] for name in names]
    columns = [column for column in columns if any(column[2:])]
    padded = [[text.rjust(max(map(len, column))) for text in column] for column in columns]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded))


def cell_row(cell: Cell) -> dict[str, str]:
    return {
        "scenario": cell.scenario,
        "bytes": format_size(cell.size),
        "limit": format_number(cell.limit_us),
        **{name: t.fault or format_number(t.microseconds) for name, t in cell.times().items()},
        **{name: format_ratio(compute(cell)) for name, compute in RATIOS.items()},
        "ran": next((timing.ran for timing in cell.ours.values()), ""),
    }


def summary_row(collective: str, cells: Sequence[Cell]) -> dict[str, str]:
    compared = [(value, cell) for cell in cells if (value := over_best_peer(cell))]
    row = {"collective": collective, "cells compared": f"{len(compared)} of {len(cells)}"}
    if compared:
        worst, where = max(compared, key=lambda pair: pair[0])
        mean = geometric_mean(value for value, _ in compared)
        row["over best peer, geometric mean"] = f"{mean:.2f} ({1 / mean:.2f}x the speed)"
        row["worst cell"] = f"{worst:.2f} ({where.scenario}, {format_size(where.size)})"
    if bounded := [(value, cell) for cell in cells if (value := over_limit(cell))]:
        worst, where = max(bounded, key=lambda pair: pair[0])
        row["over limit, median"] = format_ratio(median(value for value, _ in bounded))
        row["worst over limit"] = f"{worst:.2f} ({where.scenario}, {format_size(where.size)})"
    if gains := [gain for cell in cells if (gain := cell.reordering_gain())]:
        row["reordering, geometric mean"] = format_ratio(geometric_mean(gains))
    return row


def overall_row(name: str, cells: Sequence[Cell]) -> dict[str, str]:
    pairs = [
        (ours, theirs, cell)
        for cell in cells
        if name in cell.ours
        and (ours := cell.ours[name].microseconds)
        and (theirs := cell.best_peer_time())
    ]
    row = {"variant": name, "cells compared": f"{len(pairs)} of {len(cells)}"}
    if pairs:
        ours, theirs, where = max(pairs, key=lambda pair: pair[0] / pair[1])
        place = f"{where.collective}, {where.scenario}, {format_size(where.size)}"
        row["geometric mean"] = format_ratio(geometric_mean(a / b for a, b, _ in pairs))
        row["worst cell"] = f"{ours / theirs:.2f} ({place})"
        row["over 10% plus 40 ns behind"] = str(sum(a > 1.1 * b + 0.04 for a, b, _ in pairs))
    return row


def markdown(title: str, cells: Sequence[Cell]) -> str:
    groups = group_by_collective(cells)
    parts = [f"# {title}", LEGEND]
    for collective, group in groups.items():
        parts += [f"## {collective}", lay_out([cell_row(cell) for cell in group])]
    parts += ["## Summary", lay_out([summary_row(*item) for item in groups.items()])]
    names = dict.fromkeys(name for cell in cells for name in cell.ours)
    parts += ["## All cells, over best peer", lay_out([overall_row(name, cells) for name in names])]
    return "\n\n".join(parts) + "\n"


def write_csv(cells: Sequence[Cell], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        measures = [field.name for field in dataclasses.fields(Timing)]
        writer.writerow(["collective", "scenario", "bytes", "limit_us", "side", "name", *measures])
        for cell in cells:
            where = [cell.collective, cell.scenario, cell.size, cell.limit_us]
            for side, timings in ("peer", cell.peers), ("remap", cell.ours):
                for name, timing in timings.items():
                    writer.writerow([*where, side, name, *dataclasses.astuple(timing)])
