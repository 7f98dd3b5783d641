"""`diff`: a study against another file, a git revision or its registration."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from ...dsl.diagnostics import StudyError
from ...dsl.plan import Plan
from ...dsl.resolver import compile_study
from ...dsl.source import Source
from ...dsl.written import Written, write_out
from ..errors import DataError
from ..report.prose.words import code, codes
from . import git
from .difference import Change, data_changes, plan_changes
from .lock import Lock
from .markdown import escaped
from .pins import PENDING, Pins, fresh_site, how_changed, paths_of, pins_of_path
from .record import Record, read_record
from .registering import Refusal
from .standing import Present, changed_data
from .word_files import as_registered, saved_from, with_words


@dataclass(frozen=True)
class Side:
    source: Source
    record: Record
    plan: Plan
    written: Written

    @classmethod
    def of(cls, source: Source) -> Side:
        record = read_record(source.path)
        plan = record.compile(source)
        return cls(source, record, plan, write_out(plan, record.signatures))

    def pins(self, data: Path | None) -> Pins:
        """Of the paths that are here. A comparison downloads nothing, and needs no data."""
        pins: Pins = {}
        site = fresh_site(self.source, data)
        for name, path in paths_of(self.plan).items():
            with suppress(DataError):
                pins[name] = pins_of_path(replace(path, url=None), site.files)
        return {name: files for name, files in pins.items() if files}


@dataclass(frozen=True)
class Comparison:
    """`title` names the two sides. `unchecked` are the paths whose files could not be compared."""

    title: str
    changes: list[Change]
    unchecked: list[str]
    remark: str = ""

    def text(self) -> str:
        return "\n".join([self._heading, *(f"- {change.text}" for change in self.changes), *self._remarks()])

    def markdown(self) -> str:
        items = "\n".join(f"- {escaped(change.text)}" for change in self.changes)
        return "\n\n".join(filter(None, [f"**{escaped(self._heading)}**", items, *map(escaped, self._remarks())]))

    @property
    def _heading(self) -> str:
        return f"{self.title}:" if self.changes else f"{self.title}: no change in meaning."

    def _remarks(self) -> Iterator[str]:
        if self.remark:
            yield self.remark
        if self.unchecked:
            yield f"The data were not compared for {codes(self.unchecked)}."


def against_registration(new: Side, data: Path | None) -> Comparison:
    if not (lock := new.record.lock):
        hint = "name a second study, or a git revision with `--rev`"
        raise Refusal(new.record.damage or "this study is not registered, so it has nothing to be compared with", hint)
    present = Present(new.record, new.plan, new.pins(data))
    absent = [
        path for path in paths_of(new.plan) if path not in present.pins and lock.data.get(path, PENDING) != PENDING
    ]
    remark = f"Note: {new.record.damage}." if new.record.damage else ""
    if present.changes and not present.deviations:
        remark = f"{remark} These are additions alone: they run as exploratory, and the registration stands.".strip()
    title = f"{code(new.source.path)} against its registration"
    folder = data or new.source.path.parent
    changes = with_words(present.changes, new.plan, folder, as_registered(lock, folder))
    return Comparison(title, changes + present.arrivals, absent, remark)


def against_file(old: Side, new: Side, data: Path | None) -> Comparison:
    both = [path for path in paths_of(new.plan) if path in paths_of(old.plan)]
    shares_data = data or old.source.path.parent.resolve() == new.source.path.parent.resolve()
    before, after = ({}, {}) if shares_data else (old.pins(None), new.pins(None))
    known = [path for path in both if path in before and path in after]
    how = {path: how_changed(path, before[path], after[path]) for path in known if before[path] != after[path]}
    # Where only one side has a lock, the other must not seem to differ by the arguments of a later release.
    signatures = {**new.record.signatures, **old.record.signatures}
    changes = plan_changes(write_out(old.plan, signatures), write_out(new.plan, signatures))
    unchecked = [] if shares_data else [path for path in both if path not in known]
    title = f"{code(new.source.path)} against {code(old.source.path)}"
    earlier = saved_from(lambda path: [(old.source.path.parent / path).read_bytes()])
    changes += with_words(data_changes(new.written, how), new.plan, new.source.path.parent, earlier)
    return Comparison(title, changes, unchecked)


def against_revision(new: Side, revision: str, data: Path | None) -> Comparison:
    path = new.source.path
    if not (commit := git.commit_of(path.parent, revision)):
        hint = "give a branch, tag or commit of the git repository that the study is in; a shallow clone may lack it"
        raise Refusal(f"git knows no revision {code(revision)} here", hint)
    title = f"{code(path)} against {code(revision)}"
    if (text := git.text_at(commit, path)) is None:
        if git.prefix_of(path.parent) + path.name in git.tracked_at(commit, path.parent):
            hint = f"a partial clone fetches it on `git show {revision}:./{path.name}`, in the study's folder"
            raise Refusal(f"git cannot read the study at {code(revision)}", hint)
        return Comparison(title, [Change("the study is new")], [])
    then = Lock(new.record.lock_path.name, git.text_at(commit, new.record.lock_path) or "")
    lock = then if then.is_whole() else new.record.lock
    try:
        old = compile_study(text, lock.defaults if lock else None)
    except StudyError as error:
        raise Refusal(f"at {code(revision)}, the study has errors:\n{error}", "choose another revision") from None
    signatures = lock.signatures if lock else {}
    changes = plan_changes(write_out(old, signatures), write_out(new.plan, signatures))
    both = [name for name in paths_of(new.plan) if name in paths_of(old)]
    folder = data or path.parent
    how = _tracked_changes(commit, folder, both)
    # Of files that git does not track, only the lock of that time knows.
    pinned = [name for name in both if name not in how and then.is_whole() and then.data.get(name, PENDING) != PENDING]
    pins = {name: files for name, files in (new.pins(data) if pinned else {}).items() if name in pinned}
    tracked = data_changes(new.written, {name: phrases for name, phrases in how.items() if phrases})
    changes += with_words(tracked, new.plan, folder, saved_from(lambda name: [git.content_at(commit, folder / name)]))
    changes += changed_data(then, new.written, pins) if pins else []
    return Comparison(title, changes, [name for name in both if name not in how and name not in pins])


def _tracked_changes(commit: str, folder: Path, paths: list[str]) -> dict[str, list[str]]:
    """For each path whose files git tracked then, how they have changed since."""
    tracked, changed = git.tracked_at(commit, folder), git.changed_since(commit, folder)
    found, prefix = {}, git.prefix_of(folder)
    for path in paths:
        pattern = posixpath.normpath(posixpath.join(prefix, path.replace("\\", "/")))
        if before := {name for name in tracked if _matches(name, pattern)}:
            moved = {name for name in changed if _matches(name, pattern)}
            names = codes(sorted(posixpath.basename(name) for name in moved))
            found[path] = ["has changed" if before == {pattern} else f"{names} changed"] * bool(moved)
    return found


def _matches(name: str, pattern: str) -> bool:
    # A `*` does not reach into a folder, but `**` does, and may stand for none.
    is_as_deep = "**" in pattern or name.count("/") == pattern.count("/")
    is_match = is_as_deep and fnmatchcase(name, pattern.replace("**/", "*"))
    return name == pattern or name.startswith(f"{pattern}/") or is_match
