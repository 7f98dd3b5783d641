"""JSON Lines: an object on each line.

Python's parser reads the lines, since it can keep a number as it is spelled, and accepts the NaN that Python writes.
"""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import DataError
from .decoding import text_blocks
from .source import ReadOptions, Source, usable_name

_HEAD_CHARACTERS = 1_000_000
_HINT = 'each line must be one whole JSON object, such as {"id": 1, "text": "Rates rose."}'


class _Number(str):
    """A number as the file spells it."""


def open_json_lines(path: Path, options: ReadOptions) -> Source:
    with closing(text_blocks(path, options.encoding, _HEAD_CHARACTERS)) as blocks:
        names = _frame(next(blocks, ""), 1, path).columns
        longer = next(blocks, None) is not None
    if not names and not longer:
        raise DataError(f"{path.name} has no rows", _HINT)

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        line = 1
        for block in text_blocks(path, options.encoding):
            if (frame := _frame(block, line, path)).width:
                yield frame
            line += block.count("\n")

    return Source(names, batches, decimal=options.decimal_beside_numbers, may_have_more_columns=longer)


def _frame(block: str, first_line: int, path: Path) -> pl.DataFrame:
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
    )
    rows = []
    for number, line in enumerate(block.split("\n"), start=first_line):
        if not line or line.isspace():
            continue
        try:
            record = decoder.decode(line)
            if not isinstance(record, dict):
                raise ValueError("it is not an object")
            rows.append(_cells(record))
        except (ValueError, RecursionError) as fault:
            reason = f"{fault.msg}, at character {fault.colno:,}" if isinstance(fault, json.JSONDecodeError) else fault
            raise DataError(
                f"a line of {path.name} is not valid JSON Lines", _HINT, f"Line {number:,} ({reason}): {line[:80]}"
            ) from None
    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame({usable_name(name): _column([row.get(name) for row in rows]) for name in names})


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _cells(record: dict[str, Any], prefix: str = "") -> dict[str, str | None]:
    """An object's values as text; those of an inner object under `outer.inner`."""
    cells: list[tuple[str, str | None]] = []
    for key, value in record.items():
        if isinstance(value, dict):
            cells += _cells(value, f"{prefix}{key}.").items()
        else:
            cells.append((prefix + key, (value or None) if isinstance(value, str | None) else _as_json(value)))
    return _object(cells)


def _as_json(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_as_json(key)}:{_as_json(inner)}" for key, inner in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _column(cells: list[str | None]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:
        # JSON can hold half an emoji, as in a truncated tweet. UTF-8 can't, so it becomes the replacement character.
        whole = [cell and cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for cell in cells]
        return pl.Series(whole, dtype=pl.String)
