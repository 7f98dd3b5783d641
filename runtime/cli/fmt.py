"""`textspec fmt`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from .app import StudyPaths, app, reading


@app.command()
def fmt(
    studies: StudyPaths,
    check: Annotated[bool, typer.Option("--check", help="Change nothing, and exit 1 if a study would change.")] = False,
) -> None:
    """Give studies one layout. Comments and line breaks are kept, and no plan changes."""
    status = 0
    for path in studies:
        try:
            status = max(status, _format(path, check))
        except typer.Exit as failure:
            status = max(status, failure.exit_code)
    raise typer.Exit(status)


def _format(path: Path, check: bool) -> int:
    from ...dsl.formatter import format_study
    from ..atomic import replacing

    with reading(path) as source:
        formatted = format_study(source.text)
        if formatted == source.text:
            return 0
        if not check:
            line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
            with replacing(path.resolve()) as file:
                file.write(formatted.replace("\n", line_end).encode())
                shutil.copymode(path, file.name)
        print(f"{path}: {'would be reformatted' if check else 'reformatted'}")
    return int(check)
