"""Follows a table's columns back through the plan to the verbs that made them."""

from collections.abc import Iterator

from .expression import Expr
from .spec import Node, TableNode
from .values import Named


def is_predicted(table: TableNode, column: str) -> bool:
    """Whether a column is, or is computed from, what `predict()` added."""
    return any(node.verb == "predict" and _is_added_by(node, name) for node, name in _ancestry(table, column))


def _is_added_by(predict: Node, name: str) -> bool:
    """Only the data can tell the classes, so any name after the prefix may be one, unless the study made it."""
    prefix = predict.arguments()["prefix"]
    if not name.startswith(f"{prefix}_"):
        return name == prefix
    return not any(own == name and name in dict(_assignments(node)) for node, own in _ancestry(predict, name))


def _ancestry(table: Node, column: str) -> Iterator[tuple[Node, str]]:
    """A column, and each column of an earlier table from which it is made."""
    pending = [(table, column)]
    seen = set(pending)
    while pending:
        node, name = pending.pop()
        yield node, name
        sources = {(given, source) for given in node.tables() for source in _sources(node, name)}
        pending.extend(sources - seen)
        seen |= sources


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
