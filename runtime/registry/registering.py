"""`register` and `amend`."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from ...dsl.diagnostics import Span, mistake
from ...dsl.source import Source
from ...dsl.written import signatures, write_out
from ..engine.preflight import preflight
from ..engine.run import Run
from ..engine.site import Site
from ..report.prose.words import code, codes, counted
from .documents import Damaged
from .exposure import shown_by
from .lock import Lock
from .looks import unrelated_data
from .pins import PENDING, fresh_site, pins_of
from .record import Record, turn_at
from .standing import Present, listed
from .word_files import as_registered, with_words

_DEPOSIT = (
    "This machine's clock proves nothing to others. Commit the study, {files}, and push the commit, or deposit the "
    "lock with a registry such as OSF or AsPredicted. `textspec prereg` writes the text to submit."
)


class Refusal(Exception):
    """The command does not apply to the study as it stands."""

    def __init__(self, cause: str, hint: str) -> None:
        super().__init__(f"{cause}\n{hint}")


def register(source: Source, data: Path | None) -> list[str]:
    """Returns what to tell the user."""
    with turn_at(source.path) as record:
        present = _checked(record, source, fresh_site(source, data))
        if not record.lock:
            return _freeze(present, source, "register", {})
        if present.deviations or (present.changes and not present.arrived and not record.damage):
            texts = [change.text for change in present.changes]
            cause = listed("this study is already registered, with another plan or other data:", texts)
            hint = 'run `textspec amend --reason "..."` to register the change'
            raise Refusal(cause, hint + "; additions also run as they are, as exploratory" * (not present.deviations))
        if present.arrived:
            return _pin(present, record.lock)
        if not record.registration:
            return _enter(present, "register", record.lock, {})
        if record.damage:
            record.restore_lock(record.lock)
            return [f"Restored {code(record.lock_path.name)} from the ledger."]
        return [f"Already registered, on {record.registration.time}. Nothing has changed."]


def amend(source: Source, data: Path | None, reason: str) -> list[str]:
    if not reason.strip():
        raise Refusal("the reason is empty", "say why the plan changed: a referee will read it")
    with turn_at(source.path) as record:
        present = _checked(record, source, fresh_site(source, data))
        if not record.lock:
            raise Refusal("this study is not registered, so there is nothing to amend", "run `textspec register`")
        if not present.changes:
            needs = "pin the data that have arrived" if present.arrived else "restore the lock" * bool(record.damage)
            hint = f"run `textspec register` to {needs}" if needs else "change the study first"
            raise Refusal("the plan and the data are as registered, so there is nothing to amend", hint)
        folder = data or source.path.parent
        changes = with_words(present.changes, present.plan, folder, as_registered(record.lock, folder))
        difference = [change.text for change in (*changes, *present.arrivals)]
        fields = {"reason": reason.strip().encode(errors="replace").decode(), "difference": difference}
        return [listed("The amendment:", difference, len(difference)), *_freeze(present, source, "amend", fields)]


def _checked(record: Record, source: Source, site: Site) -> Present:
    """A plan that cannot find its files or columns is not worth freezing."""
    if record.damage and not record.lock:
        raise Damaged(f"{record.damage}, and the ledger has no copy of it")
    plan = record.compile(source)
    if not (plan.study.title or "").strip():
        place = plan.study.span_of() if plan.study.origin.written else Span()
        raise mistake(place, "a study needs a title to be registered", 'start it with `study("Its title")`')
    site.carry_out(lambda: preflight(Run(plan, site, sealed=True)))
    return Present(record, plan, pins_of(plan, site.files))


def _freeze(present: Present, source: Source, event: str, fields: dict[str, Any]) -> list[str]:
    known = signatures(source.text, present.plan, present.record.signatures)
    lock = Lock.of(present.record.lock_path.name, write_out(present.plan, known), known, present.pins)
    return _enter(present, event, lock, fields)


def _pin(present: Present, old: Lock) -> list[str]:
    """Steps that were added meanwhile stay exploratory, and their data unpinned."""
    lock = Lock.of(old.name, old.written, old.signatures, {path: present.pins[path] for path in old.data})
    return _enter(present, "register", lock, {"pinned": present.arrived})


def _enter(present: Present, event: str, lock: Lock, fields: dict[str, Any]) -> list[str]:
    record = present.record
    looks, damage = present.looks(amending=event == "amend"), list(record.ledger.problems())
    facts = {"state": "registered", "plan_sha256": lock.plan_sha256, "data": lock.data}
    record.register(event, lock, facts | fields | {"looks": looks, "damage": damage, "seals": present.sealed})
    done = "Amended" if event == "amend" else f"Pinned {codes(fields['pinned'])} in" if fields else "Registered"
    files = f"{code(record.lock_path.name)} and {code(record.ledger.folder.name + '/')}"
    return [
        f"{done} {code(record.lock_path)}, whose SHA-256 is {lock.sha256}.",
        *_disclosures(present, lock, looks, damage),
        _DEPOSIT.format(files=files),
    ]


def _disclosures(present: Present, lock: Lock, looks: list[str], damage: list[str]) -> Iterator[str]:
    if pending := [path for path, digest in lock.data.items() if digest == PENDING]:
        yield f"Pending: {codes(pending)}. When the data arrive, run `textspec register` again to pin them."
    if absolute := [path for path in lock.data if PurePosixPath(path).root or PureWindowsPath(path).root]:
        yield f"No other machine will find {codes(absolute)}. Write a relative path, and give its folder as `--data`."
    if looks:
        heading = f"The registration discloses {counted(len(looks), 'earlier look')} at what the plan seals:"
        yield listed(heading, looks, len(looks))
    elif present.seal:
        yield "No logged run has shown what the plan seals."
    else:
        yield "The plan has no `holdout()` and no `hypothesis()`, so its drafts were never sealed."
    read = shown_by(present.plan, present.seal, present.pins, False, frozenset())
    if present.seal and (others := unrelated_data(present.record, read)):
        yield f"Earlier runs also showed {codes(others)}. If the study's rows are among those, say so when you submit."
    if damage:
        yield listed("The ledger is damaged, so it may have lost a look:", damage)
