"""The parts whose figures are simulated or computed, and so are the same in every run."""

from __future__ import annotations

import argparse
import re
from statistics import median

from beds import allocations, nics, probe, simgrid, unknown
from beds.cells import EXCHANGES, WHOLE_BUFFER, BedError, Cell, format_size, ratio

from . import plots
from .common import (
    grouped,
    markdown,
    mean_and_worst,
    number,
    output_of,
    over_peer,
    run_bed,
    time_of,
)
from .real import BIN

COMPARED = (
    "allreduce bcast reduce allgather allgatherv reduce_scatter_block gather gatherv scatter"
    " scatterv alltoall alltoallv scan barrier"
)


def over_limit(cell: Cell) -> float | None:
    return ratio(cell.our_time(), cell.limit_us)


def unknown_networks(_: argparse.Namespace) -> str:
    cells = run_bed(unknown)
    groups = {**grouped(cells, lambda cell: cell.collective), "All": cells}
    rows = [
        [
            name,
            str(len(over_peer(group, "call 30"))),
            *mean_and_worst(over_peer(group, "call 30")),
            *mean_and_worst(over_peer(group, "first 100")),
        ]
        for name, group in groups.items()
    ]
    return markdown("Collective|Cells|Call 30: mean|Worst|First 100: mean|Worst", rows)


def disturbed_networks(_: argparse.Namespace) -> str:
    ratios = over_peer(run_bed(unknown, "--disturbed --cells 40 --ranks 64"), "disturbed")
    row = [str(len(ratios)), str(sum(value <= 1.1 for value in ratios)), *mean_and_worst(ratios)]
    return markdown("Cells|Within 10%|Mean|Worst", [row], labels=0)


def every_collective(_: argparse.Namespace) -> str:
    rows = []
    for name in COMPARED.split():
        sizes = "8,4K,1M" if name in WHOLE_BUFFER else "8,256" if name in EXCHANGES else "8,4K"
        flags = "--variants auto --peers ompi,mpich --placements block,round-robin --cpu-seconds 30"
        cells = run_bed(simgrid, flags, "--collectives", name, "--sizes", sizes)
        groups = grouped(cells, lambda cell: cell.scenario).values()
        pairs = [text for group in groups for text in mean_and_worst(over_peer(group, "auto"))]
        rows.append([name, *pairs, f"{len(over_peer(cells, 'auto'))} of {len(cells)}"])
    title = "SimGrid, 256 ranks: remap's mean time over the best peer's (lower is better)"
    means = [[row[0], row[1], row[3]] for row in rows if row[1] and row[3]]
    plots.draw("simgrid", title, ["By slot", "By node"], means, mark=1)
    return markdown("Collective|By slot: mean|Worst|By node: mean|Worst|Cells compared", rows)


def real_allocations(arguments: argparse.Namespace) -> str:
    if not arguments.allocations:
        raise BedError("this part needs --allocations")
    common = "--cpu-seconds 60 --file", arguments.allocations
    cells = run_bed(allocations, *common, "--collectives bcast")
    cells += run_bed(allocations, *common, "--collectives allreduce,allgather --every 4")
    rows = []
    for name, group in grouped(cells, lambda cell: cell.collective).items():
        ratios = [value for cell in group if (value := over_limit(cell))]
        spread = map(number, (min(ratios), median(ratios), max(ratios)))
        rows.append([name, f"{len(ratios)} of {len(group)}", *spread])
    return markdown("Collective|Jobs simulated|Least|Median|Most", rows)


def several_nics(_: argparse.Namespace) -> str:
    cells = run_bed(nics)
    cells += run_bed(nics, "--collectives gather --sizes 64K")
    others = run_bed(nics, "--collectives bcast --sizes 4M --shapes 16x4x2,16x2x4,8x16x4 --root 5")
    for cell in others:
        cell.scenario += ", root 5"
    rows = [
        [
            x.scenario,
            f"{x.collective}, {format_size(x.size)}",
            number(x.limit_us),
            time_of(x, "auto"),
        ]
        for x in cells + others
    ]
    return markdown("Hosts x ranks|Call|Limit|remap", rows, labels=2)


def uneven_exchanges(_: argparse.Namespace) -> str:
    common = "--collectives alltoallv --cpu-seconds 60"
    cells = run_bed(
        nics, common, "--shapes 4x32x1 --sizes 8,64,256,2K --blocks uneven --peers ompi,mpich"
    )
    rows = [
        ["4 x 32", format_size(x.size), time_of(x, "auto"), number(x.best_peer_time())]
        for x in cells
    ]
    (cell,) = run_bed(nics, common, "--shapes 8x64x1 --sizes 8 --blocks uneven,skewed")
    rows.append(["8 x 64", "8, and one of 64K", time_of(cell, "auto"), "not simulated"])
    return markdown("Hosts x ranks|Bytes of a block|remap|Best peer", rows, labels=2)


def set_up(_: argparse.Namespace) -> str:
    rows = [
        [cell.scenario, time_of(cell, "probe=off", 1000), time_of(cell, "probe=on", 1000)]
        for cell in run_bed(probe, "--hosts 64,256")
    ]
    return markdown("Job|ms|With `probe=on`", rows)


def mapping(arguments: argparse.Namespace) -> str:
    networks = ["--networks", arguments.networks] if arguments.networks else []
    output = output_of(BIN / "remap-bench-mapping", *networks, "irregular")
    found = re.findall(r"geometric mean of +(\d+), (.*?) +([\d.na-]+) +([\d.]+) +([\d.]+)", output)
    rows = [[name, cases, ours, auto] for cases, name, _heuristic, ours, auto in found]
    return markdown("Workloads|Cases|`auto` without Scotch|`auto`", rows)
