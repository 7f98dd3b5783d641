"""Holds BLAS to one thread. It divides a long sum among its threads, so their number moves a result's last digits."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from .workers import usable_cores

# A library reads its setting as it loads, which may be in the middle of a run.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The caller's program gets its threads back. Enter it on that program's thread, which threadpoolctl obeys."""
    settings = {name: os.environ[name] for name in _ONE_THREAD if name in os.environ}
    threads = {library.filepath: library.num_threads for library in _loaded()}
    _limit()
    try:
        yield
    finally:
        for name in _ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(settings)
        asked = min((int(value) for value in settings.values() if value.isdecimal()), default=0)
        if threads or asked != 1:
            for library in _loaded():
                library.set_num_threads(threads.get(library.filepath, asked or usable_cores()))


@cache
def keep_one_blas_thread() -> None:
    """For a cluster's worker, where tasks overlap. Dask itself does this to a worker that has a nanny."""
    _limit()


def _limit() -> None:
    os.environ.update(_ONE_THREAD)
    for library in _loaded():
        library.set_num_threads(1)


def _loaded() -> list[Any]:
    if "numpy" not in sys.modules:
        return []
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
