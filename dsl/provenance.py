"""Follows a table's columns back through the plan to the verbs that made them."""

from collections.abc import Callable, Collection, Iterable, Iterator

from .expression import Expr
from .spec import Node, TableNode
from .values import Named

ColumnsOf = Callable[[TableNode], Collection[str]]


def predicted_columns(table: TableNode, columns: Iterable[str], columns_of: ColumnsOf) -> list[str]:
    """Those of the columns that are, or are computed from, what `predict()` added."""
    return [column for column in dict.fromkeys(columns) if _is_predicted(table, column, columns_of)]


def _is_predicted(table: TableNode, column: str, columns_of: ColumnsOf) -> bool:
    pending: list[tuple[Node, str]] = [(table, column)]
    seen = set(pending)
    while pending:
        node, name = pending.pop()
        prefix = getattr(node, "prefix", None)
        is_named_so = node.verb == "predict" and (name == prefix or name.startswith(f"{prefix}_"))
        if is_named_so and name not in columns_of(node.tables()[0]):
            return True
        sources = {(given, source) for given in node.tables() for source in _sources(node, name)}
        pending.extend(sources - seen)
        seen |= sources
    return False


def _sources(node: Node, name: str) -> set[str]:
    """The columns of a verb's tables from which it makes the column `name`."""
    if node.verb == "index" and name == "index":
        value = node.arguments()["value"]
        return set(value.columns()) if isinstance(value, Expr) else set()
    names = {name}
    if node.verb.endswith("_join"):
        return {name, name.removesuffix(".x").removesuffix(".y")}
    # A later assignment may use an earlier one of the same call.
    for target, expr in reversed(list(_assignments(node))):
        if target in names:
            names = (names - {target}) | set(expr.columns())
    return names


def _assignments(node: Node) -> Iterator[tuple[str, Expr]]:
    """Each `new = expression` of a verb such as `mutate()`, `summarise()`, `rename()` or `select()`."""
    for named in node.find(Named):
        if named.name and isinstance(named.value, Expr):
            yield named.name, named.value
