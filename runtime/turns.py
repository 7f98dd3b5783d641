"""How commands take turns at a folder, also those of other users and of machines that share the disk."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .leftovers import afterwards


@contextmanager
def taking_turn(marker: Path) -> Iterator[None]:
    """Locks the file `marker`, which exists only meanwhile."""
    from filelock import FileLock

    # A co-author may be the next to wait. A lock without the system's help would outlive a kill.
    lock = FileLock(marker, mode=0o666, thread_local=False, fallback_to_soft=False)

    def remove_marker() -> None:
        # Except on Windows, filelock leaves its file behind, which would dirty a checkout.
        if sys.platform != "win32":
            with suppress(OSError):
                marker.unlink()

    def end_turn() -> None:
        if lock.is_locked:
            remove_marker()
            lock.release()

    with afterwards(end_turn):
        try:
            lock.acquire()
        except OSError:
            # The folder is read-only, so nothing can change it, or its file system has no locks.
            remove_marker()
        yield
