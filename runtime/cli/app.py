"""The application that each command joins, and the exit statuses that they share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from ... import __version__
from ...dsl.diagnostics import StudyError, printable
from ...dsl.source import Source
from ..errors import DataError, RunError

RUN_FAILED = 1
STUDY_IS_WRONG = 2
MISMATCH = 3

app = typer.Typer(
    help="Run a text-as-data study, freeze its plan, and show what changed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A .study file.", show_default=False)]
StudyPaths = Annotated[list[Path], typer.Argument(metavar="STUDY...", help="One or more .study files.")]
DataFolder = Annotated[
    Path | None,
    typer.Option("--data", exists=True, file_okay=False, help="Where paths start from. [default: the study's folder]"),
]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"textspec {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def fail(message: object, status: int) -> NoReturn:
    print(printable(f"error: {message}"), file=sys.stderr)
    raise typer.Exit(status) from None


@contextmanager
def reading(path: Path) -> Iterator[Source]:
    """A study's source. What goes wrong while it is in use is printed with its place, and sets the exit status."""
    source = Source(path)
    try:
        source = Source.read(path)
        try:
            yield source
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RunError.from_system(error) from error
    except StudyError as error:
        print(source.render(error.diagnostics), file=sys.stderr)
        raise typer.Exit(STUDY_IS_WRONG) from None
    except DataError as error:
        if not error.span:
            fail(error, RUN_FAILED)
        print(source.render([error.diagnostic]), file=sys.stderr)
        raise typer.Exit(RUN_FAILED) from None
