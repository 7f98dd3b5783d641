"""The errors that a run raises when the data or the machine, not the study, are at fault."""

from __future__ import annotations

import errno

from ..dsl.diagnostics import Diagnostic, Span


class DataError(Exception):
    """Fails a cell; in the primary cell, it stops the run with exit status 1.

    `cause` and `hint` hold nothing taken from the rows. Values, counts and line numbers go in `evidence`, which a
    draft withholds wherever held-out rows may be among them. The engine fills `span` with the verb's place if unset.
    """

    def __init__(self, cause: str, hint: str = "", evidence: str = "", span: Span | None = None) -> None:
        super().__init__(cause, hint, evidence, span)
        self.cause = cause
        self.hint = hint
        self.evidence = evidence
        self.span = span
        self.is_placed = False

    def __str__(self) -> str:
        return "\n".join(part for part in (self.cause, self.evidence, self.hint) if part)

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.span or Span(), self.cause, self.hint, self.evidence)


class RunError(DataError):
    """Stops the run, in whichever cell it arises. A function that carries on past a failed cell lets this through."""

    @classmethod
    def from_system(cls, error: OSError) -> RunError:
        what = f"`{error.filename}`" if error.filename else "a file"
        hint = "check its permissions, the space on its disk, and that no other program has it open"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            hint = "free some space for the study's folder, its results and the cache, which `textspec cache` shows"
        return cls(f"{what} cannot be read or written: {error.strerror or error}", hint)


def take_first(errors: dict[int, BaseException]) -> BaseException:
    """The error of the lowest number.

    It empties `errors`, since their tracebacks lead back to it, and the cycle would hold the failed work's memory.
    """
    first = errors[min(errors)]
    errors.clear()
    return first
