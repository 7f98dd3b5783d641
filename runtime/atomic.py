"""Replaces a file or a folder so that a kill or a full disk leaves the old one or the new one."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .leftovers import afterwards

# RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS.
_SWAP = 2
_AT_FDCWD = -100


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A `durable` one also survives a power cut."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with afterwards(lambda: draft.unlink(missing_ok=True)):
        with draft.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)


def exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step. Returns False, with nothing changed, where that can't be: on Windows or NFS."""
    import ctypes

    system = ctypes.CDLL(None) if sys.platform in ("linux", "darwin") else None
    one, other = os.fsencode(first), os.fsencode(second)
    if on_linux := getattr(system, "renameat2", None):
        return not on_linux(_AT_FDCWD, one, _AT_FDCWD, other, _SWAP)
    if on_macos := getattr(system, "renamex_np", None):
        return not on_macos(one, other, _SWAP)
    return False
