"""Where a term stands in a text as it was written."""

import re

_EXCERPT = 240


def find_term(term: str, text: str) -> re.Match[str] | None:
    """A term may be made of stems, whose last letter the word may lack: "polici"."""
    words = [re.escape(word) for word in term.split()]
    stems = r"\w*\W+".join(word.removesuffix("i") if len(word) > 3 else word for word in words)
    patterns = (r"\b" + r"\W+".join(words) + r"\b", rf"\b{stems}\w*", r"\W*".join(words))
    return next(filter(None, (re.search(pattern, text, re.IGNORECASE) for pattern in patterns)), None)


def excerpt(text: str | None, term: str = "") -> str:
    """The part of a long text around the term, or else its start."""
    text = text or ""
    found = find_term(term, text) if term and len(text) > _EXCERPT else None
    start = max(0, found.start() - _EXCERPT // 2) if found else 0
    return "…" * (start > 0) + " ".join(text[start : start + _EXCERPT].split()) + "…" * (start + _EXCERPT < len(text))
