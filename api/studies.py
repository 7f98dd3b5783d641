"""`textspec.run()` and `textspec.check()`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .dsl.diagnostics import Diagnostic, StudyError
from .dsl.source import Source
from .runtime.checking import mistakes_in
from .runtime.errors import DataError

if TYPE_CHECKING:
    from .result import Result


def run(
    path: str | os.PathLike[str],
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    unblind: bool = False,
    *,
    jobs: int | None = None,
    cache: bool = True,
    report: bool = True,
    cluster: str | None = None,
) -> Result:
    """Do what `textspec run` does, seal and ledger included, but print nothing.

    Raises StudyError where the command exits 2, and DataError where it exits 1.
    """
    from .result import Result
    from .runtime.engine.site import Resources
    from .runtime.runner import Options, run_study

    if unblind not in (True, False):
        raise TypeError(f"`unblind` must be True or False, not {unblind!r}")
    if jobs is not None and jobs < 1:
        raise ValueError(f"`jobs` must be at least 1, or None for all the cores, not {jobs}")
    source = Source.read(Path(path).expanduser())
    # A result reads its tables later, when a notebook may be in another folder.
    data_folder = Path(source.path.parent if data is None else data).expanduser().absolute()
    out_folder = None if out is None else Path(out).expanduser()
    options = Options(data_folder, out_folder, unblind, report, Resources(jobs, cache, cluster))
    try:
        return Result(run_study(source, options))
    except StudyError as error:
        error.add_note(source.render(error.diagnostics))
        raise
    except DataError as error:
        if error.span:
            error.add_note(f"at {source.path}:{error.span.line}:{error.span.column}")
        # What caused it may quote a held-out row.
        raise error.with_traceback(None) from None


def check(path: str | os.PathLike[str]) -> list[Diagnostic]:
    """Every error that needs no data, as `textspec check` finds them. A sound study has none."""
    return list(mistakes_in(Path(path).expanduser())[1])
