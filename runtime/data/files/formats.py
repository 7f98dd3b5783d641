"""Which reader takes a file, by the ending of its name."""

from collections.abc import Callable
from pathlib import Path

from ...errors import DataError
from .delimited import open_delimited
from .documents import DOCUMENT_ENDINGS
from .json_lines import open_json_lines
from .parquet import open_parquet
from .source import ReadOptions, Source
from .stata import open_stata
from .workbook import open_workbook

_Reader = Callable[[Path, ReadOptions], Source]

_TEXT_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".dat", ".txt"), open_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), open_json_lines),
}
_READERS: dict[str, _Reader] = {
    **_TEXT_READERS,
    **{f"{ending}.gz": reader for ending, reader in _TEXT_READERS.items()},
    **dict.fromkeys((".parquet", ".pq"), open_parquet),
    **dict.fromkeys((".xlsx", ".xlsm"), open_workbook),
    ".dta": open_stata,
}


def open_source(path: Path, options: ReadOptions) -> Source:
    """Reads a table's header, and little more."""
    name = path.name.lower()
    reader = next((reader for ending, reader in _READERS.items() if name.endswith(ending)), None)
    if reader is None and options.delim is None:
        raise DataError(
            f"{path.name} is not a kind of file that can be read as a table",
            "tables are .csv, .tsv or .jsonl (each also as .gz), .xlsx, .parquet or .dta; for delimited text under "
            "another name, give `delim`. `corpus()` also reads .txt and .html files, each as one document",
        )
    return (reader or open_delimited)(path, options)


def is_document(name: str, options: ReadOptions) -> bool:
    """Whether `corpus()` takes the file for one document. With `delim`, a .txt file is a table."""
    return options.delim is None and name.lower().endswith(DOCUMENT_ENDINGS)
