"""Verbs that take texts apart, and check what came of it."""

from ..column_kinds import Columns, Expression, OneColumn
from ..expression import Column, Expr
from ..kinds import Choice, Text
from ..languages import LANGUAGES
from ..patterns import PatternText, read_pattern
from ..shape import ColumnError, Shape, Shapes
from ..spec import arg, lineage, optional, verb
from .tables import OfOneTable

PART = "part"


@verb("extract")
class Extract(OfOneTable):
    r"""Adds a column for each named group of a pattern's first match: `r"(\$(?<rent>\d+))"`.

    A column is numeric if every match is a number, so `05` is 5; `str_extract()` keeps a code's zeros. It stays text
    if a whole number is too long to be held exactly. A row with no match has NA.
    """

    column: Column = arg(OneColumn(), "The column to search.")
    pattern: str = arg(PatternText(), "A pattern with groups written `(?<name>...)` or `(?P<name>...)`.")

    def check(self) -> None:
        if not read_pattern(self.pattern).names:
            self.fail("the pattern has no named group", r'name one: r"(\$(?<rent>\d+))"', at="pattern")

    def shape(self, shapes: Shapes) -> Shape:
        return self.extended(shapes.of(self.data))

    def extended(self, shape: Shape) -> Shape:
        names = read_pattern(self.pattern).names
        for name in (name for name in names if name in shape.columns):
            raise ColumnError(f"there is already a column `{name}`", "rename the group", self.span_of("pattern"))
        return shape.adding(*names)


class Split(OfOneTable):
    def shape(self, shapes: Shapes) -> Shape:
        return self.numbered(shapes.of(self.data))

    def numbered(self, shape: Shape) -> Shape:
        shape.require_text()
        if PART in shape.columns and not any(isinstance(node, Split) for node in lineage(self.data)):
            raise ColumnError(f"there is already a column `{PART}`", "`rename()` it first")
        return shape.adding(PART)


@verb("sentences")
class Sentences(Split):
    """One row for each sentence, numbered within its document in `part`. The other columns are kept.

    "Mr. Volcker", "U.S. banks" and "2.5 percent" end no sentence, and a blank line always does. A document with no
    text has no row, and a note counts those.
    """

    language: str = arg(Choice(*LANGUAGES), "Whose abbreviations and marks to follow.", '"english"')


@verb("paragraphs")
class Paragraphs(Split):
    """One row for each paragraph, numbered within its document in `part`. The other columns are kept."""

    at: str = arg(Choice("blank_line", "line"), "What ends a paragraph: a blank line, or any line end.", '"blank_line"')


@verb("assert")
class Assert(OfOneTable):
    """Stops the run unless a condition holds in every row, with the count and five failing rows. NA fails."""

    stops_run = True

    condition: Expr = arg(Expression(), "What must be TRUE.")
    message: str | None = optional(Text(), "What to say if it is not.")
    by: tuple[Column, ...] | None = optional(Columns(), "Groups for its aggregates: `n() == 1, .by = id`.", name=".by")
