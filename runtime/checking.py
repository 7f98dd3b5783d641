"""All that `check` finds in a study. The command and the Python API both call this."""

from contextlib import suppress
from pathlib import Path

from ..dsl.diagnostics import Diagnostic, StudyError
from ..dsl.program import Defaults
from ..dsl.resolver import compile_study
from ..dsl.source import Source
from .errors import RunError


def mistakes_in(path: Path) -> tuple[Source, tuple[Diagnostic, ...]]:
    source = Source(path)
    try:
        source = Source.read(path)
        compile_study(source.text, _frozen_defaults(path))
    except StudyError as error:
        return source, error.diagnostics
    return source, ()


def _frozen_defaults(study: Path) -> Defaults | None:
    """A damaged lock is for `verify` to report."""
    if study.with_suffix(".lock").exists():
        from .registry.record import Record

        with suppress(RunError, OSError):
            return lock.defaults if (lock := Record(study).lock) else None
    return None
