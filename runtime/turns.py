"""How commands take turns at a folder, also those of other users and of machines that share the disk."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .leftovers import afterwards, expect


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
    else:
        with ExitStack() as turn:
            _take(marker, turn)
            yield


if sys.platform != "win32":
    import fcntl

    # Here filelock leaves its file behind, which would dirty a checkout.
    def _take(marker: Path, turn: ExitStack) -> None:
        while (descriptor := _opened(marker)) is not None:
            file = turn.enter_context(open(descriptor, "rb"))  # noqa: SIM115
            turn.callback(expect(partial(_remove, marker, file)))
            if _lock(marker, file, fcntl.LOCK_EX):
                return
            turn.close()

    def _lock(marker: Path, file: BinaryIO, how: int) -> bool:
        try:
            fcntl.flock(file, how)
        except BlockingIOError:
            return False
        except OSError:
            # Some cluster file systems have no locks.
            pass
        # The one before may have removed the file that this one waited at.
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(file.fileno()), marker.lstat())
        return False

    def _remove(marker: Path, file: BinaryIO) -> None:
        """Unless it is another's turn, as when Ctrl-C ends the wait."""
        with marker.open("r+b") if file.closed else nullcontext(file) as held:
            if _lock(marker, held, fcntl.LOCK_EX | fcntl.LOCK_NB):
                marker.unlink()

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
