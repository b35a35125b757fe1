"""Calls that come through the drop-in."""

import os
import re
import shutil
import unittest

from jobs import (
    BIN,
    BUILD,
    DEFAULTS,
    EAGER,
    OURS,
    PROGRAM,
    REMAP,
    SANITIZED,
    TWO_HOSTS,
    UNMEASURED,
    Job,
)


class Calls(Job):
    def test_every_collective_is_right(self) -> None:
        for flags in [DEFAULTS, TWO_HOSTS]:
            self.run_reported(5, [*EAGER, *flags, PROGRAM, "every_collective"])
            self.expect_every_collective(OURS, 9)

    def test_a_report_changes_no_route(self) -> None:
        for flag in ["--warm-up-calls=500", "--trust-counts", "--warm-up-bytes=2K"]:
            words = [*TWO_HOSTS, UNMEASURED, flag, PROGRAM, "uneven_memos"]
            self.run_reported(4, words)
            passed_on = self.ways("allgather")["warming-up"]
            self.assertEqual(self.ways("allgather")[OURS], 510 - passed_on)
            counter = str(BUILD / "lib/libpmpi-counter.so")
            self.expect_success(self.launch(4, [REMAP, "run", *words], REMAP_TEST_PRELOAD=counter))
            self.assertEqual(re.findall(r"(\d+) allgathers", self.stdout), [str(passed_on)] * 4)

    def test_small_calls_wait_for_the_warm_up(self) -> None:
        self.run_reported(2, [PROGRAM, "many_small_sums"])
        self.assertEqual(self.ways(), {"warming-up": 500, OURS: 10})

    def test_a_named_algorithm_does_not_wait(self) -> None:
        self.run_reported(2, ["--allreduce=ring", PROGRAM, "many_small_sums"])
        self.assertEqual(self.ways(), {OURS: 510})

    def test_rules_apply_to_subcommunicators_by_their_size(self) -> None:
        rules = self.write("rules", "allgather ranks=2 native\n")
        order = self.write("order", "4 3 2 1 0\n")
        flags = [f"--rules={rules}", f"--mapper=file:{order}", *EAGER]
        self.run_reported(5, [*flags, PROGRAM, "every_collective"])
        self.assertEqual(self.ways("allgather"), {"asked": 3, OURS: 6})

    def test_arguments_that_libraries_tolerate(self) -> None:
        self.run_reported(4, [*TWO_HOSTS, PROGRAM, "loose_arguments"])
        self.assertEqual(self.ways(), {OURS: 1, "arguments": 1})
        self.assertEqual(self.ways("allgather"), {OURS: 1})
        self.assertEqual(self.ways("scatterv"), {"untrusted-counts": 1})
        self.assertEqual(self.ways("bcast"), {"untrusted-counts": 1})

    def test_handlers_attributes_progress_and_finalize(self) -> None:
        tests = ["handlers_and_attributes", "pending_send", "sum_inside_finalize"]
        self.run_reported(3, [PROGRAM, *tests])
        self.assertEqual(self.ways()[OURS], 5)

    def test_a_delete_callback_leaves_nothing_behind(self) -> None:
        self.run_reported(4, [PROGRAM, "sum_inside_comm_free"])
        self.assertEqual(self.ways(), {OURS: 3, "freeing": 1})

    @unittest.skipIf(SANITIZED, "MPI never deletes the attribute that the callback gives rise to")
    def test_a_delete_callback_of_a_window(self) -> None:
        self.run_reported(4, [PROGRAM, "sum_inside_win_free"])
        self.assertGreaterEqual(self.ways()[OURS], 2)

    def test_short_lived_communicators(self) -> None:
        self.run_reported(2, [PROGRAM, "short_lived_communicators"])
        self.assertEqual(self.ways(), {OURS: 100, "warming-up": 2400, "one-rank": 5000})

    def test_reordering_waits_to_be_asked(self) -> None:
        names = ["cart_map", "graph_map", "cart", "graph", "dist_graph", "adjacent"]
        for reorder, made in [("on", 4), ("off", 0)]:
            self.run_reported(6, [*TWO_HOSTS, f"--reorder={reorder}", PROGRAM, "rings"])
            found = dict(re.findall(r"(\w+) crosses (\d+)", self.stdout))
            given = found["fixed"] if "REMAP_PLACE" in os.environ else "6"
            expected = dict.fromkeys(names, "2" if made else given)
            self.assertEqual(found, {"fixed": given, **expected})
            self.assertEqual(self.report["topologies_reordered"], made)

    def test_linking_in_place_of_preloading(self) -> None:
        self.expect_success(self.launch(2, [str(BIN / "pmpi_linked")], REMAP_REPORT="report.json"))
        self.assertEqual(self.ways(), {OURS: 1})


class Command(Job):
    def test_keeps_the_preload_the_arguments_and_the_status(self) -> None:
        script = 'echo "$LD_PRELOAD|$REMAP_MAP_BY|$1"; exit 7'
        command = [REMAP, "run", "--map-by", "node", "sh", "-c", script, "sh", "--help"]
        status = self.execute(
            command, LD_PRELOAD="libm.so.6", REMAP_PLACE="", ASAN_OPTIONS="verify_asan_link_order=0"
        )
        drop_in = (BUILD / "lib/libremap-pmpi.so").resolve()
        self.assertEqual((status, self.stdout), (7, f"libm.so.6:{drop_in}|node|--help\n"))

    def test_mistakes(self) -> None:
        for words, status, message in [
            (["--report"], 2, "give a program"),
            (["--allreduce=rign", "true"], 2, "rign"),
            (["./absent"], 127, "cannot run ./absent"),
        ]:
            self.assertEqual(self.execute([REMAP, "run", *words]), status)
            self.assertIn(message, self.stderr)

    def test_an_installation_with_a_blank_in_its_path(self) -> None:
        libraries = [f"lib/libremap-{part}.so" for part in ["pmpi", "layer", "world"]]
        for name in ["bin/remap", *libraries]:
            copy = self.folder / "my tools" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / name, copy)
        command = ["my tools/bin/remap", "run", "--report=report.json", PROGRAM, "one_large_sum"]
        self.expect_success(self.launch(2, command))
        self.assertEqual(self.ways(), {OURS: 1})


if __name__ == "__main__":
    unittest.main()
