"""`textspec register`, `amend`, `verify`, `log` and `prereg`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...dsl.diagnostics import printable
from ...dsl.source import Source
from .app import MISMATCH, STUDY_IS_WRONG, DataFolder, StudyPath, StudyPaths, app, fail, reading


class Template(StrEnum):
    osf = "osf"
    aspredicted = "aspredicted"


@contextmanager
def consulting(study: Path) -> Iterator[Source]:
    """As `reading`, for a command that may not apply to the study as it stands."""
    from ..registry.registering import Refusal

    with reading(study) as source:
        try:
            yield source
        except Refusal as refusal:
            fail(refusal, STUDY_IS_WRONG)


def say(lines: Iterable[str], between: str = "\n") -> None:
    print(printable(between.join(lines)))


@app.command()
def register(study: StudyPath, data: DataFolder = None) -> None:
    """Freeze the plan and pin its data. This opens the seal."""
    from ..registry import registering

    with consulting(study) as source:
        say(registering.register(source, data), "\n\n")


@app.command()
def amend(
    study: StudyPath,
    reason: Annotated[str, typer.Option(help="Why the plan changed.", show_default=False)],
    data: DataFolder = None,
) -> None:
    """Register a changed plan, and keep the earlier one, the reason and the difference."""
    from ..registry import registering

    with consulting(study) as source:
        say(registering.amend(source, data, reason), "\n\n")


@app.command()
def verify(
    studies: StudyPaths,
    data: DataFolder = None,
    rerun: Annotated[bool, typer.Option("--rerun", help="Also recompute the logged results, to 1e-6.")] = False,
) -> None:
    """Check a study, its lock, its ledger and its data against each other. Exits 3 on a mismatch."""
    from ..registry import verifying

    has_mismatch = False
    for study in studies:
        with consulting(study) as source:
            verdict = verifying.verify(source, data, rerun)
        heading = f"{study}: " + ("does not verify" if verdict.mismatches else "no mismatch")
        say([heading, *(f"- {mismatch}" for mismatch in verdict.mismatches), *verdict.remarks])
        has_mismatch |= bool(verdict.mismatches)
    if has_mismatch:
        raise typer.Exit(MISMATCH)


@app.command()
def log(study: StudyPath) -> None:
    """Show the ledger as a timeline, with each amendment's reason and difference."""
    from ..registry.record import read_record
    from ..registry.timeline import timeline

    with consulting(study):
        say(timeline(read_record(study)))


@app.command()
def prereg(
    study: StudyPath,
    template: Annotated[Template, typer.Option(help="Whose headings to use.")] = Template.osf,
    data: DataFolder = None,
) -> None:
    """Write the registration as Markdown to submit."""
    from ..registry.prereg import preregistration

    with consulting(study) as source:
        say([preregistration(source, data, template)])
