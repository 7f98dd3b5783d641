"""Files that are one document each: plain text and HTML."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from .decoding import decode
from .html import html_to_text
from .source import BATCH_BYTES, reading_as

HTML_ENDINGS = (".html", ".htm", ".xhtml")
DOCUMENT_ENDINGS = (".txt", ".text", ".md", *HTML_ENDINGS)
_READ_BYTES = 1 << 16
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def document_batches(paths: Sequence[str], encoding: str) -> Iterator[list[str]]:
    """The files' texts, in order, about a shard's worth at a time."""
    texts: list[str] = []
    size = 0
    for path in paths:
        text = decode(_read_bytes(path), path, encoding)
        texts.append(html_to_text(text) if path.lower().endswith(HTML_ENDINGS) else text)
        size += len(text)
        if size >= BATCH_BYTES // 4:
            yield texts
            texts, size = [], 0
    if texts:
        yield texts


def _read_bytes(path: str) -> bytes:
    """With small files, the calls that a buffered file object makes on opening cost more than the reading."""
    try:
        descriptor = os.open(path, _FLAGS)
        try:
            chunks = []
            while chunk := os.read(descriptor, _READ_BYTES):
                chunks.append(chunk)
            return b"".join(chunks)
        finally:
            os.close(descriptor)
    except OSError:
        with reading_as("text", Path(path), OSError):
            raise
