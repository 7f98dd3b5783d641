"""Runs a study from its file to its output folder. The command and the Python API both call this."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..dsl.plan import Plan
from ..dsl.source import Source
from .engine.execute import Progress, execute, no_progress, write_outputs
from .engine.findings import Findings
from .engine.run import Run
from .engine.site import Resources, Site
from .errors import DataError, RunError
from .registry.pins import required_pins
from .registry.record import Record, read_record
from .registry.runs import Logbook
from .registry.standing import Present, Standing
from .report.folder import output_folder, publish, staging
from .report.results import write_results


@dataclass(frozen=True)
class Options:
    data: Path | None = None
    out: Path | None = None
    unblind: bool = False
    report: bool = True
    resources: Resources = field(default_factory=Resources)


@dataclass(frozen=True)
class Completed:
    source: Source
    standing: Standing
    run: Run
    findings: Findings
    out: Path


def run_study(source: Source, options: Options, progress: Progress = no_progress) -> Completed:
    """Raises a StudyError or a DataError, and then leaves earlier results as they were."""
    try:
        record = read_record(source.path)
        plan = record.compile(source)
        site = Site(options.data or source.path.parent, options.resources)
        return site.carry_out(partial(_work, source, options, record, plan, site, progress))
    except OSError as error:
        raise RunError.from_system(error) from error


def _work(source: Source, options: Options, record: Record, plan: Plan, site: Site, progress: Progress) -> Completed:
    out = output_folder(options.out, source.path)
    present = Present(record, plan, required_pins(plan, site))
    standing = present.standing(options.unblind)
    run = Run(plan, site, standing.sealed, standing.exploratory)
    logbook = Logbook(source.path, present, standing, run)
    try:
        findings = execute(run, progress)
    except DataError as error:
        logbook.log_failure(error)
        raise
    standing = logbook.log(findings)
    with staging(out) as staged:
        write_results(findings, staged)
        completed = Completed(source, standing, run, write_outputs(run, findings, staged), out)
        if options.report:
            from .report.page import write_report

            write_report(completed, staged)
        publish(staged, out, [file for path in site.files.pinned() for file in site.files.find(path).locations])
    return completed
