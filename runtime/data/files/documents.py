"""Files that are one document each: plain text and HTML."""

from collections.abc import Iterator, Sequence

from .chunks import file_chunks
from .decoding import decode
from .html import html_to_text
from .source import BATCH_BYTES

HTML_ENDINGS = (".html", ".htm", ".xhtml")
DOCUMENT_ENDINGS = (".txt", ".text", ".md", *HTML_ENDINGS)


def document_batches(paths: Sequence[str], encoding: str) -> Iterator[list[str]]:
    """The files' texts, in order, about a shard's worth at a time."""
    texts: list[str] = []
    size = 0
    for path in paths:
        text = decode(b"".join(file_chunks(path)), path, encoding)
        texts.append(html_to_text(text) if path.lower().endswith(HTML_ENDINGS) else text)
        size += len(text)
        if size >= BATCH_BYTES // 4:
            yield texts
            texts, size = [], 0
    if texts:
        yield texts
