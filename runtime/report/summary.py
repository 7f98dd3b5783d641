"""The summary that a run prints: each step's figures, then the verdicts and what should worry the author."""

from __future__ import annotations

import os
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import typer

from ...dsl.diagnostics import listing, printable
from ...dsl.spec import TableNode
from ...dsl.verbs.hypotheses import Hypothesis
from ..outcome import Figure, label
from .found import Found, steps_of
from .numbers import show, show_figure
from .opening import verdict_of, what_is_sealed, worries_of
from .tabulate import column_entries, grouped_records, groupings, is_known, p_value
from .terminal import MOST_ROWS, heading, paragraph, table
from .variation import headlines_by_cell

if TYPE_CHECKING:
    from ..runner import Completed

_MOST_METRICS = 5
_MOST_TERMS = 6
_MOST_CLASSES = 6
# Of a longer table, the first few rows are only a glimpse.
_GLIMPSE_ROWS = 4
_WHOLE_UP_TO = 20
_COLOUR = re.compile(r"\x1b\[\d+m")


def print_summary(completed: Completed) -> None:
    """It is in colour only on a terminal."""
    typer.echo("\n".join(_summary(completed)))


def summary_text(completed: Completed) -> str:
    return _COLOUR.sub("", "\n".join(_summary(completed)))


def _summary(completed: Completed) -> Iterator[str]:
    plan = completed.findings.plan
    yield from paragraph(plan.study.title or completed.source.path.name, indent="", bold=True)
    cells = len(plan.grid.cells)
    yield from paragraph(_state(completed) + (f" The grid has {cells:,} cells." if cells > 1 else ""), indent="")
    steps = steps_of(completed.findings, completed.standing.exploratory)
    done = [found for found in steps if found.primary.state == "done"]
    follows_one_line = False
    for found in done:
        if not found.node.tested() and (found.primary.figures or found.primary.notes):
            lines = list(_step(found))
            yield from lines if follows_one_line and len(lines) == 1 else ["", *lines]
            follows_one_line = len(lines) == 1
    for found in done:
        if isinstance(found.node, Hypothesis):
            yield from _verdict(found, found.node, completed.standing.state != "registered" or found.exploratory)
    for warning in (worry for found in steps for worry in worries_of(found.results)):
        yield ""
        yield from paragraph(f"Warning: {warning}", indent="", fg="yellow", bold=True)
    for remark in (*_left_out(completed, steps), *completed.standing.remarks):
        yield ""
        yield from (line for part in remark.splitlines() for line in paragraph(part, indent=""))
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


def _left_out(completed: Completed, steps: Sequence[Found]) -> Iterator[str]:
    if waiting := [found.step.name for found in steps if found.primary.state == "waiting"]:
        yield f"Waiting for pending data: {listing(waiting)}."
    if completed.standing.sealed and completed.run.seal:
        sealed = what_is_sealed(completed.findings.plan, steps)
        freeze = "register" if completed.standing.state == "draft" else "amend"
        yield (
            f"Sealed: {sealed}. `textspec {freeze}` freezes the plan and opens the seal. "
            "`--unblind` opens it now, and the look is logged."
        )


def _step(found: Found) -> Iterator[str]:
    is_table = isinstance(found.node, TableNode)
    kind = "table" if is_table and found.node.verb not in ("index", "keyness", "kwic") else found.node.verb
    yield heading(found.step.name, kind + ", exploratory" * found.exploratory, _rows(found) if is_table else "")
    # A table's first figure is its number of rows.
    figures = found.primary.figures[is_table:]
    whole = [figure for figure in figures if not figure.group]
    alone = ", ".join(f"{figure.metric} {_shown(figure)}" for figure in whole if not figure.sample)
    grouped = groupings(figures)
    blocks: list[Iterable[str]] = [
        [*paragraph(alone), *_learned_terms(found)],
        _by_sample([figure for figure in whole if figure.sample]),
        # A step with groups, classes and both says enough with the first two.
        *(_by_group(names, own) for names, own in grouped.items() if not any({*o} < {*names} for o in grouped)),
        _short_table(found) if not figures else (),
        _notes(found),
        _across_cells(found),
    ]
    for place, lines in enumerate(filter(None, map(list, blocks))):
        yield from [""] * bool(place) + lines


