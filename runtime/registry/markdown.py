"""Sentences as Markdown, in which a user's text stays text."""

import re

from ...dsl.diagnostics import printable
from ..report.prose.words import code, spans

# What could open markup, a link or a mention. Within a word, `_` opens nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.")
_OPENS_BLOCK = re.compile(r"^(\d*)((?<!\d)[-+=]|(?<=\d)[.)](?!\d))")


def escaped(sentence: str) -> str:
    """On one line. What is in backticks stays code."""
    pieces = spans(printable(" ".join(sentence.split())))
    text = "".join(code(piece) if is_code else _as_text(piece) for is_code, piece in pieces)
    return _OPENS_BLOCK.sub(r"\1\\\2", text)


def _as_text(text: str) -> str:
    # GitHub finds a mention even after a backslash, but not past a word joiner.
    return _MARKUP.sub(r"\\\g<0>", text).replace("@", "@&#8288;")
