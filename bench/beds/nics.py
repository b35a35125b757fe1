"""SimGrid: hosts with several NICs, or many ranks, on a network without slow uplinks."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from . import simgrid
from .arguments import add_common, sizes_for
from .cells import WHOLE_BUFFER, Cell
from .cluster import LINK_RATE, Level


@dataclass
class Flat:
    """SimGrid gives a host one link. So each NIC is a simulated host with an equal run of the
    ranks, and those of one host are joined by memory."""

    hosts: int
    ranks_per_host: int
    nics: int

    @property
    def host_of(self) -> list[int]:
        ranks = range(self.hosts * self.ranks_per_host)
        return [rank * self.nics // self.ranks_per_host for rank in ranks]

    def levels(self) -> list[Level]:
        used = min(self.nics, self.ranks_per_host)
        return [([end // self.nics for end in self.host_of], used * LINK_RATE)]

    def route(self, source: int, target: int) -> str:
        links = f'<link_ctn id="nic{source}" direction="UP"/>'
        links += f'<link_ctn id="nic{target}" direction="DOWN"/>'
        if source // self.nics == target // self.nics:
            links = '<link_ctn id="memory"/>'
        return f'<route src="n{source}" dst="n{target}" symmetrical="NO">{links}</route>'

    def platform(self) -> str:
        ends = range(self.hosts * self.nics)
        nic = f'bandwidth="{LINK_RATE:.0f}Bps" latency="0.5us" sharing_policy="SPLITDUPLEX"'
        lines = [
            "<?xml version='1.0'?>",
            '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
            '<platform version="4.1"><zone id="cluster" routing="Full">',
            *(f'<host id="n{end}" speed="1Gf" core="{self.ranks_per_host}"/>' for end in ends),
            '<link id="memory" bandwidth="40GBps" latency="0.2us" sharing_policy="FATPIPE"/>',
            *(f'<link id="nic{end}" {nic}/>' for end in ends),
            *itertools.starmap(self.route, itertools.product(ends, ends)),
            "</zone></platform>\n",
        ]
        return "\n".join(lines)

    def topology_conf(self) -> str:
        return ""

    def settings(self) -> list[str]:
        return [
            f"hosts={self.hosts}",
            f"topology=core:{self.ranks_per_host}",
            f"links-per-host={self.nics}",
            f"link-bandwidth={self.nics * LINK_RATE / 1e9}GB/s",
        ]


def parse_shapes(text: str) -> list[Flat]:
    try:
        return [Flat(*map(int, shape.split("x"))) for shape in text.split(",")]
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 16x4x4") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, "bcast,reduce,allreduce,allgather", "auto")
    parser.add_argument(
        "--shapes",
        type=parse_shapes,
        default="16x4x4",
        metavar="LIST",
        help="each as hosts, ranks of a host and NICs of a host [%(default)s]",
    )
    simgrid.add_simulator(parser, "none")
    parser.set_defaults(no_network=True)


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    given = arguments.set
    for collective, job in itertools.product(arguments.collectives, arguments.shapes):
        arguments.set = [*job.settings(), *given]
        block = (16 << 20) // len(job.host_of)
        default = "4M,16M" if collective in WHOLE_BUFFER else str(block)
        scenario = f"{job.hosts} x {job.ranks_per_host}, {job.nics} NICs"
        yield from simgrid.run_job(
            arguments, job, scenario, collective, sizes_for(arguments, collective, default)
        )
