"""Streams of batches: joining small ones, and making the next few on other threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

import polars as pl

T = TypeVar("T")

_MOST_AHEAD = 4


def in_runs(items: Iterable[T], size_of: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    """The items in order, in lists that each end as soon as their sizes add up to `enough`."""
    run: list[T] = []
    size = 0
    for item in items:
        run.append(item)
        size += size_of(item)
        if size >= enough:
            yield run
            run, size = [], 0
    if run:
        yield run


def read_ahead(groups: Iterator[Iterator[T]]) -> Iterator[T]:
    """The groups' items in order, while other threads make the first of each of the next few groups.

    An error comes in its turn too, so which of two is raised does not depend on the number of threads.
    """
    threads = min(pl.thread_pool_size(), _MOST_AHEAD)
    with ThreadPoolExecutor(threads) as pool:
        begun = ((pool.submit(list, islice(group, 1)), group) for group in _failing_in_turn(groups))
        ahead = deque(islice(begun, threads))
        while ahead:
            first, rest = ahead.popleft()
            items = first.result()
            ahead.extend(islice(begun, 1))
            yield from chain(items, rest)


def _failing_in_turn(groups: Iterator[Iterator[T]]) -> Iterator[Iterator[T]]:
    try:
        yield from groups
    except Exception as fault:
        yield _raising(fault)


def _raising(fault: Exception) -> Iterator[Any]:
    yield from ()
    raise fault
