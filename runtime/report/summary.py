"""The summary that a run prints: each step's figures, then the verdicts and what should worry the author."""

from __future__ import annotations

import os
import re
import shutil
import statistics
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import typer

from ...dsl.diagnostics import listing, printable
from ...dsl.grid import PRIMARY
from ...dsl.plan import Step
from ..engine.findings import StepResult
from ..outcome import Figure
from .numbers import headlines, leading_sample, show, show_figure
from .opening import worries_of

if TYPE_CHECKING:
    from ..runner import Completed

_MOST_ROWS = 10
_MOST_METRICS = 5
_WIDEST_CELL = 48
_INDENT = "  "
_COLOUR = re.compile(r"\x1b\[\d+m")


def print_summary(completed: Completed) -> None:
    """It is in colour only on a terminal."""
    typer.echo("\n".join(_summary(completed)))


def summary_text(completed: Completed) -> str:
    return _COLOUR.sub("", "\n".join(_summary(completed)))


def _summary(completed: Completed) -> Iterator[str]:
    plan = completed.findings.plan
    yield from _paragraph(plan.study.title or completed.source.path.name, indent="", bold=True)
    cells = len(plan.grid.cells)
    yield from _paragraph(_state(completed) + (f" The grid has {cells:,} cells." if cells > 1 else ""), indent="")
    by_step = completed.findings.by_step()
    verdicts = [name for name in by_step if plan.steps[name].nodes[PRIMARY].tested()]
    for name, results in by_step.items():
        if name not in verdicts and results[0].state == "done" and (results[0].figures or results[0].notes):
            yield from _step(plan.steps[name], results, name in completed.standing.exploratory)
    for name in (name for name in verdicts if by_step[name][0].state == "done"):
        exploratory = completed.standing.state != "registered" or name in completed.standing.exploratory
        yield from _verdict(plan.steps[name], by_step[name], exploratory)
    for warning in (worry for results in by_step.values() for worry in worries_of(results)):
        yield ""
        yield from _paragraph(f"Warning: {warning}", indent="", fg="yellow", bold=True)
    for remark in (*_left_out(completed), *completed.standing.remarks):
        yield ""
        yield from (line for part in remark.splitlines() for line in _paragraph(part, indent=""))
    written = sorted(name for name in os.listdir(completed.out) if name in ("report.html", "results.csv"))
    place = completed.out.relative_to(os.getcwd()) if completed.out.is_relative_to(os.getcwd()) else completed.out
    yield ""
    yield printable("Written: " + ", ".join(str(place / name) for name in written))


def _state(completed: Completed) -> str:
    standing = completed.standing
    if standing.state == "registered":
        return "Registered: the plan and the data match the lock."
    state = "Draft" if standing.state == "draft" else "Deviating from its registration"
    return f"{state}, unblinded: these results are exploratory." if standing.unblinded else f"{state}."


def _left_out(completed: Completed) -> Iterator[str]:
    primary = completed.findings.primary()
    if waiting := [result.step for result in primary if result.state == "waiting"]:
        yield f"Waiting for pending data: {listing(waiting)}."
    if completed.standing.sealed and completed.run.seal:
        steps = [result.step for result in primary if result.state == "sealed"]
        sealed = ["the held-out rows"] * bool(completed.run.seal.holdouts) + [listing(steps)] * bool(steps)
        freeze = "register" if completed.standing.state == "draft" else "amend"
        yield (
            f"Sealed: {', and '.join(sealed)}. `textspec {freeze}` freezes the plan and opens the seal. "
            "`--unblind` opens it now, and the look is logged."
        )


def _step(step: Step, results: list[StepResult], exploratory: bool) -> Iterator[str]:
    figures = results[0].figures
    yield ""
    yield _heading(step.name, step.nodes[PRIMARY].verb + ", exploratory" * exploratory)
    whole = [figure for figure in figures if not figure.group]
    if alone := [f"{figure.metric} {show_figure(figure)}" for figure in whole if not figure.sample]:
        yield from _paragraph(", ".join(alone))
    yield from _by_sample([figure for figure in whole if figure.sample])
    groupings: dict[tuple[str, ...], list[Figure]] = {}
    for figure in (figure for figure in leading_sample(figures) if figure.group):
        groupings.setdefault(tuple(name for name, _ in figure.group), []).append(figure)
    for names, grouped in groupings.items():
        # A step with groups, classes and both says enough with the first two.
        if not any(set(other) < set(names) for other in groupings):
            yield from _by_group(names, grouped)
    for note in (note for note in results[0].notes if not note.warning):
        yield from _paragraph(note.text, dim=True)
    yield from _across_cells(results)


