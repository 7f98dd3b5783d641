"""Work that can pause, so that five folds on two cores take two and a half turns and not three."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import TypeVar

from ...data.shards import Map
from ...errors import take_first

T = TypeVar("T")

# It yields where it can pause, and returns its result.
Staged = Generator[None, None, T]


def finished(task: Staged[T]) -> T:
    try:
        while True:
            next(task)
    except StopIteration as end:
        result: T = end.value
        return result


def finish_all(tasks: Sequence[Staged[T]], map_workers: Map) -> list[T]:
    """Results in order. If several tasks fail as they begin, the error is that of the first.

    A task is set aside only once too few are left to give each worker another, since a begun one holds memory.
    """
    waiting, workers = deque(enumerate(tasks)), list[int]()
    results: dict[int, T] = {}
    errors: dict[int, BaseException] = {}

    def is_unfinished_after_turn(number: int, task: Staged[T]) -> bool:
        try:
            next(task)
            while not 0 < len(waiting) < len(workers):
                next(task)
            waiting.append((number, task))
            return True
        except StopIteration as end:
            results[number] = end.value
        except Exception as error:
            errors[number] = error
        return False

    def finish_one(worker: int) -> None:
        workers.append(worker)
        with suppress(IndexError):
            while not errors and is_unfinished_after_turn(*waiting.popleft()):
                pass
        workers.remove(worker)

    map_workers(finish_one, range(len(tasks)))
    if errors:
        raise take_first(errors)
    return [results[number] for number in range(len(tasks))]
