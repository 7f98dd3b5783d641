"""What a draft must not show, and the rules that keep held-out rows from showing in some other way."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .diagnostics import Diagnostic
from .plan import Plan
from .selection import split_among
from .spec import Node, TableNode, lineage
from .values import DataPath

EARLIER = "call `holdout()` earlier, and start from its result"


@dataclass(frozen=True)
class Seal:
    """The nodes that a draft treats apart."""

    # Each `holdout()`: a draft drops its held-out rows.
    holdouts: frozenset[Node]
    # What held-out rows pass through on their way there: these report nothing.
    way: frozenset[Node]
    # Hypotheses, what they seal, and all that is computed from those: these report nothing.
    hidden: frozenset[Node]

    def __bool__(self) -> bool:
        return bool(self.holdouts or self.hidden)

    def silences(self, node: Node) -> bool:
        return node in self.way or node in self.hidden


def seal_of(plan: Plan) -> Seal:
    holdouts = _holdouts(plan)
    named = [tested for node in plan.nodes if (tested := node.tested())]
    held = split_among(plan.nodes)
    agreements = {
        source for node in named if node.family == "agreement" and node not in held for source in _sources(node)
    }
    names_regression = any(node.family == "regression" for node in named)
    hidden: set[Node] = set()
    for node in plan.nodes:
        is_copy = node.family == "agreement" and node not in held and agreements and agreements & _sources(node)
        is_named = is_copy or (node.family == "regression" and names_regression)
        if node.tested() or is_named or any(given in hidden for given in node.inputs):
            hidden.add(node)
    way = frozenset(node for holdout in holdouts for node in way_to(holdout))
    return Seal(frozenset(holdouts), way, frozenset(hidden))


def way_to(holdout: Node) -> list[Node]:
    """The tables that feed a holdout. One that is joined in counts, since it may hold the labels."""
    found: dict[Node, None] = {}
    pending = holdout.tables()
    while pending:
        if (table := pending.pop()) not in found:
            found[table] = None
            pending.extend(table.tables())
    return list(found)


def seal_errors(plan: Plan) -> list[Diagnostic]:
    return [error for holdout in _holdouts(plan) for error in _errors(holdout, plan)]


def other_readers(holdout: Node, plan: Plan) -> Iterator[tuple[Node, Node]]:
    """Pairs of a node that reads the files of a holdout, and one that must not read the same."""
    way = way_to(holdout)
    readers = [node for node in plan.nodes if node.files() and node not in way]
    for source in (node for node in way if node.files()):
        for reader in readers:
            if None in (source.file_part(), reader.file_part()) or source.file_part() == reader.file_part():
                yield source, reader


def reads_held_out_file(reader: Node, path: object) -> Diagnostic:
    return Diagnostic(reader.span_of(), f"this reads `{path}`, which has rows that `holdout()` seals", EARLIER)


def _errors(holdout: Node, plan: Plan) -> Iterator[Diagnostic]:
    if holdout.origin.axes:
        cause = (
            f"`holdout()` depends on the axis `{min(holdout.origin.axes)}`, so one cell could show what another seals"
        )
        yield Diagnostic(holdout.span_of(), cause, "call `holdout()` earlier, and use the axis after it")
        return
    way = way_to(holdout)
    inside = {*way, holdout}
    for table in (node for node in inside if isinstance(node, TableNode)):
        if table.splits and table != holdout:
            yield Diagnostic(
                holdout.span_of(), "these rows have been through `holdout()` already", "keep one of the two"
            )
        if span := table.pools_rows():
            yield Diagnostic(span, "before `holdout()`, this would mix held-out rows into the others", EARLIER)
    for node in (node for node in plan.nodes if node not in inside):
        if any(given in inside and given != holdout for given in node.inputs):
            yield Diagnostic(node.span_of(), "this uses rows before `holdout()` has sealed the held-out ones", EARLIER)
    for source, reader in other_readers(holdout, plan):
        for path in (path for path in reader.files() if any(_may_overlap(path, own) for own in source.files())):
            yield reads_held_out_file(reader, path)


def _may_overlap(first: DataPath, second: DataPath) -> bool:
    a, b = (posixpath.normpath(path.path.replace("\\", "/")) for path in (first, second))
    # A `*` does not reach into a folder.
    same_depth = a.count("/") == b.count("/")
    return first.package == second.package and (a == b or (same_depth and (fnmatchcase(a, b) or fnmatchcase(b, a))))


def _holdouts(plan: Plan) -> list[Node]:
    return [node for node in plan.nodes if isinstance(node, TableNode) and node.splits]


def _sources(node: Node) -> set[object]:
    first = [given for given in lineage(node) if not given.inputs and isinstance(given, TableNode)]
    return {*first, *(path for given in first for path in given.files())}
