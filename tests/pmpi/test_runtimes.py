"""Other runtimes and tools beside the drop-in, and the MPIs that sites run."""

import re
import subprocess
import unittest

from jobs import (
    BIN,
    BUILD,
    EAGER,
    HAS_HOOK,
    OPEN_MPI,
    OURS,
    REMAP,
    SANITIZED,
    TWO_HOSTS,
    UNMEASURED,
    Job,
)

CONDUCT, MODELS = str(BIN / "pmpi_conduct"), str(BIN / "pmpi_models")
KNOWN = subprocess.check_output([MODELS], text=True).split()
SHUFFLED = "--place=random:1"
LEAKY = {"ASAN_OPTIONS": "detect_leaks=0"}


def stand_in(name: str) -> str:
    return str(BUILD / f"lib/libpmpi-{name}.so")


class Conduct(Job):
    def test_starting_a_request_drives_no_progress(self) -> None:
        if not OPEN_MPI and self.launch(
            4, [CONDUCT, "requests_between_idups"], MPIEXEC_TIMEOUT="20"
        ):
            self.skipTest("this MPI cannot do that itself")
        for flags in [[UNMEASURED], TWO_HOSTS]:
            self.run_reported(4, [*flags, CONDUCT, "requests_between_idups"])
            self.assertEqual(
                self.ways("iallreduce"), {OURS if HAS_HOOK else "no-progress-hook": 200}
            )

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_starting_a_request_leaves_the_others_alone(self) -> None:
        self.run_reported(2, [*TWO_HOSTS, CONDUCT, "many_open_requests"])
        self.assertEqual(self.ways("iallreduce"), {OURS: 5000})

    def test_the_worlds_handler_still_serves_for_all(self) -> None:
        if self.launch(2, [CONDUCT, "error_of_no_communicator"]):
            self.skipTest("this MPI does not ask it")
        for flag in ["--reorder", SHUFFLED]:
            self.run_reported(3, [flag, CONDUCT, "error_of_no_communicator"])

    @unittest.skipUnless(HAS_HOOK, "this MPI has no progress hook")
    def test_a_late_error_goes_to_the_communicators_handler(self) -> None:
        self.run_reported(2, [*EAGER, UNMEASURED, CONDUCT, "late_error"], **LEAKY)
        self.assertEqual(self.ways("ibcast"), {OURS: 2})

    def test_a_refused_send_is_not_recorded(self) -> None:
        self.run_reported(2, ["--record=app.mtx", CONDUCT, "refused_send"])
        self.assertIn("\n2 2 0\n", (self.folder / "app.mtx").read_text(encoding="utf-8"))

    def test_handles_may_be_freed_while_a_send_uses_them(self) -> None:
        words = ["--record=app.mtx", CONDUCT, "handles_freed_in_use"]
        self.run_reported(2, words, REMAP_TEST_THREADS="1")
        self.assertIn("\n1 2 131072", (self.folder / "app.mtx").read_text(encoding="utf-8"))

    def test_a_huge_buffer_is_not_copied(self) -> None:
        self.run_reported(2, [CONDUCT, "huge_calls_that_need_copies"])
        self.assertEqual(self.ways("bcast"), {"needs-copy": 1, OURS: 1})
        self.assertEqual(self.ways("alltoall"), {"needs-copy": 1})
        self.assertNotIn(OURS, self.ways("ibcast"))
        grown = [int(size) for size in re.findall(r"grew by (\d+)", self.stdout)]
        if OPEN_MPI and not SANITIZED:  # MPICH makes such copies itself
            self.assertLess(max(grown), 32)


