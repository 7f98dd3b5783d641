"""The first screen: the question, the registration, the verdicts, and what should worry the author."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...dsl.grid import Cell
from ...dsl.plan import Plan
from ...dsl.seal import seal_of
from ...dsl.verbs.hypotheses import Hypothesis
from ..engine.findings import StepResult
from .found import Found
from .prose.inference import claim
from .prose.say import Telling
from .prose.words import code, codes, series
from .tabulate import interval, p_value, typeset

if TYPE_CHECKING:
    from ..registry.standing import Standing

_MOST_WORRIES = 30
_MOST_KINDS = 5
_NUMBER = re.compile(r"(?<![\w`])\d[\d.,e-]*")
_STATES = {"draft": "Draft", "registered": "Registered", "deviating": "Deviating"}


@dataclass(frozen=True)
class Verdict:
    word: str
    claim: str
    evidence: str
    exploratory: bool


@dataclass(frozen=True)
class Opening:
    title: str
    authors: str
    question: str
    state: str
    standing: str
    history: Sequence[str]
    exploratory: bool
    verdicts: Sequence[Verdict]
    worries: Sequence[str]


def opening_of(plan: Plan, steps: Sequence[Found], standing: Standing, untitled: str) -> Opening:
    study, exploratory = plan.study, standing.unblinded
    worries = [*standing.worries, *(worry for found in steps for worry in worries_of(found.results))]
    if len(worries) > _MOST_WORRIES:
        worries[_MOST_WORRIES:] = [f"There are {len(worries) - _MOST_WORRIES:,} more; `textspec run` prints them all."]
    return Opening(
        study.title or untitled,
        series(study.authors or (), most=100),
        study.question or "",
        _STATES[standing.state] + ", unblinded" * exploratory,
        " ".join(_standing(plan, steps, standing)),
        standing.history,
        exploratory,
        [
            verdict_of(found, found.node, exploratory or found.exploratory)
            for found in steps
            if isinstance(found.node, Hypothesis)
        ],
        worries,
    )


def _standing(plan: Plan, steps: Sequence[Found], standing: Standing) -> Iterator[str]:
    yield {
        "draft": "This study is not registered.",
        "registered": "The plan and the data match the registration.",
        "deviating": "The plan or the data no longer match the registration.",
    }[standing.state]
    if standing.unblinded:
        yield "All its results are exploratory."
    if standing.sealed and seal_of(plan):
        command = "register" if standing.state == "draft" else "amend"
        yield f"Sealed until `textspec {command}`: {what_is_sealed(plan, steps)}."
    if waiting := [found.step.name for found in steps if found.primary.state == "waiting"]:
        yield f"Waiting for pending data: {codes(waiting)}."


def what_is_sealed(plan: Plan, steps: Sequence[Found]) -> str:
    seal = seal_of(plan)
    sealed = [found for found in steps if found.primary.state == "sealed"]
    feeding = [found.step.name for found in sealed if found.node in seal.way]
    rows = "the held-out rows" + f" (with {codes(feeding)}, from which they are made)" * bool(feeding)
    return series([rows] * bool(seal.holdouts) + [code(f.step.name) for f in sealed if f.node not in seal.way])


def verdict_of(found: Found, node: Hypothesis, exploratory: bool) -> Verdict:
    p, supported, curve = found.figure("p"), found.figure("supported"), found.exhibit("specification_curve")
    evidence = f"The claim is that {claim(node, Telling())}."
    if not (p and supported and curve):
        word = "No result" if found.primary.state == "done" else found.primary.state.capitalize()
        return Verdict(word, node.statement, evidence, exploratory)
    primary = curve.records()[0]
    estimate = f"{typeset(primary['estimate'])} {interval(primary['low'], primary['high'])}".strip()
    evidence += f" The estimate is {estimate}; adjusted {_p(p.value)}."
    if share := found.figure("share_supported"):
        joint, cells = found.figure("joint_p"), share.n or 0
        evidence += f" Supported in {round((share.value or 0) * cells):,} of {cells:,} cells"
        evidence += f"; joint {_p(joint.value)}." if joint else "."
    return Verdict("Supported" if supported.value else "Not supported", node.statement, evidence, exploratory)


def _p(p: float | None) -> str:
    return f"p = {p_value(p)}".replace("= <", "<")


def worries_of(results: Sequence[StepResult]) -> Iterator[str]:
    """One step's warnings, and the cells in which it failed."""
    primary, name = results[0], code(results[0].step)
    yield from (f"{name}: {note.text}" for note in primary.notes if note.warning)
    known = {_kind(note.text) for note in primary.notes if note.warning}
    warnings = ((result.cell, note.text) for result in results for note in result.notes if note.warning)
    yield from _by_kind(f"{name},", ((cell, text) for cell, text in warnings if _kind(text) not in known))
    yield from _by_kind(f"{name} failed", ((r.cell, r.failure) for r in results if r.state == "failed"))


def _kind(text: str) -> str:
    """A warning with other numbers in it is no news."""
    return _NUMBER.sub("", text)


def _by_kind(subject: str, messages: Iterable[tuple[Cell, str]]) -> Iterator[str]:
    kinds: dict[str, list[tuple[Cell, str]]] = {}
    for cell, text in messages:
        kinds.setdefault(_kind(text), []).append((cell, text))
    groups = list(kinds.values())
    for group in groups[:_MOST_KINDS]:
        yield f"{subject} in {_cells(group)}: {group[0][1]}"
    if rest := [message for group in groups[_MOST_KINDS:] for message in group]:
        yield f"{subject} in {_cells(rest)}, among other messages: {rest[0][1]}"


def _cells(messages: Sequence[tuple[Cell, str]]) -> str:
    others = len({cell for cell, _ in messages}) - 1
    return f"the cell {messages[0][0].label}" + f" (and {others:,} more)" * bool(others)
