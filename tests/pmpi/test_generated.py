"""Legal programs, drawn from seeds, give computed results under the drop-in.

REMAP_TEST_SEED is the first seed. With REMAP_TEST_SECONDS, further seeds follow for that long.
"""

import itertools
import os
import shlex
import time
import unittest

from jobs import BIN, EAGER, EARLY_RETURN, OPEN_MPI, OURS, PORTABLE, REMAP, TWO_HOSTS, Job

GENERATOR = str(BIN / "pmpi_generator")
PROGRAMS = 2  # in each job
SHORT = "--warm-up-calls=20"
THREE_HOSTS = ["--hosts=3", "--map-by=random:1", "--topology=pack:2 core:2 pu:1"]

# Open MPI itself may give two pending MPI_Comm_idup calls one context, or one of them two, if the
# ranks have been in different communicators. It does so without remap too.
WORLD_ONLY = "--kinds=idups,collective,nonblocking,complete,message,late"
BEARABLE = ["--without=idups"] if OPEN_MPI else []

# Ranks, remap's flags, and the generator's. Without threads, MPI and remap take other paths. A
# program that relies on an early return is not portable.
JOBS: list[tuple[int, list[str], list[str]]] = [
    (2, [SHORT], ["--without=threads", "--loose-counts"]),
    (4, [SHORT, "--warm-up-bytes=1G"], ["--loose-counts"]),
    (3, [SHORT, "--trust-counts", "--record=app.mtx"], []),
    (4, [SHORT, "--place=random:3", "--record=app.mtx", *TWO_HOSTS], ["--without=threads"]),
    (5, [SHORT, *TWO_HOSTS], ["--without=threads", "--loose-counts"]),
    (6, ["--warm-up-calls=0", *THREE_HOSTS], []),
    (6, [*EAGER, *THREE_HOSTS], ["--without=early-return"]),
    (4, [SHORT, PORTABLE, "--shared-memory=off", "--cache-size=4"], ["--without=early-return"]),
    (4, [SHORT, PORTABLE], ["--without=threads,early-return"]),
    (4, [SHORT, "--reproducible", *TWO_HOSTS], ["--without=threads"]),
    (4, [SHORT, PORTABLE, *TWO_HOSTS], [WORLD_ONLY]),
]


class Generated(Job):
    def run_job(self, index: int, seed: int, reported: bool) -> None:
        ranks, flags, options = JOBS[index]
        command = [REMAP, "run", *flags, *(["--report=report.json"] if reported else [])]
        command += [GENERATOR, *BEARABLE, *options, f"--seed={seed}", f"--programs={PROGRAMS}"]
        with self.subTest(f"launch {ranks} {shlex.join(command)}"):
            self.expect_success(self.launch(ranks, command, **EARLY_RETURN))
            self.assertIn(f"{PROGRAMS} programs passed", self.stdout)
            if reported:
                names = {row["collective"] for row in self.report["collectives"]}
                self.taken[index] |= {name for name in names if OURS in self.ways(name)}

    def test_programs(self) -> None:
        self.taken: list[set[str]] = [set() for _ in JOBS]
        end = time.monotonic() + int(os.environ.get("REMAP_TEST_SECONDS", "0"))
        seeds = itertools.count(int(os.environ.get("REMAP_TEST_SEED", "1")), PROGRAMS)
        while True:
            for index, reported in itertools.product(range(len(JOBS)), [True, False]):
                self.run_job(index, next(seeds), reported)
            if time.monotonic() >= end:
                break
        print(f"the last seed was {next(seeds) - 1}")
        self.assertGreaterEqual(min(map(len, self.taken)), 3, self.taken)


if __name__ == "__main__":
    unittest.main()
