"""netlab: real Open MPI over TCP, between network namespaces on 100 Mb/s links."""

from __future__ import annotations

import argparse
import itertools
import os
from collections.abc import Iterator

from .arguments import add_common, add_filter, add_no_network, add_prefix, sizes_for, variants_for
from .cells import WHOLE_BUFFER, Cell
from .limits import limit_us
from .programs import ENVIRONMENT, ROOT, Library, bench_options, jobs_for, run_bench

# Hosts, ranks on each, and leaf switches.
SHAPES = {"4x4": (4, 4, 1), "8x2": (8, 2, 2), "6x3": (6, 3, 2)}
MEGABITS = 100
PAYLOAD_RATE = MEGABITS * 1e6 / 8 / 1.045  # bytes a second, after Ethernet, IP and TCP headers
UCC = ("--mca", "coll_ucc_enable", "1", "--mca", "coll_ucc_priority", "100")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, "allreduce", "auto,textbook")
    add_filter(parser, "--shapes", SHAPES)
    add_filter(parser, "--placements", ("slot", "node", "shuffled"))
    add_filter(parser, "--peers", ("tuned", "han", "ucc"))
    add_no_network(parser)
    add_prefix(parser, "ompi5", "Open MPI 5 with UCC")
    parser.add_argument("--links", type=int, default=1, help="of each host, on Open MPI 4 [1]")
    parser.add_argument("--samples", type=int, default=3, help="timings in each cell [3]")


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    libraries = [
        Library("tuned", "openmpi"),
        Library("han", "ompi5", arguments.ompi5),
        Library("ucc", "ompi5", arguments.ompi5, UCC),
    ]
    for collective, shape, placement in itertools.product(
        arguments.collectives, arguments.shapes, arguments.placements
    ):
        hosts, slots, leaves = SHAPES[shape]
        scenario = f"{shape}{f' on {leaves} leaves' * (leaves > 1)}, {placement}"
        # Hosts are alike and so are leaves, so the limit does not depend on the placement.
        host_of = [rank // slots for rank in range(hosts * slots)]
        leaf_of = [host % leaves for host in host_of]
        levels = (host_of, arguments.links * PAYLOAD_RATE), (leaf_of, PAYLOAD_RATE)
        sizes = sizes_for(arguments, collective, "2M" if collective in WHOLE_BUFFER else "128K")
        cells = [Cell(scenario, collective, n, limit_us(collective, n, 0, *levels)) for n in sizes]

        ours = variants_for(arguments, collective)
        for library, variants in jobs_for(libraries, arguments.peers, ours):
            command = ["timeout", "600", str(ROOT / "bench" / "netlab"), f"-H{hosts}", f"-p{slots}"]
            command += [f"-S{leaves}", f"-P{placement}", f"-r{MEGABITS}mbit", f"-u{MEGABITS}mbit"]
            command += [
                f"-n{arguments.links}",
                "--",
                *library.options,
                str(library.bench(arguments)),
                "-w1",
                "-b1",
            ]
            command += ["-n", str(arguments.samples), *bench_options(arguments, cells, variants)]
            environment = {**ENVIRONMENT, "MPIRUN": library.program("mpirun")}
            if arguments.no_network:
                environment["REMAP_NETWORK"] = ""
            if library.prefix:  # the launcher starts its daemons by name
                environment["PATH"] = f"{library.program('')}{os.pathsep}{environment['PATH']}"
            run_bench(command, cells, variants, library.peer, environment)
        yield from cells
