"""Measuring under the drop-in: what is passed on, what the report says, and the saved rules."""

import re
import unittest
from typing import Any

from jobs import BIN, BUILD, HAS_HOOK, OURS, REMAP, TWO_HOSTS, Job

PROGRAM = str(BIN / "pmpi_adapt")
CALLS = 60
SLOW_MPI = {"REMAP_TEST_PRELOAD": str(BUILD / "lib/libpmpi-slow.so"), "SLOW": "mpi"}
SLOW_REMAP = {**SLOW_MPI, "SLOW": "remap"}
FLAGS = ["--warm-up-calls=0", *TWO_HOSTS, "--shared-memory=off"]


class Adapt(Job):
    def measured(self, collective: str) -> dict[str, Any]:
        (row,) = (row for row in self.report["measured"] if row["collective"] == collective)
        return dict(row)

    def native_calls(self, collective: str) -> int:
        rows = [row for row in self.report["collectives"] if row["collective"] == collective]
        return sum(row["calls"] for row in rows if row.get("reason") == "measured")

    def bits(self) -> set[str]:
        return set(re.findall(r"bits (\S+)", self.stdout))

    def test_the_mpi_library_gets_the_calls_that_it_runs_faster(self) -> None:
        self.run_reported(4, [*FLAGS, PROGRAM], **SLOW_REMAP)
        self.assertEqual(self.measured("alltoall")["kept"], "native")
        self.assertGreater(self.native_calls("alltoall"), CALLS / 2)
        self.assertEqual(self.native_calls("ialltoall"), int(HAS_HOOK))
        # Its sums would have other bits, so they are only timed, and the loss is told.
        self.assertEqual(self.ways(), {OURS: CALLS})
        self.assertEqual((self.native_calls("allreduce"), len(self.bits())), (0, 1))
        self.assertLess(self.measured("allreduce")["saved_seconds"], -0.0009 * CALLS)

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_a_short_request_inside_a_host_is_passed_on(self) -> None:
        self.run_reported(2, ["--warm-up-calls=0", PROGRAM])
        rows = [row for row in self.report["collectives"] if row["collective"] == "ialltoall"]
        self.assertEqual([row["reason"] for row in rows], ["no-gain"])

    def test_adapt_all_gives_it_the_sums_too(self) -> None:
        self.run_reported(4, [*FLAGS, "--adapt=all", PROGRAM], **SLOW_REMAP)
        self.assertEqual(self.measured("allreduce")["kept"], "native")

    def test_the_report_tells_what_was_saved(self) -> None:
        self.run_reported(4, [*FLAGS, PROGRAM], **SLOW_MPI)
        row = self.measured("alltoall")
        self.assertEqual((row["calls"], row["bytes"], row["ranks"]), (CALLS, 64, 4))
        self.assertNotEqual(row["kept"], "native")
        self.assertAlmostEqual(row["native_seconds"], 1e-3, delta=1e-5)
        ours = CALLS - self.native_calls("alltoall")
        self.assertAlmostEqual(row["saved_seconds"], ours * 1e-3, delta=2e-4)
        self.assertEqual(self.native_calls("ialltoall"), 0)

    def test_saved_rules_give_the_same_routes_and_bits_without_trials(self) -> None:
        command = [REMAP, "run", *FLAGS, "--save-rules=saved", PROGRAM]
        self.expect_success(self.launch(4, command, **SLOW_REMAP))
        self.assertNotIn("remap report", self.stderr)
        bits = self.bits()
        rules = (self.folder / "saved").read_text(encoding="utf-8")
        self.assertRegex(rules, r"(?m)^alltoall ranks=4 hosts=2 bytes=57-64 native ")
        self.run_reported(4, [*FLAGS, "--rules=saved", PROGRAM])
        self.assertEqual(self.ways("alltoall"), {"asked": CALLS})
        self.assertEqual((self.report["measured"], self.bits()), ([], bits))

    def test_bad_settings_are_refused_before_the_program_runs(self) -> None:
        for flag, cause in [("--adapt=yes", "exact"), ("--save-rules=absent/rules", "absent")]:
            self.assertNotEqual(self.launch(2, [REMAP, "run", flag, PROGRAM]), 0)
            self.assertIn(cause, self.stderr)
            self.assertFalse(self.bits())

    def test_a_refused_call_keeps_the_ranks_in_step(self) -> None:
        for slow in SLOW_MPI, SLOW_REMAP:
            self.run_reported(4, [*FLAGS, PROGRAM, "with-mistakes"], **slow)
            self.assertEqual(self.measured("alltoall")["calls"], CALLS)


if __name__ == "__main__":
    unittest.main()
