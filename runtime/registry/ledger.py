"""The ledger: one file for each event, named by its hash, which lists the entries that it came after."""

from __future__ import annotations

import heapq
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ..leftovers import uninterrupted
from .documents import FORMAT, Damaged, Document, dump, read_text, sha256_of_text
from .exposure import Exposure
from .git import commit_of
from .lock import versions

T = TypeVar("T")

NAME = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)\d\dZ-(run|unblind|register|amend)-([0-9a-f]{16})\.yaml")
# The fields that may be long come last, and are read only when they are needed.
_LONG_FIELDS = ("results:", "lock:")
STAGED = ".new"


class Entry:
    def __init__(self, path: Path, named: re.Match[str]) -> None:
        self.path = path
        self.name = path.name
        year, month, day, hour, minute, self.event, self._hash = named.groups()
        self.time = f"{year}-{month}-{day} {hour}:{minute} UTC"

    @property
    def registers(self) -> bool:
        return self.event in ("register", "amend")

    def field(self, key: str, shape: type[T], absent: T | None = None) -> T:
        return (self._whole if f"{key}:" in _LONG_FIELDS else self._head).field(key, shape, absent)

    @cached_property
    def sha256(self) -> str:
        return sha256_of_text(read_text(self.path))

    def is_whole(self) -> bool:
        return self.sha256.startswith(self._hash)

    @cached_property
    def after(self) -> dict[str, str]:
        """The newest entries when it was written, with their hashes."""
        with suppress(Damaged):
            return self.field("after", dict[str, str])
        return {}

    @cached_property
    def _head(self) -> Document:
        head = Document(self.name, read_text(self.path, until=_LONG_FIELDS))
        if head.field("format", int) != FORMAT and not self.is_whole():
            raise Damaged(f"the ledger entry `{self.name}` was edited")
        head.check_format()
        return head

    @property
    def _whole(self) -> Document:
        return Document(self.name, read_text(self.path))


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise Damaged(f"the ledger `{folder.name}` is a link or a file, and must be a folder")
        self.names = sorted(os.listdir(folder)) if folder.exists() else []
        self.entries = {name: Entry(folder / name, named) for name in self.names if (named := NAME.fullmatch(name))}

    def in_order(self) -> list[Entry]:
        """Each after those that it lists, and only otherwise by time: clocks err, and entries share a second."""
        waits = {name: entry.after.keys() & self.entries.keys() for name, entry in self.entries.items()}
        followers: dict[str, list[str]] = {}
        for name, earlier in waits.items():
            for other in earlier:
                followers.setdefault(other, []).append(name)
        ready, ordered = [name for name in waits if not waits[name]], []
        while ready:
            ordered.append(heapq.heappop(ready))
            for name in followers.get(ordered[-1], ()):
                waits[name].discard(ordered[-1])
                if not waits[name]:
                    heapq.heappush(ready, name)
        # Only edited entries can wait for each other.
        return [self.entries[name] for name in dict.fromkeys([*ordered, *self.entries])]

    def problems(self) -> Iterator[str]:
        for name in self.names:
            if name not in self.entries and name.endswith(".yaml") and not name.startswith("."):
                yield f"`{name}` in the ledger is not named as an entry is"
        edited = set()
        for name, entry in self.entries.items():
            try:
                if not entry.is_whole():
                    raise Damaged(f"the ledger entry `{name}` was edited")
                entry.field("after", dict[str, str])
                entry.field("seals" if entry.registers else "showed", list[Exposure])
            except Damaged as damage:
                edited.add(name)
                yield damage.cause
        for name, entry in self.entries.items():
            for earlier, digest in entry.after.items() if name not in edited else ():
                if earlier not in self.entries:
                    yield f"the ledger entry `{earlier}` was removed: `{name}` came after it"
                elif earlier not in edited and self.entries[earlier].sha256 != digest:
                    yield f"the ledger entry `{earlier}` was edited: `{name}` has another hash for it"

    def append(self, event: str, fields: Mapping[str, Any]) -> str:
        """Returns the entry's name once it is on the disk. The caller holds the record's turn."""
        listed = {name for entry in self.entries.values() for name in entry.after}
        after = {name: entry.sha256 for name, entry in self.entries.items() if name not in listed}
        now = datetime.now(UTC)
        head = {"format": FORMAT, "event": event, "time": now.strftime("%Y-%m-%dT%H:%M:%SZ"), "after": after}
        text = dump(head | {"commit": commit_of(self.folder.parent), "versions": versions()} | dict(fields))
        name = f"{now:%Y%m%dT%H%M%SZ}-{event}-{sha256_of_text(text)[:16]}.yaml"
        with uninterrupted:
            settle(self.stage(name, text), self.folder / name)
        return name

    def stage(self, name: str, text: str) -> Path:
        """Unlike a nameless temporary file, this tells the next command what a kill cut short."""
        self.folder.mkdir(exist_ok=True)
        staged = self.folder / f".{name}{STAGED}"
        try:
            with staged.open("xb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                staged.unlink()
            raise
        return staged

    def recover(self) -> bool:
        """Finishes each entry that was staged whole, since its results could be read, and drops any other."""
        staged = {name: NAME.fullmatch(name[1 : -len(STAGED)]) for name in self.names if name.endswith(STAGED)}
        for name, named in staged.items():
            with suppress(OSError, Damaged):
                if named and Entry(self.folder / name, named).is_whole():
                    settle(self.folder / name, self.folder / named.group())
                elif named:
                    (self.folder / name).unlink()
        return any(staged.values())


def settle(staged: Path, path: Path) -> None:
    os.replace(staged, path)
    # A new name survives a power cut only once its folder is synced, which Windows neither needs nor allows.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
