"""Building remap-bench, running it, and reading what it prints."""

from __future__ import annotations

import argparse
import csv
import functools
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .cells import BedError, Cell, Timing, format_size

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

# conda's wrappers would ask for conda's compiler, and Open MPI would refuse root.
ENVIRONMENT = {
    "OMPI_CC": "cc",
    "MPICH_CC": "cc",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    **os.environ,
}


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@functools.cache
def build(name: str, *options: str) -> Path:
    """Brings build/bench-NAME up to date, and returns its remap-bench."""
    progress(f"building for {name}")
    folder = BUILD / f"bench-{name}"
    configure = ["cmake", f"-S{ROOT}", f"-B{folder}", "-DCMAKE_BUILD_TYPE=Release", *options]
    configure += ["-DBUILD_TESTING=OFF", "-DREMAP_WITH_FORTRAN=OFF"]
    if shutil.which("ninja"):
        configure.append("-GNinja")
    if shutil.which("ccache"):
        configure.append("-DCMAKE_C_COMPILER_LAUNCHER=ccache")
    make = ["cmake", "--build", str(folder), "--target", "remap-bench", f"-j{os.cpu_count()}"]
    for command in configure, make:
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
        if done.returncode:
            raise BedError(f"the build failed:\n{done.stdout}{done.stderr}")
    return folder / "bin" / "remap-bench"


@dataclass
class Library:
    """An MPI library, with the launcher's options that select its collectives."""

    peer: str
    name: str
    prefix: Path | None = None  # None: the system's Open MPI
    options: Sequence[str] = field(default_factory=list)

    def program(self, name: str) -> str:
        if self.prefix:
            return str(self.prefix.resolve() / "bin" / name)
        return shutil.which(f"{name}.openmpi") or name

    def bench(self, arguments: argparse.Namespace) -> Path:
        if arguments.bench and not self.prefix:
            return Path(arguments.bench).resolve()
        return build(self.name, f"-DMPI_C_COMPILER={self.program('mpicc')}")


def bench_options(
    arguments: argparse.Namespace, cells: Sequence[Cell], variants: Sequence[str]
) -> list[str]:
    """For cells that differ only in size."""
    options = ["--csv", "-c", cells[0].collective, "-v", ",".join(variants)]
    options += ["-s", ",".join(str(cell.size or 8) for cell in cells), "-r", str(arguments.root)]
    options += [f"--{manner}" for manner in arguments.blocks]
    return options + [f"--set={setting}" for setting in arguments.set]


def read_timing(row: Mapping[str, str]) -> Timing:
    if row["result"] == "wrong":
        return Timing(fault="wrong")
    return Timing(
        microseconds=float(row["median_us"]),
        ran=f"{row['algorithm']}@{row['mapper']}" if row["mapper"] else "",
        verified=row["result"] == "right",
        spread=float(row["spread"]),
        predicted_us=float(row["predicted_us"] or 0),
        setup_us=float(row["create_us"] or 0) + float(row["setup_us"] or 0),
        mean_us=float(row.get("mean_us") or 0),
        last_us=float(row.get("last_us") or 0),
    )


def run_bench(
    command: Sequence[str],
    cells: Sequence[Cell],
    variants: Sequence[str],
    peer: str,
    environment: Mapping[str, str] = ENVIRONMENT,
) -> None:
    """Fills the cells from one job. The variant "native" is entered as `peer`."""
    names = [peer if variant == "native" else variant for variant in variants]
    sizes = ",".join(format_size(cell.size) for cell in cells)
    progress(f"{cells[0].scenario}: {cells[0].collective} {sizes}: {', '.join(names)}")
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    lines = done.stdout.splitlines()
    rows = csv.DictReader(x for x in lines if x.startswith(("collective,", cells[0].collective)))
    found = [(int(row["bytes"]), row["variant"], read_timing(row)) for row in rows]
    log = [x for x in (done.stderr or done.stdout).splitlines() if not x.startswith("#")]
    if done.returncode == 2:
        raise BedError("\n".join(log[:12]))

    missing = Timing(fault="failed")
    if done.returncode in (124, 128 + signal.SIGXCPU):  # 124 is from timeout(1)
        missing = Timing(fault="timeout")
    elif done.returncode:
        if done.returncode - 128 in (signal.SIGABRT, signal.SIGFPE, signal.SIGSEGV):
            missing = Timing(fault="crashed")
        progress("\n".join(f"  | {line[:200]}" for line in log[:12]))
    for cell in cells:
        timings = {variant: timing for size, variant, timing in found if size == cell.size}
        for variant, timing in (timings or dict.fromkeys(variants, missing)).items():
            if variant == "native":
                cell.peers[peer] = timing
            else:
                cell.ours[variant] = timing


def jobs_for(
    libraries: Sequence[Library], peers: Sequence[str], variants: Sequence[str]
) -> list[tuple[Library, list[str]]]:
    """remap runs on the first library, interleaved with it. Each other one is a job of its own."""
    first = libraries[0]
    jobs = [(first, ["native"] * (first.peer in peers) + list(variants))]
    jobs += [(other, ["native"]) for other in libraries[1:] if other.prefix and other.peer in peers]
    return [(library, names) for library, names in jobs if names]
