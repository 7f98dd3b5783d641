"""`verify`: the study, its lock, its ledger and its data, each against the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from ...dsl.source import Source
from ..engine.execute import result_in
from ..engine.findings import StepResult
from ..engine.preflight import preflight
from ..engine.run import Run
from ..engine.site import Site
from ..errors import DataError
from ..report.prose.words import code, codes, counted
from .documents import Damaged
from .figures import TOLERANCE, Figures, disagreements, step_hashes
from .git import ever_committed
from .ledger import NAME, Entry
from .lock import versions
from .pins import fresh_site, pins_of
from .record import Record, read_record
from .standing import Present

_MOST_PER_STEP = 5


class _Logged(Figures):
    step: str


@dataclass
class Verdict:
    mismatches: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def verify(source: Source, data: Path | None, rerun: bool) -> Verdict:
    verdict = Verdict()
    try:
        record = read_record(source.path)
        _check_record(record, verdict)
        plan, site = record.compile(source), fresh_site(source, data)
        present = Present(record, plan, pins_of(plan, site.files) if record.lock or rerun else {})
        _check_study(present, verdict)
        if rerun:
            site.carry_out(partial(_recompute, present, site, verdict))
    except Damaged as damage:
        verdict.mismatches.append(damage.cause)
    return verdict


def _check_record(record: Record, verdict: Verdict) -> None:
    ledger = record.ledger
    verdict.mismatches += [*filter(None, [record.damage]), *ledger.problems()]
    if record.lock and not record.registration:
        cause = f"the ledger {code(ledger.folder.name)} has no entry that registered the lock: it was removed"
        verdict.mismatches.append(cause)
    # No later entry vouches for the newest one, but git may.
    named = {name for entry in ledger.entries.values() for name in (entry.name, *entry.after)}
    gone = sorted(name for name in ever_committed(ledger.folder) - named if NAME.fullmatch(name))
    start = min(ledger.entries, default="").partition("-")[0]
    verdict.mismatches += [
        f"the ledger entry {code(name)} was committed, and then removed" for name in gone if name > start
    ]
    if earlier := [name for name in gone if name < start]:
        verdict.remarks.append(f"Git's history has entries of an earlier ledger, since removed: {codes(earlier)}.")


def _check_study(present: Present, verdict: Verdict) -> None:
    record = present.record
    entries = counted(len(record.ledger.entries), "entry", "entries")
    if not record.lock:
        if not record.damage:
            verdict.remarks.append(f"It is a draft: there is no lock to check it against. Its ledger has {entries}.")
        return
    verdict.mismatches += [f"not as registered: {change.text}" for change in present.deviations]
    verdict.mismatches += [f"data {code(path)} have arrived: `textspec register` pins them" for path in present.arrived]
    if not verdict.mismatches:
        verdict.remarks += [f"The study, its lock, its data and the ledger's {entries} agree."]
        verdict.remarks += present.standing(unblind=False).remarks


def _recompute(present: Present, site: Site, verdict: Verdict) -> None:
    """Only a step that was logged is run, and only as open as it was then, so this is no new look."""
    exploratory = present.added if present.state == "registered" else frozenset()
    hashes = step_hashes(present.plan, present.written, present.data, exploratory)
    runs = {sealed: Run(present.plan, site, sealed, exploratory) for sealed in (False, True)}
    found: dict[tuple[bool, str], list[StepResult] | str] = {}
    whole, partly, steps = 0, 0, 0
    logged_runs = [entry for entry in present.record.ledger.in_order() if not entry.registers and entry.is_whole()]
    for entry in logged_runs:
        run = runs[entry.event == "run" and entry.field("state", str) != "registered"]
        results = entry.field("results", dict[str, _Logged])
        shared = [name for name in results if hashes.get(name) == results[name]["step"]]
        shared = [name for name in shared if not _is_silenced(run, name)]
        for name in shared:
            if (run.sealed, name) not in found:
                found[run.sealed, name] = _results(run, name, is_first=not any(s == run.sealed for s, _ in found))
            verdict.mismatches += _compare(entry, name, results[name], found[run.sealed, name])
        steps += len(shared)
        whole += bool(shared) and len(shared) == len(results)
        partly += 0 < len(shared) < len(results)
    if not steps:
        verdict.remarks.append("Nothing was recomputed: the ledger has no results of this plan and these data.")
        return
    others = len(logged_runs) - whole - partly
    verdict.remarks.append(
        f"Recomputed, without the cache and to {TOLERANCE:g}: all the results of {counted(whole, 'logged run')}"
        + f", and those that {counted(partly, 'other')} share with this plan" * bool(partly)
        + f". The ledger has {counted(others, 'run')} besides, with none that this plan gives" * bool(others)
        + "."
    )


def _is_silenced(run: Run, step: str) -> bool:
    return run.sealed and any(run.seal.silences(node) for node in run.plan.steps[step].nodes.values())


def _results(run: Run, name: str, is_first: bool) -> list[StepResult] | str:
    """Or the cause of its failure, which quotes no row."""
    step = run.plan.steps[name]
    try:
        if is_first:
            preflight(run)
        primary, *others = step.nodes
        return [result_in(run, step, primary), *run.map(partial(result_in, run, step), others)]
    except DataError as error:
        return error.cause


def _compare(entry: Entry, step: str, logged: Figures, found: list[StepResult] | str) -> Iterator[str]:
    phrases = (
        [f"now fails: {found}"]
        if isinstance(found, str)
        else list(islice(disagreements(logged, found), _MOST_PER_STEP))
    )
    if phrases:
        then = entry.field("versions", dict[str, str])
        moved = [f"{name} {then[name]} → {now}" for name, now in versions().items() if then.get(name, now) != now]
        since = f" (since then: {', '.join(moved)})" if moved else ""
        yield f"{code(entry.name)} does not reproduce: {code(step)} {'; '.join(phrases)}{since}"
