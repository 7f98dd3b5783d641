"""Finds a delimited file's separator and header in its first records."""

import csv
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from .decoding import MAX_RECORD_CHARACTERS, text_blocks
from .source import HEAD_RECORDS, ReadOptions, find_header, first_filled, has_value

# On a tie the earlier wins: a comma is the likeliest to be there for another reason.
_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 262_144


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    titles: list[list[str]]
    # The number of the header's first line, counted from 1.
    header_line: int
    # Records with as many cells as the header, less the others.
    fit: int


def find_layout(path: Path, options: ReadOptions) -> Layout:
    """The layout under which most records have as many cells as the header."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    with closing(text_blocks(path, options.encoding, _HEAD_CHARACTERS)) as blocks:
        lines = (line + "\n" for block in blocks for line in block[:-1].split("\n"))
        head = _head(islice(lines, options.skip or 0, None))
    separators = options.delim or _SEPARATORS
    layouts = [layout for separator in separators if (layout := _table_layout(head, separator, options))]
    if layouts:
        return max(layouts, key=lambda layout: (layout.fit, -layout.header_line, len(layout.header)))
    # One column, or rows so ragged that reading them will say so.
    separator = options.delim or ("\t" if ".tsv" in path.name.lower() else ",")
    records, first_lines = _records(head, separator, options)
    number = first_filled(records, path)
    return Layout(separator, records[number], [], first_lines[number], 0)


def _head(lines: Iterator[str]) -> list[str]:
    """The first lines: enough for the titles, the header and some rows, however long a document is."""
    head: list[str] = []
    size = quotes = records = 0
    for line in lines:
        head.append(line)
        size += len(line)
        quotes += line.count('"')
        records += quotes % 2 == 0
        if records >= HEAD_RECORDS or (size > _HEAD_CHARACTERS and records >= 10) or size > 32 * _HEAD_CHARACTERS:
            break
    return head


def _table_layout(head: list[str], separator: str, options: ReadOptions) -> Layout | None:
    """The layout with this separator, if that gives a table of several columns."""
    records, first_lines = _records(head, separator, options)
    number = find_header(records)
    if number is None:
        return None
    titles, header = records[:number], records[number]
    below = [cells for cells in records[number + 1 :] if any(map(has_value, cells))]
    fitting = sum(len(cells) == len(header) for cells in below)
    title_count = sum(any(map(has_value, cells)) for cells in titles)
    if title_count and (options.skip is not None or 2 * fitting <= len(below)):
        return None
    return Layout(separator, header, titles, first_lines[number], 2 * fitting - len(below) - title_count)


def _records(head: list[str], separator: str, options: ReadOptions) -> tuple[list[list[str]], list[int]]:
    """Each record's cells, and the number of its first line."""
    reader = csv.reader(head, delimiter=separator, quotechar=None if options.quote == "" else '"')
    records, first_lines = [], [1]
    for cells in reader:
        records.append(cells)
        first_lines.append(reader.line_num + 1)
    return records, [line + (options.skip or 0) for line in first_lines]
