"""The words for models, and for checking a measure."""

from collections.abc import Iterator

from ....dsl.expression import Column
from ....dsl.selection import is_split
from ....dsl.spec import TableNode
from ....dsl.values import Member, as_character
from ....dsl.verbs import models, validation
from ....dsl.verbs.sensitivity import Sensitivity
from .data import kept_together
from .say import Telling, say
from .words import code, codes, counted, each, number, quoted, series

_LEARNERS = {
    "lasso": "the lasso",
    "ridge": "ridge regression",
    "unpenalized": "unpenalised regression",
    "naive_bayes": "multinomial naive Bayes",
    "svm": "a linear support vector machine",
}
_METRICS = {"deviance": "deviance", "accuracy": "accuracy", "auc": "area under the ROC curve"}


@say.register
def _model(node: models.Model, telling: Telling) -> Iterator[str]:
    learner = _LEARNERS.get(node.learner.verb, code(node.learner.verb + "()"))
    if isinstance(node.learner, models.ElasticNet):
        learner = f"the elastic net, with a lasso share of {number(node.learner.mix)}"
    terms = [code(":".join(node.predictors[place].text for place in product)) for product in node.products]
    inputs = series(["the text"] * bool(node.features) + terms, most=40) or "a constant"
    yield f"predict {code(node.outcome)}{telling.within(node.data)} from {inputs}, using {learner}"
    if node.positive is not None:
        yield f"The positive class is {quoted(as_character(node.positive))}."
    for features in node.features:
        yield from say(features, telling)
    if isinstance(node.learner, models.Penalised) and node.features:
        yield from ["Only the text’s weights are penalised."] * bool(node.predictors)
        yield from ["The intercept is penalised too."] * node.learner.penalize_intercept
    yield from _tuning(node, telling)


def _tuning(node: models.Model, telling: Telling) -> Iterator[str]:
    learner, name = node.learner, code(node.tunes())
    given = learner.costs if isinstance(learner, models.Penalised | models.Svm) else None
    given = learner.lambdas or given if isinstance(learner, models.Penalised) else given
    folds = f"{node.tuning.folds}-fold cross-validation"
    if node.tunes() and not isinstance(given, Member) and len(given or ()) != 1:
        values = (
            f"{counted(len(given), 'value')} from {_rounded(min(given))} to {_rounded(max(given))}"
            if given
            else "100 values"
        )
        yield f"The penalty {name} is chosen among {values} by {_METRICS[node.metric]} in {folds}."
    else:
        if node.tunes() and isinstance(given, Member):
            yield f"The penalty {name} is the one chosen for {telling.name(given.step, 'the model above')}."
        elif node.tunes() and isinstance(given, tuple):
            yield f"The penalty {name} is fixed at {number(given[0])}."
        yield f"Training rows are predicted out of fold, by {folds}."
    rule = _folds(node) + ", and the vocabulary is learned within each fold" * bool(node.features) + "."
    earlier = telling.earlier((node.tuning, rule))
    yield f"Folds are assigned as {earlier}." if earlier else rule


def _rounded(penalty: float) -> str:
    return number(float(f"{penalty:.3g}"))


def _folds(node: models.Model) -> str:
    tuning = node.tuning
    if tuning.assign == "forward":
        return f"Each fold is predicted from the rows before it in {code(tuning.time)}"
    if tuning.assign == "sklearn":
        return "Folds are scikit-learn’s, without shuffling"
    group, parts = kept_together(node.data)
    group = f"rows with the same {codes(tuning.group)}" if tuning.group else group
    together = series(filter(None, ("repeated texts", parts, group)))
    return f"Folds are assigned by a seeded hash that keeps together {together}"


@say.register
def _predict(node: models.Predict, telling: Telling) -> Iterator[str]:
    yield f"add the predictions of {telling.name(node.model, 'this model')} as {code(node.prefix)}"
    yield "A row or a text that the model trained on gets its out-of-fold prediction."


@say.register
def _audit(node: models.Audit, telling: Telling) -> Iterator[str]:
    model = telling.name(node.model, "this model")
    yield f"check whether the {node.top:,} leading terms of {model} stand in for {codes(node.against, 'or')}"
    yield "A term is a proxy if that column’s fixed effects explain over half of its association with the outcome."


def _intervals(draws: int, cluster: Column | None, table: TableNode, telling: Telling) -> Iterator[str]:
    group, parts = kept_together(table)
    if cluster:
        rule = f"come from {draws:,} bootstrap draws of whole clusters of {code(cluster)}"
    elif group or parts:
        rule = f"come from {draws:,} bootstrap draws that keep together {group or parts}"
    else:
        rule = f"are Wilson’s for a share, and otherwise come from {draws:,} bootstrap draws of the rows"
    earlier = telling.earlier(rule)
    yield f"The intervals are computed as {earlier}." if earlier else f"The 95% intervals {rule}."


@say.register
def _validate(node: validation.Validate, telling: Telling) -> Iterator[str]:
    if isinstance(node.x, models.Model):
        what = f"the predictions of {telling.name(node.x, 'this model')} with {code(node.x.outcome)}"
    else:
        what = f"{code(node.estimate)} with {code(node.truth)}{telling.within(node.x)}"
    where = ", on the held-out rows and on the training rows apart" * is_split(node.data)
    yield f"compare {what}{where}"
    if node.by:
        yield f"Agreement is also measured for {each(node.by)}, with a test that the errors are alike in all."
    yield from _intervals(node.bootstrap, node.cluster, node.data, telling)


@say.register
def _compare(node: validation.Compare, telling: Telling) -> Iterator[str]:
    first, *others = (telling.name(model.value, code(model.name)) for model in node.models)
    clusters = f" of whole clusters of {code(node.cluster)}" * bool(node.cluster)
    yield (
        f"measure the gain of {series(others)} over {first} on the rows that they share, "
        f"with a paired bootstrap of {node.bootstrap:,} draws{clusters}"
    )


@say.register
def _reliability(node: validation.Reliability, telling: Telling) -> Iterator[str]:
    coders = f"the coders {codes(node.coders)}{telling.within(node.table)}"
    yield f"measure the agreement of {coders} by Krippendorff’s alpha for {node.level} data"


@say.register
def _coding_sample(node: validation.CodingSample, telling: Telling) -> Iterator[str]:
    strata = f", in proportion to the strata of {codes(node.strata)}" if node.strata else ""
    yield f"draw {counted(node.n, 'row')} at random to be coded by hand{strata}"
    if is_split(node.table):
        yield "That number is of training rows, where the table has any; held-out rows are drawn at the same rates."


@say.register
def _sensitivity(node: Sensitivity, telling: Telling) -> Iterator[str]:
    yield (
        f"measure how far each choice of preprocessing reorders the distances between documents"
        f"{telling.within(node.data)}, by Denny and Spirling’s preText on the {node.pairs:,} pairs that move most"
    )
    yield from say(node.features, telling)
