"""How far a corpus's geometry depends on its preprocessing."""

from ..kinds import Instance, Whole
from ..shape import Shapes
from ..spec import Node, TableNode, arg, verb
from .represent import Features


@verb("sensitivity")
class Sensitivity(Node):
    """Which choices of preprocessing reorder the distances between documents: Denny and Spirling's preText.

    In each cell but the primary, pairs of documents are ranked by how far their cosine distance moved from the primary
    cell's. The cell's `pretext` is the mean distance in rank of its top pairs from their ranks in the other cells,
    over the number of documents squared. The primary cell reports the `effect` on it of each option of each axis.
    It uses the rows that every cell has and that are not held out, or past 500 a sample of them.
    """

    reach = "grid"

    data: TableNode = arg(Instance(TableNode), "A corpus.")
    features: Features = arg(Instance(Features), "`counts()` or `tfidf()`, with settings that vary over the grid.")
    pairs: int = arg(Whole(least=1, most=10_000), "How many of the pairs that moved most make up a score.", "50")

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.data).require_text()
