"""SimGrid: a seeded sample of networks that nobody has described, where remap must measure."""

from __future__ import annotations

import argparse
import dataclasses
import os
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from . import cluster, simgrid
from .arguments import add_common
from .cells import WHOLE_BUFFER, Cell, Timing, parse_sizes
from .limits import limit_us

HOSTS = (8, 12, 16, 24, 32, 48, 64, 100, 128)
RANKS_PER_HOST = (1, 2, 8)
RATES = (12.5, 25, 50)  # GB/s
LATENCIES = (0.3, 0.5, 1, 2, 4)  # microseconds
UPLINKS = {"flat": cluster.HOSTS_PER_LEAF, "tapered": cluster.UPLINKS}
SIZES = {
    "allreduce": "8,512,8K,64K,256K,1M,4M",
    "allgather": "8,512,8K,64K",
    "alltoall": "8,512,8K",
    "bcast": "128K,1M,4M",
}
# What the simulator can repeat in under a minute: bytes in all ranks' buffers, and ranks where each
# may send to each.
BYTES_MOST = 256 << 20
RANKS_MOST = {"allreduce": 512, "bcast": 512, "allgather": 256, "alltoall": 64}
CALLS = 30
DISTURBED_CALLS = 60

Item = TypeVar("Item")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, ",".join(SIZES), "drop-in")
    simgrid.add_simulator(parser, "ompi")
    parser.add_argument("--cells", type=int, default=100, help="how many to draw [100]")
    parser.add_argument("--ranks", type=int, default=512, help="the most in a cell [512]")
    parser.add_argument("--seed", type=int, default=1, help="of the sample [1]")
    parser.add_argument(
        "--disturbed",
        action="store_true",
        help="let ranks be late and stall while remap measures; the peer is the route that it"
        " keeps when they do not",
    )
    parser.set_defaults(no_network=True)


def draw_one(generator: random.Random, items: Sequence[Item]) -> Item:
    return items[int(generator.random() * len(items))]  # the same in every Python


def draw(arguments: argparse.Namespace) -> Iterator[tuple[cluster.Job, Cell]]:
    generator = random.Random(arguments.seed)
    while True:
        collective = draw_one(generator, arguments.collectives)
        size = draw_one(generator, arguments.sizes or parse_sizes(SIZES.get(collective, "8,64K")))
        hosts, each = draw_one(generator, HOSTS), draw_one(generator, RANKS_PER_HOST)
        rate, latency = draw_one(generator, RATES), draw_one(generator, LATENCIES)
        kind = draw_one(generator, list(UPLINKS))
        ranks = hosts * each
        total = size * ranks * (1 if collective in WHOLE_BUFFER else ranks)
        most = min(RANKS_MOST.get(collective, 64), max(arguments.ranks, HOSTS[0]))
        if ranks > most or (total > BYTES_MOST and not arguments.sizes):
            continue
        job = cluster.place_ranks([each] * hosts, "block")
        job = dataclasses.replace(job, rate=rate * 1e9, latency_us=latency, uplinks=UPLINKS[kind])
        scenario = f"{hosts} x {each}, {rate} GB/s, {latency} us, {kind}"
        limit = limit_us(collective, size, arguments.root, *job.levels())
        yield job, Cell(scenario, collective, size, limit)


def simulate(arguments: argparse.Namespace, job: cluster.Job, cell: Cell, *options: str) -> Timing:
    variant = arguments.variants.split(",")[0]
    simgrid.simulate(arguments, job, [cell], [variant], "ompi", ["--no-verify", *options])
    return cell.ours.pop(variant)


def measure(arguments: argparse.Namespace, job: cluster.Job, cell: Cell) -> Cell:
    quiet = simulate(arguments, job, cell, "--warmups=0", f"--samples={CALLS}")
    kept = dataclasses.replace(quiet, microseconds=quiet.last_us or None)
    if arguments.disturbed:
        options = [f"--warmups={DISTURBED_CALLS}", f"--disturb={max(1000 * quiet.last_us, 1):.0f}"]
        cell.ours["disturbed"] = simulate(arguments, job, cell, *options)
        cell.peers["undisturbed"] = kept
        return cell
    for selector in arguments.peers:
        simgrid.add_peer(arguments, job, cell, selector)
    # Simulated calls repeat exactly, and the next look is hundreds of calls away.
    mean = (CALLS * quiet.mean_us + (100 - CALLS) * quiet.last_us) / 100
    cell.ours[f"call {CALLS}"] = kept
    cell.ours["first 100"] = dataclasses.replace(quiet, microseconds=mean or None)
    return cell


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    arguments.bench = arguments.bench or simgrid.build_bench()
    sample = [pair for _, pair in zip(range(arguments.cells), draw(arguments))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(lambda pair: measure(arguments, *pair), sample)
