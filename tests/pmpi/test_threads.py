"""Programs with threads. These also run under ThreadSanitizer."""

import unittest

from jobs import BIN, DEFAULTS, EAGER, OPEN_MPI, OURS, PROGRAM, TWO_HOSTS, Job


class Threads(Job):
    def test_first_calls_in_opposite_orders(self) -> None:
        self.run_reported(2, [PROGRAM, "threads"], REMAP_TEST_THREADS="1")
        self.assertEqual(self.ways(), {OURS: 20})

    def test_a_dup_in_another_thread(self) -> None:
        program = [str(BIN / "pmpi_interleavings"), "dup_in_a_thread"]
        for flags in [DEFAULTS, EAGER]:
            self.run_reported(2, [*flags, *program], REMAP_TEST_THREADS="1")
            self.assertEqual(self.ways(), {OURS: 2})

    def test_another_thread_waits_for_a_request(self) -> None:
        program = [str(BIN / "pmpi_nonblocking"), "another_thread_waits"]
        self.run_reported(4, [*TWO_HOSTS, *program], REMAP_TEST_THREADS="1")
        self.assertEqual(self.ways("iallreduce"), {OURS if OPEN_MPI else "no-progress-hook": 55})

    def test_generated_programs(self) -> None:
        program = [str(BIN / "pmpi_generator"), "--kinds=threads,create,free,nonblocking,complete"]
        program += ["--programs=2"]
        for flags in [["--warm-up-calls=20"], [*EAGER, *TWO_HOSTS]]:
            self.run_reported(3, [*flags, *program])
            self.assertTrue(any("reason" not in row for row in self.report["collectives"]))


if __name__ == "__main__":
    unittest.main()
