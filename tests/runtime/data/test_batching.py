import threading

import pytest

from textspec.runtime.data.batching import read_ahead


def test_an_error_waits_for_the_items_before_it():
    def groups():
        yield iter([1, 2])
        yield iter([3])
        raise ValueError("late")

    seen = []
    with pytest.raises(ValueError, match="late"):
        for item in read_ahead(groups()):
            seen.append(item)
    assert seen == [1, 2, 3]


def test_a_stream_that_is_dropped_leaves_no_thread():
    before = set(threading.enumerate())
    stream = read_ahead(iter([number]) for number in range(100))
    assert next(stream) == 0
    del stream
    assert set(threading.enumerate()) <= before
