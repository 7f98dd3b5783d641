"""One layout for a study. It sets spaces, indents and quotes, and keeps comments and the author's line breaks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lark import Token

from .parser import ENDS_AN_EXPRESSION, parse, tokens

_INDENT = 2
_TIGHT = {"POWER", "COLON", "DOLLAR"}
_NAMES = {"NAME", "BACKTICKED"}


@dataclass
class _Layout:
    # For each open bracket, the indent of the line that opened it.
    brackets: list[int] = field(default_factory=list)
    previous: str = "_END"
    # Whether the token before takes no space after it.
    clings: bool = True

    @property
    def is_unfinished(self) -> bool:
        return self.previous not in {*ENDS_AN_EXPRESSION, "_END", "_COMMA", "OPEN"}

    def line(self, parts: list[Token]) -> str:
        if parts[0].type == "_CLOSE":
            indent = self.brackets[-1]
        else:
            indent = (self.brackets[-1] + _INDENT if self.brackets else 0) + _INDENT * self.is_unfinished
        text = ""
        for token in parts:
            text += " " * (bool(text) and self._needs_space(token)) + self._spelling(token)
            self._pass(token, indent)
        if not self.brackets and not self.is_unfinished:
            self.previous = "_END"
        return " " * indent + text

    def _needs_space(self, token: Token) -> bool:
        if token.type == "COMMENT":
            return True
        is_call = token.type == "OPEN" and self.previous in _NAMES
        return not (self.clings or is_call or token.type in {*_TIGHT, "_CLOSE", "_COMMA"})

    def _spelling(self, token: Token) -> str:
        if token.type == "STRING" and token[0] == "'" and '"' not in token:
            return f'"{token[1:-1]}"'
        if token.type == "EQUALS" and not self.brackets:
            return "<-"
        return "^" if token.type == "POWER" else token.rstrip()

    def _pass(self, token: Token, indent: int) -> None:
        if token.type == "COMMENT":
            return
        is_prefix = token.type in ("SIGN", "NOT", "TILDE") and self.previous not in ENDS_AN_EXPRESSION
        self.clings = is_prefix or token.type in {*_TIGHT, "OPEN"}
        self.previous = token.type
        if token.type == "OPEN":
            self.brackets.append(indent)
        elif token.type == "_CLOSE":
            self.brackets.pop()


def format_study(source: str) -> str:
    """Raises a StudyError if the study does not parse."""
    parse(source)
    layout = _Layout()
    lines: list[str] = []
    follows_blank = False
    for parts in _lines(source):
        if not parts:
            follows_blank = True
            continue
        if follows_blank and lines and layout.previous != "OPEN" and parts[0].type != "_CLOSE":
            lines.append("")
        lines.append(layout.line(parts))
        follows_blank = False
    return "".join(f"{line}\n" for line in lines)


def _lines(source: str) -> Iterator[list[Token]]:
    """A `;` ends a line too, but a comment after it stays with its statement."""
    line: list[Token] = []
    is_ended = False
    for token in (token for token in tokens(source) if token.type != "SPACE"):
        if token.type == "_END" and token == ";":
            is_ended = True
        elif token.type == "_END":
            yield line
            line, is_ended = [], False
        elif is_ended and token.type != "COMMENT":
            yield line
            line, is_ended = [token], False
        else:
            line.append(token)
    yield line
