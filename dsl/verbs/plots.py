"""A figure of the author's own."""

from ..column_kinds import Expression
from ..expression import Expr
from ..kinds import Choice, Instance, Text
from ..spec import Node, TableNode, arg, optional, verb


@verb("plot")
class Plot(Node):
    """Draws a table in the report, and as PDF and SVG in `figures/`. Over a grid, it shows the primary cell.

    A line joins its rows in the order of `x`. A bar adds up `y`, or counts the rows if there is no `y`. A histogram
    has 30 bins. Rows with a missing value are left out and counted. On a large table, a line keeps the highest and the
    lowest point of each short stretch, and points are a random sample of 3,000; a note under the figure says so.
    """

    noun = "a plot"
    reach = "primary"
    stands_alone = True

    table: TableNode = arg(Instance(TableNode), "A table.")
    x: Expr = arg(Expression(), "Numbers, dates or categories.")
    y: Expr | None = optional(Expression(), "Numbers.")
    color: Expr | None = optional(Expression(), "Up to 16 groups, each drawn in its own colour.")
    geom: str = arg(Choice("line", "point", "bar", "histogram"), "What to draw.", '"line"')
    title: str | None = optional(Text(), "The caption.")
    xlab: str | None = optional(Text(), "What to call `x` on its axis.")
    ylab: str | None = optional(Text(), "What to call `y` on its axis.")

    def check(self) -> None:
        if self.y is None and self.geom in ("line", "point"):
            self.fail(f"a {self.geom} plot needs `y`", 'to count the rows, write `geom = "histogram"` or `"bar"`')
        if self.y is not None and self.geom == "histogram":
            self.fail("a histogram counts the rows, and takes no `y`", 'drop it, or write `geom = "bar"`', at="y")
