"""The words for reading, cleaning and splitting data."""

from collections.abc import Iterator, Sequence

from ....dsl.expression import Column
from ....dsl.spec import TableNode
from ....dsl.values import DataPath, Named
from ....dsl.verbs import cleaning, joins, slices, tables
from ....dsl.verbs.holdout import Holdout
from ....dsl.verbs.results import Tidy
from ....dsl.verbs.sources import Corpus, Read, Reader, Tibble
from .expressions import condition, definition
from .say import Telling, say
from .words import code, codes, counted, each, number, percent, quoted, series

_DIRECTIONS = {"backward": "latest at or before", "forward": "earliest at or after", "nearest": "nearest to"}


def files(paths: Sequence[DataPath]) -> str:
    return series(
        "the files " * ("*" in path.path)
        + code(path.path)
        + f" of the Python package {code(path.package)}" * bool(path.package)
        + f" (downloaded from {code(path.url)})" * bool(path.url)
        for path in paths
    )


def _from(node: Reader) -> str:
    sheet = "" if node.sheet is None else f"sheet {code(node.sheet)} of "
    return sheet + files(node.files())


def _pending(node: Reader) -> list[str]:
    return ["These data are declared pending: the plan can be registered before they exist."] * node.pending


def _within(by: Sequence[Column] | None) -> str:
    return f", within {each(by)}" if by else ""


@say.register
def _read(node: Read, telling: Telling) -> Iterator[str]:
    yield f"read {_from(node)}"
    yield from _pending(node)


@say.register
def _corpus(node: Corpus, telling: Telling) -> Iterator[str]:
    if not node.files():
        yield f"take the column {code(node.text)} as the text of each document"
    elif all(path.path.lower().endswith((".txt", ".html", ".htm")) for path in node.files()):
        yield f"read {_from(node)}, each as one document"
    else:
        yield f"read documents from the column {code(node.text)} of {_from(node)}"
    yield from _pending(node)


@say.register
def _tibble(node: Tibble, telling: Telling) -> Iterator[str]:
    # Neither its values nor its length: some of its rows may be held out.
    yield f"use a table of {codes(column.name for column in node.columns)} that is written in the study file"


@say.register
def _filter(node: tables.Filter, telling: Telling) -> Iterator[str]:
    if node.conditions:
        yield f"keep the rows where {series(condition(given.value) for given in node.conditions)}{_within(node.by)}"


@say.register
def _mutate(node: tables.Mutate, telling: Telling) -> Iterator[str]:
    made = [definition(tables.column_name(given), given.value) for given in node.assignments if given.value]
    if made:
        yield f"define {series(made, most=100)}{_within(node.by)}"
    if dropped := [given.name for given in node.assignments if given.value is None]:
        yield f"drop {codes(dropped)}"


@say.register
def _summarise(node: tables.Summarise, telling: Telling) -> Iterator[str]:
    made = (f"{code(given.name)} as " * bool(given.name) + code(given.value) for given in node.summaries)
    scope = f"for {each(node.by)}" if node.by else "over all rows"
    yield f"compute {series(made, most=100)} {scope}" if node.summaries else f"keep one row {scope}"


@say.register
def _count(node: tables.Count, telling: Telling) -> Iterator[str]:
    groups = f" for {each(given.value for given in node.groups)}" * bool(node.groups)
    yield (f"add up {code(node.wt)}" if node.wt else "count the rows") + groups


@say.register
def _select(node: tables.Select, telling: Telling) -> Iterator[str]:
    renamed = [
        f"{code(column.value)} to {code(name)}"
        for given in node.selectors
        for selector in given.value
        for column in selector.columns
        if (name := given.name or column.name)
    ]
    yield "keep only the columns that are needed" + f" (renaming {series(renamed)})" * bool(renamed)


@say.register
def _rename(node: tables.Rename, telling: Telling) -> Iterator[str]:
    yield f"rename {series(f'{code(given.value)} to {code(given.name)}' for given in node.changes)}"


@say.register
def _arrange(node: tables.Arrange, telling: Telling) -> Iterator[str]:
    if node.keys:
        yield f"sort the rows by {codes(key.value for key in node.keys)}"


