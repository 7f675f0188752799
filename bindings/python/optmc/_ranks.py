"""The engine that serves an mpi4py communicator."""

import functools
from typing import Any

from . import _core
from ._errors import InputError, refusal


@functools.cache
def attribute_key() -> Any:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval(delete_fn=lambda _comm, _key, kept: kept[1].Free())


def share_failure(comm: Any, failure: Exception | None) -> None:
    """Collective. A rank that had no failure of its own raises another's, so that none waits."""
    if comm is None:
        return
    details = vars(failure) if isinstance(failure, InputError) else {}
    failures = comm.Get_attr(attribute_key())[1].allgather(failure and (str(failure), details))
    for rank, other in enumerate(failures):
        if failure is None and other is not None:
            error = InputError(f"{other[0]} (on rank {rank})")
            vars(error).update(other[1])
            raise error


def session_of(comm: Any) -> _core.Session:
    """Collective. It works on a duplicate, and MPI keeps both for as long as `comm` lasts."""
    if not hasattr(comm, "Get_attr") or not comm or comm.Is_inter():
        raise refusal("comm", f"{comm!r} is not allowed: use an mpi4py intracommunicator")
    kept = comm.Get_attr(attribute_key())
    if kept is None:
        duplicate = comm.Dup()
        kept = (_core.Session(duplicate), duplicate)
        comm.Set_attr(attribute_key(), kept)
    session: _core.Session = kept[0]
    return session
