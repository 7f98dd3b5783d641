"""What to tell the author when the parser stumbles."""

import re
import unicodedata

from lark import Token, UnexpectedCharacters, UnexpectedToken

from .diagnostics import Span, StudyError, mistake

_CHARACTER_HINTS = {
    "“”„«»": 'a word processor made this quote curly: type a straight one, `"`',
    "‘’": "a word processor made this quote curly: type a straight one, `'`",
    "–—−": "a word processor made this a dash: type a plain `-`",
    "←": "type `<-`",
    "≤≥≠": "type `<=`, `>=` or `!=`",
    "[]": "a study has no indexing: write a vector as `c(...)`, and pick rows with `filter()`",
    "{}\\": "a study has no blocks or functions: name each step with `<-`",
    "_": "a name that starts with `_` goes in backticks",
    "%": "write a share as a number, such as `0.05`; the remainder is `%%`",
}
_QUOTES = {'"': "string", "'": "string", "`": "name"}
_CLOSED_BY_CURLY = re.compile(r"""[^"#]*+(?:"[^"“”]*+"[^"#]*+)*+"[^"“”]*+([“”])""")
_STARTS_A_VALUE = {"NAME", "BACKTICKED", "NUMBER", "STRING", "RAW_STRING"}
_JOINS_TWO_VALUES = {"PIPE", "SPECIAL", "AND", "OR", "TIMES", "COMPARE"}


def span_of(token: Token) -> Span:
    return Span(token.line or 1, token.column or 1, len(token))


def unexpected_character(error: UnexpectedCharacters) -> StudyError:
    character = str(error.char)
    span = Span(error.line, error.column)
    if character in "rR":
        hint = 'its own brackets are no part of the pattern: a group is r"((a|b))", and r"(a|b)c" is r"((a|b)c)"'
        return mistake(span, "this raw string is never closed", f'end it with `)"`; {hint}')
    if character in _QUOTES:
        hint = f"end it with {character}" + "; a name cannot be empty, or hold a `\\`" * (character == "`")
        return mistake(span, f"this {_QUOTES[character]} is never closed", hint)
    return _foreign_character(character, span)


def _foreign_character(character: str, span: Span) -> StudyError:
    name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
    if character.isspace() or not character.isprintable():
        return mistake(span, f"there is an invisible character here ({name})", "delete it, and type a plain space")
    if unicodedata.category(character).startswith("M"):
        return mistake(span, f"a plain name cannot hold this mark ({name})", "put the name in backticks")
    hint = next((hint for characters, hint in _CHARACTER_HINTS.items() if character in characters), "remove it")
    return mistake(span, f"`{character}` ({name}) is not part of the language", hint)


def curly_closing_quote(source: str, last_line: int) -> StudyError | None:
    """A string that a word processor closed runs on, so that the parser stumbles only somewhere after it."""
    for number, line in enumerate(source.split("\n")[:last_line], start=1):
        if line.count('"') % 2 and (found := _CLOSED_BY_CURLY.match(line)):
            return _foreign_character(found[1], Span(number, found.start(1) + 1))
    return None


def unexpected_token(error: UnexpectedToken, source: str) -> StudyError:
    token = error.token
    span = span_of(token)
    if token.type == "$END":
        return mistake(span, "the study ends in the middle of a statement", "finish it, or remove the last operator")
    before = source[: token.start_pos]
    shown = "the end of the line" if token == "\n" else f"`{token[:40]}`"
    return mistake(span, f"{shown} is not expected here", _token_hint(token, before, set(error.expected)))


def _token_hint(token: Token, before: str, expected: set[str]) -> str:
    starts_line = not before.rpartition("\n")[2].strip()
    if token.type in _JOINS_TWO_VALUES and starts_line:
        return f"put `{token}` at the end of the line before"
    if token.type == "STRING" and re.search(r"\b[rR]$", before[-2:]):
        return 'a raw string has brackets inside its quotes: r"(\\d+)"'
    if token.type == "COLON" and before.endswith(":"):
        return "a study loads no packages: write the verb alone"
    if token == ">" and before.endswith("-"):
        return "put the name first: `name <- ...`"
    if token.type == "ARROW":
        return "name an argument with `=`; to compare with a negative number, write `x < -1`"
    if token.type == "EQUALS":
        return "to compare, write `==`"
    if token.type == "_CLOSE":
        return "a value is missing before it" if "NAME" in expected else "it closes nothing: remove it"
    if token in ("and", "or", "in"):
        return "write `&` for and, `|` for or, `!` for not and `%in%` for in"
    if token.type in _STARTS_A_VALUE:
        return "a comma or an operator is missing before it; a name with a space in it goes in backticks"
    return "a value is missing before it"
