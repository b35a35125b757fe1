"""The parts that time real cores. Nothing else may run beside them."""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path
from statistics import geometric_mean, median

from beds import drop_in, host, netlab
from beds.cells import Cell, format_size
from beds.programs import BUILD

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

BIN = BUILD / "openmpi" / "bin"
OMPI5, MPICH5 = BUILD / "conda" / "openmpi5", BUILD / "conda" / "mpich5"
NAMES = {"ompi": "Open MPI 4", "ompi5": "Open MPI 5", "mpich5": "MPICH 5"}


def machine(_: argparse.Namespace) -> str:
    (model, *_others) = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8"))
    launchers = "mpiexec.openmpi", OMPI5 / "bin/mpiexec", MPICH5 / "bin/mpiexec"
    versions = [re.findall(r"\d+\.\d+\.\d+", output_of(x, "--version"))[0] for x in launchers]
    simgrid = re.findall(r"\d+\.\d+", output_of("smpirun", "-version"))[0]
    row = [model, str(os.cpu_count()), " and ".join(versions[:2]), versions[2], simgrid]
    return markdown("Processor|Cores|Open MPI|MPICH|SimGrid", [row], labels=5)


def applications(_: argparse.Namespace) -> str:
    table = output_of("bench/applications").strip()
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    plots.draw(
        "applications",
        "netlab: seconds (lower is better)",
        ["Placed", "Native"],
        [[f"{row[0]}, by {row[1]}", row[4].split()[0], row[2].split()[0]] for row in rows],
    )
    return table


def applications_on_fast_links(_: argparse.Namespace) -> str:
    return output_of("bench/applications", "--core-rate=1000").strip()


def long_allreduce(_: argparse.Namespace) -> str:
    cells = run_bed(netlab, "--variants auto --shapes 4x4,8x2 --ompi5", OMPI5)
    names = "auto", "tuned", "han", "ucc"
    rows = [
        [cell.scenario, number(cell.limit_us, 1000), *(time_of(cell, name, 1000) for name in names)]
        for cell in cells
    ]
    title = "netlab: milliseconds for an allreduce of 2 MiB (lower is better)"
    plots.draw("netlab", title, ["remap", "tuned", "HAN", "UCC"], [[r[0], *r[2:]] for r in rows])
    return markdown("Hosts x ranks, launch|Limit|remap|tuned|HAN|UCC", rows)


def sources_of_the_gain(_: argparse.Namespace) -> str:
    variants = {
        "ring@none": "A flat ring, in the launched order",
        "ring@auto": "The same ring, reordered",
        "auto": "`auto`",
        "auto+reproducible=on": "`auto` with `reproducible=on`",
    }
    flags = "--shapes 4x4 --placements node --peers none --variants"
    (cell,) = run_bed(netlab, flags, ",".join(variants))
    return markdown(
        "What runs|ms", [[text, time_of(cell, x, 1000)] for x, text in variants.items()]
    )


def two_links(_: argparse.Namespace) -> str:
    flags = "--shapes 4x4 --placements slot --collectives bcast --variants auto --peers tuned"
    rows = [
        [
            str(links),
            number(cell.limit_us, 1000),
            *(time_of(cell, x, 1000) for x in ("auto", "tuned")),
        ]
        for links in (1, 2)
        for cell in run_bed(netlab, flags, "--links", links)
    ]
    return markdown("Links of a host|Limit|remap|tuned", rows)


def one_host(_: argparse.Namespace) -> str:
    flags = "--collectives allreduce,bcast,alltoall,reduce,allgather,gather --variants auto"
    cells = run_bed(host, flags, "--rounds 3 --samples 5 --ompi5", OMPI5, "--mpich5", MPICH5)
    rows = [
        [
            name,
            *(f"{time_of(x, 'auto')} ({number(x.best_peer_time())})" for x in group[::2]),
            *mean_and_worst(over_peer(group, "auto")),
        ]
        for name, group in grouped(cells, lambda cell: cell.collective).items()
    ]
    sizes = "|".join(format_size(size) for size in [*dict.fromkeys(x.size for x in cells)][::2])
    return markdown(f"Collective|{sizes}|Mean ratio|Worst", rows)


def is_behind(cell: Cell) -> bool:
    return (cell.our_time() or 0) > 1.1 * (cell.best_peer_time() or 0) + 0.04


def drop_in_on_one_host(_: argparse.Namespace) -> str:
    cells = run_bed(drop_in, "--samples 5 --ompi5", OMPI5, "--mpich5", MPICH5)
    rows = []
    for scenario, group in sorted(grouped(cells, lambda cell: cell.scenario).items()):
        library, form, buffers = scenario.split(", ")
        by_name = grouped(group, lambda cell: cell.collective)
        chosen = group, by_name["allreduce"], by_name["bcast"], by_name["alltoall"]
        means = [number(geometric_mean(over_peer(some, "drop-in"))) for some in chosen]
        behind = ", ".join(
            f"{x.collective} {format_size(x.size)} ({number(*over_peer([x], 'drop-in'))})"
            for x in filter(is_behind, group)
        )
        rows.append([NAMES[library], f"{form}, {buffers}", behind or "none", *means])
    return markdown("MPI|Calls|Behind|All|Allreduce|Bcast|Alltoall", rows, labels=3)


def added_to_a_send(*flags: str) -> str:
    command = "mpiexec.openmpi", "-n", 3, "--oversubscribe", BIN / "remap", "run", *flags
    outputs = [output_of(*command, BIN / "remap-bench-wrappers") for _ in range(5)]
    pairs = [re.findall(r"MPI_Send +(\S+) +(\S+)", output)[0] for output in outputs]
    return f"{median(float(ours) - float(theirs) for theirs, ours in pairs):.0f}"


def costs(_: argparse.Namespace) -> str:
    record, report = f"--record={BUILD}/costs.mtx", f"--report={BUILD}/costs.json"
    rows = [
        ["`--place`", added_to_a_send("--place=random:1")],
        ["`--record`", added_to_a_send(record)],
        ["`--record` and `--report`", added_to_a_send(record, report)],
    ]
    return markdown("Flags|Added to a send, ns", rows)


def planning(_: argparse.Namespace) -> str:
    names = "allreduce", "bcast", "allgather", "gatherv", "alltoall", "alltoallv"
    rows = {name: [name] for name in names}
    for ranks in 16384, 262144:
        for line in output_of(BIN / "remap-bench-planning", ranks, *names).splitlines():
            name, *figures = line.split()
            rows.get(name, []).extend(figures[:2])
    return markdown("Collective|16,384 ranks: ms|MiB|262,144 ranks: ms|MiB", rows.values())
