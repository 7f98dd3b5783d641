"""The arguments by which table verbs name their columns, and the column that none of them may lose."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .column_kinds import ColumnNames, OneColumn
from .diagnostics import Span, mistake
from .expression import Column
from .kinds import Kind, Texts
from .shape import ColumnError, Shape
from .spec import Node, TableNode, lineage
from .syntax import Call, Syntax, is_operation
from .values import Named

if TYPE_CHECKING:
    from .scope import Scope

HOLDOUT = ".holdout"
HIDDEN = ".textspec."

_HELPERS: dict[str, Callable[[str, str], bool]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": str.__contains__,
}


def split_among(nodes: Iterable[Node]) -> set[Node]:
    """Those whose own rows are split into training and held-out ones. Each node must come after its inputs."""
    split: set[Node] = set()
    for node in nodes:
        passes_on = not isinstance(node, TableNode) or node.keeps_rows
        splits = isinstance(node, TableNode) and node.splits
        if splits or (passes_on and not split.isdisjoint(node.tables() or node.inputs)):
            split.add(node)
    return split


def is_split(table: Node) -> bool:
    """Whether its rows have been through `holdout()`, unlike those of a file that has a column `.holdout`."""
    return table in split_among(lineage(table))


def protect(table: TableNode, span: Span, made: Iterable[str], removed: Iterable[str] = ()) -> None:
    """Refuses to make or remove these columns, if one of them is ours."""
    made = list(made)
    if any(name.startswith(HIDDEN) for name in made):
        raise mistake(span, f"a column's name cannot begin with `{HIDDEN}`", "choose another")
    if HOLDOUT in (*made, *removed) and is_split(table):
        hint = "it keeps held-out rows out of training; group by it with `.by`, or copy it: `mutate(test = .holdout)`"
        raise mistake(span, "`.holdout` cannot be dropped, renamed or overwritten", hint)
    if HOLDOUT in made:
        raise mistake(span, "a column called `.holdout` would hold nothing out", "write `holdout(condition)`")


def marks(table: TableNode, shape: Shape) -> tuple[str, ...]:
    """`.holdout`, if this table must keep it."""
    return (HOLDOUT,) if HOLDOUT in shape.columns and is_split(table) else ()


def renamed(shape: Shape, sources: dict[str, str], is_open: bool) -> Shape:
    """The shape whose columns are the keys of `sources`, each taken from its value."""
    text = next((new for new, old in sources.items() if old == shape.text), None)
    return Shape(tuple(sources), text, is_open)


def distinct_names(pairs: Iterable[tuple[str, str]], span: Span) -> dict[str, str]:
    sources: dict[str, str] = {}
    for new, old in pairs:
        if sources.setdefault(new, old) != old:
            raise ColumnError(f"two columns would be called `{new}`", "rename one of them", span)
    return sources


@dataclass(frozen=True)
class Selector:
    """`how` is "names", "range", "everything", or a helper such as "starts_with", whose arguments are `texts`."""

    how: str
    columns: tuple[Named[Column], ...] = ()
    texts: tuple[str, ...] = ()
    drops: bool = False

    def pick(self, shape: Shape) -> list[Named[str]]:
        shape.require(*(column.value for column in self.columns))
        if self.how == "names":
            return [Named(column.name, column.value.name) for column in self.columns]
        names = list(shape.columns)
        if self.how == "range":
            ends = [names.index(end.value.name) for end in self.columns if end.value.name in names]
            names = names[min(ends) : max(ends) + 1][:: 1 if ends[0] <= ends[-1] else -1] if ends else []
        elif self.how in _HELPERS:
            names = [name for text in self.texts for name in names if _HELPERS[self.how](name.lower(), text.lower())]
        return [Named("", name) for name in names]


class Selectors(Kind[tuple[Selector, ...]]):
    expects = "a column, `-column`, `first:last`, `starts_with()`, `ends_with()`, `contains()` or `everything()`"

    def resolve(self, node: Syntax, scope: Scope, argument: str, drops: bool = False) -> tuple[Selector, ...]:
        node = scope.substitute(node)
        if scope.is_null(node):
            return ()
        if is_operation(node, "-", "!") and len(node.children) == 1:
            return self.resolve(node.children[0], scope, argument, not drops)
        if is_operation(node, ":"):
            ends = tuple(Named("", OneColumn().resolve(end, scope, argument)) for end in node.children)
            return (Selector("range", ends, drops=drops),)
        function = node.function if isinstance(node, Call) else ""
        if isinstance(node, Call) and function in ("c", "all_of") and not any(given.name for given in node.arguments):
            return tuple(each for part in node.children for each in self.resolve(part, scope, argument, drops))
        if function in (*_HELPERS, "everything"):
            texts = tuple(text for part in node.children for text in Texts().resolve(part, scope, function))
            return (Selector(function, texts=texts, drops=drops),)
        return (Selector("names", ColumnNames().resolve(node, scope, argument), drops=drops),)
