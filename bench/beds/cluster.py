"""The simulated cluster: hosts of 8 cores, 8 to a leaf switch, with a 4:1 taper above that."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

HOSTS_PER_LEAF = 8
UPLINKS = 2
LINK_RATE = 12.5e9  # bytes a second: 100 Gb/s

# How many ranks each host holds.
SHAPES = {
    "256": [8] * 32,
    "240": [8] * 30,
    "uneven": [(8, 5, 7, 3, 8, 6, 2)[host % 7] for host in range(32)],
    "one-per-host": [1] * 32,
    "2048": [8] * 256,
    "small": [3, 2] * 5,
    "dense": [32] * 2,
}
PLACEMENTS = ("block", "round-robin", "scattered", "shuffled")


Item = TypeVar("Item")
Level = tuple[Sequence[int], float]  # each rank's group, and the bytes a second of a group's link


class Simulated(Protocol):
    """A job on any simulated network."""

    @property
    def host_of(self) -> list[int]:
        """For each rank. Host i is called ni."""

    def levels(self) -> list[Level]:
        """The links that limit a call."""

    def platform(self) -> str:
        """The network for SimGrid."""

    def topology_conf(self) -> str:
        """The network for remap."""


def hostfile(job: Simulated) -> str:
    return "".join(f"n{host}\n" for host in job.host_of)


def shuffled(items: Sequence[Item]) -> list[Item]:
    generator = random.Random(1)  # random(), unlike shuffle(), is the same in every Python
    return sorted(items, key=lambda _: generator.random())


def cluster_platform(
    hosts: int, topology: str, parameters: str, rate: float = LINK_RATE, latency_us: float = 0.5
) -> str:
    return f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="n" suffix="" radical="0-{hosts - 1}"
           speed="1Gf" core="8" bw="{rate:.0f}Bps" lat="{latency_us}us"
           sharing_policy="SPLITDUPLEX"
           topology="{topology}" topo_parameters="{parameters}"
           loopback_bw="40GBps" loopback_lat="0.2us"/>
</platform>
"""


@dataclass
class Job:
    leaves: int
    host_of: list[int]  # for each rank
    rate: float = LINK_RATE
    latency_us: float = 0.5
    uplinks: int = UPLINKS

    def leaf_of(self) -> list[int]:
        return [host // HOSTS_PER_LEAF for host in self.host_of]

    def levels(self) -> list[Level]:
        return [(self.host_of, self.rate), (self.leaf_of(), self.uplinks * self.rate)]

    def platform(self) -> str:
        hosts, shape = self.leaves * HOSTS_PER_LEAF, f"{HOSTS_PER_LEAF},{self.leaves}"
        parameters = f"2;{shape};1,{self.uplinks};1,1"
        return cluster_platform(hosts, "FAT_TREE", parameters, self.rate, self.latency_us)

    def topology_conf(self) -> str:
        firsts = range(0, self.leaves * HOSTS_PER_LEAF, HOSTS_PER_LEAF)
        lines = [
            f"SwitchName=leaf{leaf} Nodes=n[{first}-{first + HOSTS_PER_LEAF - 1}]\n"
            for leaf, first in enumerate(firsts)
        ]
        return "".join(lines) + f"SwitchName=spine Switches=leaf[0-{self.leaves - 1}]\n"


def place(shape: str, placement: str) -> Job:
    return place_ranks(SHAPES[shape], placement)


def place_ranks(counts: Sequence[int], placement: str) -> Job:
    """Block fills host after host, and round-robin deals a rank to each in turn. Scattered fills
    hosts too, but takes each from the next leaf. Shuffled is any order at all."""
    hosts = list(range(len(counts)))
    if placement == "scattered":
        hosts.sort(key=lambda host: host % HOSTS_PER_LEAF)
    slots = [(host, slot) for host in hosts for slot in range(counts[host])]
    if placement == "round-robin":
        slots.sort(key=lambda pair: pair[1])
    if placement == "shuffled":
        slots = shuffled(slots)
    return Job(-(-len(counts) // HOSTS_PER_LEAF), [host for host, _ in slots])