def _by_sample(figures: list[Figure]) -> Iterator[str]:
    samples = list(dict.fromkeys(figure.sample for figure in figures))
    shown = {(figure.metric, figure.sample): show_figure(figure) for figure in figures}
    sizes = {figure.sample: figure.n for figure in reversed(figures)}
    metrics = dict.fromkeys(figure.metric for figure in figures)
    rows = [[metric, *(shown.get((metric, sample), "") for sample in samples)] for metric in metrics]
    yield from _table(["", *(f"{sample} (n = {show(sizes[sample])})" for sample in samples)], rows, most=len(rows))


def _by_group(names: tuple[str, ...], figures: list[Figure]) -> Iterator[str]:
    metrics = list(dict.fromkeys(figure.metric for figure in figures))[:_MOST_METRICS]
    shown = {(f.group, f.metric): show_figure(f) if f.metric == metrics[0] else show(f.value) for f in figures}
    groups = dict.fromkeys(figure.group for figure in figures)
    rows = [[*(label for _, label in group), *(shown.get((group, m), "") for m in metrics)] for group in groups]
    first = f"{metrics[0]} ({figures[0].sample})" if figures[0].sample else metrics[0]
    yield ""
    yield from _table([*names, first, *metrics[1:]], rows)


def _across_cells(results: list[StepResult]) -> Iterator[str]:
    if len(results) < 2:
        return
    keys = [(f.metric, f.sample, f.group) for f in headlines(results[-1].figures or results[0].figures)]
    names = [" ".join([metric, *(label for _, label in group)]) for metric, _, group in keys]
    found = [{(f.metric, f.sample, f.group): f.value for f in result.figures} for result in results]
    if len(results) <= _MOST_ROWS:
        rows = [
            [result.cell.label, *(show(values.get(key)) if result.state == "done" else result.state for key in keys)]
            for result, values in zip(results, found, strict=True)
        ]
        yield ""
        yield from _table(["cell", *names], rows)
        return
    for name, key in zip(names, keys, strict=True):
        if values := sorted(value for cell in found if (value := cell.get(key)) is not None and value == value):
            spread = f"{show(values[0])} to {show(values[-1])}, median {show(statistics.median(values))}"
            yield from _paragraph(f"Across {len(values):,} cells, {name}: {spread}.")


def _verdict(step: Step, results: list[StepResult], exploratory: bool) -> Iterator[str]:
    values = {figure.metric: figure.value for figure in results[0].figures}
    yield ""
    yield _heading(step.name, "hypothesis" + ", exploratory" * exploratory)
    yield from _paragraph(str(step.nodes[PRIMARY].arguments()["statement"]))
    verdict = "Supported" if values.get("supported") else "Not supported"
    yield from _paragraph(f"{verdict}: adjusted p = {show(values.get('p'))}.", bold=True)
    if (share := values.get("share_supported")) is not None:
        joint = f"; joint p = {show(values['joint_p'])}" if "joint_p" in values else ""
        yield from _paragraph(f"Supported in {round(share * len(results)):,} of {len(results):,} cells{joint}.")
    for note in (note for note in results[0].notes if not note.warning):
        yield from _paragraph(note.text, dim=True)


def _heading(name: str, kind: str) -> str:
    return f"{typer.style(printable(name), bold=True, fg='cyan')} {typer.style(f'({kind})', dim=True)}"


def _paragraph(
    text: str, indent: str = _INDENT, fg: str | None = None, bold: bool = False, dim: bool = False
) -> list[str]:
    width = max(40, shutil.get_terminal_size((120, 24)).columns - 1)
    safe = printable(text.replace("\t", " "))
    lines = textwrap.wrap(
        safe, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return [typer.style(line, fg=fg, bold=bold or None, dim=dim or None) for line in lines]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], most: int = _MOST_ROWS) -> Iterable[str]:
    if not rows:
        return
    cells = [[_short(cell) for cell in row] for row in (header, *rows[:most])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = _INDENT + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        yield typer.style(line, dim=True) if number == 0 else line
    if len(rows) > most:
        yield f"{_INDENT}... and {len(rows) - most:,} more rows in results.csv"


def _short(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _WIDEST_CELL else line[: _WIDEST_CELL - 3] + "..."