def _rows(found: Found) -> str:
    counts = [int(result.figures[0].value or 0) for result in found.results if result.state == "done"]
    across = f" ({min(counts):,} to {max(counts):,} across the grid)" * (len(set(counts)) > 1)
    return f"{counts[0]:,} row{'s' * (counts[0] != 1)}{across}"


def _shown(figure: Figure, with_interval: bool = True) -> str:
    if figure.metric == "p" or figure.metric.endswith("_p"):
        return p_value(figure.value)
    return show_figure(figure) if with_interval else show(figure.value)


def _notes(found: Found) -> list[str]:
    return [line for note in found.primary.notes if not note.warning for line in paragraph(note.text, dim=True)]


def _learned_terms(found: Found) -> Iterator[str]:
    exhibit = found.exhibit("learned_terms")
    for (name,), records in list(grouped_records(exhibit, "class").items() if exhibit else ())[:_MOST_CLASSES]:
        sides = ("Raises it", "Lowers it") if name in (None, "") else (f"For {label(name)}", f"Against {label(name)}")
        heaviest = sorted(records, key=lambda record: -abs(record["weight"]))
        for side, sign in zip(sides, (1, -1), strict=True):
            terms = [record["term"] for record in heaviest if sign * record["weight"] > 0][:_MOST_TERMS]
            yield from paragraph(f"{side}: {', '.join(terms)}") if terms else ()


def _by_sample(figures: Sequence[Figure]) -> Iterator[str]:
    samples = list(dict.fromkeys(figure.sample for figure in figures))
    shown = {(figure.metric, figure.sample): _shown(figure) for figure in figures}
    sizes = {figure.sample: figure.n for figure in reversed(figures)}
    metrics = dict.fromkeys(figure.metric for figure in figures)
    if rows := [[metric, *(shown.get((metric, sample), "") for sample in samples)] for metric in metrics]:
        yield from table(["", *(f"{sample} (n = {show(sizes[sample])})" for sample in samples)], rows, most=len(rows))


def _by_group(names: tuple[str, ...], figures: Sequence[Figure]) -> Iterator[str]:
    metrics = list(dict.fromkeys(figure.metric for figure in figures))[:_MOST_METRICS]
    shown = {(figure.group, figure.metric): _shown(figure, figure.metric == metrics[0]) for figure in figures}
    groups = dict.fromkeys(figure.group for figure in figures)
    rows = [[*(value for _, value in group), *(shown.get((group, m), "") for m in metrics)] for group in groups]
    first = metrics[0] + f" ({figures[0].sample})" * (figures[0].sample not in ("", "all"))
    return table([*names, first, *metrics[1:]], rows, _most(rows))


def _short_table(found: Found) -> Iterator[str]:
    if (exhibit := found.exhibit("table")) and exhibit.rows:
        columns = ([entry.text for entry in column_entries(column)] for column in zip(*exhibit.rows, strict=True))
        rows = list(zip(*columns, strict=True))
        yield from table(exhibit.columns, rows, _most(rows), "the report")


def _most(rows: Sequence[object]) -> int:
    return len(rows) if len(rows) <= _WHOLE_UP_TO else _GLIMPSE_ROWS


def _across_cells(found: Found) -> Iterator[str]:
    """Only the figures that the grid moves."""
    columns = {
        name: values
        for name, figures in headlines_by_cell(found).items()
        if len(set(values := [figure.value if figure and is_known(figure.value) else None for figure in figures])) > 1
    }
    if columns and len(found.results) <= MOST_ROWS:
        rows = [
            [result.cell.label, *(show(value) if result.state == "done" else result.state for value in values)]
            for result, *values in zip(found.results, *columns.values(), strict=True)
        ]
        yield from table(["cell", *columns], rows)
        return
    for name, values in columns.items():
        known = sorted(filter(is_known, values))
        spread = f"{show(known[0])} to {show(known[-1])}, median {show(statistics.median(known))}"
        yield from paragraph(f"{name}, across {len(known):,} cells: {spread}.")


def _verdict(found: Found, node: Hypothesis, exploratory: bool) -> Iterator[str]:
    verdict = verdict_of(found, node, exploratory)
    yield ""
    yield heading(found.step.name, "hypothesis" + ", exploratory" * exploratory)
    yield from paragraph(f"{verdict.word}: {verdict.claim}", bold=True)
    yield from paragraph(verdict.evidence)
    yield from _notes(found)
