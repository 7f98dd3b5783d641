"""The syntax tree. It records what was written and knows no verb."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .diagnostics import Span

RESERVED = frozenset({"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "NaN"})
KEYWORDS: dict[str, bool | float | None] = {
    "TRUE": True,
    "FALSE": False,
    "Inf": float("inf"),
    "NA": None,
    "NA_real_": None,
    "NA_integer_": None,
    "NA_character_": None,
}


@dataclass(eq=False, repr=False)
class Syntax:
    """`span` is the token that names the node: a call's function, an operator, a literal."""

    span: Span

    @property
    def children(self) -> tuple[Syntax, ...]:
        return ()


@dataclass(eq=False, repr=False)
class Scalar(Syntax):
    """A number, a string, TRUE, FALSE, or NA (None). `spelling` is a number as it was typed."""

    value: bool | float | str | None
    spelling: str = ""


class Null(Syntax):
    pass


class Placeholder(Syntax):
    """The `_` that marks where a pipe puts its left side."""


@dataclass(eq=False, repr=False)
class Name(Syntax):
    name: str


@dataclass(eq=False, repr=False)
class Operation(Syntax):
    """An operator with one or two operands. `(` is one too, as in R."""

    operator: str
    operands: tuple[Syntax, ...]

    @property
    def children(self) -> tuple[Syntax, ...]:
        return self.operands


@dataclass(eq=False, repr=False)
class Dollar(Syntax):
    owner: Syntax
    name: str

    @property
    def children(self) -> tuple[Syntax, ...]:
        return (self.owner,)


@dataclass(eq=False, repr=False)
class Argument:
    """`name` is empty for an argument that is given by position."""

    span: Span
    name: str
    value: Syntax


@dataclass(eq=False, repr=False)
class Call(Syntax):
    """A call. As in R, `x |> f(y)` is read as `f(x, y)`."""

    function: str
    arguments: tuple[Argument, ...]

    @property
    def children(self) -> tuple[Syntax, ...]:
        return tuple(argument.value for argument in self.arguments)


@dataclass(eq=False, repr=False)
class Statement:
    """`name` is empty for a bare expression."""

    span: Span
    name: str
    value: Syntax


def walk(root: Syntax) -> Iterator[Syntax]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def start_of(node: Syntax) -> Span:
    """The place at which a whole expression begins."""
    return min(part.span for part in walk(node))


def is_operation(node: Syntax, *operators: str) -> bool:
    return isinstance(node, Operation) and node.operator in operators


def quote_name(name: str) -> str:
    plain = re.fullmatch(r"(?:[^\W\d_]|\.(?!\d))[\w.]*", name)
    return name if plain and name not in RESERVED and name not in KEYWORDS and name != "NULL" else f"`{name}`"


def scalar_text(value: bool | float | str | None) -> str:
    """A constant as a study would write it, with no digit lost."""
    if value is None:
        return "NA"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, str):
        escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("\r"): "\\r", ord("\t"): "\\t"}
        return f'"{value.translate(escapes)}"'
    return repr(float(value) + 0.0).removesuffix(".0").replace("inf", "Inf")


def operation_text(operator: str, operands: list[str]) -> str:
    """An operation with the spaces that R prints."""
    if operator == "(":
        return f"({operands[0]})"
    if len(operands) == 1:
        return operator + operands[0]
    return (operator if operator in ("^", ":", "/", "%%", "%/%") else f" {operator} ").join(operands)


def call_text(function: str, arguments: list[tuple[str, str]]) -> str:
    listed = ", ".join(f"{quote_name(name)} = {text}" if name else text for name, text in arguments)
    return f"{quote_name(function)}({listed})"


def text_of(node: Syntax, as_typed: bool = False) -> str:
    """A tree as one line of a study, whatever its layout was. `as_typed` keeps `1e-4` from becoming `0.0001`."""
    match node:
        case Scalar():
            return node.spelling if as_typed and node.spelling else scalar_text(node.value)
        case Name():
            return quote_name(node.name)
        case Operation():
            return operation_text(node.operator, [text_of(operand, as_typed) for operand in node.operands])
        case Dollar():
            return f"{text_of(node.owner)}${quote_name(node.name)}"
        case Call():
            return call_text(node.function, [(given.name, text_of(given.value, as_typed)) for given in node.arguments])
    return "NULL" if isinstance(node, Null) else "_"
