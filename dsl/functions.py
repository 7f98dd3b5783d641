"""The functions of column expressions, each declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .expression import Apply


@dataclass(frozen=True)
class Function:
    """`signature` is written as in R: `round(x, digits = 0)`. `check` raises on what is wrong with a call."""

    signature: str
    doc: str
    reach: Literal["row", "aggregate", "window"] = "row"
    check: Callable[[Apply], None] | None = None

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


FUNCTIONS = {
    function.name: function
    for function in (
        Function("I(x)", "`x` as arithmetic, inside a formula."),
        Function("factor(x)", "`x` as classes."),
        Function("log(x, base = NULL)", "The logarithm, natural by default."),
    )
}
