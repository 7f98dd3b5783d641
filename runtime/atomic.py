"""Writes a file so that a kill or a full disk leaves the old one or the new one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .leftovers import afterwards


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
