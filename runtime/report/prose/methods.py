"""A whole plan in sentences: for the report's methods, and in the future tense for a pre-registration."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....dsl.grid import PRIMARY
from ....dsl.plan import Plan, Step
from ....dsl.spec import Node, TableNode

# Each of these gives `say()` the words for its verbs.
from . import data, inference, models, text  # noqa: F401
from .say import Telling, say
from .stages import Stage, own_stage, stages_of
from .words import code

TOPICS = ("data", "measures", "analysis", "hypotheses", "grid")
_TOPIC_OF = {
    Stage.DATA: "data",
    Stage.MEASURES: "measures",
    Stage.VALIDATION: "analysis",
    Stage.REGRESSION: "analysis",
    Stage.HYPOTHESES: "hypotheses",
}
_LONGEST_JOINED = 190
_LONGEST_PARAGRAPH = 900


@dataclass(frozen=True)
class Passage:
    """`step` is empty for what concerns the whole study. `text` marks names with `backticks`."""

    topic: str
    step: str
    text: str


def passages(plan: Plan, future: bool = False) -> list[Passage]:
    """They describe the primary cell, and come in the order of `TOPICS` and then of the study."""
    we, stages, telling = "we will" if future else "we", stages_of(plan), Telling()
    steps = (step for step in plan.steps.values() if step.nodes and not step.nodes[PRIMARY].stands_alone)
    parts = [(topic, step.name, nodes) for step in steps for topic, nodes in _by_topic(step, stages)]
    told, begun = [], set()
    for topic, name, nodes in sorted(parts, key=lambda part: TOPICS.index(part[0])):
        telling.step = name
        if nodes[-1].origin.step not in ("", name):
            told.append(Passage(topic, name, f"{code(name)} is another name for {code(nodes[-1].origin.step)}."))
            continue
        lead = f"For {code(name)}, {we}" + " then" * (name in begun)
        pieces = [piece for node in nodes for piece in (*_start(node, telling), *say(node, telling))]
        told.append(Passage(topic, name, _sentences(pieces, we, lead)))
        begun.add(name)
    told.append(Passage("analysis", "", f"Every random choice derives from the seed {plan.study.seed}."))
    told.append(Passage("hypotheses", "", _sentences(inference.adjustment(plan), we)))
    told.append(Passage("grid", "", _sentences(inference.grid(plan), we)))
    return sorted((passage for passage in told if passage.text), key=lambda passage: TOPICS.index(passage.topic))


def paragraphs(plan: Plan) -> Iterator[str]:
    for _, group in itertools.groupby(passages(plan), key=lambda passage: passage.topic):
        paragraph = ""
        for passage in group:
            if paragraph and passage.step and len(paragraph + passage.text) > _LONGEST_PARAGRAPH:
                yield paragraph
                paragraph = ""
            paragraph = f"{paragraph} {passage.text}".lstrip()
        yield paragraph


def _by_topic(step: Step, stages: Mapping[Node, Stage]) -> Iterator[tuple[str, list[Node]]]:
    """A pipe that reads, scores and validates is told in three places. Mere tidying goes with what it leads to."""
    own, waiting = step.own_nodes(PRIMARY), []
    for topic in TOPICS:
        waiting += [node for node in own if _TOPIC_OF[stages[node]] == topic]
        if any(node == own[-1] or own_stage(node) != Stage.DATA or node.files() or not node.inputs for node in waiting):
            yield topic, waiting
            waiting = []


def _start(node: Node, telling: Telling) -> Sequence[str]:
    """Where a pipe begins with an earlier step. Other verbs name their own inputs."""
    given = node.tables()[:1] if isinstance(node, TableNode) and node.verb not in ("bind_rows", "tidy") else []
    return [f"start from {telling.name(table)}" for table in given if table.origin.step]


def _sentences(pieces: Iterable[str], we: str, lead: str = "") -> str:
    """Actions get their subject, and two short ones in a row share it."""
    sentences: list[str] = []
    may_join = False
    for piece in pieces:
        if not piece[0].islower():
            sentences.append(piece)
            may_join = False
        elif may_join and len(sentences[-1] + piece) < _LONGEST_JOINED:
            sentences[-1] = f"{sentences[-1][:-1]}, and {piece}."
            may_join = False
        else:
            subject = lead if lead and not sentences else we.capitalize() + " then" * bool(lead)
            sentences.append(f"{subject} {piece}.")
            may_join = True
    return " ".join(sentences)
