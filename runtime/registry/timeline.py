"""`log`: the ledger, from its first entry to its last."""

from collections.abc import Iterator

from ..report.prose.words import code, codes
from .documents import Damaged
from .figures import Figures
from .ledger import Entry
from .record import Record

_INDENT = "    "
_SHORT_HASH = 12


def timeline(record: Record) -> Iterator[str]:
    if not record.ledger.entries:
        yield "The ledger has no entry."
    for entry in record.ledger.in_order():
        yield f"{entry.time}  {entry.event}  {entry.name}"
        try:
            # Indenting every line keeps a reason from passing for an entry.
            yield from (_INDENT + line for detail in _details(entry) for line in detail.splitlines())
        except Damaged as damage:
            yield _INDENT + damage.cause
        yield ""
    for problem in filter(None, [record.damage, *record.ledger.problems()]):
        yield f"Warning: {problem}."


def _details(entry: Entry) -> Iterator[str]:
    commit = entry.field("commit", object)
    state = "unblinded " * (entry.event == "unblind") + entry.field("state", str)
    plan = entry.field("plan_sha256", str)[:_SHORT_HASH]
    yield f"{state}, plan {plan}" + (f", commit {str(commit)[:_SHORT_HASH]}" if commit else "")
    if reason := entry.field("reason", str, ""):
        yield f"reason: {reason}"
    yield from (f"- {change}" for change in entry.field("difference", list[str], []))
    for key in ("pinned", "exploratory"):
        if names := entry.field(key, list[str], []):
            yield f"{key}: {codes(names)}"
    yield from (f"discloses a look: {look}" for look in entry.field("looks", list[str], []))
    if failed := entry.field("failed", str, ""):
        yield f"failed: {failed}"
    for step, figures in ({} if entry.registers else entry.field("results", dict[str, Figures])).items():
        primary = {row[3]: row[4] for row in figures["rows"] if len(row) > 4 and row[0] == "primary"}
        if "supported" in primary and isinstance(p := primary.get("p"), int | float):
            yield f"{code(step)}: {'supported' if primary['supported'] else 'not supported'}, p = {p:.3g}"
