"""The part of a paper in which each step belongs."""

from enum import IntEnum

from ....dsl.plan import Plan
from ....dsl.spec import Node
from ....dsl.word_lists import DictionaryNode


class Stage(IntEnum):
    DATA = 0
    MEASURES = 1
    VALIDATION = 2
    REGRESSION = 3
    HYPOTHESES = 4


_STAGES = {
    **dict.fromkeys(("score", "kwic", "dtm", "keyness", "index", "model", "predict"), Stage.MEASURES),
    **dict.fromkeys(("validate", "compare", "reliability", "audit", "sensitivity"), Stage.VALIDATION),
    "regress": Stage.REGRESSION,
    "hypothesis": Stage.HYPOTHESES,
}


def own_stage(node: Node) -> Stage:
    return Stage.MEASURES if isinstance(node, DictionaryNode) else _STAGES.get(node.verb, Stage.DATA)


def stages_of(plan: Plan) -> dict[Node, Stage]:
    """No node comes before what it is computed from."""
    stages: dict[Node, Stage] = {}
    for node in plan.nodes:
        stages[node] = max([own_stage(node), *(stages[given] for given in node.inputs)])
    return stages
