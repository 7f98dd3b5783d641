"""The logged runs that showed what a plan now seals."""

from collections.abc import Iterable, Iterator

from ..report.prose.words import code, codes, series
from .documents import Damaged
from .exposure import Exposure, is_same_data
from .ledger import Entry
from .pins import PENDING
from .record import Record

_ESTIMATES = {"regression": "a regression on", "agreement": "a validation on"}


def revealed(shown: list[Exposure], sealed: list[Exposure]) -> str:
    """What the one shows of the other, in words, if anything."""
    found: dict[str, dict[str, None]] = {}
    for hidden in sealed:
        for seen in (seen for seen in shown if is_same_data(seen, hidden)):
            kinds = [_ESTIMATES.get(family, family) for family in hidden["estimates"] if family in seen["estimates"]]
            if hidden["split"] and seen["split"] != hidden["split"]:
                kinds.insert(0, "the training rows of another split of" if seen["split"] else "every row of")
            for kind in kinds:
                found.setdefault(kind, {})[hidden["data"]] = None
    return series(f"{kind} {codes(paths)}" for kind, paths in found.items())


def looks_in(record: Record, sealed: list[Exposure], seed: int, amending: bool = False) -> list[str]:
    """A sentence for each. A run of the plan that is in force is none, until that plan is amended."""
    in_force = set() if amending else record.locks_of_this_plan()
    return [f"{entry.time}: {look} ({code(entry.name)})" for entry, look in _looks(record, sealed, seed, in_force)]


def unrelated_data(record: Record, read: Iterable[Exposure]) -> list[str]:
    """The paths that earlier runs showed, and that are none of the plan's. They may still hold some of its rows."""
    known, found = list(read), {}
    for entry in (entry for entry in record.ledger.entries.values() if not entry.registers):
        for seen in entry.field("showed", list[Exposure]):
            found[seen["data"]] = not any(is_same_data(seen, exposure) for exposure in known)
    return sorted(path for path, is_unrelated in found.items() if is_unrelated)


def _looks(record: Record, sealed: list[Exposure], seed: int, in_force: set[str]) -> Iterator[tuple[Entry, str]]:
    for entry in (entry for entry in record.ledger.entries.values() if not entry.registers):
        try:
            state, unseen = entry.field("state", str), sealed
            if state == "registered" and entry.field("lock_sha256", str) in in_force:
                # It was free to show all but the data that were pending, which it may have read under another name.
                data = entry.field("data", dict[str, str])
                unseen = [exposure for exposure in sealed if data.get(exposure["data"]) == PENDING]
            what = revealed(entry.field("showed", list[Exposure]), unseen)
            if what or entry.event == "unblind":
                yield entry, _describe(entry, state, what, seed)
        except Damaged:
            yield entry, "an entry that cannot be read, and so may have been a look"


def _describe(entry: Entry, state: str, what: str, seed: int) -> str:
    run = {"draft": "draft", "deviating": "deviating run"}.get(state, "run under an earlier registration")
    subject = f"an unblinded {run}" if entry.event == "unblind" else f"a {run}"
    if (other := entry.field("seed", int)) != seed:
        subject += f" with seed {other}"
    if entry.field("failed", str, ""):
        return f"{subject} failed, with an error that may have shown {what or 'rows'}"
    return f"{subject} showed {what or 'all its results'}"
