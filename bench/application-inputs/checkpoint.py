"""Writes a matrix by rows with parallel HDF5, and reads it back by columns."""

import h5py
import numpy as np
from mpi4py import MPI

world, STRIP = MPI.COMM_WORLD, 128
side, own = STRIP * world.size, slice(STRIP * world.rank, STRIP * (world.rank + 1))
world.Barrier()
start = MPI.Wtime()
with h5py.File("matrix.h5", "w", driver="mpio", comm=world) as file:
    matrix = file.create_dataset("matrix", (side, side), "f8")
    with matrix.collective:
        matrix[own, :] = np.full((STRIP, side), world.rank) + np.arange(side)
with h5py.File("matrix.h5", "r", driver="mpio", comm=world) as file:
    matrix = file["matrix"]
    with matrix.collective:
        total = world.allreduce(float(matrix[:, own].sum()) * world.rank)
if world.rank == 0:
    print(f"seconds {MPI.Wtime() - start}\nresult {total}")
