"""The value of a string literal, by R's rules."""

import re

from .diagnostics import Span, mistake

_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,4}\}|U\{[0-9a-fA-F]{1,8}\}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)", re.S)
_PLAIN = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "\\": "\\", '"': '"', "'": "'", "`": "`"}


def raw_string(token: str) -> str:
    opening = 3 + len(token[2:]) - len(token[2:].lstrip("-"))
    return token[opening : 1 - opening]


def plain_string(token: str, span: Span) -> str:
    body = token[1:-1]

    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _PLAIN:
            return _PLAIN[escape]
        if len(escape) > 1:
            code = int(escape[1:].strip("{}"), 16)
            if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
        meaning = "is a backspace, not a word boundary," if escape == "b" else "has no meaning"
        raise mistake(
            span,
            f"`\\{escape}` {meaning} in a plain string",
            f'write a pattern as a raw string, r"({body[:80]})", and a path with `/`',
        )

    return _ESCAPE.sub(unescape, body)
