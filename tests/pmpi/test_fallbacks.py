"""Falling back to the MPI library, which all ranks must do together."""

import unittest

from jobs import BIN, BUILD, EAGER, OPEN_MPI, OURS, PROGRAM, REMAP, TWO_HOSTS, UNMEASURED, Job

SUM = [PROGRAM, "one_large_sum"]


def on_rank_one(assignment: str) -> list[str]:
    """A prefix that sets a variable on one rank alone."""
    script = f'[ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" = 1 ] && export {assignment}; exec "$@"'
    return ["sh", "-c", script, "sh"]


class Asides(Job):
    def run_mocked(self, pretence: str, flags: list[str], driver: str = "") -> dict[str, int]:
        mocks = f"{BUILD / 'lib/libpmpi-mocks.so'}:{driver}".rstrip(":")
        self.run_reported(4, [*flags, *SUM], REMAP_TEST_PRELOAD=mocks, REMAP_TEST_MOCK=pretence)
        return self.ways()

    def test_one_rank_with_a_gpu(self) -> None:
        cuda = str(BUILD / "tests/cuda/libcuda.so.1")
        self.assertEqual(self.run_mocked("aware device", ["--reproducible"], cuda), {"gpu": 1})
        self.assertEqual(self.stderr.count("may not be reproducible"), 1)
        self.assertEqual(self.run_mocked("aware device", ["--assume-host-memory"], cuda), {OURS: 1})
        self.assertEqual(self.run_mocked("aware", [], cuda), {OURS: 1})
        self.assertEqual(self.run_mocked("device", [], cuda), {OURS: 1})
        self.assertEqual(self.run_mocked("aware device", []), {OURS: 1})

    @unittest.skipUnless(OPEN_MPI, "this MPI can be asked about Intel's GPUs")
    def test_a_gpu_that_mpi_cannot_be_asked_about(self) -> None:
        runtime = str(BUILD / "tests/cuda/libze_loader.so.1")
        self.assertEqual(self.run_mocked("intel", [], runtime), {"gpu": 1})
        self.assertEqual(self.run_mocked("intel", []), {OURS: 1})

    def test_device_memory_is_staged(self) -> None:
        self.run_reported(4, [*EAGER, UNMEASURED, str(BIN / "pmpi_staging")])
        self.assertEqual(self.ways("alltoallw"), {OURS: 15})

    def test_one_host_without_shared_memory(self) -> None:
        self.assertEqual(self.run_mocked("full", TWO_HOSTS), {OURS: 1})
        self.assertIn("No space left", " ".join(self.report["notes"]))
        self.assertEqual(self.run_mocked("full", []), {"no-shared-memory": 1})

    def test_intercommunicator(self) -> None:
        self.run_reported(3, [PROGRAM, "intercommunicator"])
        self.assertEqual(self.ways(), {"intercommunicator": 1})

    def test_any_number_of_communicators(self) -> None:
        self.run_reported(2, [*EAGER, "--shared-memory=off", PROGRAM, "many_live_communicators"])
        self.assertEqual(self.ways(), {OURS: 1501})

    def test_a_freed_communicator_makes_room_in_shared_memory(self) -> None:
        self.run_reported(2, [*EAGER, PROGRAM, "many_live_communicators"])
        ways = self.ways()
        self.assertEqual(set(ways), {OURS, "no-shared-memory"})
        self.assertGreaterEqual(ways[OURS], 64)
        self.assertEqual(ways[OURS] + ways["no-shared-memory"], 1501)
        self.run_reported(2, [*EAGER, PROGRAM, "short_lived_communicators"])
        self.assertEqual(self.ways(), {OURS: 2500, "one-rank": 5000})

    def test_no_ids_left(self) -> None:
        self.run_reported(2, [PROGRAM, "no_ids_left"])
        if "ran out" not in self.stdout:
            self.skipTest("this MPI has too many ids")
        self.assertEqual(self.ways(), {OURS: 1})

    def test_disabled_on_one_rank_is_disabled_on_all(self) -> None:
        self.run_reported(3, [*on_rank_one("REMAP_DISABLE=1"), *SUM], REMAP_RADIX="nonsense")
        self.assertFalse(self.report_path.exists())
        self.assertNotIn("remap", self.stderr)

    def test_a_fault_of_the_site_warns_once(self) -> None:
        for line in ["radx = 2", "allreduce = rign", "network = /absent/topology.conf"]:
            self.run_reported(3, SUM, REMAP_SITE_CONFIG=self.write("remap.conf", line))
            self.assertEqual(self.ways(), {"site-configuration": 1})
            self.assertEqual(self.stderr.count("remap: warning: site configuration:"), 1)
            self.assertIn(line.split()[0], self.stderr)

    def test_a_site_file_on_one_host_alone(self) -> None:
        site = self.write("remap.conf", "warm-up-bytes = 1G")
        self.run_reported(3, [*on_rank_one(f"REMAP_SITE_CONFIG='{site}'"), *SUM])
        self.assertEqual(self.ways(), {"site-configuration": 1})

    def test_a_mistake_of_the_user_is_an_error(self) -> None:
        for prefix, message in [
            (["env", "REMAP_ALLREDUCE=rign"], "'rign'"),
            (["--network=absent.conf"], "absent.conf"),
            (["--report=absent/report.json"], "absent/report.json"),
            (on_rank_one("REMAP_WARM_UP_CALLS=1"), "must be the same on all ranks"),
        ]:
            self.assertNotEqual(self.launch(2, [REMAP, "run", *prefix, *SUM]), 0)
            self.assertEqual(self.stderr.count("remap: error:"), 1, self.stderr)
            self.assertIn(message, self.stderr)


if __name__ == "__main__":
    unittest.main()