@say.register
def _distinct(node: tables.Distinct, telling: Telling) -> Iterator[str]:
    yield f"keep the first row for {each(key.value for key in node.keys)}" if node.keys else "drop repeated rows"


@say.register
def _slice(node: slices.Slice, telling: Telling) -> Iterator[str]:
    rows = counted(node.n or 0, "row") if node.prop is None else f"{percent(node.prop)} of the rows"
    if isinstance(node, slices.RankedSlice):
        end = "greatest" if isinstance(node, slices.SliceMax) else "least"
        ties = ", and any ties" * node.with_ties
        yield f"keep the {rows} with the {end} {code(node.order_by)}{ties}{_within(node.by)}"
    elif isinstance(node, slices.SliceSample):
        yield f"draw {rows} at random, without replacement{_within(node.by)}"
    else:
        yield f"keep the {'last' if isinstance(node, slices.SliceTail) else 'first'} {rows}{_within(node.by)}"


def _keys(keys: Sequence[Named[Column]] | None) -> str:
    if not keys:
        return "the columns that both tables have"
    return series(code(key.name) + f" (there {code(key.value)})" * (key.name != key.value.name) for key in keys)


@say.register
def _join(node: joins.Join, telling: Telling) -> Iterator[str]:
    other = telling.name(node.y, "the second of these tables")
    if isinstance(node, joins.AsofJoin):
        *exact, closest = node.by
        limits = f", with the same {_keys(exact)}" * bool(exact)
        limits += "" if node.tolerance is None else f", if the two are at most {number(node.tolerance)} apart"
        which = f"{code(closest.value)} is the {_DIRECTIONS[node.direction]} its {code(closest.name)}"
        yield f"join to each row the row of {other} whose {which}{limits}"
    elif node.adds_columns:
        fate = "keeping" if isinstance(node, joins.LeftJoin) else "dropping"
        yield f"join {other} by {_keys(node.by)}, {fate} rows that have no match"
    else:
        action = "drop" if isinstance(node, joins.AntiJoin) else "keep only"
        yield f"{action} the rows that match {other} on {_keys(node.by)}"


@say.register
def _bind_rows(node: joins.BindRows, telling: Telling) -> Iterator[str]:
    yield f"stack {series(dict.fromkeys(telling.name(part.value) for part in node.parts))}"


@say.register
def _extract(node: cleaning.Extract, telling: Telling) -> Iterator[str]:
    yield f"extract the named groups of the pattern {code(node.pattern)} from {code(node.column)}"


@say.register
def _split(node: cleaning.Split, telling: Telling) -> Iterator[str]:
    yield f"split each document into {node.verb}"


@say.register
def _assert(node: cleaning.Assert, telling: Telling) -> Iterator[str]:
    why = f" ({quoted(node.message)})" if node.message else ""
    yield f"check that in every row {condition(node.condition)}{_within(node.by)}{why}"


@say.register
def _holdout(node: Holdout, telling: Telling) -> Iterator[str]:
    if node.condition is not None:
        yield f"hold out for testing the rows where {condition(node.condition)}"
    elif node.assign == "sklearn":
        yield f"hold out for testing a random {percent(node.share or 0)} of the rows, by `train_test_split`"
    else:
        units = f"the values of {code(node.group)}" if node.group else "the documents"
        yield f"hold out for testing about {percent(node.share or 0)} of {units}, chosen by a seeded hash"
        yield from ["Repeated texts fall on the same side."] * (node.group is None)
    if node.group:
        yield f"Rows with the same {code(node.group)} stay on one side, and are treated as a cluster."
    yield "No model learns from the held-out rows."


def kept_together(table: TableNode) -> tuple[str, str]:
    """What its rows are grouped by unless a verb is told otherwise: the holdout's group, and a document's parts."""
    group = parts = ""
    while table.tables() and table.keeps_rows:
        if isinstance(table, Holdout) and table.group:
            group = f"rows with the same {code(table.group)}"
        if isinstance(table, cleaning.Split):
            parts = parts or f"the {table.verb} of a document"
        table = table.tables()[0]
    return group, parts


@say.register
def _tidy(node: Tidy, telling: Telling) -> Iterator[str]:
    what = "weights" if node.step.verb == "model" else "coefficients" if node.step.verb == "regress" else "results"
    yield f"tabulate the {what} of {telling.name(node.step, 'that step')}"
