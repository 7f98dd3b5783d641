"""Patterns as R's and Python's users spell them, rewritten in the syntax that both of our engines read alike."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from . import limits
from .kinds import Mismatch, Text
from .values import Value

if TYPE_CHECKING:
    import regex

# ICU's meanings, which are stringr's: they cover every script, and `$` and `+` are not punctuation.
_POSIX = {
    "alpha": r"\p{Alphabetic}",
    "digit": r"\d",
    "alnum": r"\p{Alphabetic}\d",
    "upper": r"\p{Uppercase}",
    "lower": r"\p{Lowercase}",
    "space": r"\s",
    "blank": r"\t\p{Zs}",
    "punct": r"\p{P}",
    "cntrl": r"\p{Cc}",
    "xdigit": r"\d\p{Hex_Digit}",
    "word": r"\w",
    "ascii": r"\x00-\x7f",
    "graph": r"^\s\p{Cc}\p{Cn}",
    "print": r"^\p{Cc}\p{Cn}\p{Zl}\p{Zp}",
}
_SHARED = r"\[:(?P<posix>\^?[a-z]+):\]|\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\x\{(?P<code>[0-9a-fA-F]{1,6})\}|\\[pPN]\{[^}]*\}"
_TOKEN = re.compile(
    _SHARED + r"|\\k<(?P<reference>\w+)>|\(\?#[^)]*\)|\(\?(?P<flags>[a-zA-Z-]+)[:)]"
    r"|\{(?=,?\d)(?P<least>\d{0,9})(?:,\d*)?\}|\\?.",
    re.S,
)
_SET_TOKEN = re.compile(_SHARED + r"|(?:&&|--)(?=\[|\\[pP])|\\?.", re.S)
_ONE_CHARACTER = re.compile(r"\[.+\]|\\[wWdDsSnrt]|\\[pP]\{.*\}|\\U\w{8}", re.S)
_BLIND_TO_SPACE = re.compile(r"[^^$.\\\[]|\\[bB]|\{[\d,]+\}|\(\?[iu-]+[:)]")
_RECURSION = re.compile(r"\(\?(?:R|[+-]?\d|&|P[>&])")
_ANCHORS = frozenset({"^", "$", r"\b", r"\B", r"\A", r"\z"})


class BadPattern(ValueError):
    """Its message says what is wrong."""


@dataclass(frozen=True)
class Pattern:
    """`source` is for the engines. The flags say where an automaton's answer would differ from R's and Python's."""

    written: str
    source: str
    compiled: regex.Pattern[str]
    needs_backtracking: bool
    # `$` also matches before a text's last line end.
    has_end_anchor: bool
    may_match_nothing: bool
    # The spaces that no match can cross, and that the pattern cannot tell from a text's end.
    walls: str

    @property
    def names(self) -> list[str]:
        """Its named groups, in order."""
        return sorted(self.compiled.groupindex, key=self.compiled.groupindex.__getitem__)


class PatternText(Text):
    """An argument that is a well-formed pattern. It stays a string."""

    expects = "a regular expression"

    def convert(self, value: Value) -> str:
        try:
            return read_pattern(super().convert(value)).written
        except BadPattern as bad:
            raise Mismatch(str(bad)) from None


@lru_cache(maxsize=256)
def read_pattern(written: str) -> Pattern:
    import regex

    if not written:
        raise BadPattern("a pattern cannot be empty")
    if len(written) > limits.PATTERN_CHARACTERS:
        raise BadPattern(f"it has over {limits.PATTERN_CHARACTERS:,} characters; put words in a `dictionary()`")
    try:
        tokens, needs_backtracking = _rewrite(written)
        if _RECURSION.search("".join("." if token.startswith("[") else token for token in tokens)):
            raise BadPattern("as in stringr and Python, a pattern cannot call itself or a group: write the group again")
        # Version 1 has ICU's nested sets. Its full case folding is off, as the other engine has none.
        compiled = regex.compile("(?V1-f)" + "".join(tokens))
        unanchored = regex.compile("(?V1)" + "".join("(?:)" if token in _ANCHORS else token for token in tokens))
    except BadPattern:
        raise
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        cause = getattr(error, "msg", "it cannot be read")
        raise BadPattern(f"{cause}; put `\\` before any of `( ) [ ] . * + ? $ ^ |` that stands for itself") from None
    source = f"(?:{''.join(tokens)})"
    try:
        may_match_nothing = unanchored.match("", timeout=1) is not None
    except TimeoutError:
        may_match_nothing = True
    walls = "".join(space for space in " \n\t" if all(_ignores(token, space) for token in set(tokens)))
    return Pattern(written, source, compiled, needs_backtracking, "$" in tokens, may_match_nothing, walls)


