"""A stand-in for mpi4py, which has no package for MPICH in Debian. It begins and ends the use of MPI as mpi4py does."""

import ctypes
from types import SimpleNamespace

library = ctypes.CDLL("libmpi.so.12")
WORLD = 0x44000000

library.MPI_Init_thread(None, None, 3, ctypes.byref(ctypes.c_int()))
ctypes.pythonapi.Py_AtExit(library.MPI_Finalize)

rank = ctypes.c_int()
library.MPI_Comm_rank(WORLD, ctypes.byref(rank))
MPI = SimpleNamespace(COMM_WORLD=SimpleNamespace(
    rank=rank.value,
    Barrier=lambda: library.MPI_Barrier(WORLD),
    Abort=lambda code: library.MPI_Abort(WORLD, code),
))
