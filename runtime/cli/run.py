"""`textspec run`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from .app import DataFolder, StudyPath, app, reading
from .progress import Bar


@app.command()
def run(
    study: StudyPath,
    data: DataFolder = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="The output folder. [default: results/STUDY]")
    ] = None,
    unblind: Annotated[bool, typer.Option("--unblind", help="Open a draft's seal. The look is logged.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, max=1024, help="How many cores to use. [default: all]")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Compute every step again.")] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Write no report.html and no figures.")] = False,
) -> None:
    """Run a study, print a summary, and write its results, report and exports."""
    if jobs:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)
    from ..engine.site import Resources
    from ..report.summary import print_summary
    from ..runner import Options, run_study

    with reading(study) as source:
        options = Options(data, out, unblind, not no_report, Resources(jobs, not no_cache, cluster))
        with (bar := Bar()).showing():
            completed = run_study(source, options, bar.update)
        print_summary(completed)
