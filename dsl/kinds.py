"""What an argument may be. A kind turns what was written into a plain value, or says what is wrong with it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .diagnostics import did_you_mean, mistake
from .spec import Spec
from .syntax import Call, Syntax, start_of
from .values import DataPath, Items, Member, Named, UnreadFormula, Value, Vector

if TYPE_CHECKING:
    from .scope import Scope

T_co = TypeVar("T_co", covariant=True)
A = TypeVar("A")
B = TypeVar("B")
S = TypeVar("S", bound=Spec)


class Mismatch(Exception):
    """Raised by `ValueKind.convert`, with a hint if there is one."""


class Kind(Generic[T_co]):
    """`expects` ends the sentence "`x` must be ...", in errors and in the reference."""

    expects: str

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> T_co:
        raise NotImplementedError


class ValueKind(Kind[T_co]):
    """An argument that is evaluated, and then checked."""

    def convert(self, value: Value) -> T_co:
        raise NotImplementedError

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> T_co:
        value = scope.value(node)
        try:
            return self.convert(value)
        except Mismatch as mismatch:
            cause = f"`{argument}` must be {self.expects}, not {describe(value)}"
            raise mistake(start_of(node) if not isinstance(node, Call) else node.span, cause, str(mismatch)) from None


def describe(value: Value) -> str:
    if isinstance(value, Vector):
        return value.text[:60] if len(value.values) < 5 else f"a vector of {len(value.values):,} values"
    nouns = {Items: "a list", DataPath: "a path", Member: "a step's result", UnreadFormula: "a formula"}
    return value.noun if isinstance(value, Spec) else nouns.get(type(value), "NULL")


def _elements(value: Value, of: type[A], single: bool = False) -> tuple[A, ...]:
    if not isinstance(value, Vector) or not value.holds(of) or (single and len(value.values) != 1):
        raise Mismatch()
    return tuple(element for element in value.values if isinstance(element, of))


class Anything(ValueKind[Value]):
    expects = "any value"

    def convert(self, value: Value) -> Value:
        return value


class AnyVector(ValueKind[Vector]):
    """A vector with its names. NULL is the empty one."""

    expects = "a vector"

    def convert(self, value: Value) -> Vector:
        if value is not None and not isinstance(value, Vector):
            raise Mismatch()
        return value or Vector(())


class Flag(ValueKind[bool]):
    expects = "TRUE or FALSE"

    def convert(self, value: Value) -> bool:
        return _elements(value, bool, single=True)[0]


class Text(ValueKind[str]):
    expects = "a string"

    def convert(self, value: Value) -> str:
        return _elements(value, str, single=True)[0]


class Texts(ValueKind[tuple[str, ...]]):
    expects = "a vector of strings"

    def convert(self, value: Value) -> tuple[str, ...]:
        return _elements(value, str)


class Choice(ValueKind[str]):
    def __init__(self, *options: str) -> None:
        self.options = options
        self.expects = "one of " + ", ".join(f'"{option}"' for option in options)

    def convert(self, value: Value) -> str:
        (text,) = _elements(value, str, single=True)
        if text not in self.options:
            raise Mismatch(did_you_mean(text, self.options))
        return text


class _Bounded(ValueKind[T_co]):
    """A finite number. `least` and `most` are allowed; `above` and `below` are not."""

    noun = "a number"

    def __init__(
        self,
        *,
        least: float = -math.inf,
        above: float = -math.inf,
        most: float = math.inf,
        below: float = math.inf,
        hint: str = "",
    ) -> None:
        self.least, self.above, self.most, self.below, self.hint = least, above, most, below, hint
        bounds = {"at least": least, "above": above, "at most": most, "below": below}
        stated = " and ".join(f"{words} {bound:,.10g}" for words, bound in bounds.items() if math.isfinite(bound))
        self.expects = f"{self.noun}, {stated}" if stated else self.noun

    def _number(self, value: Value) -> float:
        (number,) = _elements(value, float, single=True)
        if not (self.least <= number <= self.most and self.above < number < self.below):
            raise Mismatch(self.hint)
        return number


class Number(_Bounded[float]):
    def convert(self, value: Value) -> float:
        return self._number(value)


class Whole(_Bounded[int]):
    noun = "a whole number"

    def convert(self, value: Value) -> int:
        number = self._number(value)
        if not number.is_integer() or abs(number) > 2**53:
            raise Mismatch(self.hint)
        return int(number)


class Several(ValueKind[tuple[A, ...]]):
    """One or more of a kind: `Several(Number(above=0))`."""

    def __init__(self, each: ValueKind[A]) -> None:
        self.each = each
        self.expects = f"one or more values, each {each.expects}"

    def convert(self, value: Value) -> tuple[A, ...]:
        return tuple(self.each.convert(item.value) for item in _items(value))


def _items(value: Value) -> tuple[Named[Value], ...]:
    if isinstance(value, Vector):
        items: tuple[Named[Value], ...] = tuple(Named(item.name, Vector((item.value,))) for item in value.items)
    else:
        items = value.items if isinstance(value, Items) else (Named("", value),)
    if not items:
        raise Mismatch()
    return items


class Paths(ValueKind[tuple[Named[DataPath], ...]]):
    expects = "a path, a glob or a vector of them"

    def convert(self, value: Value) -> tuple[Named[DataPath], ...]:
        return tuple(Named(item.name, self._path(item.value)) for item in _items(value))

    def _path(self, value: Value) -> DataPath:
        path = value if isinstance(value, DataPath) else DataPath(Text().convert(value))
        if set(path.path) & set("\n\t\r\f\v"):
            raise Mismatch(r"write `/` between folders: in a string, `\n` is a line end and `\t` a tab")
        return path


class Instance(ValueKind[S]):
    """What another verb makes: `Instance(TableNode)`, `Instance(Tokenizer)`."""

    def __init__(self, cls: type[S], hint: str = "") -> None:
        self.cls = cls
        self.expects = cls.noun
        self.hint = hint

    def convert(self, value: Value) -> S:
        if not isinstance(value, self.cls):
            raise Mismatch(self.hint)
        return value


class Result(ValueKind[Member]):
    expects = "a step's result, written `step$name`"

    def convert(self, value: Value) -> Member:
        if not isinstance(value, Member):
            raise Mismatch()
        return value


class Either(ValueKind[A | B]):
    def __init__(self, first: ValueKind[A], second: ValueKind[B]) -> None:
        self.first, self.second = first, second
        self.expects = f"{first.expects}, or {second.expects}"

    def convert(self, value: Value) -> A | B:
        try:
            return self.first.convert(value)
        except Mismatch as first:
            try:
                return self.second.convert(value)
            except Mismatch as second:
                raise Mismatch(str(first) or str(second)) from None


class Unevaluated(Kind[Any]):
    """Left as syntax, for the compiler itself to read."""

    def __init__(self, expects: str) -> None:
        self.expects = expects

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Syntax:
        return node
