"""What a run shows of each source of rows, and what a plan seals, in terms that outlast edits to the study."""

import hashlib
import heapq
import posixpath
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any, TypedDict

from ...dsl.expression import Expr
from ...dsl.plan import Plan
from ...dsl.seal import Seal, way_to
from ...dsl.spec import Node, Spec, TableNode, lineage
from ...dsl.values import DataPath, Named
from ...dsl.verbs import all_verbs
from ...dsl.written import Writer, sha256_of
from .pins import Pins, summary_of

# Enough of a folder's hashes to know it again under another name.
_SAMPLED_FILES = 8
_EMPTY_FILE = hashlib.sha256().hexdigest()
_SHORT_HASH = 16
# These drop or reorder rows, and change no value.
_PICKING_VERBS = ("filter", "arrange", "assert", "semi_join", "anti_join")


class Exposure(TypedDict):
    """One path, or one table that is written in place.

    `split` identifies the holdout that seals some of its rows. `estimates` are the families of steps computed from it.
    """

    data: str
    part: str | None
    files: list[str]
    split: str | None
    estimates: list[str]


def shown_by(plan: Plan, seal: Seal, pins: Pins, sealed: bool, waiting: frozenset[Node]) -> list[Exposure]:
    def is_shown(node: Node) -> bool:
        return node not in waiting and not (sealed and node in seal.hidden)

    found = _exposures(plan, seal.holdouts if sealed else frozenset(), pins, is_shown)
    return _distinct([exposure for source, exposure in found if source not in waiting])


def sealed_by(plan: Plan, seal: Seal, pins: Pins) -> list[Exposure]:
    found = (exposure for _, exposure in _exposures(plan, seal.holdouts, pins, lambda node: node in seal.hidden))
    return _distinct([exposure for exposure in found if exposure["split"] or exposure["estimates"]])


def is_same_data(first: Exposure, second: Exposure) -> bool:
    if None not in (first["part"], second["part"]) and first["part"] != second["part"]:
        return False
    a, b = (posixpath.normpath(exposure["data"].replace("\\", "/")) for exposure in (first, second))
    contains = (
        one == other or fnmatchcase(one, other) or one.startswith(f"{other}/") for one, other in ((a, b), (b, a))
    )
    return any(contains) or not set(first["files"]).isdisjoint(second["files"])


def _exposures(
    plan: Plan, holdouts: frozenset[Node], pins: Pins, counts: Callable[[Node], bool]
) -> Iterator[tuple[Node, Exposure]]:
    meanings = _Meanings(pins)
    splits: dict[Node, str] = {}
    for holdout in holdouts:
        splits |= dict.fromkeys(way_to(holdout), meanings.of_split(holdout, plan.study.seed))
    feeds = {
        family: set(lineage(*(node for node in plan.nodes if node.family == family and counts(node))))
        for family in ("agreement", "regression")
    }
    for source in (node for node in plan.nodes if isinstance(node, TableNode) and not node.tables()):
        files = {str(path): list(pins[str(path)].values()) for path in source.files()}
        if not files and not source.inputs:
            columns = sorted(column.name for column in source.find(Named))
            files[f"{source.verb}({', '.join(columns)})"] = [meanings.of(source)]
        part = source.file_part()
        for path, digests in files.items():
            sample = heapq.nsmallest(_SAMPLED_FILES, set(digests) - {_EMPTY_FILE})
            exposure = Exposure(
                data=path,
                part=None if part is None else str(part),
                files=[digest[:_SHORT_HASH] for digest in sample],
                split=splits.get(source),
                estimates=[family for family, sources in feeds.items() if source in sources],
            )
            yield source, exposure


def _distinct(exposures: list[Exposure]) -> list[Exposure]:
    by_text = {repr(exposure): exposure for exposure in exposures}
    return [by_text[text] for text in sorted(by_text)]


class _Meanings(Writer):
    """Hashes by content, so that no name matters, nor any argument that has its default."""

    def __init__(self, pins: Pins) -> None:
        super().__init__({verb: {} for verb in all_verbs()})
        self._data = summary_of(pins)
        self._hashes: dict[Spec, str] = {}

    def of(self, value: Any) -> Any:
        if isinstance(value, DataPath):
            return self._data[str(value)]
        if not isinstance(value, Spec):
            return super().of(value)
        if value not in self._hashes:
            # Inputs go first, so that a long chain of steps does not recurse.
            for spec in (*lineage(*value.inputs, stop=self._hashes.__contains__), value):
                self._hashes[spec] = sha256_of([spec.verb, self.settings(spec, ["pending"])])
        return self._hashes[value]

    def of_split(self, holdout: Node, seed: int) -> str:
        """Equal for two holdouts only if no row can be on different sides of them."""
        given, table = holdout.arguments(), holdout.tables()[0]
        rule = [self.of(given[name]) for name in ("condition", "group", "assign", "share")]
        if given["assign"] == "hash":
            deciders = self._deciders(table, {name for expr in holdout.find(Expr) for name in expr.columns()})
        else:
            deciders = [self.of(table)]
        way = way_to(holdout)
        if not holdout.find(Expr) and not any(node.verb == "corpus" for node in way):
            # A row with no text is known by its file's name and its place there.
            deciders.append(sorted(str(path) for node in way for path in node.files()))
        return sha256_of([rule, None if given["condition"] else seed, deciders])[:_SHORT_HASH]

    def _deciders(self, table: TableNode, columns: set[str]) -> list[Any]:
        """All that these columns' values, and the documents' fingerprints, depend on."""
        found: list[Any] = []
        # Past a verb such as `score()` or a join, any column may be the one that it was made from.
        needs_all = False
        while table.tables() and table.keeps_rows and table.verb != "bind_rows":
            if table.verb == "corpus" and (needs_all or "doc_id" in columns):
                # It numbers the rows that it is given, so even a filter matters.
                break
            if table.verb == "mutate":
                for made in reversed(table.find(Named)):
                    if (needs_all or made.name in columns) and isinstance(made.value, Expr):
                        found.append(self.of(made))
                        columns = columns | set(made.value.columns())
            elif table.verb == "corpus" or (columns and table.verb not in _PICKING_VERBS):
                found.append([table.verb, self.settings(table, [next(iter(table.arguments()))])])
                columns = columns | {name for expr in table.find(Expr) for name in expr.columns()}
                needs_all = table.verb != "corpus"
            table = table.tables()[0]
        if columns or table.tables() or not table.files():
            return [*found, self.of(table)]
        # A fingerprint is its own document's alone, whatever else the files hold.
        return [*found, self.settings(table, ["x", ".id", "id", "pending"])]
