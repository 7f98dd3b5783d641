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
    if node.cells == "all":
        rows, notes = _stacked(step, run)
    else:
        table: Table = run.value(node.data)
        rows, notes = Rows(table.batches(), table.height), []
    return [Note(text) for text in notes + write_table(rows, path)]


def _stacked(step: Step, run: Run) -> tuple[Rows, list[str]]:
    """It goes through the cells twice, for their columns and then their rows, so as to hold only one at a time."""
    heads, notes, height = {}, [], 0
    nodes = cast(dict[Cell, Export], step.nodes)
    for cell, node in nodes.items():
        try:
            table: Table = run.value(node.data)
        except DataError as error:
            if cell == PRIMARY or isinstance(error, RunError):
                raise
            notes.append(f"{node.path} has no rows for the cell {cell.label}, which failed.")
            continue
        if CELL in table.columns:
            raise DataError(f'`cells = "all"` adds a column `{CELL}`, and the table has one', "`rename()` it first")
        heads[cell] = _in_cell(pl.DataFrame(schema={name: table.dtype(name) for name in table.columns}), cell)
        height += table.height
    head = pl.concat(heads.values(), how="diagonal_relaxed")
    batches = (_in_cell(batch, cell) for cell in heads for batch in run.value(nodes[cell].data).batches())
    return Rows((pl.concat([head, batch], how="diagonal_relaxed") for batch in batches), height), notes


def _in_cell(rows: pl.DataFrame, cell: Cell) -> pl.DataFrame:
    # Factors whose levels differ from cell to cell stack only as text.
    return factors_as_text(rows).insert_column(0, pl.repeat(cell.label, rows.height, eager=True).alias(CELL))
