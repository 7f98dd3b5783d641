"""Errors as data: a place, a cause and a hint."""

import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from . import limits

T = TypeVar("T")

_LONGEST_QUOTED_LINE = 160
# With them, halves of a character, and the marks that would reverse the rest of a line and the figures in it.
_CONTROLS = re.compile(r"[\x00-\t\v-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, order=True)
class Span:
    """A place in a study. Lines and columns count from 1."""

    line: int = 1
    column: int = 1
    length: int = 1


@dataclass(frozen=True)
class Diagnostic:
    span: Span
    cause: str
    hint: str = ""
    evidence: str = ""

    def render(self, file: str, source: str) -> str:
        """`file:line:column`, the cause, the source line with a caret, and the hint."""
        lines = source.split("\n", self.span.line)
        line = lines[min(self.span.line, len(lines)) - 1].replace("\t", " ")
        start = max(0, self.span.column - 1 - _LONGEST_QUOTED_LINE // 2) if len(line) > _LONGEST_QUOTED_LINE else 0
        line = line[start : start + _LONGEST_QUOTED_LINE]
        indent = self.span.column - 1 - start
        caret = " " * indent + "^" * max(1, min(self.span.length, len(line) - indent))
        parts = [f"{file}:{self.span.line}:{self.span.column}: error: {self.cause}"]
        parts.extend([f"  {line}", f"  {caret}"] if source else [])
        parts.extend(f"  {line}" for line in self.evidence.splitlines())
        if self.hint:
            parts.append(f"  hint: {self.hint}")
        return printable("\n".join(parts))


class StudyError(Exception):
    """The study is wrong whatever its data hold: exit status 2."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(f"{d.span.line}:{d.span.column}: {d.cause} {d.hint}".rstrip() for d in self.diagnostics)


class TooLarge(StudyError):
    """Ends the compilation at once."""


def gather(attempts: Iterable[Callable[[], T]], errors: Iterable[Diagnostic] = ()) -> list[T]:
    """Make every attempt, and report all the mistakes together."""
    found, results, failed = dict.fromkeys(errors), [], False
    for attempt in attempts:
        if len(found) >= limits.MISTAKES:
            break
        try:
            results.append(attempt())
        except TooLarge:
            raise
        except StudyError as error:
            found |= dict.fromkeys(error.diagnostics)
            failed = True
    if failed or found:
        raise StudyError(*found)
    return results


def mistake(span: Span, cause: str, hint: str = "") -> StudyError:
    return StudyError(Diagnostic(span, cause, hint))


def did_you_mean(name: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """A hint that names the closest candidate, or `otherwise` if none is close."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    close = difflib.get_close_matches(name.casefold()[:200], by_folded, n=1)
    return f"did you mean `{by_folded[close[0]]}`?" if close else otherwise


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names in backticks, for a message."""
    every = [f"`{name}`" for name in names]
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters, other than line ends, become `�`."""
    return _CONTROLS.sub("�", text)
