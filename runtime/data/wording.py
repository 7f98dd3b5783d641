"""How notes and errors speak of rows."""

from collections.abc import Sequence

from ..outcome import label
from .table import Table

_SHOWN_CHARACTERS = 120


def rows_text(count: int) -> str:
    return f"{count:,} row" + "s" * (count != 1)


def row_text(table: Table, names: Sequence[str], row: int) -> str:
    values = table.take([row]).select(names).row(0, named=True)
    return ", ".join(f"{name} = {_shown(value)}" for name, value in values.items())


def _shown(value: object) -> str:
    if not isinstance(value, str):
        return label(value)
    return repr(value[:_SHOWN_CHARACTERS]) + "…" * (len(value) > _SHOWN_CHARACTERS)
