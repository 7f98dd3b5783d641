"""A file's bytes as text, with every kind of line end as a line feed, so that a Windows checkout reads the same."""

import codecs
import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ...errors import DataError
from .source import reading_as

BLOCK_CHARACTERS = 8_000_000
# Text shrinks about fourfold in gzip, and tables of repeated values about thirtyfold.
MAX_GZIP_RATIO = 200
GZIP_FREE_CHARACTERS = 100_000_000
MAX_RECORD_CHARACTERS = 256_000_000


def decode(raw: bytes, path: Path | str, encoding: str) -> str:
    """The text of a whole file."""
    _refuse_other_mark(raw, path, encoding)
    try:
        text = raw.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise _encoding_error(Path(path), encoding) from None
    if "\0" in text[:16]:
        raise _not_text_error(Path(path), encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_blocks(path: Path, encoding: str, size: int | None = None) -> Generator[str]:
    """The text of a file, unpacked if it is gzipped, in blocks of whole lines that each end in a line feed."""
    with _open_bytes(path) as (raw, on_disk), io.TextIOWrapper(raw, encoding) as stream:
        _refuse_other_mark(raw.peek(len(codecs.BOM_UTF8)), path, encoding)
        total = 0
        try:
            while block := stream.read(size or BLOCK_CHARACTERS):
                if not total:
                    block = block.removeprefix("\ufeff")
                    if "\0" in block[:16]:
                        raise _not_text_error(path, encoding)
                rest_of_line = stream.readline(MAX_RECORD_CHARACTERS)
                total += len(block) + len(rest_of_line)
                if total > max(GZIP_FREE_CHARACTERS, MAX_GZIP_RATIO * on_disk.tell()):
                    raise DataError(
                        f"{path.name} unpacks to over {MAX_GZIP_RATIO} times its size",
                        "if you trust the file, unpack it yourself and read the result",
                    )
                if len(rest_of_line) == MAX_RECORD_CHARACTERS:
                    raise DataError(
                        f"{path.name} has a line of over {MAX_RECORD_CHARACTERS:,} characters",
                        "save it with one row on each line",
                    )
                block += rest_of_line
                yield block if block.endswith("\n") else block + "\n"
        except UnicodeError:
            raise _encoding_error(path, encoding) from None


@contextmanager
def _open_bytes(path: Path) -> Iterator[tuple[io.BufferedReader, IO[bytes]]]:
    """The file's contents, unpacked, and the file itself, which tells how much of it has been read."""
    with (
        reading_as("gzip", path, gzip.BadGzipFile, EOFError, zlib.error),
        path.open("rb") as on_disk,
        gzip.open(on_disk) if path.suffix.lower() == ".gz" else on_disk as raw,
    ):
        yield cast(io.BufferedReader, raw), on_disk


def _refuse_other_mark(start: bytes, path: Path | str, encoding: str) -> None:
    if start.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        raise DataError(
            f'{Path(path).name} starts with the byte-order mark of UTF-8, so the encoding "{encoding}" would garble it',
            "leave out `encoding`; read files of different encodings apart, and join them with `bind_rows()`",
        )


def _encoding_error(path: Path, encoding: str) -> DataError:
    return DataError(
        f'{path.name} is not valid in the encoding "{encoding}"',
        'name its encoding: `encoding = "windows-1252"` for most files from Windows or Excel, "utf-16" for their '
        '"Unicode text", "macroman" for old ones from a Mac; or save it again as UTF-8. `encoding` holds for all the '
        "files of a call, and would garble any that are UTF-8",
        _first_invalid_bytes(path, encoding),
    )


def _first_invalid_bytes(path: Path, encoding: str) -> str:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with _open_bytes(path) as (raw, _):
        try:
            for chunk in iter(lambda: raw.read(BLOCK_CHARACTERS), b""):
                line += decoder.decode(chunk).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as fault:
            before = fault.object[: fault.start].splitlines(keepends=True) or [b""]
            line += sum(piece.endswith((b"\n", b"\r")) for piece in before)
            context = (
                fault.object[max(0, fault.start - 20) : fault.start].decode(encoding, "ignore").rpartition("\n")[2]
            )
            place = f" after {context!r}" if context else ""
            return f"Line {line:,} has the byte 0x{fault.object[fault.start]:02X}{place}."
        except UnicodeError as fault:
            return f"{fault}."
    return ""


def _not_text_error(path: Path, encoding: str) -> DataError:
    return DataError(
        f'{path.name} is not text in the encoding "{encoding}": it starts with zero bytes among its characters',
        'if it is "Unicode text" from Windows, say `encoding = "utf-16-le"`; otherwise check its extension',
    )
