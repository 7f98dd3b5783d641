"""A study's lock and ledger, taken together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ...dsl.plan import Plan
from ...dsl.resolver import compile_study
from ...dsl.source import Source
from ...dsl.written import Signatures
from ..leftovers import uninterrupted
from ..turns import taking_turn
from .documents import Block, Damaged, read_text
from .ledger import STAGED, Entry, Ledger, settle
from .lock import Lock

_STAGED_LOCK = "lock"


@contextmanager
def turn_at(study: Path) -> Iterator[Record]:
    """The record, which no other command changes meanwhile."""
    with taking_turn(study.with_name(f".{study.stem}.ledger.textspec-turn")):
        record = Record(study)
        yield Record(study) if record.recover() else record


def read_record(study: Path) -> Record:
    with turn_at(study) as record:
        return record


class Record:
    """The ledger says what is registered, and the lock must be a copy of it. `damage` says why it is not."""

    def __init__(self, study: Path) -> None:
        self.lock_path = study.with_suffix(".lock")
        self.ledger = Ledger(study.with_suffix(".ledger"))
        self.has_lock = self.lock_path.is_symlink() or self.lock_path.exists()
        self.lock, self.damage = self._registered_lock()

    @cached_property
    def registrations(self) -> list[Entry]:
        found = [entry for entry in self.ledger.entries.values() if entry.registers]
        # Ordering the whole ledger would read every entry.
        return sorted(found, key=lambda entry: (_number_of(entry), entry.name))

    @cached_property
    def registration(self) -> Entry | None:
        """The entry in force. Where two branches both amended, it is the one whose lock the merge kept."""
        latest = [entry for entry in self.registrations if _number_of(entry) == _number_of(self.registrations[-1])]
        kept = [entry for entry in latest if self._on_disk and _lock_hash(entry) == self._on_disk.sha256]
        return next(reversed(kept or latest), None)

    @property
    def signatures(self) -> Signatures:
        return self.lock.signatures if self.lock else {}

    def locks_of_this_plan(self) -> set[str]:
        """The hashes of the lock in force, and of those before it that only lacked pending data."""
        found = {self.lock.sha256} if self.lock else set()
        for entry in reversed(self.registrations):
            found.add(_lock_hash(entry))
            if entry.event == "amend":
                break
        return found

    def compile(self, source: Source) -> Plan:
        """What the study leaves out comes from the lock."""
        return compile_study(source.text, self.lock.defaults if self.lock else None)

    def register(self, event: str, lock: Lock, fields: Mapping[str, Any]) -> None:
        """The entry decides. If a kill comes between it and the lock, the next command puts the lock in place."""
        number = 1 + max(map(_number_of, self.registrations), default=0)
        fields = {"number": number, "lock_sha256": lock.sha256, **fields, "lock": Block(lock.text)}
        with uninterrupted:
            try:
                staged = self.ledger.stage(_STAGED_LOCK, lock.text)
                self.ledger.append(event, fields)
                settle(staged, self.lock_path)
            except (OSError, KeyboardInterrupt):
                Record(self.lock_path).recover()
                raise

    def restore_lock(self, lock: Lock) -> None:
        settle(self.ledger.stage(_STAGED_LOCK, lock.text), self.lock_path)

    def recover(self) -> bool:
        """Finishes or drops what a killed command had staged. Returns whether there was any."""
        has_entries = self.ledger.recover()
        staged = self.ledger.folder / f".{_STAGED_LOCK}{STAGED}"
        if staged.name not in self.ledger.names:
            return has_entries
        is_registered, now = False, Record(self.lock_path)
        if any(name.endswith(f".yaml{STAGED}") for name in now.ledger.names):
            # Its entry could not be finished yet.
            return True
        with suppress(OSError, Damaged):
            newest = now.registrations[-1:]
            is_registered = Lock(staged.name, read_text(staged)).sha256 in map(_lock_hash, newest)
        with suppress(OSError):
            if is_registered:
                settle(staged, self.lock_path)
            else:
                staged.unlink()
        return True

    @cached_property
    def _on_disk(self) -> Lock | None:
        with suppress(Damaged):
            return Lock(self.lock_path.name, read_text(self.lock_path))
        return None

    def _registered_lock(self) -> tuple[Lock | None, str]:
        name, found, entry = self.lock_path.name, self._on_disk, self.registration
        if found and found.is_whole():
            found.check_format()
            if not entry or _lock_hash(entry) == found.sha256:
                return found, ""
            damage = f"the lock `{name}` is not the one that the ledger registered last, in `{entry.name}`"
        else:
            damage = f"the lock `{name}` " + ("was edited" if self.has_lock else "is missing")
        if not entry:
            return None, damage if self.has_lock else ""
        with suppress(Damaged):
            copy = Lock(name, entry.field("lock", str))
            if entry.is_whole() and copy.is_whole():
                copy.check_format()
                return copy, damage
        return None, damage


def _number_of(registration: Entry) -> int:
    with suppress(Damaged):
        return registration.field("number", int)
    return 0


def _lock_hash(registration: Entry) -> str:
    with suppress(Damaged):
        return registration.field("lock_sha256", str)
    return ""
