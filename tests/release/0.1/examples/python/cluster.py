"""Shares a job among the ranks of an mpi4py communicator: mpirun -np 2 python cluster.py"""

from mpi4py import MPI

import optmc

result = optmc.price(
    type="call",
    spot=100,
    strike=100,
    maturity=1,
    rate=0.05,
    vol=0.2,
    quantity=-1,
    paths=2e8,
    comm=MPI.COMM_WORLD,
)
if MPI.COMM_WORLD.rank == 0:  # every rank has the result
    print(result)
