"""The error that a run raises when the data, not the study, are at fault."""

from ..dsl.diagnostics import Span


class DataError(Exception):
    """Stops a run with exit status 1.

    `cause` and `hint` hold nothing taken from the rows. Values, counts and line numbers go in `evidence`, which a
    draft withholds wherever held-out rows may be among them. The engine fills `span` with the verb's place if unset.
    """

    def __init__(self, cause: str, hint: str = "", evidence: str = "", span: Span | None = None) -> None:
        super().__init__(cause, hint, evidence, span)
        self.cause = cause
        self.hint = hint
        self.evidence = evidence
        self.span = span

    def __str__(self) -> str:
        return "\n".join(part for part in (self.cause, self.evidence, self.hint) if part)
