"""Text-as-data studies, written as short R-style files.

>>> import textspec
>>> result = textspec.run("fomc.study")
>>> result.results
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .dsl.diagnostics import Diagnostic, StudyError
from .runtime.errors import DataError

if TYPE_CHECKING:
    from .result import Result

__version__ = "0.1.0"
__all__ = ["DataError", "Diagnostic", "Result", "StudyError", "check", "run"]


def __getattr__(name: str) -> type[Result]:
    """`Result` brings the engine with it, which the command must start without."""
    if name != "Result":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .result import Result

    return Result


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
    from .dsl.source import Source
    from .result import Result
    from .runtime.engine.site import Resources
    from .runtime.runner import Options, run_study

    folders = (None if folder is None else Path(folder).expanduser() for folder in (data, out))
    options = Options(next(folders), next(folders), unblind, report, Resources(jobs, cache, cluster))
    source = Source.read(Path(path).expanduser())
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
    from .runtime.checking import mistakes_in

    return list(mistakes_in(Path(path).expanduser())[1])
