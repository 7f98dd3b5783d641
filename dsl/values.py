"""What an expression that names no column stands for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from .syntax import Syntax, call_text, scalar_text

if TYPE_CHECKING:
    from .spec import Node, Spec

T_co = TypeVar("T_co", covariant=True)

# None is NA. Every number is a float, as in R.
Scalar: TypeAlias = bool | float | str | None


@dataclass(frozen=True)
class Named(Generic[T_co]):
    """An element of a vector, or one of a verb's `...`. `name` is empty if it was given none."""

    name: str
    value: T_co


@dataclass(frozen=True)
class Vector:
    """Values of one type. `names` is empty, or as long as `values`."""

    values: tuple[Scalar, ...]
    names: tuple[str, ...] = ()

    @property
    def items(self) -> tuple[Named[Scalar], ...]:
        return tuple(map(Named, self.names or ("",) * len(self.values), self.values))

    def holds(self, kind: type) -> bool:
        """Whether every value is of this type, and none is NA."""
        return all(type(value) is kind for value in self.values)

    @cached_property
    def characters(self) -> int:
        return sum(len(text) for text in (*self.values, *self.names) if isinstance(text, str))

    @cached_property
    def text(self) -> str:
        if len(self.values) == 1 and not self.names:
            return scalar_text(self.values[0])
        return call_text("c", [(item.name, scalar_text(item.value)) for item in self.items])


@dataclass(frozen=True)
class Items:
    """What `list()` makes, or `c()` of things that are not all plain values."""

    items: tuple[Named[Value], ...]


@dataclass(frozen=True)
class DataPath:
    """A file, folder or glob: under the data folder, or in an installed `package`. `url` is fetched if it is absent."""

    path: str
    package: str | None = None
    url: str | None = None

    def __str__(self) -> str:
        return f"{self.package}:{self.path}" if self.package else self.path


@dataclass(frozen=True)
class Member:
    """`step$name`: something that a step will have found when it has run."""

    step: Node
    name: str


@dataclass(frozen=True)
class UnreadFormula:
    """A formula that is kept as written until a verb says what its names mean."""

    syntax: Syntax


# None is NULL.
Value: TypeAlias = "Vector | Items | DataPath | Member | UnreadFormula | Spec | None"


def as_character(value: Scalar) -> str:
    """R's `as.character()`: 15 digits, in fixed notation unless that is the wider. But a whole number is in full."""
    if not isinstance(value, float) or abs(value) == float("inf"):
        return value if isinstance(value, str) else scalar_text(value)
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    mantissa, exponent = f"{value + 0.0:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = max(0, len(mantissa.partition(".")[2]) - int(exponent))
    return min(f"{value + 0.0:.{decimals}f}", f"{mantissa}e{exponent}", key=len)
