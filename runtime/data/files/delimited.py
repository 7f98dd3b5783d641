"""CSV and TSV.

Arrow splits the records, since it refuses one with too few or too many cells. It forgives a quote that is never closed
or is closed in the middle of a cell, and so merges rows; those are looked for here first.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl

from ...errors import DataError
from ..batching import in_runs, read_ahead
from . import decoding
from .csv_layout import Layout, find_layout
from .decoding import MAX_RECORD_CHARACTERS, text_blocks
from .source import ReadOptions, Source, column_names, has_value, note_empty_rows, note_titles, without_empty_rows

_QUOTED = r'"[^"]*+(?>(?:""[^"]*+)*)"'
_FILLED = re.compile(r"[^\n]")
_SAMPLED_CHARACTERS = 100_000
# Text is decoded and scanned in parts of a block, which stay in the processor's cache.
_PARTS_OF_A_BLOCK = 40
_QUOTE_HINT = (
    'put the whole cell in quotes and double each quote inside it; if no cell of the file is quoted, say `quote = ""`'
)


def open_delimited(path: Path, options: ReadOptions) -> Source:
    layout = find_layout(path, options)
    file = _DelimitedFile(path, options, layout)
    decimal = options.decimal or ("either" if layout.separator == ";" else ".")
    return Source(file.names, file.batches, decimal=decimal)


class _DelimitedFile:
    def __init__(self, path: Path, options: ReadOptions, layout: Layout) -> None:
        self.path, self.options, self.layout = path, options, layout
        self.quoted = options.quote != ""
        # A header typed as `a, b, c` shows that the space belongs to the separator.
        self.spaced = len(layout.header) > 1 and all(cell.startswith(" ") for cell in layout.header[1:])
        header = [cell.strip().strip('"') for cell in layout.header] if self.spaced else layout.header
        self.names = column_names(header, path)

        separator = re.escape(layout.separator)
        cell_start = rf"(?<![^{separator}\n])" + (f"|(?<={separator} )" if self.spaced else "")
        piece = rf'[^"\n]++|(?:{cell_start}){_QUOTED}(?=[{separator}\n])|(?!{cell_start})"'
        self.start_of_record = re.compile(f"(?:{piece})*")
        self.whole_records = re.compile(rf'(?:(?>[^"]*\n)|(?>(?:{piece})*)\n)*')
        self.blank_line = re.compile(f"(?:{cell_start}){_QUOTED}|" * self.quoted + r"(?<![^\n])(\n)")
        self.padding = re.compile(f"((?:{cell_start}){_QUOTED})|(?<={separator}) ")

    def batches(self, notes: list[str]) -> Iterator[pl.DataFrame]:
        note_titles(self.layout.titles, self.path, notes)
        blocks = self._record_blocks() if len(self.names) > 1 else self._noting_blank_lines(notes)
        blocks = ((block, line) for block, line in blocks if _FILLED.search(block))
        first = list(islice(blocks, 1))
        missing = ["", "NA"] if self.quoted and first and _quotes_all_text(first[0][0]) else [""]
        encoded = ((self._unpadded(block).encode(), line) for block, line in chain(first, blocks))
        runs = in_runs(encoded, lambda block: len(block[0]), decoding.BLOCK_CHARACTERS)
        parsed = read_ahead(map(partial(self._parse, missing=missing), [run]) for run in runs)
        # The header is the first record, so that a stray quote in it is found like any other.
        frames = (frame if number else frame.slice(1) for number, frame in enumerate(parsed))
        # With one column, a line that holds `""` is an empty document.
        return without_empty_rows(frames, self.path, notes) if len(self.names) > 1 else frames

    def _noting_blank_lines(self, notes: list[str]) -> Iterator[tuple[str, int]]:
        """In a file of one column, a blank line may be how a spreadsheet saved an empty cell."""
        blank = 0
        for block, line in self._record_blocks():
            if block.startswith("\n") or "\n\n" in block:
                blank += self.blank_line.findall(block).count("\n")
            yield block, line
        note_empty_rows(blank, self.path, notes)

    def _record_blocks(self) -> Iterator[tuple[str, int]]:
        """The text from the header on, in blocks of whole records, each with the number of its first line."""
        line, unfinished = 1, ""
        parts = text_blocks(self.path, self.options.encoding, 1 + decoding.BLOCK_CHARACTERS // _PARTS_OF_A_BLOCK)
        for block in parts:
            if line < self.layout.header_line:
                *above, block = block.split("\n", self.layout.header_line - line)
                line += len(above)
            # A record is scanned anew with each part, so a long one takes ever larger parts.
            more = next(in_runs(parts, len, len(unfinished)), []) if len(unfinished) > len(block) else []
            block = "".join([unfinished, block, *more])
            end = _match_end(self.whole_records, block) if self.quoted else len(block)
            records, unfinished = block[:end], block[end:]
            yield records, line
            line += records.count("\n")
            if unfinished:
                self._refuse_stray_quote(unfinished, line, more_may_come=len(unfinished) < MAX_RECORD_CHARACTERS)
        if unfinished:
            self._refuse_stray_quote(unfinished, line, more_may_come=False)

    def _refuse_stray_quote(self, record: str, line: int, more_may_come: bool) -> None:
        opening = _match_end(self.start_of_record, record)
        closed = re.compile(_QUOTED).match(record, opening)
        if more_may_come and not closed:
            return
        line += record.count("\n", 0, opening)
        shown = record[opening : opening + 60].partition("\n")[0]
        fate = "is never closed"
        if closed:
            closing_line = line + closed.group().count("\n")
            fate = f"is closed on line {closing_line:,}, in the middle of a cell"
        raise DataError(
            f"{self.path.name} has a stray quote, which would swallow the text or the rows after it",
            _QUOTE_HINT,
            f"The quote that opens on line {line:,} {fate}: {shown}",
        )

    def _unpadded(self, block: str) -> str:
        return self.padding.sub(r"\1", block) if self.spaced else block

    def _parse(self, blocks: list[tuple[bytes, int]], missing: list[str]) -> pl.DataFrame:
        import pyarrow
        import pyarrow.csv

        # The blank line keeps Arrow from taking a first character of U+FEFF for a byte-order mark.
        raw = b"".join([b"\n", *(block for block, _ in blocks)])
        blank = self.layout.separator + " \t"
        try:
            table = pyarrow.csv.read_csv(
                pyarrow.BufferReader(raw),
                pyarrow.csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(raw) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.layout.separator,
                    quote_char='"' if self.quoted else False,
                    newlines_in_values=True,
                    invalid_row_handler=lambda row: "error" if row.text.strip(blank) else "skip",
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self.names, pyarrow.large_string()),
                    null_values=missing,
                    quoted_strings_can_be_null=False,
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pyarrow.ArrowInvalid:
            raise self._ragged_error(blocks) from None
        frame = pl.DataFrame(table).select(pl.when(pl.all() != "").then(pl.all()))
        if self.layout.separator == "\t" and self.options.quote is None and frame.width > 1:
            self._refuse_swallowed_rows(frame)
        return frame

    def _first_ragged_row(self, blocks: list[tuple[bytes, int]]) -> str:
        separator = self.layout.separator
        for block, first_line in blocks:
            reader = csv.reader(
                io.StringIO(block.decode()), delimiter=separator, quotechar='"' if self.quoted else None
            )
            line = first_line
            for cells in reader:
                if len(cells) != len(self.names) and any(map(has_value, cells)):
                    shown = separator.join(cells)[:80].partition("\n")[0]
                    return (
                        f"The header on line {self.layout.header_line:,} has {len(self.names)}, "
                        f"and line {line:,} has {len(cells)}: {shown}"
                    )
                line = first_line + reader.line_num
        return ""

    def _ragged_error(self, blocks: list[tuple[bytes, int]]) -> DataError:
        return DataError(
            f"a row of {self.path.name} has more or fewer cells than its header",
            f"put quotes around a cell that holds {self.layout.separator!r} or a line break, and remove any note under "
            "the table; if the header is on another line, give the number of lines above it as `skip`; if the "
            "separator is another, give it as `delim`",
            self._first_ragged_row(blocks),
        )

    def _refuse_swallowed_rows(self, frame: pl.DataFrame) -> None:
        """Tab-separated files often quote nothing, and two stray quotes in one then look like a single long cell."""
        for column in frame:
            broken = column.filter(column.str.contains("\n", literal=True))
            breaks, tabs = (broken.str.count_matches(mark, literal=True) for mark in "\n\t")
            if len(swallowing := broken.filter(tabs == breaks * (frame.width - 1))):
                raise DataError(
                    f"a quoted cell of {self.path.name} seems to have swallowed whole rows",
                    'if no cell of the file is quoted, say `quote = ""`; if the cell is as meant, `quote = \'"\'`',
                    f"In `{column.name}`, the cell starts: {swallowing[0][:80]!r}",
                )


def _quotes_all_text(block: str) -> bool:
    """As R's `write.csv()` does. In such a file a bare NA is a missing value, and only "NA" is the word."""
    bare = re.sub(f'{_QUOTED}|"[^"]*\\Z', "", block[:_SAMPLED_CHARACTERS]).rpartition("\n")[0]
    return block.startswith('"') and not re.search(r"[^\W\d]", re.sub(r"\b(?:NA|NaN|TRUE|FALSE|Inf)\b|\de", "", bare))


def _match_end(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
