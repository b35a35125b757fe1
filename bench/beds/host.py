"""Real cores of one host, a rank bound to each."""

from __future__ import annotations

import argparse
import functools
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from .arguments import add_common, add_filter, add_prefix, sizes_for, variants_for
from .cells import BedError, Cell, Timing
from .netlab import UCC
from .programs import ENVIRONMENT, Library, bench_options, jobs_for, run_bench

DROP_IN = "drop-in"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, "allreduce,bcast,alltoall", f"auto,{DROP_IN}")
    add_filter(parser, "--peers", ("ompi", "ompi5", "ucc", "mpich5"))
    add_prefix(parser, "ompi5", "Open MPI 5 with UCC")
    add_prefix(parser, "mpich5", "MPICH 5")
    parser.add_argument("--ranks", type=int, default=2, help="at most one a core [2]")
    parser.add_argument("--samples", type=int, default=7, help="timings in each job [7]")
    parser.add_argument("--rounds", type=int, default=5, help="jobs of each library, in turns [5]")
    parser.add_argument(
        "--untouched",
        action="store_true",
        help="call back to back with the root of --root; by default the inputs are written before"
        " each call, the results are read after it, and the root rotates",
    )


@functools.cache
def find_tool(bench: Path, builds: bool) -> Path:
    """The remap tool that belongs to a remap-bench."""
    make = ["cmake", "--build", str(bench.parents[1]), "--target", "remap-cli"]
    if builds and subprocess.run(make, env=ENVIRONMENT, capture_output=True).returncode:
        raise BedError(f"the build failed: {' '.join(make)}")
    if not bench.with_name("remap").exists():
        raise BedError(f"the variant {DROP_IN} needs the remap tool beside {bench}")
    return bench.with_name("remap")


def run_job(
    arguments: argparse.Namespace,
    library: Library,
    cells: Sequence[Cell],
    variants: Sequence[str],
    prefix: Sequence[str] = (),
) -> None:
    command = ["timeout", "600", library.program("mpiexec"), "-n", str(arguments.ranks)]
    command += ["--bind-to", "core", *library.options, *prefix, str(library.bench(arguments))]
    command += ["-n", str(arguments.samples), *bench_options(arguments, cells, variants)]
    command += [] if arguments.untouched else ["--touch", "--root=rotate"]
    run_bench(command, cells, variants, DROP_IN if prefix else library.peer)


def run_round(arguments: argparse.Namespace, collective: str, tool: Path | None) -> list[Cell]:
    libraries = [
        Library("ompi", "openmpi"),
        Library("ompi5", "ompi5", arguments.ompi5),
        Library("ucc", "ompi5", arguments.ompi5, UCC),
        Library("mpich5", "mpich5", arguments.mpich5),
    ]
    sizes = sizes_for(arguments, collective, "8,64,512,4K,32K,256K,2M,16M")
    cells = [Cell(f"{arguments.ranks} ranks", collective, size) for size in sizes]
    ours = [variant for variant in variants_for(arguments, collective) if variant != DROP_IN]
    for library, variants in jobs_for(libraries, arguments.peers, ours):
        run_job(arguments, library, cells, variants)
    if tool:
        settings = [f"--{setting}" for setting in ("warm-up-calls=0", *arguments.set)]
        run_job(arguments, libraries[0], cells, ["native"], [str(tool), "run", *settings])
        for cell in cells:
            cell.ours[DROP_IN] = cell.peers.pop(DROP_IN)
    return cells


def typical(timings: Sequence[Timing]) -> Timing:
    """The median one, unless any has a fault."""
    ranked = sorted(timings, key=lambda timing: timing.microseconds or 0)
    return ranked[0] if ranked[0].fault else ranked[len(ranked) // 2]


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    if arguments.rounds < 1:
        raise BedError("--rounds must be at least 1")
    tool = None
    if DROP_IN in arguments.variants.split(","):
        tool = find_tool(Library("ompi", "openmpi").bench(arguments), builds=not arguments.bench)
    for collective in arguments.collectives:
        # A job's times depend on the pages that it gets, and on what else the host is doing.
        rounds = [run_round(arguments, collective, tool) for _ in range(arguments.rounds)]
        for alike in zip(*rounds):
            cell = alike[0]
            cell.ours = {name: typical([c.ours[name] for c in alike]) for name in cell.ours}
            cell.peers = {name: typical([c.peers[name] for c in alike]) for name in cell.peers}
            yield cell
