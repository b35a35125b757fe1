"""Runs jobs under the drop-in, and reads their reports."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["REMAP_TEST_BUILD"])
BIN = BUILD / "bin"
REMAP = str(BIN / "remap")
PROGRAM = str(BIN / "pmpi_program")
OPEN_MPI = bool(os.environ["REMAP_TEST_OPEN_MPI"])
SANITIZED = bool(os.environ["REMAP_TEST_SANITIZE"])
HAS_HOOK = bool(os.environ["REMAP_TEST_HOOK"])  # so nonblocking calls are taken
TWO_HOSTS = ["--hosts=2", "--map-by=node", "--topology=core:4 pu:1"]
PORTABLE = "--assume-portable"
UNMEASURED = "--adapt=off"
EAGER = ["--warm-up-calls=0", PORTABLE]
# MPICH's own short calls otherwise wait for every rank, while it sets up its shared memory.
EARLY_RETURN = {"MPIR_CVAR_DEVICE_COLLECTIVES": "none"}
DEFAULTS: list[str] = []
OURS = "remap"  # stands beside the reasons for falling back


class Job(unittest.TestCase):
    """A test that has a folder of its own, and remembers the latest job's output and report."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.report_path = self.folder / "report.json"
        self.stdout = self.stderr = ""

    def execute(self, command: list[str], **variables: str) -> int:
        """Runs a command in the test's folder, and returns its exit status."""
        self.report_path.unlink(missing_ok=True)
        environment = {"MPIEXEC_TIMEOUT": "200", **os.environ, "REMAP_SITE_CONFIG": "", **variables}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.stdout, self.stderr = done.stdout, done.stderr
        if "REMAP_PLACE" in os.environ:  # these tests are about something else
            self.stderr = re.sub(
                r"remap: (\d+ of \d+ ranks moved|the ranks stay).*\n", "", self.stderr
            )
        return done.returncode

    def launch(self, ranks: int, command: list[str], **variables: str) -> int:
        return self.execute([os.environ["REMAP_TEST_LAUNCHER"], str(ranks), *command], **variables)

    def expect_success(self, status: int) -> None:
        self.assertEqual(status, 0, self.stdout + self.stderr)
        self.assertNotIn("leaked handle", self.stderr)

    def run_reported(self, ranks: int, words: list[str], **variables: str) -> None:
        """Runs `remap run WORDS`, which must succeed, with a report."""
        command = [REMAP, "run", "--report=report.json", *words]
        self.expect_success(self.launch(ranks, command, **variables))

    @property
    def report(self) -> dict[str, Any]:
        return dict(json.loads(self.report_path.read_text(encoding="utf-8")))

    def recording(self, mark: str = "") -> dict[tuple[int, int], int]:
        """The bytes between ranks in app.mtx, or with the mark of their lines the messages."""
        text = (self.folder / "app.mtx").read_text(encoding="utf-8")
        self.assertEqual(text.splitlines()[1], "% remap recording, version 2")
        rows = re.findall(rf"(?m)^{mark}(\d+) (\d+) (\d+)$", text)
        if not mark:
            self.assertEqual(int(rows.pop(0)[2]), len(rows))
        return {(int(i) - 1, int(j) - 1): int(number) for i, j, number in rows}

    def ways(self, collective: str = "allreduce") -> dict[str, int]:
        """Counts a collective's calls by the reason for falling back, or under OURS. So are those
        that measurements gave to the MPI library, since they differ from run to run."""
        counts: Counter[str] = Counter()
        for row in self.report["collectives"]:
            if row["collective"] == collective:
                self.assertEqual("reason" in row, row["algorithm"].endswith("native"))
                counts[re.sub("measured|no-gain", OURS, row.get("reason", OURS))] += row["calls"]
        return dict(counts)

    def expect_every_collective(self, way: str, calls: int, prefix: str = "") -> None:
        """The prefix of the nonblocking ones is "i"."""
        listed = {row["collective"] for row in self.report["collectives"]}
        names = {name for name in listed if name.startswith("i") == bool(prefix)}
        self.assertEqual(len(names), 17)
        for name in names - {prefix + "barrier"}:
            self.assertEqual(self.ways(name), {way: calls}, name)
        self.assertEqual(list(self.ways(prefix + "barrier")), [way])  # the checker adds its own

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return str(self.folder / name)
