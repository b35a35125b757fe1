"""Running the tool in a scratch folder, with nothing set but what a test sets."""

from __future__ import annotations

import csv
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["REMAP_TEST_BIN"])
REMAP = str(BIN / "remap")
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    # With a default mapping, Open MPI 5 binds no rank of a rankfile.
    if not name.startswith(("REMAP_", "PRTE_MCA_rmaps_")) and name != "NO_COLOR"
} | {"REMAP_SITE_CONFIG": ""}

HOST = ("--topology", "pack:2 core:4 pu:1")
BY_NODE = (*HOST, "--hosts", "4", "--map-by", "node")
RING = ("--collective", "allreduce", "--algorithm", "ring")
SWITCHES = """SwitchName=a Nodes=n[0-1]
SwitchName=b Nodes=n[2-3]
SwitchName=top Switches=a,b
"""


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_bytes(text.encode(errors="surrogateescape"))
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def execute(
        self, *words: object, status: int | None = 0, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=400,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}\n{done.stderr}")
        return done

    def text(self, *words: object, **variables: str) -> str:
        return self.execute(REMAP, *words, status=0, **variables).stdout

    def json(self, *words: object, **variables: str) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.text(*words, "--json", **variables))
        return report

    def csv(self, *words: object) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.text(*words, "--csv"))))

    def assert_refused(self, status: int, cause: str, *words: object) -> None:
        done = self.execute(REMAP, *words, status=status)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")


def keyed(rows: list[dict[str, Any]], key: str) -> dict[str, dict[str, Any]]:
    return {row[key]: row for row in rows}
