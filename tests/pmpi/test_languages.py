"""Fortran, Python, and programs that were built for another MPI."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from jobs import BIN, BUILD, EAGER, HAS_HOOK, OPEN_MPI, OURS, REMAP, SANITIZED, TWO_HOSTS, Job

HERE = Path(__file__).parent
TRAIN = str(HERE / "../../examples/train.py")
LINKED = subprocess.check_output(["ldd", BIN / "pmpi_sum"], text=True)
FOREIGN = "remap: warning: the program uses another MPI"
VENDOR = """import mpi4py, numpy
mpi4py.rc.initialize = False
from mpi4py import MPI
print(MPI.get_vendor())"""


class Languages(Job):
    def test_fortran(self) -> None:
        for binding in ["mpif_h", "mpi", "mpi_f08"]:
            program = BIN / f"pmpi_fortran_{binding}"
            if not program.exists():
                self.skipTest("there is no Fortran compiler")
            with self.subTest(binding):
                self.run_reported(4, [*TWO_HOSTS, *EAGER, "--reorder", str(program)])
                self.expect_every_collective(OURS, 1)
                self.expect_every_collective(OURS if HAS_HOOK else "no-progress-hook", 1, "i")
                self.assertEqual(self.report["topologies_reordered"], 4)

    @unittest.skipIf(SANITIZED, "the launcher's preload cannot find an MPI that is loaded later")
    def test_fortran_in_a_plug_in(self) -> None:
        plug_in = BUILD / "lib/libpmpi-plug-in.so"
        if not plug_in.exists():
            self.skipTest("there is no Fortran compiler")
        host = ["env", "LD_PRELOAD=", REMAP, "run", "--report=report.json", *TWO_HOSTS, *EAGER]
        host += ["--reorder", str(BIN / "pmpi_plug_in_host"), str(plug_in)]
        self.expect_success(self.launch(4, host))
        self.expect_every_collective(OURS, 1)

    def find_python(self, open_mpi: bool) -> str:
        for python in [sys.executable, "/usr/bin/python3"]:
            found = Path(python).exists() and self.execute([python, "-c", VENDOR]) == 0
            if found and ("Open MPI" in self.stdout) == open_mpi:
                if open_mpi == OPEN_MPI and "/conda/" in LINKED:
                    break  # the system's mpi4py is of another installation
                return python
        return self.skipTest("no Python has numpy and such an mpi4py")

    @unittest.skipIf(SANITIZED, "the interpreter has no sanitizer")
    def test_mpi4py_learns_the_same(self) -> None:
        train = [self.find_python(OPEN_MPI), TRAIN, "--steps=6", "--hidden=256"]
        # The launcher's own preload cannot find an MPI that Python loads.
        alone = ["env", "-u", "LD_PRELOAD"]
        self.expect_success(self.launch(4, [*alone, *train]))
        expected = [float(line.split()[-1]) for line in self.stdout.splitlines() if "loss" in line]
        under_remap = [REMAP, "run", "--report=report.json", *TWO_HOSTS]
        self.expect_success(self.launch(4, [*alone, *under_remap, *train]))
        losses = [float(line.split()[-1]) for line in self.stdout.splitlines() if "loss" in line]
        self.assertEqual(self.ways(), {OURS: 6})
        self.assertEqual(len(losses), 6)
        self.assertLess(losses[-1], losses[0])
        for loss, native in zip(losses, expected, strict=True):
            self.assertAlmostEqual(loss, native, places=4)

    def run_foreign(self, command: list[str]) -> None:
        """Without a launcher, which would be the wrong one."""
        self.expect_success(self.execute([REMAP, "run", "--report=report.json", *command]))
        self.assertEqual(self.stderr.count(FOREIGN), 1)
        self.assertFalse(self.report_path.exists())

    def test_another_mpi(self) -> None:
        compiler = shutil.which("mpicc.mpich" if OPEN_MPI else "mpicc.openmpi")
        if not compiler:
            self.skipTest("there is no other MPI")
        subprocess.run([compiler, HERE / "sum.c", "-o", self.folder / "sum"], check=True)
        self.run_foreign(["./sum"])
        self.assertEqual(self.stdout, "right\n")

    def test_another_mpi_that_python_loads(self) -> None:
        self.run_foreign([self.find_python(not OPEN_MPI), TRAIN, "--steps=1", "--hidden=8"])
        self.assertIn("loss", self.stdout)


if __name__ == "__main__":
    unittest.main()
