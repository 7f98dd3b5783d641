"""Files that are one document each: plain text and HTML."""

from collections.abc import Iterator, Sequence

from ..batching import in_runs
from .chunks import file_chunks
from .decoding import decode
from .html import html_to_text
from .source import BATCH_BYTES

HTML_ENDINGS = (".html", ".htm", ".xhtml")
DOCUMENT_ENDINGS = (".txt", ".text", ".md", *HTML_ENDINGS)


def document_batches(paths: Sequence[str], encoding: str) -> Iterator[list[str]]:
    """The files' texts, in order, about a shard's worth at a time."""
    return in_runs((_document(path, encoding) for path in paths), len, BATCH_BYTES // 4)


def _document(path: str, encoding: str) -> str:
    text = decode(b"".join(file_chunks(path)), path, encoding)
    return html_to_text(text) if path.lower().endswith(HTML_ENDINGS) else text
