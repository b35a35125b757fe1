"""Recording a program's traffic, and placing its world."""

import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from jobs import BIN, BUILD, EAGER, OPEN_MPI, OURS, PROGRAM, REMAP, TWO_HOSTS, Job
from test_fallbacks import on_rank_one

WORLD, TRAFFIC = str(BIN / "pmpi_world"), str(BIN / "pmpi_traffic")
SHUFFLED = "--place=random:1"
BY_SLOT = ["--hosts=2", "--topology=core:2 pu:1"]
BANNER = "%%MatrixMarket matrix coordinate real general\n"
PAIRS = BANNER + "4 4 2\n1 3 1000\n2 4 1000\n"


class Placing(Job):
    def run_under(self, ranks: int, *words: str, **variables: str) -> None:
        self.expect_success(self.launch(ranks, [REMAP, "run", *words], **variables))

    @property
    def order(self) -> list[int]:
        """The launcher's number for each rank."""
        line = next(line for line in self.stdout.splitlines() if line.startswith("order "))
        return [int(word) for word in line.split()[1:]]

    def test_every_call_is_recorded(self) -> None:
        at_once = [f"--{name}=native" for name in ["gatherv", "scatterv", "alltoallv", "alltoallw"]]
        for flags in [["--warm-up-bytes=1G", *at_once], [SHUFFLED, *EAGER, *TWO_HOSTS]]:
            self.run_reported(4, ["--record=app.mtx", *flags, TRAFFIC])
            expected: Counter[tuple[int, int]] = Counter()
            for i, j, size in re.findall(r"bytes (\d) (\d) (\d+)", self.stdout):
                expected[int(i), int(j)] += int(size)
            self.assertEqual(self.recording(), +expected)
            calls = {row["kind"]: row for row in self.report["program"]["calls"]}
            self.assertEqual(sum(row["bytes"] for row in calls.values()), sum(expected.values()))
            self.assertEqual(calls["one-sided"]["bytes"], 4 * 4 * 31)
            self.assertEqual(calls["nonblocking"]["bytes"], 4 * 1060)
            self.assertEqual([kind for kind, row in calls.items() if not row["seconds"]], ["file"])
            self.assertEqual(self.report["program"]["taken_bytes"] > 0, SHUFFLED in flags)

    def test_the_world_behaves_as_the_world(self) -> None:
        leaky = {"ASAN_OPTIONS": "detect_leaks=0"}  # Open MPI's files leak without us too
        self.expect_success(self.launch(4, [WORLD], **leaky))
        native = re.findall("deleted from .*", self.stdout)
        self.run_under(4, SHUFFLED, WORLD, **leaky)
        self.assertIn(self.order, [[0, 2, 3, 1], [0, 3, 1, 2]])
        self.assertEqual(re.findall("deleted from .*", self.stdout), native)
        self.assertRegex(self.stderr, r"\Aremap: 3 of 4 ranks moved, by random:1;.*\n\Z")

    def test_rank_zero_keeps_the_input(self) -> None:
        piped = ["sh", "-c", 'echo typed | "$REMAP_TEST_LAUNCHER" 3 "$@"', "sh"]
        self.expect_success(self.execute([*piped, REMAP, "run", SHUFFLED, WORLD, "input", "order"]))
        self.assertEqual(self.order, [0, 2, 1])

    def test_spawn(self) -> None:
        loopback = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        if self.launch(3, [WORLD, "spawn"], MPIEXEC_TIMEOUT="20", **loopback):
            self.skipTest("this MPI cannot spawn here")
        self.run_under(3, SHUFFLED, "--record=app.mtx", WORLD, "spawn", **loopback)
        self.assertEqual(self.recording(), {})

    def test_fortran(self) -> None:
        for binding in ["mpif_h", "mpi", "mpi_f08"]:
            program = BIN / f"pmpi_world_{binding}"
            if not program.exists():
                self.skipTest("there is no Fortran compiler")
            with self.subTest(binding):
                self.run_reported(4, [SHUFFLED, "--record=app.mtx", *EAGER, str(program)])
                self.assertTrue(self.report["program"]["placed"])
                self.assertEqual(self.ways(), {OURS: 1})
                self.assertEqual(self.recording(), {(i, (i + 1) % 4): 40 + 600 for i in range(4)})

    def test_one_script_serves_both_runs(self) -> None:
        words = ["--record", "app.mtx", "--place", "app.mtx", *BY_SLOT, TRAFFIC, "pairs"]
        levels = []
        for placed in [False, True]:
            self.run_reported(4, words)
            program = self.report["program"]
            self.assertEqual(program["placed"], placed)
            self.assertEqual(self.recording(), {(i, i ^ 2): 1000 for i in range(4)})
            self.assertIn("with 0 bytes between hosts in place of 4.0 kB", program["verdict"])
            self.assertLessEqual(program["predicted_placing_seconds"], program["seconds"])
            levels += [level for level in program["levels"] if level["level"] == "host"]
        self.assertEqual(levels, 2 * [{"level": "host", "launched_bytes": 4000, "placed_bytes": 0}])

    def test_any_graph_format(self) -> None:
        for name, text in [("a.mtx", PAIRS), ("a.graph", "4 2\n3\n4\n1\n2\n")]:
            self.run_under(4, "--place", self.write(name, text), *BY_SLOT, WORLD, "order")
            self.assertEqual([launched // 2 for launched in self.order], [0, 1, 0, 1])

    def test_a_good_order_stays(self) -> None:
        place = ["--place", self.write("a.mtx", PAIRS), "--report", *TWO_HOSTS]
        self.run_under(4, *place, WORLD, "order")
        self.assertEqual(self.order, [0, 1, 2, 3])
        self.assertIn("stay as they were launched: no order is faster", self.stderr)

    def test_only_like_processes_trade_places(self) -> None:
        script = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && set -- %s; exec "$@"'
        for change in [
            'bash -c \'exec -a other "$@"\' sh "$@"',
            'taskset -c 0 "$@"',
            'env -C / "$@"',
        ]:
            with self.subTest(change):
                self.run_under(4, SHUFFLED, "sh", "-c", script % change, "sh", WORLD, "order")
                self.assertEqual(self.order, [0, 1, 3, 2])

    def test_a_bad_file_leaves_the_job_as_launched(self) -> None:
        for flag, message in [
            ("--place=" + self.write("four.mtx", PAIRS), "four.mtx is for 4 ranks, but this job"),
            ("--place=" + self.write("cut.mtx", PAIRS[:-9]), "ends after 1 of its 2 entries"),
            ("--place=absent.mtx", "cannot read absent.mtx"),
        ]:
            self.run_under(2, flag, WORLD, "order")
            self.assertEqual(self.stderr.count("remap: warning: the ranks stay"), 1, self.stderr)
            self.assertIn(message, self.stderr)
            self.assertEqual(self.order, [0, 1])

    def test_a_bad_setting_ends_the_job(self) -> None:
        for flag, message in [
            ("--place=random:x", "the seed"),
            ("--record=absent/app.mtx", "setting record: cannot write"),
        ]:
            self.assertNotEqual(self.launch(2, [REMAP, "run", flag, WORLD, "order"]), 0)
            self.assertEqual(self.stderr.count("remap: error:"), 1, self.stderr)
            self.assertIn(message, self.stderr)
            self.assertEqual(self.stdout.count("order"), 0)

    def test_nothing_is_placed_if_a_call_could_bypass_us(self) -> None:
        for tool, warning in [
            ("profiler", ""),
            ("bypass", "takes over MPI_Comm_rank"),
            ("newer", "has the function MPI_Comm_teleport"),
        ]:
            preload = str(BUILD / f"lib/libpmpi-tool-{tool}.so")
            first = ["sh", "-c", 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"', preload]
            self.run_under(3, SHUFFLED, *first, WORLD, "order", "messages")
            self.assertEqual(self.order, [0, 1, 2] if warning else [0, 2, 1])
            self.assertEqual(self.stderr.count("stay as they were launched"), bool(warning))
            self.assertIn(warning, self.stderr)

    def test_one_rank_without_the_wrappers(self) -> None:
        without = on_rank_one(f"LD_PRELOAD=libtest-preload.so:{BUILD}/lib/libremap-pmpi.so")
        self.run_under(3, SHUFFLED, *without, WORLD, "order")
        self.assertEqual(self.order, [0, 1, 2])
        self.assertEqual(self.stderr.count("nothing is recorded or placed"), 1)

    def test_a_drop_in_that_the_site_preloads(self) -> None:
        preload = str(BUILD / "lib/libremap-pmpi.so")
        self.run_under(3, SHUFFLED, WORLD, "order", REMAP_TEST_PRELOAD=preload)
        self.assertEqual(self.order, [0, 2, 1])

    def test_a_plain_run_has_no_wrappers(self) -> None:
        for flag, wrapped in [("--report", False), ("--observe", True), (SHUFFLED, True)]:
            self.expect_success(self.execute([REMAP, "run", flag, "printenv", "LD_PRELOAD"]))
            self.assertEqual("libremap-world.so" in self.stdout, wrapped)
        self.run_reported(2, [PROGRAM, "one_large_sum"])
        self.assertIn("does not see point-to-point", self.report["unseen"])

    def test_every_function_with_a_communicator_is_wrapped(self) -> None:
        """The compiler, not the build's own reading of mpi.h, says which functions those are."""

        def exports(library: str) -> set[str]:
            listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
            return set(re.findall(r" [TW] (P?MPIX?_[A-Z][a-z]\w*)", listing))

        linked = subprocess.check_output(["ldd", WORLD], text=True)
        library = re.findall(r"libmpi(?:ch)?\.so\S* => (\S+)", linked)[0]
        declarations = Path(BUILD / "tests/pmpi/placing/mpi.prototypes")
        if not declarations.exists():
            self.skipTest("only GCC lists prototypes")
        text = declarations.read_text(encoding="utf-8")
        parameters = dict(re.findall(r"\bP?(MPIX?_\w+) \((.*)\);", text))
        wrapped = exports(str(BUILD / "lib/libremap-world.so"))
        exempt = {"MPI_Abort", "MPI_Comm_c2f", "MPI_Comm_toint"}
        checked = 0
        for symbol in exports(library):
            name = symbol.removeprefix("P")
            if re.search(r"\bMPI_Comm(,|$)", parameters[name]) and name not in exempt:
                self.assertIn(symbol, wrapped)
                checked += 1
        self.assertGreater(checked, 250 if OPEN_MPI else 400)


if __name__ == "__main__":
    unittest.main()
