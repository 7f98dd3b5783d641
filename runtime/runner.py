"""Runs a study from its file to its output folder. The command and the Python API both call this."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..dsl.resolver import compile_study
from ..dsl.source import Source
from .engine.execute import Progress, execute, no_progress, write_outputs
from .engine.findings import Findings
from .engine.run import Run
from .engine.site import Resources, Site
from .errors import RunError
from .report.folder import publish, staging
from .report.results import write_results


@dataclass(frozen=True)
class Options:
    data: Path | None = None
    out: Path | None = None
    unblind: bool = False
    report: bool = True
    resources: Resources = field(default_factory=Resources)


@dataclass(frozen=True)
class Standing:
    """How a run stands to the study's registration.

    `exploratory` names the steps added since. `remarks` are sentences to show, such as how the study deviates.
    """

    state: Literal["draft", "registered", "deviating"] = "draft"
    unblinded: bool = False
    exploratory: frozenset[str] = frozenset()
    remarks: tuple[str, ...] = ()

    @property
    def sealed(self) -> bool:
        return self.state != "registered" and not self.unblinded


@dataclass(frozen=True)
class Completed:
    source: Source
    standing: Standing
    run: Run
    findings: Findings
    out: Path


def run_study(source: Source, options: Options, progress: Progress = no_progress) -> Completed:
    """Raises a StudyError or a DataError, and then leaves earlier results as they were."""
    plan = compile_study(source.text)
    site = Site(options.data or source.path.parent, options.resources)
    standing = Standing(unblinded=options.unblind)
    run = Run(plan, site, standing.sealed, standing.exploratory)
    out = (options.out or Path("results") / source.path.stem).resolve()

    def work() -> Completed:
        findings = execute(run, progress)
        with staging(out) as staged:
            write_results(findings, staged)
            completed = Completed(source, standing, run, write_outputs(run, findings, staged), out)
            publish(staged, out)
        return completed

    try:
        return site.carry_out(work)
    except OSError as error:
        raise RunError.from_system(error) from error
