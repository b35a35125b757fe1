"""Erroneous programs, and a caller's own state."""

import unittest

from jobs import BIN, DEFAULTS, EAGER, OURS, REMAP, TWO_HOSTS, Job

PROGRAM = str(BIN / "pmpi_mistakes")
LIBRARY = str(BIN / "pmpi_library")


class Mistakes(Job):
    def test_aliased_buffers(self) -> None:
        for flags in [DEFAULTS, TWO_HOSTS]:
            self.run_reported(4, [*flags, PROGRAM, "aliased_buffers"])
            self.assertEqual([self.ways(), self.ways("alltoall")], [{OURS: 1}] * 2)

    def test_aliased_buffers_in_the_library(self) -> None:
        self.expect_success(self.launch(4, [LIBRARY, "aliased_buffers"]))

    def test_all_return_when_the_root_contradicts_itself(self) -> None:
        self.expect_success(
            self.launch(4, [REMAP, "run", *EAGER, PROGRAM, "root_contradicts_itself"])
        )

    def test_different_collectives_do_not_crash(self) -> None:
        self.launch(4, [REMAP, "run", PROGRAM, "different_collectives"])
        self.assertEqual(self.stdout.count("alive\n"), 4, self.stdout + self.stderr)

    def test_the_floating_point_state_neither_matters_nor_changes(self) -> None:
        self.expect_success(self.launch(12, [LIBRARY, "one_rank_rounds_upward"]))


if __name__ == "__main__":
    unittest.main()
