"""Nonblocking collectives under the drop-in."""

import unittest

from jobs import (
    BIN,
    DEFAULTS,
    EAGER,
    HAS_HOOK,
    OPEN_MPI,
    OURS,
    SANITIZED,
    TWO_HOSTS,
    UNMEASURED,
    Job,
)

PROGRAM = str(BIN / "pmpi_nonblocking")


class Nonblocking(Job):
    def run_reported(self, ranks: int, words: list[str], **variables: str) -> None:
        """Inside one host, most requests would otherwise be the MPI library's."""
        super().run_reported(ranks, [UNMEASURED, *words], **variables)

    @unittest.skipIf(HAS_HOOK, "this MPI has a progress hook")
    def test_without_a_hook_they_are_passed_on(self) -> None:
        self.run_reported(4, [*EAGER, PROGRAM, "every_wait_and_test"])
        self.assertEqual(self.ways("iallgather"), {"no-progress-hook": 18})

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_every_collective_is_right(self) -> None:
        self.run_reported(5, [*TWO_HOSTS, *EAGER, PROGRAM, "every_collective"])
        self.expect_every_collective(OURS, 9, prefix="i")
        self.run_reported(4, [*EAGER, PROGRAM, "every_collective"])
        self.expect_every_collective(OURS, 9, prefix="i")

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_requests_are_like_any_other(self) -> None:
        tests = ["every_wait_and_test", "advances_in_any_call", "starting_waits_for_nobody"]
        for flags in [DEFAULTS, TWO_HOSTS, ["--shared-memory=off"]]:
            self.run_reported(4, [*flags, *EAGER, PROGRAM, *tests, "arguments_may_be_freed"])
            self.assertEqual(self.ways("iallgather"), {OURS: 18})
            self.assertEqual(self.ways("iallreduce"), {OURS: 375})

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_default_settings_take_a_new_communicators_first_call(self) -> None:
        self.run_reported(4, [PROGRAM, "starting_waits_for_nobody"])
        self.assertEqual(self.ways("iallreduce"), {OURS: 301})

    def test_one_way_calls_pass_an_open_barrier(self) -> None:
        self.run_reported(4, ["--warm-up-calls=0", PROGRAM, "one_way_calls_pass_an_open_barrier"])
        self.assertNotIn(OURS, self.ways("ibcast"))

    @unittest.skipIf(SANITIZED or not OPEN_MPI, "MPI leaks such a request, or complains of it")
    def test_a_request_that_is_never_completed(self) -> None:
        self.run_reported(4, [*TWO_HOSTS, PROGRAM, "ends_with_a_request_pending"])
        self.assertEqual(self.ways("iallreduce"), {OURS: 1})


if __name__ == "__main__":
    unittest.main()
