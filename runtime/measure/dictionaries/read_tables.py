"""Dictionaries as rows: the Loughran-McDonald master file, tables of words with weights or keys, and word lists."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...data.files.source import ReadOptions, find_header
from ...data.files.workbook import open_workbook
from ...errors import DataError
from .read_lines import Entry, Parsed, as_weight, filled_lines, malformed

_Row = tuple[int, list[str]]

_TERM_HEADS = {"word", "words", "term", "terms", "token", "phrase", "entry", "pattern"}
# Under the other heads of keys, a column of numbers holds weights.
_SURE_KEY_HEADS = {"key", "category", "class", "topic"}
_KEY_HEADS = {*_SURE_KEY_HEADS, "sentiment", "emotion", "label", "polarity"}
_WEIGHT_HEADS = {"weight", "score", "value", "valence"}
_MASTER_KEYS = {
    *("negative", "positive", "uncertainty", "litigious", "constraining", "superfluous", "interesting", "complexity"),
    *("strong_modal", "weak_modal", "modal"),
}
# Until 2018 the master file had one column for these, with a code for each.
_MODAL_KEYS = {1.0: "strong_modal", 2.0: "moderate_modal", 3.0: "weak_modal"}
_HEAD_LINES = 50
_MOST_TITLE_ROWS = 3
_GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SEPARATOR_LINE = re.compile(r"sep=.?")
_HINT = (
    "give each line one entry, or an entry and its weight or key with a tab between; "
    "for more columns, start with a header of `term`, `key` and `weight`"
)


def parse_text_table(text: str, path: Path) -> Parsed:
    is_spreadsheet = path.suffix.lower() in (".csv", ".tsv")
    lines = [(number, line) for number, line in filled_lines(text) if not _is_comment(line, is_spreadsheet)]
    separator = _separator([line for _, line in lines[:_HEAD_LINES]], path)
    rows = _rows(lines, separator, is_spreadsheet, path)
    return _parse_rows([row for row in rows if any(row[1])], path, is_spreadsheet)


def parse_workbook(path: Path) -> Parsed:
    source = open_workbook(path, ReadOptions())
    header = ["" if name.startswith("...") else name for name in source.columns]
    records = [header, *(row for batch in source.batches([]) for row in batch.iter_rows())]
    rows = [(number, [(cell or "").strip() for cell in cells]) for number, cells in enumerate(records, start=1)]
    return _parse_rows(rows, path, is_spreadsheet=True)


def _is_comment(line: str, is_spreadsheet: bool) -> bool:
    """`#metoo` is a word, `;)` with a weight is an entry, and in a spreadsheet `;` may follow an empty cell.

    `sep=;` is meant for Excel.
    """
    opening, *cells = line.strip().split("\t")
    is_marked = f"{opening} ".startswith(("; " if is_spreadsheet else ";", "# ", "##"))
    has_weight = bool(cells) and as_weight(cells[0]) is not None
    return (is_marked and not has_weight) or bool(_SEPARATOR_LINE.fullmatch(opening))


def _separator(head: list[str], path: Path) -> str:
    """The one that most lines have. In a word list a few entries may hold a comma, but none a tab."""
    counts = {separator: sum(separator in line for line in head) for separator in "\t;|,"}
    separator = max(counts, key=counts.__getitem__)
    return (
        separator
        if 2 * counts[separator] > len(head) or (counts[separator] and path.suffix.lower() == ".csv")
        else "\t"
    )


def _rows(lines: list[tuple[int, str]], separator: str, is_spreadsheet: bool, path: Path) -> list[_Row]:
    """A row for each line: no cell runs on to the next."""
    quote = '"' if is_spreadsheet or separator != "\t" else None
    texts = (line.rstrip() for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)
    rows: list[_Row] = []
    with suppress(csv.Error):
        for (number, _), cells in zip(lines, reader, strict=False):
            if reader.line_num > len(rows) + 1:
                break
            rows.append((number, list(map(str.strip, cells))))
    if len(rows) < len(lines):
        raise malformed(path, *lines[len(rows)], "has a stray quote", 'double a quote inside a quoted cell: ""')
    return rows


def _parse_rows(rows: list[_Row], path: Path, is_spreadsheet: bool) -> Parsed:
    if not rows:
        return Parsed()
    start = find_header([cells for _, cells in rows[:_HEAD_LINES]]) or 0
    heads = [cell.lower().replace(" ", "_") for cell in rows[start][1]]
    if len(heads) > 1 and _TERM_HEADS.intersection(heads) and all(as_weight(head) is None for head in heads):
        return _parse_headed(rows[start], heads, rows[start + 1 :], path)
    rows = [(number, _trimmed(cells)) for number, cells in rows]
    if all(len(cells) == 1 for _, cells in rows):
        first = _first_entry_of_column(rows, path) if is_spreadsheet else 0
        spaced = None if first else _spaced_weights(rows, path)
        return Parsed(spaced or [Entry(cells[0], ()) for _, cells in rows[first:]])
    return Parsed(list(_weighted_entries(rows, path)))


def _first_entry_of_column(rows: list[_Row], path: Path) -> int:
    """A header is the first row, or follows a title and an empty row."""
    for place, (number, cells) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        if cells[0].lower() in _TERM_HEADS and (place == 0 or number > rows[place - 1][0] + 1):
            if any(len(above[0].split()) == 1 for _, above in rows[:place]):
                hint = "remove the title, or else the empty row"
                raise malformed(path, number, cells[0], "may be a header under a title, or an entry", hint)
            return place + 1
    return 0


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: 1 + max((position for position, cell in enumerate(cells) if cell), default=0)]


def _spaced_weights(rows: list[_Row], path: Path) -> list[Entry] | None:
    """The entries, if this is no word list but words and weights with a space between them."""
    pairs = [(number, cells[0].rsplit(maxsplit=1)) for number, cells in rows]
    weights = [pair[1] for _, pair in pairs if len(pair) == 2 and as_weight(pair[1]) is not None]
    if 2 * len(weights) <= len(pairs):
        return None
    if all(map(str.isdigit, weights)):
        number, pair = next((number, pair) for number, pair in pairs if pair[-1] == weights[0])
        hint = "put a tab before each weight; or save phrases such as `article 50` as .csv, under the header `word`"
        raise malformed(path, number, " ".join(pair), "ends in a number that may be a weight or part of it", hint)
    return list(_weighted_entries(pairs, path))


def _weighted_entries(rows: list[_Row], path: Path) -> Iterator[Entry]:
    """Rows with no header: a word and its weight (VADER adds more, not used here), or a word, a key and a weight."""
    has_key = sum(len(cells) == 3 and as_weight(cells[1]) is None for _, cells in rows) * 2 > len(rows)
    width = len(rows[0][1])
    _refuse_thousands(rows, 1 + has_key, path)
    for number, cells in rows:
        weight = as_weight(cells[1 + has_key]) if len(cells) == width > 1 + has_key else None
        if weight is None or not cells[0]:
            raise malformed(path, number, " | ".join(cells), "is not an entry with a weight, like the others", _HINT)
        # The NRC lexicon lists every word under every key, with 0 where it does not belong.
        if weight or not has_key:
            yield Entry(cells[0], (cells[1],) if has_key else (), weight)


def _refuse_thousands(rows: list[_Row], position: int, path: Path) -> None:
    """`1,200` is 1.2 only beside a weight with a sure decimal comma, and there `1.200` may be 1200."""
    weights = [(number, cells) for number, cells in rows if position < len(cells)]
    has_decimal_comma = any("," in cells[position] and not _GROUPED.fullmatch(cells[position]) for _, cells in weights)
    for number, cells in weights:
        if ("." if has_decimal_comma else ",") in cells[position] and _GROUPED.fullmatch(cells[position]):
            hint = "write the weights with a decimal point, and with no mark between thousands"
            raise malformed(path, number, " | ".join(cells), "has a weight that may be in thousands or decimals", hint)


def _identifies_rows(head: str, cells: list[str]) -> bool:
    if any(weight is not None and (weight < 0 or weight % 1) for weight in map(as_weight, cells)):
        return False
    counting = [str(number) for number in range(len(cells) + 1)]
    return head.rpartition("_")[2] in ("id", "index") or (len(cells) > 2 and cells in (counting[1:], counting[:-1]))


def _parse_headed(header: _Row, heads: list[str], rows: list[_Row], path: Path) -> Parsed:
    term = next(position for position, head in enumerate(heads) if head in _TERM_HEADS)
    is_master = {"negative", "positive", "litigious"}.issubset(heads)
    others = [position for position, head in enumerate(heads) if position != term and head]
    for number, cells in rows:
        cells += [""] * (len(heads) - len(cells))
        if not cells[term] or any(cells[len(heads) :]):
            raise malformed(path, number, " | ".join(cells), "has no entry, or more cells than the header", _HINT)
    if is_master:
        return _parse_master(heads, term, rows, path)
    weights = [position for position in others if heads[position] in _WEIGHT_HEADS]
    keys = [position for position in others if heads[position] in _KEY_HEADS]
    if len(others) == 1 and not weights and heads[others[0]] not in _SURE_KEY_HEADS:
        column = [cells[others[0]] for _, cells in rows]
        if keys or not _identifies_rows(heads[others[0]], column):
            is_numeric = 2 * sum(as_weight(cell) is not None for cell in column) > len(rows)
            weights, keys = (others, []) if is_numeric else ([], others)
    unknown = set(others).difference(weights, keys)
    # A column that is not understood may hold the weights or the keys, unless those are both there.
    if len(weights) > 1 or len(keys) > 1 or (unknown and not (weights and keys)):
        raise DataError(
            f"the header of {path.name} does not say which column holds the keys or the weights",
            "name them `key` and `weight`, or choose them yourself: `read(path) |> as_dictionary(term, weight, key)`",
            f"Line {header[0]:,}: {' | '.join(header[1])[:100]}",
        )
    if weights:
        _refuse_thousands(rows, weights[0], path)
    parsed = Parsed()
    for number, cells in rows:
        weight = as_weight(cells[weights[0]]) if weights else 1.0
        if weight is None or not all(cells[position] for position in keys):
            raise malformed(path, number, " | ".join(cells), "lacks its key, or a number for its weight", _HINT)
        parsed.entries.append(Entry(cells[term], tuple(cells[position] for position in keys), weight))
    return parsed


def _parse_master(heads: list[str], term: int, rows: list[_Row], path: Path) -> Parsed:
    """A cell holds the year in which the word joined the list, negative if it has since left."""
    parsed = Parsed()
    for position, head in enumerate(heads):
        if head not in _MASTER_KEYS:
            continue
        parsed.keys += [(key,) for key in (_MODAL_KEYS.values() if head == "modal" else [head])]
        for number, cells in rows:
            if cells[position] == "0":
                continue
            year = as_weight(cells[position])
            if year is None or (head == "modal" and year > 0 and year not in _MODAL_KEYS):
                hint = "download the master dictionary again"
                raise malformed(path, number, " | ".join(cells), f"has no valid number for `{head}`", hint)
            if year > 0:
                parsed.entries.append(Entry(cells[term], (_MODAL_KEYS[year] if head == "modal" else head,)))
    return parsed
