"""Jobs that are short of memory, or in containers."""

import os
import unittest

from jobs import BIN, DEFAULTS, EAGER, OURS, REMAP, SANITIZED, TWO_HOSTS, Job

PROGRAM = str(BIN / "pmpi_resources")
LIBRARY = str(BIN / "pmpi_library")
USER_NAMESPACE = ["unshare", "--map-current-user"]
PID_NAMESPACE = [*USER_NAMESPACE, "--pid", "--fork", "--mount-proc"]
# The MPI libraries' usual shared memory fails where ranks cannot see each other's processes.
CONTAINED = {
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "UCX_TLS": "self,sysv",
    "MPIR_CVAR_CH4_CMA_ENABLE": "0",
}


class Resources(Job):
    def test_a_small_dev_shm(self) -> None:
        mount = 'mount -t tmpfs -o size=64M tmpfs /dev/shm && exec "$@"'
        inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
        if self.execute([*inside, "true"]) != 0:
            self.skipTest("namespaces are not allowed here")
        # UCX, under MPICH, is kept to System V's shared memory.
        job = [
            *inside,
            os.environ["REMAP_TEST_LAUNCHER"],
            "8",
            REMAP,
            "run",
            "--report=report.json",
        ]
        job += [PROGRAM, "mpi_needs_shared_memory_too"]
        self.expect_success(self.execute(job, UCX_TLS="self,sysv"))
        self.assertEqual(self.ways(), {OURS: 12})

    def test_a_limit_on_the_size_of_files(self) -> None:
        limited = ["prlimit", f"--fsize={5000 << 10}", PROGRAM, "sums_on_copies"]
        # Open MPI 5's and MPICH 5's own segments are otherwise past the limit.
        smaller = {
            "OMPI_MCA_btl_sm_segment_size": str(4 << 20),
            "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS": "8",
        }
        for flags in [DEFAULTS, TWO_HOSTS]:
            self.run_reported(8, [*flags, *limited], **smaller)
        self.assertEqual(self.ways(), {OURS: 12})

    def test_packed_copies_are_not_kept_for_each_communicator(self) -> None:
        self.run_reported(4, [*EAGER, PROGRAM, "alltoalls_in_place"])
        self.assertEqual(self.ways("alltoall"), {OURS: 12})

    def test_the_scratch_for_one_large_element(self) -> None:
        self.expect_success(self.launch(20, [LIBRARY, "one_large_element"]))

    def expect_shared_memory_in(self, container: list[str]) -> None:
        if self.launch(2, [*container, PROGRAM, "sums_on_copies"], **CONTAINED) != 0:
            self.skipTest("MPI itself does not run in such a container here")
        self.run_reported(4, [*container, PROGRAM, "memory_is_shared"], **CONTAINED)
        self.assertEqual(self.ways(), {OURS: 1})
        command = [*container, LIBRARY, "memory_is_shared"]
        self.expect_success(self.launch(4, command, **CONTAINED))

    def test_a_user_namespace_for_each_rank(self) -> None:
        self.expect_shared_memory_in(USER_NAMESPACE)

    def test_a_pid_namespace_for_each_rank(self) -> None:
        self.expect_shared_memory_in(PID_NAMESPACE)

    @unittest.skipIf(SANITIZED, "the program replaces malloc, as the sanitizers do")
    def test_all_fall_back_when_one_rank_has_no_memory(self) -> None:
        for flags in [DEFAULTS, [*EAGER, *TWO_HOSTS]]:
            self.run_reported(4, [*flags, str(BIN / "pmpi_allocation")])
            self.assertIn(OURS, self.ways())
            self.assertIn("setup-failed", self.ways())


if __name__ == "__main__":
    unittest.main()
