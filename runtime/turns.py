"""How commands take turns at a folder, also those of other users and of machines that share the disk."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .leftovers import afterwards


@contextmanager
def taking_turn(marker: Path) -> Iterator[None]:
    """Locks the file `marker`, which exists only meanwhile. Whoever cannot make it can change nothing, and goes on."""
    if sys.platform == "win32":
        from filelock import FileLock

        lock = FileLock(marker)
        with suppress(OSError):
            lock.acquire()
        with afterwards(lock.release):
            yield
    elif (descriptor := _locked(marker)) is None:
        yield
    else:
        with open(descriptor, "rb"), afterwards(lambda: _remove(marker)):
            yield


if sys.platform != "win32":
    import fcntl

    # Here filelock leaves its file behind, which would dirty a checkout.
    def _locked(marker: Path) -> int | None:
        while (descriptor := _opened(marker)) is not None:
            # Some cluster file systems have no locks.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The one before has removed the file that this one waited at.
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), marker.lstat()):
                    return descriptor
            os.close(descriptor)
        return None

    def _opened(marker: Path) -> int | None:
        while True:
            try:
                descriptor = os.open(marker, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            except FileExistsError:
                pass
            except OSError:
                return None
            else:
                # NFS locks only a file that is open for writing, and a co-author may be the next to wait.
                with suppress(OSError):
                    os.fchmod(descriptor, 0o666)
                return descriptor
            with suppress(FileNotFoundError):
                mode = os.O_RDWR if os.access(marker, os.W_OK) else os.O_RDONLY
                return os.open(marker, mode | os.O_NOFOLLOW | os.O_NONBLOCK)


def _remove(marker: Path) -> None:
    with suppress(OSError):
        marker.unlink()
