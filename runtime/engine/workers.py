"""The threads of a run."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from ..errors import take_first

A = TypeVar("A")
B = TypeVar("B")

_QUICK_SECONDS = 0.004
# A quick item may be held up this long, as by a collection of garbage.
_PATIENCE_SECONDS = 0.2


class Stopped(BaseException):
    """The run was interrupted, and its remaining work is dropped."""


def usable_cores() -> int:
    # A batch system may grant fewer cores than the machine has.
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Threads:
    """A map that may be nested, as folds are within cells: its caller works too, so none waits for a free thread."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.stopped = threading.Event()
        self._pool = ThreadPoolExecutor(max(1, jobs - 1), thread_name_prefix="textspec")

    def map(self, function: Callable[[A], B], items: Iterable[A]) -> list[B]:
        """Results in order. If several items fail, the error is that of the first."""
        listed = list(items)
        results: list[Any] = [None] * len(listed)
        errors: dict[int, BaseException] = {}
        positions = iter(range(len(listed)))

        def work() -> None:
            # An item that has been taken is always done, so the first failure is the same in every run.
            while not errors and (position := next(positions, None)) is not None:
                try:
                    if self.stopped.is_set():
                        raise Stopped
                    results[position] = function(listed[position])
                except BaseException as error:
                    errors[position] = error

        # A cancelled task stays in the queue while all threads are busy, and must not hold the items and results.
        helpers = [self._pool.submit(weakref.proxy(work)) for _ in range(min(self.jobs, len(listed)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        if errors:
            raise take_first(errors)
        return results

    def map_unless_quick(self, function: Callable[[A], B], items: Iterable[A]) -> list[B]:
        """As `map`, but on one thread for as long as items are quick: those are mostly Python, which threads slow."""
        results: list[B] = []
        rest, in_hand = iter(items), _PATIENCE_SECONDS
        for item in rest:
            began = time.perf_counter()
            results += self.map(function, [item])
            in_hand = min(in_hand + _QUICK_SECONDS - (time.perf_counter() - began), _PATIENCE_SECONDS)
            if in_hand < 0:
                break
        return results + self.map(function, rest)

    def interruptibly(self, work: Callable[[], B]) -> B:
        """Python sees Ctrl-C only in the main thread and between kernels, so that thread only waits."""
        pool = ThreadPoolExecutor(1, thread_name_prefix="textspec-run")
        done = threading.Event()
        future = pool.submit(work)
        future.add_done_callback(lambda _: done.set())
        pool.shutdown(wait=False)
        try:
            # Windows does not interrupt a wait that has no time-out.
            while not done.wait(0.2):
                pass
        except KeyboardInterrupt:
            self.stopped.set()
            raise
        return future.result()
