"""Verbs that put tables together."""

from dataclasses import replace
from typing import ClassVar, Self

from ..column_kinds import Keys
from ..diagnostics import listing
from ..expression import Column
from ..kinds import Choice, Instance, Number, Text, Texts
from ..selection import HOLDOUT, distinct_names, marks, protect, renamed
from ..shape import ColumnError, Shape, Shapes
from ..spec import TableNode, arg, dots, optional, verb
from ..values import Named


class Join(TableNode):
    # False where `y` only says which rows to keep.
    adds_columns: ClassVar[bool] = True

    x: TableNode = arg(Instance(TableNode), "A table.")
    y: TableNode = arg(Instance(TableNode), "The table in which its rows are looked up.")
    by: tuple[Named[Column], ...] = arg(Keys(), "The keys. By default, every column that both tables have.", "NULL")

    def __post_init__(self) -> None:
        vars(self).update(by=self.by or ())

    @property
    def x_keys(self) -> list[str]:
        return [key.name for key in self.by]

    @property
    def y_keys(self) -> list[str]:
        return [key.value.name for key in self.by]

    def check_columns(self, shapes: Shapes) -> None:
        self.keyed(shapes.of(self.x), shapes.of(self.y))

    def keyed(self, x: Shape, y: Shape) -> Self:
        """This join with its keys spelled out. Raises ColumnError if a table lacks one."""
        if not self.by:
            return self._on_shared_columns(x, y)
        for key in self.by:
            for shape, column, side in ((x, replace(key.value, name=key.name), "first"), (y, key.value, "second")):
                try:
                    shape.require(column)
                except ColumnError as error:
                    raise ColumnError(f"in the {side} table, {error.cause}", error.hint, error.span) from None
        return self

    def _on_shared_columns(self, x: Shape, y: Shape) -> Self:
        shared = [name for name in x.columns if name in y.columns and name != HOLDOUT]
        if not shared and not (x.open or y.open):
            hint = 'name the keys: `by = c(doc_id = "fileid")`'
            raise ColumnError("the two tables share no column to join by", hint, self.span_of())
        keyed = replace(self, by=tuple(Named(name, Column(name, span=self.span_of())) for name in shared))
        vars(keyed)["origin"] = self.origin
        return keyed

    def sources(self, x: Shape, y: Shape) -> tuple[dict[str, str], dict[str, str]]:
        """The result's columns that come from each side, and their names there. `.holdout` is left to `shape`."""
        from_x = x.columns
        dropped = (*self.merged_keys(), *marks(self.y, y))
        from_y = [name for name in y.columns if name not in dropped] if self.adds_columns else []
        x_suffix, y_suffix = self.suffixes()
        clashing = set(from_x) & set(from_y)
        # A file's own `.holdout` gives way to the real one.
        x_renamed = (clashing - {*self.x_keys, *marks(self.x, x)}) | (set(marks(self.y, y)) - set(marks(self.x, x)))
        left = [(name + x_suffix * (name in x_renamed), name) for name in from_x]
        right = [(name + y_suffix * (name in clashing), name) for name in from_y]
        names = [(new, f"{side} {old}") for side, pairs in (("x", left), ("y", right)) for new, old in pairs]
        real = [(HOLDOUT, "")] if marks(self.y, y) and not marks(self.x, x) else []
        distinct_names(names + real, self.span_of())
        return dict(left), dict(right)

    def merged_keys(self) -> list[str]:
        """The columns of `y` that would only repeat those of `x`."""
        return self.y_keys

    def suffixes(self) -> tuple[str, ...]:
        return (".x", ".y")

    def shape(self, shapes: Shapes) -> Shape:
        x, y = shapes.of(self.x), shapes.of(self.y)
        left, right = self.keyed(x, y).sources(x, y)
        text = renamed(x, left, False).text or renamed(y, right, False).text
        return Shape((*left, *right), text, x.open or (y.open and self.adds_columns)).adding(*marks(self.y, y))


