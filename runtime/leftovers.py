"""What a run has yet to remove. Ctrl-C ends the process without waiting for its threads, so they cannot."""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Held for the few renames that must not be cut short.
uninterrupted = threading.RLock()

_pending: dict[object, Callable[[], object]] = {}
_LONGEST_WAIT_SECONDS = 1
_MOST_TRIES = 10


def expect(remove: Callable[[], object]) -> Callable[[], None]:
    """Returns a function that calls `remove`, unless `remove_all()` has done so first."""
    key = object()
    _pending[key] = remove

    def remove_once() -> None:
        if key in _pending:
            # If Ctrl-C cuts this short, it is still pending.
            with suppress(OSError):
                remove()
            _pending.pop(key, None)

    return remove_once


@contextmanager
def afterwards(remove: Callable[[], object]) -> Iterator[None]:
    remove_once = expect(remove)
    try:
        yield
    finally:
        remove_once()


def remove_folder(folder: Path) -> None:
    """A thread may still be adding files to it. A link or a file in its place goes too, and is not followed."""
    for _ in range(_MOST_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.is_dir():
            break
    with suppress(OSError):
        folder.unlink()


def remove_all() -> None:
    """The last act of a process."""
    uninterrupted.acquire(timeout=_LONGEST_WAIT_SECONDS)
    while _pending:
        with suppress(OSError, KeyError):
            _pending.popitem()[1]()
