"""`textspec init`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...dsl.diagnostics import printable
from ..errors import RunError
from .app import RUN_FAILED, app

_TEMPLATES = Path(__file__).with_name("templates")
_CORPUS = "news.csv"

Template = Literal["dictionary", "classifier", "index"]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="It is made if it is absent.")],
    template: Annotated[Template, typer.Option(help="The kind of measure.")] = "dictionary",
) -> None:
    """Write a starter study with a small corpus, which runs as it is."""
    study = folder / f"{template}.study"
    try:
        _copy([study.name, _CORPUS], folder)
    except RunError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        raise typer.Exit(RUN_FAILED) from None
    print(f"Wrote {study} and {folder / _CORPUS}. Run it with:\n\n  textspec run {shlex.quote(study.as_posix())}")


def _copy(names: list[str], folder: Path) -> None:
    contents = {folder / name: (_TEMPLATES / name).read_bytes() for name in names}
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                raise RunError(f"`{path}` exists, and would be overwritten", "choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            path.write_bytes(content)
    except OSError as error:
        raise RunError.from_system(error) from error