class _AddsColumns(Join):
    suffix: tuple[str, ...] = arg(Texts(), "Added to the names that both tables have.", 'c(".x", ".y")')

    def check(self) -> None:
        if len(self.suffix) != 2 or self.suffix[0] == self.suffix[1]:
            self.fail("`suffix` must be two different strings", 'write `c("", "_other")`', at="suffix")

    def suffixes(self) -> tuple[str, ...]:
        return self.suffix


class EqualJoin(_AddsColumns):
    relationship: str = arg(
        Choice("many-to-one", "one-to-one", "one-to-many", "many-to-many"),
        "Which table may repeat a key. A key that `y` repeats gives a row for each match.",
        '"many-to-one"',
    )
    na_matches: str = arg(Choice("na", "never"), "Whether a missing key matches a missing key.", '"na"')


@verb("left_join")
class LeftJoin(EqualJoin):
    """Adds the columns of `y` to every row of `x`, with NA where nothing matches. Unmatched rows are counted.

    A row is held out if it is on either side.
    """


@verb("inner_join")
class InnerJoin(EqualJoin):
    """As `left_join()`, without the rows that nothing matches."""


@verb("semi_join")
class SemiJoin(Join):
    """The rows of `x` that match a row of `y`. One that only held-out rows match is held out."""

    adds_columns = False


@verb("anti_join")
class AntiJoin(Join):
    """The rows of `x` that match no row of `y`."""

    adds_columns = False


class _Directed(Join):
    direction: str = arg(
        Choice("backward", "forward", "nearest"),
        'Takes the last row at or before the key, the first at or after it, or the closer ("backward" on a tie).',
        '"backward"',
    )


@verb("asof_join")
class AsofJoin(_AddsColumns, _Directed):
    """Adds to each row of `x` the row of `y` with the closest date or number, such as the next trading day.

    The last key is matched by closeness and any others exactly: `by = c("firm", date = "day")`. Where its name differs
    in `y`, that column is kept, to show which row was taken.
    """

    by: tuple[Named[Column], ...] = arg(Keys(), "The keys, with the one to match by closeness last.")
    tolerance: float | None = optional(Number(least=0), "The furthest that a match may be, in days for dates.")

    def merged_keys(self) -> list[str]:
        return self.y_keys if self.y_keys[-1] == self.x_keys[-1] else self.y_keys[:-1]


@verb("bind_rows")
class BindRows(TableNode):
    """Stacks tables, matching columns by name, with NA where a table lacks one.

    If one has been through `holdout()`, the rows of the others are training rows.
    """

    parts: tuple[Named[TableNode], ...] = dots(Instance(TableNode), "The tables.", names="optional")
    id: str | None = optional(Text(), "A new column with each table's name, or else its number.", name=".id")

    def check(self) -> None:
        if not self.parts:
            self.fail("`bind_rows()` is given no table")
        protect(self.parts[0].value, self.span_of(".id"), [self.id or ""])

    def shape(self, shapes: Shapes) -> Shape:
        return self.stacked([shapes.of(part.value) for part in self.parts])

    def stacked(self, shapes: list[Shape]) -> Shape:
        names = [name for shape in shapes for name in shape.columns]
        if self.id in names:
            raise ColumnError(f"there is already a column `{self.id}`", "give `.id` another name", self.span_of(".id"))
        marked = [marks(part.value, shape) for part, shape in zip(self.parts, shapes, strict=True)]
        if 0 < sum(map(len, marked)) < names.count(HOLDOUT):
            raise ColumnError("one table's `.holdout` was not made by `holdout()`", "`rename()` it first")
        texts = dict.fromkeys(shape.text for shape in shapes if shape.text)
        if len(texts) > 1:
            raise ColumnError(f"these corpora have their text in {listing(texts)}", "`rename()` them to one name")
        first = Shape((self.id,) if self.id else (), next(iter(texts), None), any(shape.open for shape in shapes))
        return first.adding(*names)
