"""The small parts of sentences."""

import re
from collections.abc import Iterable

_LONGEST_CODE = 600
_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def code(text: object) -> str:
    """A name or an expression. As in Markdown, the fence is longer than any run of backticks within it."""
    written = str(getattr(text, "text", text))
    if not isinstance(text, str) and re.fullmatch("`[^`]+`", written):
        written = written[1:-1]
    written = written if len(written) <= _LONGEST_CODE else written[:_LONGEST_CODE] + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", written)), default=0))
    return f"`{written}`" if fence == "`" else f"{fence} {written} {fence}"


def spans(text: str) -> list[tuple[bool, str]]:
    """A sentence in pieces, each with whether it is code."""
    pieces = re.split(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", text, flags=re.DOTALL)
    kept = ((place % 3 == 2, piece) for place, piece in enumerate(pieces) if place % 3 != 1 and piece)
    return [(is_code, piece.strip() if is_code else piece) for is_code, piece in kept]


def quoted(text: str) -> str:
    return f"“{verbatim(text)}”"


def verbatim(text: str) -> str:
    """A backtick among a user's words must not open a span of code, so its twin stands in for it."""
    return text.replace("`", "ˋ")


def series(items: Iterable[str], conjunction: str = "and", most: int = 12) -> str:
    listed = list(items)
    if len(listed) > most + 1:
        listed = [*listed[:most], f"{len(listed) - most:,} more"]
    *leading, last = listed or [""]
    # Items that are lists themselves need a stronger mark between them.
    if any(", " in piece for item in leading for is_code, piece in spans(item) if not is_code):
        return f"{'; '.join(leading)}; {conjunction} {last}"
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def codes(items: Iterable[object], conjunction: str = "and") -> str:
    return series(map(code, items), conjunction)


def each(columns: Iterable[object]) -> str:
    listed = list(columns)
    return f"each {'value' if len(listed) == 1 else 'combination'} of {codes(listed)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    amount = _SMALL_NUMBERS[count] if count < len(_SMALL_NUMBERS) else f"{count:,}"
    return f"{amount} {noun if count == 1 else plural or noun + 's'}"


def number(value: float) -> str:
    """A setting, with all the digits that a person would have typed."""
    return f"{value:,.10g}"


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
