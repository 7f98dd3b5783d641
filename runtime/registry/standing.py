"""How a study and its data stand to their registration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...dsl.plan import Plan
from ...dsl.seal import Seal, seal_of
from ...dsl.written import Written, write_out
from ..report.prose.words import codes, counted
from .difference import Change, data_changes, plan_changes
from .exposure import Exposure, sealed_by
from .lock import Lock
from .looks import looks_in
from .pins import PENDING, Pins, how_changed, summary_of
from .record import Record

State = Literal["draft", "registered", "deviating"]

_MOST_LISTED = 20


@dataclass(frozen=True)
class Amendment:
    time: str
    reason: str
    difference: tuple[str, ...]


@dataclass(frozen=True)
class Standing:
    """How a run stands to the study's registration.

    `exploratory` names the steps added since. `remarks` are sentences to show: the `history`, then the `worries`, then
    how the run was logged.
    """

    state: State = "draft"
    unblinded: bool = False
    exploratory: frozenset[str] = frozenset()
    remarks: tuple[str, ...] = ()
    history: tuple[str, ...] = ()
    worries: tuple[str, ...] = ()

    @property
    def sealed(self) -> bool:
        return self.state != "registered" and not self.unblinded

    def remarking(self, remark: str) -> Standing:
        return replace(self, remarks=(*self.remarks, remark))

    def worried(self, worry: str) -> Standing:
        return replace(self.remarking(worry), worries=(*self.worries, worry))


@dataclass(frozen=True)
class Present:
    """A study and its data as they are now, beside their record."""

    record: Record
    plan: Plan
    pins: Pins

    @cached_property
    def written(self) -> Written:
        return write_out(self.plan, self.record.signatures)

    @cached_property
    def data(self) -> dict[str, str]:
        return summary_of(self.pins)

    @cached_property
    def seal(self) -> Seal:
        return seal_of(self.plan)

    @cached_property
    def sealed(self) -> list[Exposure]:
        return sealed_by(self.plan, self.seal, self.pins)

    @cached_property
    def changes(self) -> list[Change]:
        """Since the registration. Pending data that have arrived are none."""
        if not (lock := self.record.lock):
            return []
        is_same = lock.plan_sha256 == self.written.sha256
        in_plan = [] if is_same else plan_changes(lock.written, self.written)
        return in_plan + changed_data(lock, self.written, self.pins)

    @property
    def deviations(self) -> list[Change]:
        return [change for change in self.changes if not change.is_addition]

    @property
    def arrived(self) -> list[str]:
        """The paths that were registered as pending, and now have files."""
        pinned = self.record.lock.data if self.record.lock else {}
        return [path for path, files in self.pins.items() if files and pinned.get(path) == PENDING]

    @property
    def arrivals(self) -> list[Change]:
        return data_changes(self.written, {path: ["has arrived"] for path in self.arrived})

    @property
    def state(self) -> State:
        if not self.record.has_lock:
            return "draft"
        if self.record.damage or self.deviations:
            return "deviating"
        return "draft" if self.arrived else "registered"

    @property
    def added(self) -> frozenset[str]:
        return frozenset(change.subject for change in self.changes if change.is_addition and change.subject)

    def looks(self, amending: bool = False) -> list[str]:
        return looks_in(self.record, self.sealed, self.plan.study.seed, amending)

    def standing(self, unblind: bool) -> Standing:
        is_registered = self.state == "registered"
        looks = self.looks()
        history = [f"Registered on {first.time}." for first in self.record.registrations[:1]]
        history += [listed(f"Amended on {a.time}: {a.reason}", a.difference) for a in amendments_in(self.record)]
        disclosure = [listed(f"The ledger has {counted(len(looks), 'look')} at what the plan seals:", looks[::-1])]
        if is_registered and self.added:
            history.append(f"Added since the registration, and so exploratory: {codes(sorted(self.added))}.")
        worries = (*self._worries(), *disclosure * bool(looks))
        return Standing(
            self.state,
            unblind and not is_registered,
            self.added if is_registered else frozenset(),
            (*history, *worries),
            tuple(history),
            worries,
        )

    def _worries(self) -> Iterator[str]:
        record = self.record
        if record.damage:
            yield f"Not as registered: {record.damage}." + " `textspec register` restores it." * bool(record.lock)
        elif record.lock and not record.registration:
            yield "The ledger has no entry for this registration, so its time and its looks are unknown."
        if self.deviations:
            yield listed("It differs from the registration:", [change.text for change in self.changes])
        elif self.arrived:
            yield f"Pending data have arrived: {codes(self.arrived)}. `textspec register` pins them."


def changed_data(lock: Lock, written: Written, pins: Pins) -> list[Change]:
    """Of the paths that the lock pins and the plan still reads."""
    now, pinned = summary_of(pins), lock.data
    changed = (path for path in now if pinned.get(path, PENDING) not in (PENDING, now[path]))
    return data_changes(written, {path: how_changed(path, lock.files_of(path), pins[path]) for path in changed})


def amendments_in(record: Record) -> tuple[Amendment, ...]:
    amended = (entry for entry in record.registrations if entry.event == "amend")
    return tuple(
        Amendment(entry.time, entry.field("reason", str), tuple(entry.field("difference", list[str])))
        for entry in amended
    )


def listed(heading: str, items: Sequence[str], most: int = _MOST_LISTED) -> str:
    rest = [f"and {len(items) - most:,} more"] * (len(items) > most)
    return "\n".join([heading, *(f"- {item}" for item in (*items[:most], *rest))])
