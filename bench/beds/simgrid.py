"""SimGrid: a simulated fat tree. The peers are SimGrid's models of four libraries' selections."""

from __future__ import annotations

import argparse
import dataclasses
import functools
import hashlib
import itertools
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import cluster
from .arguments import add_common, add_filter, add_no_network, sizes_for, variants_for
from .cells import EXCHANGES, WHOLE_BUFFER, BedError, Cell, Timing
from .limits import limit_us
from .programs import BUILD, ENVIRONMENT, bench_options, build, run_bench

SELECTORS = ("ompi", "mpich", "mvapich2", "impi")
MODEL = (
    "--cfg=smpi/simulate-computation:no",
    "--cfg=network/model:CM02",
    "--cfg=network/crosstraffic:0",
    "--cfg=smpi/wtime:0",
    # 0.2 us a message; without it a flat fan-out is free.
    *(f"--cfg=smpi/{overhead}:0:2e-7:0" for overhead in ("os", "ois", "or")),
)
# For remap's own set-up. The selectors' first broadcast costs the simulator p * p messages.
PLAIN_SETUP = {"bcast": "--cfg=smpi/bcast:binomial_tree", "allgather": "--cfg=smpi/allgather:bruck"}
VERIFIED_BYTES = 256 << 20  # all ranks live in one process; beyond this they share their buffers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common(parser, "allreduce,bcast,allgather", "auto,textbook")
    add_filter(parser, "--shapes", cluster.SHAPES, "256")
    add_filter(parser, "--placements", cluster.PLACEMENTS)
    add_no_network(parser)
    add_simulator(parser, "all")


def add_simulator(parser: argparse.ArgumentParser, peers: str) -> None:
    add_filter(parser, "--peers", SELECTORS, peers)
    parser.add_argument(
        "--cache",
        type=Path,
        default=os.environ.get("BENCH_CACHE", BUILD / "simgrid-cache"),
        help="keeps the peers' times, which never change [$BENCH_CACHE or build/simgrid-cache]",
    )
    parser.add_argument(
        "--cached-only", action="store_true", help="leave out peers that the cache lacks"
    )
    parser.add_argument(
        "--cpu-seconds", type=int, default=600, help="give up on a simulation after this [600]"
    )


def default_sizes(collective: str) -> str:
    if collective in WHOLE_BUFFER:
        return "8,64,512,4K,32K,256K,1M,4M,16M"
    return "8,64,256,2K,16K" if collective in EXCHANGES else "8,64,512,4K,16K,64K"


def is_verified(job: cluster.Simulated, cell: Cell) -> bool:
    ranks = len(job.host_of)
    return cell.size * ranks * (1 if cell.collective in WHOLE_BUFFER else ranks) <= VERIFIED_BYTES


def build_bench() -> Path:
    return build("simgrid", "-DCMAKE_C_COMPILER=smpicc", "-DREMAP_SIMGRID=ON")


def simulate(
    arguments: argparse.Namespace,
    job: cluster.Simulated,
    cells: Sequence[Cell],
    variants: Sequence[str],
    selector: str,
    options: Sequence[str] = (),
) -> None:
    """With `options` for remap-bench, remap may try the MPI library, which is left as it is."""
    bench = arguments.bench or build_bench()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 2 // 3
    with tempfile.TemporaryDirectory(prefix="remap-simgrid-") as folder:
        Path(folder, "platform.xml").write_text(job.platform())
        Path(folder, "hosts").write_text(cluster.hostfile(job))
        Path(folder, "topology.conf").write_text(job.topology_conf())
        command = ["prlimit", f"--cpu={arguments.cpu_seconds}:", f"--data={memory}", "--core=0"]
        command += ["smpirun", "-np", str(len(job.host_of))]
        command += ["-platform", f"{folder}/platform.xml", "-hostfile", f"{folder}/hosts", *MODEL]
        command += [f"--cfg=smpi/coll-selector:{selector}", "--cfg=contexts/stack-size:1024"]
        command += ["--log=root.thres:error"]
        if variants == ["native"]:  # only libremap has globals, and a copy for each rank is slow
            command.append("-no-privatize")
        else:
            tried = cells[0].collective if options else ""
            command += [option for name, option in PLAIN_SETUP.items() if name != tried]
        command.append(str(Path(bench).resolve()))
        if not arguments.no_network:
            command.append(f"--set=network={folder}/topology.conf")
        command += bench_options(arguments, cells, variants)
        if not is_verified(job, cells[0]):
            command.append("--no-verify")
            if "native" not in variants:  # such calls are the slowest to simulate, so make only one
                command.append("--warmups=0")
        run_bench(
            [*command, *options], cells, variants, selector, {**ENVIRONMENT, "TMPDIR": folder}
        )


@functools.cache
def simgrid_version() -> str:
    return subprocess.run(["smpirun", "-version"], capture_output=True, text=True).stdout


def add_peer(
    arguments: argparse.Namespace, job: cluster.Simulated, cell: Cell, selector: str
) -> None:
    """One cell to a simulation, since some of the models crash on some jobs."""
    call = arguments.root, *arguments.blocks
    setting = repr((simgrid_version(), MODEL, job.platform(), job.host_of, *call))
    digest = hashlib.sha256(setting.encode()).hexdigest()[:16]
    path = arguments.cache / digest / f"{cell.collective}-{cell.size}-{selector}.json"
    if path.exists():
        kept = json.loads(path.read_text())
        cell.peers[selector] = Timing(**kept["timing"])
        if cell.peers[selector].fault != "timeout" or kept["cpu_seconds"] >= arguments.cpu_seconds:
            return
    if arguments.cached_only:
        cell.peers.setdefault(selector, Timing(fault="not run"))
        return

    simulate(arguments, job, [cell], ["native"], selector)
    if cell.peers[selector].fault == "failed":  # most likely this machine's fault, not the model's
        return
    timing = dataclasses.asdict(cell.peers[selector])
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{threading.get_native_id()}")
    draft.write_text(json.dumps({"timing": timing, "cpu_seconds": arguments.cpu_seconds}))
    draft.replace(path)


def run(arguments: argparse.Namespace) -> Iterator[Cell]:
    for collective, shape in itertools.product(arguments.collectives, arguments.shapes):
        placed: list[cluster.Job] = []
        for placement in arguments.placements:
            job = cluster.place(shape, placement)
            if job in placed:  # with one rank a host, round-robin is block
                continue
            placed.append(job)
            sizes = sizes_for(arguments, collective, default_sizes(collective))
            yield from run_job(arguments, job, f"{shape}, {placement}", collective, sizes)


def run_job(
    arguments: argparse.Namespace,
    job: cluster.Simulated,
    scenario: str,
    collective: str,
    sizes: Sequence[int],
) -> list[Cell]:
    if not 0 <= arguments.root < len(job.host_of):
        raise BedError(f"--root is not one of the {len(job.host_of)} ranks of '{scenario}'")
    cells = [
        Cell(scenario, collective, size, limit_us(collective, size, arguments.root, *job.levels()))
        for size in sizes
    ]
    for cell, selector in itertools.product(cells, arguments.peers):
        add_peer(arguments, job, cell, selector)
    if variants := variants_for(arguments, collective):
        for _, alike in itertools.groupby(cells, lambda cell: is_verified(job, cell)):
            simulate(arguments, job, list(alike), variants, SELECTORS[0])
    return cells