def read_replacement(written: str, pattern: Pattern) -> list[str | int]:
    """Texts and groups' numbers. `\\1` and `\\g<name>` are groups, `\\` escapes any other character, `$` is text."""
    parts: list[str | int] = []
    for match in re.finditer(r"\\(?P<digit>\d)|\\g<(?P<name>\w+)>|\\?(?P<text>.)", written, re.S):
        group = match["digit"] or match["name"]
        if group is None:
            parts.append(match["text"])
            continue
        number = int(group) if group.isdecimal() else pattern.compiled.groupindex.get(group)
        if number is None or number > pattern.compiled.groups:
            raise BadPattern(f"the replacement has `{match[0]}`, but the pattern has no such group")
        parts.append(number)
    return parts


def as_pattern(text: str, literal: bool = False, flags: str = "") -> str:
    return (f"(?{flags})" if flags else "") + (re.escape(text) if literal else text)


def _ignores(token: str, space: str) -> bool:
    """Whether a token is sure to treat a space as it treats a text's end."""
    import regex

    if _ONE_CHARACTER.fullmatch(token):
        return not regex.match("(?V1)" + token, space)
    return token != space and bool(_BLIND_TO_SPACE.fullmatch(token))


def _rewrite(written: str) -> tuple[list[str], bool]:
    tokens: list[str] = []
    needs_backtracking = verbose = after_repeat = False
    # With counted repetitions written out: the items in each open group, those in the last item, and those added.
    sizes, last, added = [0], 1, 0
    position = 0
    while match := _TOKEN.match(written, position):
        token, position = match[0], match.end()
        if verbose and token == "#":
            position = (written + "\n").index("\n", position)
            continue
        if token.startswith("(?#") or (verbose and token.isspace()):
            continue
        is_repeat = token in ("*", "+", "?") or match["least"] is not None
        needs_backtracking |= (after_repeat and token == "+") or bool(set(match["flags"] or "") - set("imsx-"))
        verbose |= "x" in (match["flags"] or "").partition("-")[0]
        if token[0] == "(" and token[-1] != ")":
            sizes.append(0)
        elif is_repeat:
            copies = last * (max(1, int(match["least"] or 1)) - 1)
            sizes[-1], last, added = sizes[-1] + copies, last + copies, added + copies
        else:
            last = max(1, sizes.pop()) if token == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
        if added >= limits.PATTERN_REPEATS:
            raise BadPattern(f"it has over {limits.PATTERN_REPEATS:,} repeats")
        if token == "[":
            token, position = _set(written, position, True) or _set(written, position, False) or ("[", len(written))
        else:
            token = f"(?P={match['reference']})" if match["reference"] else _plain(match, "{}")
        tokens.append(token)
        after_repeat = is_repeat
    return tokens, needs_backtracking


def _set(written: str, position: int, nests: bool) -> tuple[str, int] | None:
    """The set that opens just before `position`, and its end. A `[` in it opens a set in R and is itself in Python."""
    parts = ["[^" if written.startswith("^", position) else "["]
    position += len(parts[0]) - 1
    while match := _SET_TOKEN.match(written, position):
        token, position = match[0], match.end()
        if token == "]" and len(parts) > 1:
            return "".join(parts) + "]", position
        if token == "[" and nests:
            inner = _set(written, position, True)
            if inner is None:
                return None
            token, position = inner
        elif token == "-":
            after_one = len(parts) > 1 and parts[-2] != "-" and parts[-1] != "-" and not _is_class(parts[-1])
            following = _SET_TOKEN.match(written, position)
            is_range = after_one and following and following[0] != "]" and not _is_class(following[0])
            token = "-" if is_range else _escaped("-")
        else:
            token = _plain(match, "[]&~|^# \t\n")
        parts.append(token)
    return None


def _is_class(token: str) -> bool:
    return re.match(r"\\[wWdDsSpP]|\[.", token) is not None


def _plain(match: re.Match[str], special: str) -> str:
    token = match[0]
    if match["posix"]:
        name = match["posix"].removeprefix("^")
        if name not in _POSIX:
            raise BadPattern(f"there is no class `{token}`; the classes are {', '.join(_POSIX)}")
        return f"[{_POSIX[name]}]" if name == match["posix"] else f"[^[{_POSIX[name]}]]"
    if match["quoted"] is not None:
        return "".join(map(_escaped, match["quoted"]))
    if match["code"]:
        return _escaped(chr(int(match["code"], 16)))
    is_escaped_sign = len(token) == 2 and token[0] == "\\" and not (token[1].isascii() and token[1].isalnum())
    return _escaped(token[-1]) if is_escaped_sign or (len(token) == 1 and token in special) else token


def _escaped(character: str) -> str:
    return f"\\U{ord(character):08x}"
