"""Real cores of one host: the default drop-in beside the MPI library, taking turns in one job."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

from .arguments import add_common, add_filter, add_prefix, sizes_for
from .cells import BedError, Cell, Timing, ratio
from .host import find_tool
from .programs import Library, bench_options, run_bench

SIZES = "8,64,1K,4K,16K,64K,256K,1M,4M"
FORMS: dict[str, list[str]] = {"blocking": [], "nonblocking": ["--nonblocking"]}
BUFFERS: dict[str, list[str]] = {"untouched": [], "touched": ["--touch", "--root=rotate"]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, "all", "native")
    add_filter(parser, "--peers", ("ompi", "ompi5", "mpich5"))
    add_filter(parser, "--forms", FORMS)
    add_filter(parser, "--buffers", BUFFERS)
    add_prefix(parser, "ompi5", "Open MPI 5")
    add_prefix(parser, "mpich5", "MPICH 5")
    parser.add_argument("--ranks", type=int, default=2, help="at most one a core [2]")
    parser.add_argument("--samples", type=int, default=9, help="timings in each job [9]")
    parser.add_argument("--rounds", type=int, default=3, help="jobs for each cell [3]")


def run_job(
    arguments: argparse.Namespace, library: Library, collective: str, form: str, buffers: str
) -> list[Cell]:
    bench: Path = library.bench(arguments)
    scenario = f"{library.peer}, {form}, {buffers}"
    cells = [Cell(scenario, collective, size) for size in sizes_for(arguments, collective, SIZES)]
    variants = ["pmpi", "native"]
    command = ["timeout", "600", library.program("mpiexec"), "-n", str(arguments.ranks)]
    command += ["--bind-to", "core", str(find_tool(bench, builds=not arguments.bench)), "run"]
    command += [f"--{setting}" for setting in arguments.set]
    command += [str(bench), "-n", str(arguments.samples)]
    command += [*bench_options(arguments, cells, variants), *FORMS[form], *BUFFERS[buffers]]
    run_bench(command, cells, variants, library.peer)
    for cell in cells:  # the MPI_ names are the drop-in's
        native = cell.ours.get("pmpi", Timing(fault="failed"))
        cell.ours, cell.peers = {"drop-in": cell.peers[library.peer]}, {"native": native}
    return cells


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    if arguments.rounds < 1:
        raise BedError("--rounds must be at least 1")
    libraries = [
        Library("ompi", "openmpi"),
        Library("ompi5", "ompi5", arguments.ompi5),
        Library("mpich5", "mpich5", arguments.mpich5),
    ]
    libraries = [
        x for x in libraries if x.peer in arguments.peers and (x.prefix or x.peer == "ompi")
    ]
    for job in itertools.product(
        libraries, arguments.collectives, arguments.forms, arguments.buffers
    ):
        for alike in zip(*(run_job(arguments, *job) for _ in range(arguments.rounds))):
            # The job with the median ratio, unless one has a fault.
            ranked = sorted(alike, key=lambda x: ratio(x.our_time(), x.best_peer_time()) or 0)
            yield ranked[len(ranked) // 2] if ranked[0].our_time() else ranked[0]
