"""Runs every step of a plan in each of its cells, and keeps what the seal lets through."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from ...dsl.grid import PRIMARY, Cell
from ...dsl.plan import Step
from ...dsl.spec import Node, Output, TableNode
from ..errors import DataError, RunError
from ..outcome import Figure, Note
from .findings import Findings, StepResult
from .functions import runs
from .preflight import preflight
from .remote import Ticket
from .run import Run

# Each task of a cluster carries the plan, so a wide grid goes in batches.
_TASKS_PER_STEP = 256

# Told a step's name, how many of its cells are done, and how many it has.
Progress = Callable[[str, int, int], None]


def no_progress(step: str, done: int, cells: int) -> None:
    pass


def execute(run: Run, progress: Progress = no_progress) -> Findings:
    preflight(run)
    ticket = Ticket.of(run) if run.site.cluster else None
    steps = (step for step in run.plan.steps.values() if step.nodes and not isinstance(step.primary, Output))
    return Findings(run.plan, [result for step in steps for result in _run_step(run, step, progress, ticket)])


def write_outputs(run: Run, findings: Findings, folder: Path) -> Findings:
    """Writes the exports that the seal allows. The findings come back with what each has to say."""
    results = list(findings.results)
    for step in run.plan.steps.values():
        if not isinstance(output := step.primary, Output):
            continue
        if any(node in run.waiting for node in step.nodes.values()):
            results.append(StepResult(step.name, PRIMARY, "waiting"))
        elif any(run.is_sealed(node) for node in step.nodes.values()):
            results.append(StepResult(step.name, PRIMARY, "sealed"))
        else:
            with run.blaming(output):
                results.append(StepResult(step.name, PRIMARY, "done", notes=runs.of(output)(step, run, folder)))
    return Findings(run.plan, results)


def _run_step(run: Run, step: Step, progress: Progress, ticket: Ticket | None) -> list[StepResult]:
    done: list[Cell] = []

    def counted(cell: Cell) -> StepResult:
        result = result_in(run, step, cell)
        done.append(cell)
        progress(step.name, len(done), len(step.nodes))
        return result

    progress(step.name, 0, len(step.nodes))
    # The primary cell goes alone: it does the work that the others share, and its failure ends the run.
    primary, others = counted(PRIMARY), list(step.nodes)[1:]
    if ticket and run.site.cluster and step.nodes[PRIMARY].reach == "cell":
        tasks = min(len(others), _TASKS_PER_STEP)
        batches = [others[len(others) * i // tasks : len(others) * (i + 1) // tasks] for i in range(tasks)]
        return [primary, *chain(*run.site.cluster.map(partial(_on_worker, ticket, step.name), batches))]
    return [primary, *run.site.threads.map_unless_quick(counted, others)]


def _on_worker(ticket: Ticket, step: str, cells: list[Cell]) -> list[StepResult]:
    run = ticket.join()
    return [result_in(run, run.plan.steps[step], cell) for cell in cells]


def result_in(run: Run, step: Step, cell: Cell) -> StepResult:
    root = step.nodes[cell]
    result = partial(StepResult, step.name, cell)
    warnings = [Note(text, warning=True) for node in step.own_nodes(cell) for text in node.warnings()]
    if root in run.waiting:
        return result("waiting", notes=warnings)
    reports = {}
    for node in (node for node in step.own_nodes(cell) if _is_run(run, node)):
        try:
            reports[node] = run.report(node)
        except DataError as error:
            if cell == PRIMARY or node.stops_run or isinstance(error, RunError):
                error.cause += "" if cell == PRIMARY else f" (in the cell {cell.label})"
                raise
            figures = [] if _is_silent(run, root) else [Figure("failed", 1)]
            return result("failed", figures, failure=" ".join(filter(None, (error.cause + ".", error.evidence))))
    if _is_silent(run, root):
        return result("sealed", notes=warnings)
    shown = {node: report for node, report in reports.items() if not _is_silent(run, node)}
    exhibits = [e for node, report in shown.items() for e in report.exhibits if node == root or e.kind != "table"]
    return result(
        "done",
        _distinct(reports[root].figures),
        list(dict.fromkeys(chain(*(report.notes for report in shown.values()), warnings))),
        exhibits if cell == PRIMARY else (),
        [(node.verb, int(shown[node].figures[0].value or 0)) for node in shown if isinstance(node, TableNode)],
    )


def _distinct(figures: Sequence[Figure]) -> Sequence[Figure]:
    """A summary that the author named `rows` takes the place of the table's own count."""
    return figures[1:] if sum(figure.metric == "rows" and not figure.group for figure in figures) > 1 else figures


def _is_silent(run: Run, node: Node) -> bool:
    return run.sealed and run.seal.silences(node)


def _is_run(run: Run, node: Node) -> bool:
    """A draft runs sealed estimates and hypotheses, so that their errors surface, but nothing made from them."""
    return not run.is_sealed(node) or bool(node.family or node.tested())
