"""Verbs that show what another step found."""

from ..kinds import Instance
from ..shape import Shape, Shapes
from ..spec import Node, TableNode, arg, verb


@verb("tidy")
class Tidy(TableNode):
    """A step as a table, to filter, join or export.

    A model gives `term`, `class` and `weight`; a matrix `doc_id`, `term` and `value`; a dictionary its entries; a
    regression its coefficients. Any other step gives its rows of `results.csv`.
    """

    keeps_rows = False

    step: Node = arg(Instance(Node), "The step.")

    def shape(self, shapes: Shapes) -> Shape:
        return Shape(self.step.tidy_columns, open=not self.step.tidy_columns)
