"""The verb that sets rows aside."""

from ..column_kinds import Expression
from ..diagnostics import Span
from ..expression import Expr, Literal
from ..kinds import Choice, Number
from ..selection import HOLDOUT
from ..shape import ColumnError, Shape, Shapes
from ..spec import arg, optional, verb
from .tables import OfOneTable, first_pooling, refuse_constant


@verb("holdout")
class Holdout(OfOneTable):
    """Sets rows aside for testing, in the logical column `.holdout`. No model trains on them, and a draft hides them.

    Give either a condition, `holdout(year > 2015)`, or a share, `holdout(share = 0.25)`. A share is assigned by a
    seeded hash of each document's fingerprint: its text as first read, lower-cased, letters only. So repeated texts,
    and the sentences of one document, stay on one side, and no later edit to a filter or to cleaning moves a row.
    """

    splits = True

    condition: Expr | None = optional(Expression(), "TRUE in the rows to hold out. It may not be NA.")
    group: Expr | None = optional(
        Expression(), "Rows with the same value stay on one side, and intervals are clustered by it."
    )
    assign: str = arg(
        Choice("hash", "sklearn"),
        '"sklearn" is `train_test_split(test_size = share, random_state = seed)`, on the rows in their present order.',
        '"hash"',
    )
    share: float | None = optional(
        Number(above=0, below=1, hint="write a quarter as 0.25"), "The chance that a document or group is held out."
    )

    def __post_init__(self) -> None:
        # `holdout(0.25)` gives a share by position.
        values = self.condition.vector.values if isinstance(self.condition, Literal) else ()
        if self.share is None and len(values) == 1 and isinstance(values[0], float):
            vars(self).update(condition=None, share=values[0])

    def check(self) -> None:
        refuse_constant(self.group)
        if (self.condition is None) == (self.share is None):
            hint = "write `holdout(year > 2015)`, or `holdout(share = 0.25, group = firm)`"
            self.fail("`holdout()` takes either a condition or a `share`", hint)
        if self.share is not None and not 0 < self.share < 1:
            self.fail("a share must be above 0 and below 1", "write a quarter as 0.25", at="condition")
        if self.assign == "sklearn" and (self.group or self.condition):
            self.fail('`assign = "sklearn"` takes a `share` alone, and splits row by row', "leave it out", at="assign")

    def shape(self, shapes: Shapes) -> Shape:
        return self.marked(shapes.of(self.data))

    def marked(self, shape: Shape) -> Shape:
        if HOLDOUT in shape.columns:
            hint = "a file's column seals nothing: write `rename(test = .holdout) |> holdout(test)`"
            raise ColumnError("this table already has a column `.holdout`", hint)
        return shape.adding(HOLDOUT)

    def pools_rows(self) -> Span | None:
        return first_pooling([self.group])
