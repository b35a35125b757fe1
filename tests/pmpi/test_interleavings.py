"""Jobs that end without the drop-in end with it."""

import unittest

from jobs import BIN, DEFAULTS, EAGER, EARLY_RETURN, OURS, PORTABLE, TWO_HOSTS, Job

PROGRAM = str(BIN / "pmpi_interleavings")


class Interleavings(Job):
    def test_a_rank_that_never_waits_makes_progress(self) -> None:
        self.run_reported(2, [PROGRAM, "late_receiver"])
        self.assertEqual(list(self.ways()), [OURS])

    def test_a_pending_idup_of_the_same_communicator(self) -> None:
        self.run_reported(4, [PROGRAM, "idup_of_the_same"])
        self.assertEqual(self.ways(), {OURS: 4})

    def test_a_pending_idup_of_another(self) -> None:
        for flags in [DEFAULTS, EAGER]:
            self.run_reported(2, [*flags, PROGRAM, "idup_of_another"])
            self.assertEqual(self.ways(), {OURS: 2})

    def test_refused_calls_do_not_count(self) -> None:
        self.run_reported(4, [PROGRAM, "refused_calls"])
        self.assertEqual(sum(self.ways().values()), 1200)
        self.assertGreaterEqual(self.ways()[OURS], 200)

    def expect_early_return(self, test: str) -> None:
        for flags in [DEFAULTS, ["--trust-counts"], ["--warm-up-calls=0", *TWO_HOSTS]]:
            self.run_reported(4, [*flags, PROGRAM, test], **EARLY_RETURN)
            self.assertEqual(list(self.ways("reduce")), ["returns-early"])
            # Until the root has run too far ahead.
            self.assertEqual(OURS in self.ways("bcast"), TWO_HOSTS[0] not in flags)

    def test_short_calls_return_early(self) -> None:
        self.expect_early_return("early_return")

    def test_short_calls_return_early_on_a_duplicate(self) -> None:
        self.expect_early_return("early_return_on_a_duplicate")

    def test_alltoallv_needs_no_warm_up(self) -> None:
        self.run_reported(4, [PORTABLE, PROGRAM, "large_alltoallvs"])
        self.assertEqual(self.ways("alltoallv"), {OURS: 20})


if __name__ == "__main__":
    unittest.main()
