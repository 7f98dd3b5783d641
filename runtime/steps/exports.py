"""Writes what `export()` asks for."""

import os
from pathlib import Path
from typing import cast

import polars as pl

from ...dsl.grid import PRIMARY, Cell
from ...dsl.plan import Step
from ...dsl.verbs.exports import MATRIX_ENDING, Export
from ..data.files.writers import Rows, factors_as_text, write_matrix, write_table
from ..data.table import Table
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError, RunError
from ..outcome import Note, label

CELL = "cell"


@runs(Export)
def export(step: Step, run: Run, folder: Path) -> list[Note]:
    node = cast(Export, step.primary)
    path = folder / node.path
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        hint = "set the environment variable PYTHONUTF8 to 1, or choose a name without accents"
        raise DataError(f"this system's locale can't spell the name {node.path}", hint) from None
    path.parent.mkdir(parents=True, exist_ok=True)
    if node.ending == MATRIX_ENDING:
        matrix = run.value(node.data)
        names = [label(name) for name in matrix.doc_ids]
        if matrix.parts is not None:
            names = [f"{name}.{label(part)}" for name, part in zip(names, matrix.parts, strict=True)]
        write_matrix(matrix.matrix, names, list(matrix.terms), path)
        return []
    table, notes = _stacked(step, run) if node.cells == "all" else (run.value(node.data), [])
    return [Note(text) for text in notes + write_table(Rows(table.batches(), table.height), path)]


def _stacked(step: Step, run: Run) -> tuple[Table, list[str]]:
    frames, notes = [], []
    for cell, node in cast(dict[Cell, Export], step.nodes).items():
        try:
            table: Table = run.value(node.data)
        except DataError as error:
            if cell == PRIMARY or isinstance(error, RunError):
                raise
            notes.append(f"{node.path} has no rows for the cell {cell.label}, which failed.")
            continue
        if CELL in table.columns:
            raise DataError(f'`cells = "all"` adds a column `{CELL}`, and the table has one', "`rename()` it first")
        # Factors whose levels differ from cell to cell stack only as text.
        plain = factors_as_text(pl.DataFrame([table.frame[name] for name in table.columns]))
        frames.append(plain.insert_column(0, pl.repeat(cell.label, table.height, eager=True).alias(CELL)))
    return Table(run.workspace.shelf.stack(frames), run.workspace), notes
