"""`textspec check`."""

import json
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...dsl.diagnostics import Diagnostic, printable
from ..checking import mistakes_in
from .app import STUDY_IS_WRONG, StudyPaths, app


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"


@app.command()
def check(
    studies: StudyPaths,
    form: Annotated[Format, typer.Option("--format", help="For people, for editors, or for CI.")] = Format.text,
) -> None:
    """Report every error that needs no data, in every cell of the grid."""
    checked = [mistakes_in(path) for path in studies]
    if form == Format.json:
        listed = [
            {"file": str(source.path), **asdict(error.span), "cause": error.cause, "hint": error.hint}
            for source, errors in checked
            for error in errors
        ]
        print(json.dumps(listed, indent=2))
    for source, errors in checked if form != Format.json else ():
        if not errors:
            print(f"{source.path}: no errors")
        elif form == Format.github:
            print(*(_annotation(source.path, error) for error in errors), sep="\n")
        else:
            print(source.render(errors), file=sys.stderr)
    if any(errors for _, errors in checked):
        raise typer.Exit(STUDY_IS_WRONG)


def _annotation(path: Path, error: Diagnostic) -> str:
    """A workflow command, escaped so that a study's text cannot start another."""
    in_message = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
    file = path.as_posix().translate(in_message | {ord(":"): "%3A", ord(","): "%2C"})
    message = printable("\n".join(filter(None, (error.cause, error.hint)))).translate(in_message)
    return f"::error file={file},line={error.span.line},col={error.span.column}::{message}"
