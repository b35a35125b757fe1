"""Who runs a call, and programs that depend on it."""

import re
import unittest

from jobs import (
    BIN,
    DEFAULTS,
    EARLY_RETURN,
    HAS_HOOK,
    OPEN_MPI,
    OURS,
    PORTABLE,
    REMAP,
    SANITIZED,
    TWO_HOSTS,
    Job,
)

PROGRAM = str(BIN / "pmpi_routing")


class Routing(Job):
    def test_a_users_op_is_never_given_part_of_a_record(self) -> None:
        self.run_reported(3, [PROGRAM, "records_as_bytes"])
        self.assertEqual(self.ways(), {OURS: 1, "user-op": 5})
        self.run_reported(3, [PORTABLE, PROGRAM, "records_as_bytes"])
        self.assertEqual(self.ways(), {OURS: 6})
        self.expect_success(self.launch(3, [PROGRAM, "records_as_bytes_in_the_library"]))

    def test_the_bits_do_not_change_in_a_run(self) -> None:
        for flags in [DEFAULTS, TWO_HOSTS, [PORTABLE, *TWO_HOSTS]]:
            words = [*flags, "--warm-up-calls=10", PROGRAM, "same_bits"]
            self.run_reported(6, words, **EARLY_RETURN)  # or MPICH's own bits change
            self.assertGreaterEqual(self.ways()[OURS], 3 * 2 * 41)
            if HAS_HOOK:
                self.assertEqual(self.ways("iallreduce"), {OURS: 2 * 41, "no-progress-hook": 41})

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_a_request_cannot_set_its_communicator_up(self) -> None:
        self.run_reported(2, [PROGRAM, "same_bits_on_a_late_copy"])
        self.assertEqual(self.ways("iallreduce"), {"not-set-up": 41})

    def test_a_rule_counts_as_a_named_algorithm(self) -> None:
        names = ["bcast", "reduce", "gather"]
        rules = self.write("rules", "remap-rules 1\n" + "".join(f"{n} binomial\n" for n in names))
        self.run_reported(4, [f"--rules={rules}", PROGRAM, "one_way_calls"])
        ran = {row["collective"]: row["algorithm"] for row in self.report["collectives"]}
        self.assertEqual([ran[name] for name in names], ["binomial"] * 3)

    def test_the_report_tells_what_safety_cost(self) -> None:
        words = [*TWO_HOSTS, "--warm-up-calls=0", PROGRAM, "one_way_calls"]
        self.run_reported(4, words)
        self.assertEqual(self.ways("reduce"), {"returns-early": 1})
        self.assertEqual(self.ways("gather"), {"untrusted-counts": 1})
        self.assertEqual(self.ways("bcast"), {"untrusted-counts": 1})
        seconds = sum(row["seconds"] for row in self.report["collectives"] if "reason" in row)
        self.assertAlmostEqual(self.report["native_for_safety_seconds"], seconds, 5)
        self.expect_success(self.launch(4, [REMAP, "run", "--report", *words]))
        self.assertRegex(self.stderr, r"(?s)for safety alone.*--assume-portable")
        self.run_reported(4, [PORTABLE, *words])
        self.assertEqual(self.report["native_for_safety_seconds"], 0)
        self.assertEqual([self.ways(name) for name in ["reduce", "gather"]], [{OURS: 1}] * 2)

    @unittest.skipUnless(OPEN_MPI, "other MPIs make all ranks wait there")
    def test_ranks_without_a_block_return_early(self) -> None:
        self.run_reported(4, [PROGRAM, "empty_blocks"])
        self.assertEqual(self.ways("allgatherv"), {"returns-early": 1})

    @unittest.skipUnless(OPEN_MPI, "MPICH refuses that")
    def test_a_broadcast_into_a_longer_buffer(self) -> None:
        self.run_reported(2, [PROGRAM, "string_into_a_buffer"])
        self.assertEqual(self.ways("bcast"), {"warming-up": 500, OURS: 100})
        self.run_reported(2, [*TWO_HOSTS, PROGRAM, "string_into_a_buffer"])
        self.assertEqual(self.ways("bcast"), {"untrusted-counts": 600})

    def test_any_number_of_requests_pass_an_open_one(self) -> None:
        self.run_reported(2, [PROGRAM, "many_pass_an_open_call"])
        self.assertNotIn(OURS, self.ways("ireduce"))

    @unittest.skipIf(SANITIZED, "the sanitizers keep what is freed")
    def test_a_root_that_runs_ahead_costs_no_more_memory_than_natively(self) -> None:
        grown: list[int] = []
        for prefix in (), (REMAP, "run"):
            self.expect_success(self.launch(2, [*prefix, PROGRAM, "root_runs_ahead"]))
            grown += map(int, re.findall(r"grew by (\d+) MiB", self.stdout))
        if HAS_HOOK and not OPEN_MPI:  # the others hold no root back, and grow as chance has it
            self.assertLessEqual(grown[1], 1.25 * grown[0] + 16)

    @unittest.skipIf(SANITIZED or not OPEN_MPI, "spawning leaks, or this MPI cannot do it")
    def test_a_process_of_another_job(self) -> None:
        words = [PROGRAM, "with_a_spawned_process"]
        loopback = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        self.run_reported(2, words, REMAP_TEST_SELF=PROGRAM, **loopback)
        self.assertEqual(self.ways(), {"other-job": 1})

    @unittest.skipUnless(OPEN_MPI, "MPICH starts so many too slowly")
    def test_more_ranks_than_the_direct_broadcast_serves(self) -> None:
        for ranks, way in [(40, OURS), (65, "untrusted-counts")]:
            words = ["--warm-up-calls=0", str(BIN / "pmpi_counts"), "short_bcast"]
            self.run_reported(ranks, words, **EARLY_RETURN)
            self.assertEqual(self.ways("bcast"), {way: 1})


if __name__ == "__main__":
    unittest.main()
