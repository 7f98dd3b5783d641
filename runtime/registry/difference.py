"""What changed in meaning between two plans, and which steps each change reaches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ...dsl.syntax import quote_name
from ...dsl.variation import canonical
from ...dsl.written import Written
from ..report.prose.words import code, codes, series
from .wording import Wording

_HYPOTHESIS = "hypothesis"
# Statements that need no name. Theirs are numbered, so a new one may take an old one's.
_BARE = ("export", "plot")
_MOST_REACHED = 30


@dataclass(frozen=True)
class Change:
    """`text` is a sentence with its names as Markdown's code. An addition leaves every earlier step as it was."""

    text: str
    is_addition: bool = False
    # The step that it adds, or the path whose data changed.
    subject: str = ""


def plan_changes(old: Written, new: Written) -> list[Change]:
    old = _with_bare_names_of(new, old)
    wording = Wording(old, new)
    changes = [*_study_changes(wording), *_grid_changes(wording)]
    for name, calls in new.steps.items():
        if name not in old.steps:
            changes.append(Change(f"{code(name)}: new {wording.step(name)}", True, name))
        elif details := list(wording.differences(old.steps[name], calls)):
            reached = [step for step in new.reached_from([name]) if step != name]
            changes.append(Change(_sentence(code(name), details, _reach(new, reached))))
    removed = (name for name in old.steps if name not in new.steps)
    return changes + [Change(f"{code(name)}: {_removal(old, new, name)}") for name in removed]


def data_changes(plan: Written, details: Mapping[str, Iterable[str]]) -> list[Change]:
    """`details` says how the files of each path changed."""
    changes = []
    for path, how in details.items():
        reached = plan.reached_from([step for step, paths in plan.reads.items() if path in paths])
        changes.append(Change(_sentence(f"data {code(path)}", how, _reach(plan, reached)), subject=path))
    return changes


def _sentence(subject: str, details: Iterable[str], reach: str) -> str:
    return f"{subject}: " + "; ".join([*details, *filter(None, [reach])])


def _reach(plan: Written, steps: list[str]) -> str:
    hypotheses = [step for step in steps if plan.verb_of(step) == _HYPOTHESIS]
    others = [code(step) for step in steps if step not in hypotheses]
    if len(others) > _MOST_REACHED + 1:
        others = [*others[:_MOST_REACHED], f"{len(others) - _MOST_REACHED:,} more steps"]
    named = [*others, *(f"hypothesis {code(step)}" for step in hypotheses)]
    return f"reaches {series(named, most=len(named))}" if named else ""


def _removal(old: Written, new: Written, name: str) -> str:
    added = (other for other in new.steps if other not in old.steps)
    same = next((other for other in added if canonical(new.steps[other]) == canonical(old.steps[name])), None)
    kind = "hypothesis " * (old.verb_of(name) == _HYPOTHESIS)
    return f"renamed {code(same)}" if same else f"{kind}removed"


def _study_changes(wording: Wording) -> Iterator[Change]:
    old, new = wording.old, wording.new
    hypotheses = [step for step in new.steps if new.verb_of(step) == _HYPOTHESIS]
    reaches = {"seed": "reaches every split, fold and interval that is drawn at random"}
    reaches["adjust"] = _reach(new, hypotheses)
    for setting in dict.fromkeys([*new.study, *old.study]):
        if details := list(wording.differences(old.study.get(setting), new.study.get(setting), setting)):
            yield Change(_sentence("`study()`", details, reaches.get(setting, "")))


def _grid_changes(wording: Wording) -> Iterator[Change]:
    old, new = wording.old, wording.new
    before, after = old.grid.get("axes", {}), new.grid.get("axes", {})
    for axis in dict.fromkeys([*after, *before]):
        subject = f"axis {code(quote_name(axis))}"
        if axis not in before:
            yield Change(f"{subject}: new, with {codes(after[axis])}", is_addition=True)
        elif axis not in after:
            yield Change(f"{subject}: removed")
        elif details := list(wording.list_differences(before[axis], after[axis], "")):
            primary = [f"the primary option is now {code(after[axis][0])}"] * (before[axis][0] != after[axis][0])
            yield Change(_sentence(subject, [*primary, *details], _reach(new, new.reached_by_axes([axis]))))
    # A new axis multiplies the cells, so they are compared on the options that both grids have.
    shared = {axis: set(before[axis]) & set(after[axis]) for axis in sorted(before) if axis in after}
    was, now = _cells_on(old, shared), _cells_on(new, shared)
    if was != now:
        designs = wording.differences(old.grid.get("design"), new.grid.get("design"), "design")
        moved = {"adds": now - was, "drops": was - now}
        details = [*designs, *(f"{verb} the cells {codes(sorted(cells))}" for verb, cells in moved.items() if cells)]
        yield Change(_sentence("grid", details, _reach(new, new.reached_by_axes(shared))))


def _cells_on(plan: Written, options: dict[str, set[str]]) -> set[str]:
    kept = (cell for cell in plan.cells if all(cell[axis] in labels for axis, labels in options.items()))
    return {", ".join(f"{axis}={cell[axis]}" for axis in options) for cell in kept}


def _with_bare_names_of(new: Written, old: Written) -> Written:
    def bare(plan: Written) -> dict[str, str]:
        named = {name: calls for name, calls in plan.steps.items() if name.partition(" ")[0] in _BARE}
        return {name: canonical(calls) for name, calls in named.items() if plan.verb_of(name) in _BARE}

    free, names = bare(new), {}
    for name, text in bare(old).items():
        if same := next((other for other in free if free[other] == text), None):
            names[name] = same
            del free[same]
    for name in (name for name in bare(old) if name not in names):
        alike = (other for other in free if new.verb_of(other) == old.verb_of(name))
        names[name] = next(alike, f"{name} (as it was)" if name in new.steps else name)
        free.pop(names[name], None)
    return replace(old, steps={names.get(name, name): calls for name, calls in old.steps.items()})
