"""Runs shards and cells on Dask distributed. Workers share the cache folder, and exchange paths, not text."""

from __future__ import annotations

import logging
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ..errors import RunError
from ..version import source_version
from .blas import keep_one_blas_thread

A = TypeVar("A")
B = TypeVar("B")

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 30
_LOOK_SECONDS = 2
_SAME_VERSION = "install the same one on each"


class Cluster:
    def __init__(self, address: str, shared: list[Path]) -> None:
        """Connects, and checks that every worker has this textspec and sees the `shared` folders."""
        try:
            import distributed
        except ImportError:
            hint = 'in textspec\'s folder, run `pip install ".[cluster]"`'
            raise RunError("`--cluster` needs Dask distributed, which is not installed", hint) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        try:
            # A client that is given a malformed address never closes.
            distributed.comm.resolve_address(address)
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            hint = "start one with `dask scheduler`, and give its address, such as tcp://host:8786"
            raise RunError(f"no Dask scheduler answers at `{address}`", hint) from error
        self.close = weakref.finalize(self, self._client.close)
        with self._speaking_plainly():
            self._wait_for_a_worker()
            self._check_workers(shared)

    def map(self, function: Callable[[A], B], items: Iterable[A]) -> list[B]:
        """Results in order. The scheduler gives a lost worker's items to another."""
        with self._speaking_plainly():
            # In a box, Dask does not look inside an item for tasks of its own.
            futures = self._client.map(_Box.call, [_Box(function, item) for item in items], pure=False)
            try:
                return [self._result_of(future) for future in futures]
            finally:
                self._client.cancel(futures)

    def _result_of(self, future: Any) -> Any:
        """Dask would wait for ever once the last worker has died."""
        while not future.done():
            try:
                future.exception(timeout=_LOOK_SECONDS)
            except TimeoutError:
                self._wait_for_a_worker()
        return future.result()

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            cause = f"the scheduler at `{self.address}` has no workers"
            raise RunError(cause, "start some with `dask worker`, and run the study again") from error

    def _check_workers(self, shared: list[Path]) -> None:
        token = shared[0] / f"{uuid.uuid4().hex}.tmp"
        token.touch()
        try:
            answers = self._client.run(_inspect, [token, *shared], on_error="return")
        finally:
            token.unlink()
        for worker, answer in answers.items():
            if isinstance(answer, Exception) or answer[0] != source_version():
                raise RunError(f"the worker {worker} lacks this version of textspec", _SAME_VERSION)
            if not answer[1]:
                hint = "put the data, and the folder that TEXTSPEC_CACHE names, on a file system that all share"
                raise RunError(f"the worker {worker} cannot see {' and '.join(map(str, shared))}", hint)

    @contextmanager
    def _speaking_plainly(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise RunError("several workers died on the same task", "give each worker more memory") from error
        except (CancelledError, CommClosedError) as error:
            hint = "run the study again: finished steps are cached"
            raise RunError(f"the connection to the scheduler at `{self.address}` was lost", hint) from error


class _Box:
    def __init__(self, function: Callable[[Any], Any], item: object) -> None:
        self.function = function
        self.item = item
        self.version = source_version()

    def call(self) -> Any:
        # A worker that joined during the run was not there to be checked.
        if self.version != source_version():
            raise RunError("a worker has another version of textspec", _SAME_VERSION)
        keep_one_blas_thread()
        return self.function(self.item)


def _inspect(paths: list[Path]) -> tuple[str, bool]:
    return source_version(), all(path.exists() for path in paths)
