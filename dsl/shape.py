"""The column names of each table, worked out from the files' headers before any heavy work."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from .diagnostics import Span, did_you_mean, listing
from .expression import Column, Expr, Literal

if TYPE_CHECKING:
    from .spec import Node, TableNode


class ColumnError(Exception):
    """The study names a column wrongly. It takes the data to know, so the exit status is 1."""

    def __init__(self, cause: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(cause, hint, span)
        self.cause = cause
        self.hint = hint
        self.span = span


@dataclass(frozen=True)
class Shape:
    """`text` is a corpus's text column. `open` means that there are more columns, which only a run can name."""

    columns: tuple[str, ...]
    text: str | None = None
    open: bool = False

    def require(self, *expressions: Expr) -> None:
        for part in (part for expression in expressions for part in expression.walk()):
            for step in part.steps if isinstance(part, Literal | Column) else ():
                if step.name in self.columns:
                    raise ColumnError(f"`{step.name}` is both a column and a step", "rename the step", step.span)
            for text in part.quoted if isinstance(part, Literal) else ():
                if text.name in self.columns:
                    hint = f"write it without quotes: {text.text}"
                    raise ColumnError(f'"{text.name}" in quotes is a text, and not the column', hint, text.span)
            if isinstance(part, Column) and part.name not in self.columns and not self.open:
                raise ColumnError(f"there is no column `{part.name}`", self._hint_for(part.name), part.span)

    def require_text(self) -> str:
        if self.text is None:
            raise ColumnError("this table has no text column", "mark one first, with `corpus(text = ...)`")
        return self.text

    def adding(self, *names: str) -> Shape:
        return replace(self, columns=tuple(dict.fromkeys((*self.columns, *names))))

    def _hint_for(self, name: str) -> str:
        return did_you_mean(name, self.columns, f"the columns are {listing(self.columns, 20)}; text goes in quotes")


class Shapes(Protocol):
    def of(self, table: TableNode) -> Shape:
        """The shape of an input."""

    def peek(self, node: Node) -> tuple[str, ...]:
        """Names that only a node's files can tell, such as a header: what its `@peeks` function returns."""
