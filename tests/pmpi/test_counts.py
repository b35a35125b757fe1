"""Calls whose ranks need not agree on a size."""

import unittest

from jobs import BIN, OURS, PORTABLE, TWO_HOSTS, Job

PROGRAM = str(BIN / "pmpi_counts")
WARM = "--warm-up-calls=0"


class Counts(Job):
    def test_a_broadcast_inside_a_host_may_leave_room(self) -> None:
        self.run_reported(4, [WARM, PROGRAM, "broadcasts_into_room"])
        self.assertEqual(self.ways("bcast"), {OURS: 10})

    def test_rooms_may_overlap(self) -> None:
        self.run_reported(4, [WARM, PROGRAM, "rooms_that_overlap"])
        self.assertEqual(self.ways("gatherv"), {"untrusted-counts": 1})

    def test_bytes_that_only_some_ranks_see_do_not_count(self) -> None:
        self.run_reported(4, [PORTABLE, PROGRAM, "sizes_that_only_some_ranks_see"])
        self.assertEqual(self.ways("alltoallv"), {OURS: 20})
        self.assertEqual(self.ways(), {"warming-up": 20})

    def test_a_communicator_without_a_call_that_waits_for_all(self) -> None:
        self.run_reported(4, [PORTABLE, PROGRAM, "short_alltoallv"])
        self.assertEqual(self.ways("alltoallv"), {OURS: 1})

    def test_relaying_is_named(self) -> None:
        """Messages that cost much make few of them the fastest way."""
        machine = {"REMAP_HOSTS": "2", "REMAP_MAP_BY": "node", "REMAP_TOPOLOGY": "core:8 pu:1"}
        settings = {"REMAP_REPORT": "report.json", "REMAP_MESSAGE_OVERHEAD": "1ms", **machine}
        self.expect_success(self.launch(16, [PROGRAM, "explained_alltoallv"], **settings))
        (row,) = self.report["collectives"]
        self.assertEqual(row["collective"], "alltoallv")
        self.assertEqual(row["algorithm"], self.stdout.splitlines()[0])
        self.assertRegex(row["algorithm"], "^(bruck|host|multilevel)")

    def test_blocks_are_relayed_in_a_subcommunicator(self) -> None:
        self.run_reported(6, [*TWO_HOSTS, "--gatherv=host", PROGRAM, "short_alltoallv"])
        self.assertEqual(self.ways("gatherv"), {OURS: 1})


if __name__ == "__main__":
    unittest.main()
