"""The words for models, and for checking a measure."""

from collections.abc import Iterator

from ....dsl.expression import Column
from ....dsl.selection import is_split
from ....dsl.values import Member, as_character
from ....dsl.verbs import models, validation
from ....dsl.verbs.sensitivity import Sensitivity
from .say import Telling, say
from .words import code, codes, counted, number, quoted, series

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
    inputs = series(["the text"] * bool(node.features) + [code(term) for term in node.predictors], most=40)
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
    if earlier := telling.earlier((node.tuning, bool(node.features))):
        yield f"Folds are assigned as {earlier}."
    else:
        yield _folds(node.tuning) + ", and the vocabulary is learned within each fold" * bool(node.features) + "."


def _rounded(penalty: float) -> str:
    return number(float(f"{penalty:.3g}"))


def _folds(tuning: models.CrossValidation) -> str:
    if tuning.assign == "forward":
        return f"Each fold is predicted from the rows before it in {code(tuning.time)}"
    if tuning.assign == "sklearn":
        return "Folds are scikit-learn’s, without shuffling"
    together = f"rows with the same {codes(tuning.group)}" if tuning.group else "repeated texts"
    return f"Folds are assigned by a seeded hash that keeps {together} together"


@say.register
def _predict(node: models.Predict, telling: Telling) -> Iterator[str]:
    yield f"add the predictions of {telling.name(node.model, 'this model')} as {code(node.prefix)}"
    yield "A row or a text that the model trained on gets its out-of-fold prediction."


@say.register
def _audit(node: models.Audit, telling: Telling) -> Iterator[str]:
    model = telling.name(node.model, "this model")
    yield f"check whether the {node.top:,} leading terms of {model} stand in for {codes(node.against, 'or')}"
    yield "A term is a proxy if that column’s fixed effects explain over half of its association with the outcome."


def _intervals(draws: int, cluster: Column | None, telling: Telling) -> Iterator[str]:
    if earlier := telling.earlier((draws, cluster)):
        yield f"The intervals are computed as {earlier}."
    elif cluster:
        yield f"The 95% intervals come from {draws:,} bootstrap draws of whole clusters of {code(cluster)}."
    else:
        yield (
            f"The 95% intervals are Wilson’s for a share of independent rows, and otherwise come from {draws:,} "
            "bootstrap draws, which keep a document’s sentences or a held-out group together."
        )


@say.register
def _validate(node: validation.Validate, telling: Telling) -> Iterator[str]:
    if isinstance(node.x, models.Model):
        what = f"the predictions of {telling.name(node.x, 'this model')} with {code(node.x.outcome)}"
    else:
        what = f"{code(node.estimate)} with {code(node.truth)}{telling.within(node.x)}"
    where = ", on the held-out rows and on the training rows apart" * is_split(node.data)
    yield f"compare {what}{where}"
    if node.by:
        yield f"Agreement is also measured for each {codes(node.by)}, with a test that the errors are alike in all."
    yield from _intervals(node.bootstrap, node.cluster, telling)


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


@say.register
def _sensitivity(node: Sensitivity, telling: Telling) -> Iterator[str]:
    yield (
        f"measure how far each choice of preprocessing reorders the distances between documents"
        f"{telling.within(node.data)}, by Denny and Spirling’s preText on the {node.pairs:,} pairs that move most"
    )
    yield from say(node.features, telling)
