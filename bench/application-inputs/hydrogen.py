"""Six steps towards the ground state of a hydrogen molecule, on a grid that GPAW divides."""

import time

from ase import Atoms
from gpaw import GPAW
from gpaw.mpi import world

atoms = Atoms("H2", positions=[(2, 2, 1.63), (2, 2, 2.37)], cell=(4, 4, 4), pbc=True)
loose = {"energy": 1e9, "density": 1e9, "eigenstates": 1e9, "minimum iterations": 6}
atoms.calc = GPAW(gpts=(24, 24, 24), kpts=(1, 1, 4), nbands=2, convergence=loose, txt=None)
start = time.perf_counter()
energy = atoms.get_potential_energy()
if world.rank == 0:
    print(f"seconds {time.perf_counter() - start}\nresult {energy}")
