import threading

import pytest

from textspec.runtime.engine.workers import Threads
from textspec.runtime.measure.models.stages import finish_all


@pytest.mark.parametrize("jobs", [1, 2, 3, 8])
def test_results_come_in_order_and_few_tasks_are_begun_at_once(jobs):
    begun, most = set(), []

    def task(number):
        begun.add(number)
        for _ in range(20):
            most.append(len(begun))
            threading.Event().wait(1e-4)
            yield
        begun.remove(number)
        return number**2

    assert finish_all([task(number) for number in range(7)], Threads(jobs).map) == [0, 1, 4, 9, 16, 25, 36]
    assert max(most) < 2 * jobs


@pytest.mark.parametrize("jobs", [1, 4])
def test_the_first_failure_is_raised(jobs):
    def task(number):
        if number > 1:
            raise IndexError(number)
        yield

    with pytest.raises(IndexError, match="2"):
        finish_all([task(number) for number in range(6)], Threads(jobs).map)


def test_only_the_failure_that_is_raised_is_kept():
    both = threading.Barrier(2)

    def task(number):
        both.wait(60)
        yield 1 / (number - number)

    with pytest.raises(ZeroDivisionError) as raised:
        finish_all([task(0), task(1)], Threads(2).map)
    assert [entry.locals["errors"] for entry in raised.traceback if entry.name == "finish_all"] == [{}]
