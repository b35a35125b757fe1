"""Usage: command.py LAUNCHER REMAP. Runs `remap tune` in real jobs, whichever algorithm wins."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LAUNCHER, REMAP = sys.argv[1:3]
OWN_LINES = "# mine\nscan chain # keep\n"


class Tune(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.rules = Path(folder.name, "my rules")
        self.rules.write_text(OWN_LINES)

    def tune(self, ranks: int, flags: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        command = [LAUNCHER, str(ranks), REMAP, "tune", "--rules", str(self.rules), *flags.split()]
        job = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(job.returncode, status, job.stderr)
        return job

    def measured(self) -> list[list[str]]:
        lines = self.rules.read_text().splitlines()
        return [line.split("#")[0].split() for line in lines if line.endswith("[remap tune]")]

    def test_rules_follow_the_measurements_and_are_replaced_by_later_ones(self) -> None:
        flags = "--hosts 2 --collectives scan,gatherv --sizes 512,8 --time 200"
        job = self.tune(2, flags + " --json")
        report = json.loads(job.stdout)
        self.assertIn("links are not real", job.stderr)
        self.assertEqual((report["ranks"], report["hosts"]), (2, 2))
        self.assertEqual(report["machine"], "described")
        chosen = [choice["chosen"] for choice in report["choices"]]
        expected = [
            ["gatherv", "ranks=2", "hosts=2", chosen[0]],
            ["scan", "ranks=2", "hosts=2", "bytes=0-64", chosen[1]],
            ["scan", "ranks=2", "hosts=2", "bytes=65-1K", chosen[2]],
        ]
        self.assertEqual(self.measured(), expected)
        tried = {it["algorithm"] for it in report["candidates"] if it["collective"] == "scan"}
        self.assertLessEqual({"native", "chain", "recursive-doubling"}, tried)

        job = self.tune(2, "--hosts 2 --collectives MPI_Scan --sizes 8,512 --time 200")
        self.assertIn("Wrote 2 rules", job.stdout)
        self.assertNotIn("\033", job.stdout + job.stderr)
        self.assertEqual([rule[0] for rule in self.measured()], ["scan", "scan", "gatherv"])
        self.assertTrue(self.rules.read_text().endswith(OWN_LINES))

    def test_a_failure_is_told_once_and_leaves_the_file_alone(self) -> None:
        for flags, status, cause in [
            ("--sizes 8,lots", 2, "'lots' is not a size"),
            ("--collectives barrier --time 1ns", 1, "nothing was measured"),
        ]:
            self.assertEqual(self.tune(2, flags, status).stderr.count(cause), 1)
        self.assertEqual(self.rules.read_text(), OWN_LINES)
        self.assertEqual(list(self.rules.parent.iterdir()), [self.rules])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
