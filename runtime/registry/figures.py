"""A run's figures as the ledger keeps them, and whether two runs agree."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypedDict

from ...dsl.plan import Plan
from ...dsl.written import Written, label_of, sha256_of
from ..engine.findings import StepResult
from ..report.results import figure_row
from .documents import Line

TOLERANCE = 1e-6
# A step's further figures are kept as sums, so that an entry stays small whatever the grid.
_MOST_ROWS = 200
_MOST_BLOCKS = 200
_SMALLEST_BLOCK = 50
_KEYS = 4
_NUMBERS = ("value", "low", "high", "n")

Row = list[str | int | float | None]


class Figures(TypedDict):
    """`rows` are [cell, sample, group, metric, value, low, high, n]. `sums` are [first cell, rows, hash, sum]."""

    metrics: list[str]
    rows: list[Row]
    sums: list[Row]


def figures_of(results: Sequence[StepResult], metrics: Collection[str] | None = None) -> Figures:
    """Of one step: of these metrics, or of all. The primary cell's come first, and in it those of no group."""
    rows: list[Row] = []
    for result in sorted(results, key=lambda result: (bool(result.cell.choices), label_of(result.cell))):
        kept = (figure_row(figure) for figure in result.figures if metrics is None or figure.metric in metrics)
        label = label_of(result.cell)
        rows += (Line([label, *map(_tidy, row)]) for row in sorted(kept, key=lambda row: (row[1], row[0], row[2])))
    rest = rows[_MOST_ROWS:]
    size = max(_SMALLEST_BLOCK, math.ceil(len(rest) / _MOST_BLOCKS))
    sums = [_summed(rest[i : i + size]) for i in range(0, len(rest), size)]
    return Figures(metrics=sorted({str(row[3]) for row in rows}), rows=rows[:_MOST_ROWS], sums=sums)


def disagreements(logged: Figures, results: Sequence[StepResult]) -> Iterator[str]:
    """A metric that a later release adds is none."""
    found = figures_of(results, set(logged["metrics"]))
    if [row[:_KEYS] for row in logged["rows"]] != [row[:_KEYS] for row in found["rows"]]:
        yield "has other figures than those logged"
        return
    for old, new in zip(logged["rows"], found["rows"], strict=True):
        for name, a, b in zip(_NUMBERS, old[_KEYS:], new[_KEYS:], strict=False):
            if not _agree(a, b):
                cell, *keys = old[:_KEYS]
                which = " ".join(str(key) for key in keys if key) + ("" if name == "value" else f" ({name})")
                yield f"{which}, in the cell {cell}, was {a} and is now {b}"
    if len(logged["sums"]) != len(found["sums"]):
        yield "has another number of figures than was logged"
        return
    for old, new in zip(logged["sums"], found["sums"], strict=True):
        # A sum is of figures that were scaled already, so its own size allows no more.
        if old[:-1] != new[:-1] or not _agree(old[-1], new[-1], relative=0):
            yield f"differs among the {new[1]} figures that start in the cell {new[0]}"


def step_hashes(plan: Plan, written: Written, data: dict[str, str], exploratory: frozenset[str]) -> dict[str, str]:
    """For each step, a hash of all that its figures follow from, so that a later plan can tell which it shares."""
    hypotheses = [name for name in written.steps if written.verb_of(name) == "hypothesis"]
    hashes: dict[str, str] = {}
    # A hypothesis is adjusted along with later ones, so all get a first hash before any gets its last.
    for is_last in (False, True):
        first, hashes = hashes, {}
        for name, calls in written.steps.items():
            family = [h for h in hypotheses if (h in exploratory) == (name in exploratory)]
            adjusted = [plan.study.adjust, sorted(first[h] for h in family)] if is_last and name in hypotheses else []
            inputs = [hashes[used] for used in sorted(written.uses[name])]
            files = [data[path] for path in sorted(written.reads[name])]
            cells = sorted(map(label_of, plan.steps[name].variants))
            hashes[name] = sha256_of([calls, inputs, files, cells, plan.study.seed, adjusted])[:16]
    return hashes


def _tidy(part: str | float | None) -> str | int | float | None:
    return int(part) if isinstance(part, float) and part.is_integer() and abs(part) < 2**53 else part


def _summed(rows: list[Row]) -> Row:
    """The weights differ, so that changes neither cancel nor go unseen by a swap. asinh makes large ones relative."""
    numbers = [number for row in rows for number in row[_KEYS:]]
    finite = [(i, float(x)) for i, x in enumerate(numbers) if x is not None and math.isfinite(float(x))]
    others = [[i, x] for i, x in enumerate(numbers) if x is None or not math.isfinite(float(x))]
    total = math.fsum((-1) ** (i * i // 7) * (1 + i * 0.6180339887498949 % 1) * math.asinh(x) for i, x in finite)
    return Line([rows[0][0], len(rows), sha256_of([[row[:_KEYS] for row in rows], others])[:16], round(total, 9)])


def _agree(a: Any, b: Any, relative: float = TOLERANCE) -> bool:
    if not isinstance(a, int | float) or not isinstance(b, int | float):
        return bool(a == b)
    return math.isclose(a, b, rel_tol=relative, abs_tol=TOLERANCE)
