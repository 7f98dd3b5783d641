"""`textspec plan` and `diff`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .app import DataFolder, StudyPath, app
from .registration import consulting, say

_THEY_DIFFER = 1


class Format(StrEnum):
    text = "text"
    markdown = "markdown"


@app.command()
def plan(study: StudyPath) -> None:
    """Print the resolved plan as YAML, with every default written out."""
    from ..registry.comparing import Side
    from ..registry.documents import dump
    from ..registry.lock import plan_fields

    with consulting(study) as source:
        print(dump(plan_fields(Side.of(source).written)), end="")


@app.command()
def diff(
    study: StudyPath,
    new: Annotated[Path | None, typer.Argument(metavar="[NEW]", help="A later study to compare it with.")] = None,
    rev: Annotated[str | None, typer.Option(help="A git revision to compare it with.")] = None,
    form: Annotated[Format, typer.Option("--format", help="For a terminal, or for a pull request.")] = Format.text,
    data: DataFolder = None,
) -> None:
    """Say what changed in meaning since the registration, a git revision or another file. Exits 1 if anything did."""
    from ..registry.comparing import Side, against_file, against_registration, against_revision

    if new and rev is not None:
        raise typer.BadParameter("give either a second study or `--rev`")
    with consulting(study) as source:
        first = Side.of(source)
    with consulting(new or study) as source:
        if new:
            comparison = against_file(first, Side.of(source), data)
        else:
            comparison = against_registration(first, data) if rev is None else against_revision(first, rev, data)
    say([comparison.markdown() if form == Format.markdown else comparison.text()])
    if comparison.changes:
        raise typer.Exit(_THEY_DIFFER)
