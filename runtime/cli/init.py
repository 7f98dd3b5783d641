"""`textspec init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import RunError
from .app import RUN_FAILED, app, fail

_TEMPLATES = Path(__file__).with_name("templates")
_CORPUS = "news.csv"

Template = Literal["dictionary", "classifier", "index"]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="It is made if it is absent.")],
    template: Annotated[Template, typer.Option(help="The kind of measure.")] = "dictionary",
) -> None:
    """Write a starter study with a small corpus, which runs as it is."""
    import subprocess

    from ..atomic import replacing

    study = folder / f"{template}.study"
    contents = {path: (_TEMPLATES / path.name).read_bytes() for path in (study, folder / _CORPUS)}
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                fail(f"`{path}` exists, and would be overwritten\nchoose another folder", RUN_FAILED)
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            with replacing(path) as file:
                file.write(content)
    except OSError as error:
        fail(RunError.from_system(error), RUN_FAILED)
    as_typed = subprocess.list2cmdline if os.name == "nt" else shlex.join
    print(f"Wrote {study} and {folder / _CORPUS}. Run it with:\n\n  {as_typed(['textspec', 'run', str(study)])}")