class Models(Job):
    def expect_warning(self, pattern: str) -> None:
        self.assertEqual(self.stderr.count("remap:"), 1, self.stderr)
        self.assertRegex(self.stderr, pattern)

    def test_a_constructor_starts_mpi(self) -> None:
        self.run_reported(2, [str(BIN / "pmpi_started_early"), "sum"], **LEAKY)
        self.assertEqual((self.stdout, self.ways()), ("sum 4\n" * 2, {OURS: 1}))

    @unittest.skipIf(OPEN_MPI, "only MPICH has such a device")
    def test_a_device_that_does_not_poll(self) -> None:
        self.run_reported(2, [MODELS, "sum"], REMAP_TEST_PRELOAD=stand_in("ch3"))
        self.assertEqual(self.ways("iallreduce"), {"no-progress-hook": 1})

    def test_an_mpi_without_fortran(self) -> None:
        self.run_reported(2, [MODELS, "sum"], REMAP_TEST_PRELOAD=stand_in("no_fortran"), **LEAKY)
        self.assertEqual(self.ways(), {OURS: 1})

    def test_another_mpi_lacks_what_it_lacks(self) -> None:
        self.expect_success(self.execute([REMAP, "run", SHUFFLED, str(BIN / "pmpi_foreign")]))
        self.assertEqual(self.stdout, "barrier 7, iallreduce 0, send 0, ibcast 0\n")
        self.expect_warning("another MPI")

    def test_the_flag_as_a_launcher_respells_it(self) -> None:
        self.run_reported(4, ["--hosts=2", "--mapby", "node", MODELS, "sum"], **LEAKY)
        self.run_reported(4, ["--hosts=2", "--map-by", "node", MODELS, "sum"], **LEAKY)
        self.assertEqual(self.report["hosts"], 2)

    def test_a_child_has_none_of_the_jobs_settings(self) -> None:
        forget = "for v in $(env | grep -oE '^(OMPI_[A-Z]|PMI|PRTE|HYDRA)\\w*' | grep -v ALLOW)"
        child = f"{forget}; do unset $v; done; env -u OMPI_MCA_ess {MODELS} sum && ls"
        graph = self.write("pairs.csv", "0,0,9\n0,0,0\n9,0,0\n")
        flags = [f"--place={graph}", "--record=app.mtx", *TWO_HOSTS]
        self.run_reported(3, [*flags, MODELS, "child", child], **LEAKY)
        self.assertEqual(self.stdout, "sum 1\npairs.csv\nchild ended with 0\n")
        self.assertEqual(self.report["ranks"], 3)

    @unittest.skipUnless("survive" in KNOWN, "this MPI tolerates no faults")
    def test_fault_tolerance(self) -> None:
        tolerant = {"OMPI_MCA_mpi_ft_enable": "true", "PRTE_MCA_state_base_recoverable": "true"}
        for event, survivors in [("revoke", 3), ("death", 2)]:
            self.launch(3, [REMAP, "run", MODELS, "survive", event], **tolerant)
            self.assertEqual(self.stdout.count(f"{survivors} go on"), survivors, self.stderr)
            self.expect_warning("fault tolerance")

    @unittest.skipUnless("session" in KNOWN, "this MPI has no sessions")
    def test_sessions(self) -> None:
        if self.launch(3, [MODELS, "outlive"], MPIEXEC_TIMEOUT="20") == 0:
            self.run_reported(3, [MODELS, "outlive"])
            self.assertEqual(self.stdout, "sum 9\n" * 3)
        for when in ["after", "before"]:
            self.run_reported(3, [SHUFFLED, MODELS, "session", when])
            self.assertEqual(self.stdout.count("same rank"), 3)
            self.assertEqual(self.report["program"]["placed"], when == "after")


class Placing(Job):
    def is_placed_beside(self, name: str, *words: str) -> bool:
        self.run_reported(3, [SHUFFLED, MODELS, *words], REMAP_TEST_PRELOAD=stand_in(name), **LEAKY)
        return bool(self.report["program"]["placed"])

    def test_beside_an_io_profiler(self) -> None:
        self.assertTrue(self.is_placed_beside("io_profiler", "file", "data"))
        self.assertEqual([self.stdout.count(s) for s in ["saw a file", "same rank"]], [3, 3])

    def test_on_intel_mpi(self) -> None:
        self.assertTrue(self.is_placed_beside("intel", "sum"))

    @unittest.skipUnless(OPEN_MPI, "only Open MPI has them")
    def test_not_with_gathers_that_know_the_launched_rank(self) -> None:
        self.assertFalse(self.is_placed_beside("f08ts", "sum"))

    def test_openshmem_keeps_the_launched_ranks(self) -> None:
        self.assertFalse(self.is_placed_beside("shmem", "sum"))
        self.assertRegex(self.stderr, "stay as they were launched: .* is OpenSHMEM")
        self.run_reported(3, [SHUFFLED, MODELS, "shmem", stand_in("shmem")], **LEAKY)
        found = sorted(re.findall(r"rank (\d) is (\d), launched as (\d)", self.stdout))
        self.assertEqual(["".join(numbers) for numbers in found], ["000", "122", "211"])


if __name__ == "__main__":
    unittest.main()
