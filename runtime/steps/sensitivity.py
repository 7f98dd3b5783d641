"""The function of `sensitivity()`."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl

from ...dsl.grid import PRIMARY, Cell
from ...dsl.plan import Step
from ...dsl.spec import TableNode
from ...dsl.verbs.sensitivity import Sensitivity
from ..arrays import Floats, Integers
from ..data.table import ROW_ID
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError, RunError
from ..outcome import Figure, Note, Outcome
from ..represent.weighting import apply, learn
from ..validate.pairing import shared_rows
from ..validate.pretext import MOST_DOCUMENTS, cosine_distances, option_effects, pretext_scores
from .represent import counts_of, teaching_rows, weighting_of


@runs(Sensitivity)
def sensitivity(steps: Sequence[Step], run: Run) -> dict[tuple[str, Cell], Outcome]:
    (step,) = steps
    nodes = {cell: _written_in(step, cell) for cell in step.nodes}
    if len(nodes) < 3:
        raise DataError(
            "`sensitivity()` needs three or more cells: the primary one, and two to compare with each other",
            "vary the features or the corpus with `robustness()`",
        )
    tables = list(dict.fromkeys(node.data for node in nodes.values()))
    documents = _documents(tables, run)
    count = len(documents[tables[0]])

    def distances(node: Sensitivity) -> Floats:
        compute = partial(_distances, node, documents[node.data], run)
        return run.shared("distances", [documents[node.data].tolist(), node.data, node.features], compute)

    readers = {cell: partial(distances, node) for cell, node in nodes.items()}
    primary = readers.pop(PRIMARY)()
    failures = dict(zip(readers, run.map(_failure, list(readers.values())), strict=True))
    cells = [cell for cell in readers if not failures[cell]]
    scores = pretext_scores(primary, [readers[cell] for cell in cells], count, [nodes[cell].pairs for cell in cells])
    outcomes = {cell: Outcome(None, [Figure("failed", 1)], [Note(why, True)]) for cell, why in failures.items() if why}
    for cell, score in zip(cells, scores, strict=True):
        outcomes[cell] = Outcome(None, [Figure("pretext", float(score), n=count)])
    outcomes[PRIMARY] = _effects(scores, cells, run)
    return {(step.name, cell): outcome for cell, outcome in outcomes.items()}


def _written_in(step: Step, cell: Cell) -> Sensitivity:
    """The call may be the statement, or stand within it, as in `tidy(sensitivity(...))`."""
    calls = [node for node in step.own_nodes(cell) if isinstance(node, Sensitivity)]
    if len(calls) != 1:
        raise DataError("a statement can hold only one `sensitivity()`", "give each a name of its own")
    return calls[0]


def _documents(tables: list[TableNode], run: Run) -> dict[TableNode, Integers]:
    """The same training documents in each table. Each is read twice, so that only one is held at a time."""
    common = _teaching_ids(tables[0], run)[1]
    for table in tables[1:]:
        common = common[shared_rows([common, _teaching_ids(table, run)[1]])[0]]
    if common.height < 3:
        raise DataError("`sensitivity()` needs three or more documents that every cell has")
    drawn = np.sort(run.random("sensitivity").permutation(common.height)[:MOST_DOCUMENTS])
    documents = {}
    for table in tables:
        rows, ids = _teaching_ids(table, run)
        documents[table] = rows[shared_rows([common, ids])[1][drawn]]
    return documents


def _teaching_ids(node: TableNode, run: Run) -> tuple[Integers, pl.DataFrame]:
    table = run.table(node)
    teaching = teaching_rows(table)
    rows = np.arange(table.height) if teaching is None else np.flatnonzero(teaching)
    return rows, table.frame.select(ROW_ID)[rows]


def _distances(node: Sensitivity, documents: Integers, run: Run) -> Floats:
    counts = counts_of(node.data, node.features, run)
    vocabulary = learn(counts, weighting_of(node.features), teaching_rows(run.table(node.data)))
    return cosine_distances(apply(counts, vocabulary, documents))


def _failure(distances: Callable[[], Floats]) -> str:
    try:
        distances()
    except RunError:
        raise
    except DataError as error:
        return f"This cell has no score: {error.cause}."
    return ""


def _effects(scores: Floats, cells: list[Cell], run: Run) -> Outcome:
    if not len(scores) or np.isnan(scores).any():
        return Outcome(notes=[Note("Fewer than two cells move any distance, so there is nothing to compare.", True)])
    effects = option_effects(scores, [dict(cell.choices) for cell in cells])
    figures = [
        Figure("effect", effects[axis.name, option], (("axis", axis.name), ("option", option)), n=len(cells))
        for axis in run.plan.grid.axes.values()
        for option in axis.options
        if (axis.name, option) in effects
    ]
    unusual = Note(f"The cell {cells[scores.argmax()].label} reorders the documents in the most unusual way.")
    notes = [unusual] if scores.any() else []
    if unmoved := int((scores == 0).sum()):
        notes.append(Note(f"Cells that score 0: {unmoved:,}. A cell does if its distances are the primary cell's."))
    return Outcome(None, figures, notes)
