"""Verbs that learn a measure from labelled rows, apply it, and look into it."""

from ..column_kinds import Columns, FormulaOf, OneColumn
from ..expression import Column, Expr, Formula
from ..kinds import Choice, Either, Flag, Instance, Number, Result, Several, Text, Whole
from ..selection import protect
from ..shape import ColumnError, Shape, Shapes
from ..spec import Node, Spec, TableNode, arg, lineage, optional, verb
from ..terms import Terms, expand
from ..values import Member
from .cleaning import Split
from .represent import Features
from .tables import Count, Summarise

_MOST_PENALTIES = 1000
_PENALTIES = Several(Number(least=1e-30, most=1e30, hint="for no penalty, use `unpenalized()`"))


class Learner(Spec):
    noun = "a learner, such as `lasso()`"

    def tunes(self) -> str:
        """The name under which a model reports the penalty that it chose, if there is one."""
        return ""


class Penalised(Learner):
    lambdas: tuple[float, ...] | Member | None = optional(
        Either(_PENALTIES, Result()),
        "The penalty's weight beside the mean loss (`alpha` in scikit-learn's `ElasticNet`): one value, several to "
        "choose from, or another model's choice, as in `wording$lambda`.",
        name="lambda",
    )
    costs: tuple[float, ...] | Member | None = optional(
        Either(_PENALTIES, Result()),
        "Instead of `lambda`, the summed loss's weight beside the penalty, as in scikit-learn's `LogisticRegression`.",
        name="C",
    )
    penalize_intercept: bool = arg(Flag(), "Whether the intercept is penalised too, as liblinear does.", "FALSE")

    def tunes(self) -> str:
        return "lambda" if self.costs is None else "C"

    def check(self) -> None:
        if self.lambdas is not None and self.costs is not None:
            self.fail("give `lambda` or `C`, not both", "they are two scales for one penalty", at="C")
        _check_penalties(self, self.lambdas or self.costs)


def _check_penalties(learner: Learner, penalties: tuple[float, ...] | Member | None) -> None:
    name = learner.tunes()
    if isinstance(penalties, tuple) and len(penalties) > _MOST_PENALTIES:
        learner.fail(f"`{name}` has over {_MOST_PENALTIES:,} values, which is the limit", "100 are plenty", at=name)
    if isinstance(penalties, Member):
        offered = penalties.step.tunes() if isinstance(penalties.step, Model) else ""
        if not offered:
            learner.fail("that step chooses no penalty", "name a model of text with a penalised learner", at=name)
        if not offered == penalties.name == name:
            learner.fail(f"that model chooses `{offered}`", f"write `{offered} = ...${offered}`", at=name)


@verb("lasso")
class Lasso(Penalised):
    """Least squares or logistic regression that penalises the sum of the weights' sizes, and so keeps few terms.

    With neither `lambda` nor `C`, `cv()` chooses from a path of 100 values of `lambda`, which goes on while its
    weakest is the best. No feature is standardised, and columns that are not text are never penalised.
    """


@verb("ridge")
class Ridge(Penalised):
    """As `lasso()`, but it penalises half the sum of the squared weights, and so keeps every term."""


class _Mixed(Learner):
    mix: float = arg(Number(least=0, most=1), "The lasso's share of the penalty: glmnet's `alpha`.", "0.5")


@verb("elastic_net")
class ElasticNet(Penalised, _Mixed):
    """A mixture of the penalties of `lasso()` and `ridge()`, which keeps terms that go together."""


@verb("unpenalized")
class Unpenalized(Learner):
    """Ordinary least squares or logistic regression. It needs more rows than features."""


@verb("naive_bayes")
class NaiveBayes(Learner):
    """scikit-learn's `MultinomialNB()`, on all classes at once. A column is treated as one more count."""


@verb("svm")
class Svm(Learner):
    """scikit-learn's `LinearSVC`. It gives scores, not probabilities, and penalises columns as it does terms."""

    costs: tuple[float, ...] | Member = arg(
        Either(_PENALTIES, Result()), "The summed loss's weight: one value, or several to choose from.", "1", name="C"
    )

    def tunes(self) -> str:
        return "C"

    def check(self) -> None:
        _check_penalties(self, self.costs)


@verb("cv")
class CrossValidation(Spec):
    """How a model chooses its penalty, and predicts its own training rows without having seen them.

    Vocabulary and idf are learned inside each fold. A tie between penalties goes to the stronger.
    """

    noun = "a cross-validation, made by `cv()`"

    folds: int = arg(Whole(least=2, most=1000), "The number of folds.", "5")
    metric: str | None = optional(
        Choice("deviance", "accuracy", "auc"),
        "What the penalty is chosen by. By default deviance, which for a number is the mean squared error; for "
        "`svm()`, accuracy.",
    )
    assign: str = arg(
        Choice("hash", "sklearn", "forward"),
        '`"hash"` deals out documents by a seeded hash, class by class; no fold learns from a text, a document or a '
        'group that it predicts. `"sklearn"` is unshuffled `KFold` or `StratifiedKFold`. `"forward"` predicts each '
        "period from those before it, less any copies of its texts.",
        '"hash"',
    )
    group: tuple[Column, ...] | None = optional(
        Columns(), "Rows with the same value share a fold. By default, the `group` of `holdout()`."
    )
    time: Column | None = optional(OneColumn(), 'The number or date that orders the rows, for `assign = "forward"`.')

    def check(self) -> None:
        if self.assign == "forward" and self.time is None:
            self.fail('`assign = "forward"` needs `time`', "name the column, as in `time = year`", at="assign")
        if self.assign != "forward" and self.time is not None:
            self.fail("`time` orders forward folds only", 'add `assign = "forward"`', at="time")
        if self.assign != "hash" and self.group is not None:
            self.fail(f'`assign = "{self.assign}"` takes no `group`', "leave one of the two out", at="group")


@verb("model")
class Model(Node):
    """Learns an outcome from text, columns or both, on the rows that are not held out and have the outcome.

    A number is regressed. Text, a logical or a `factor()` is classified, each class against the rest if there are over
    two. It reports `features`, `kept` (those with a weight), `lambda` or `C`, `cv_<metric>`, `intercept`, and
    `leak_share`: the share of training documents that spell out their own outcome.
    """

    noun = "a model"
    tidy_columns = ("term", "class", "weight", "source")

    formula: Formula = arg(
        FormulaOf(Features), "The outcome, and a sum of `counts()`, `tfidf()`, and columns as in `regress()`."
    )
    data: TableNode = arg(Instance(TableNode), "The table; a corpus, if the formula has text.")
    learner: Learner = arg(Instance(Learner, "call it, as in `lasso()`"), "How the weights are found.", "lasso()")
    tuning: CrossValidation = arg(Instance(CrossValidation), "The cross-validation.", "cv()")
    positive: str | float | bool | None = optional(
        Either(Text(), Either(Number(), Flag())),
        "Of two classes, the one that a positive weight speaks for. By default the later in sorted order.",
    )

    @property
    def outcome(self) -> Expr:
        assert self.formula.outcome is not None
        return self.formula.outcome

    @property
    def features(self) -> tuple[Features, ...]:
        return tuple(dict.fromkeys(term for term in self.formula.terms if isinstance(term, Features)))

    @property
    def _column_terms(self) -> Terms:
        return expand(term for term in self.formula.terms if isinstance(term, Expr))

    @property
    def predictors(self) -> tuple[Expr, ...]:
        return tuple(self._column_terms.variables)

    @property
    def products(self) -> tuple[tuple[int, ...], ...]:
        """For each term that is not text, the places of the `predictors` that it multiplies."""
        predictors = self.predictors
        return tuple(tuple(map(predictors.index, term)) for term in self._column_terms.terms)

    @property
    def metric(self) -> str:
        return self.tuning.metric or ("accuracy" if isinstance(self.learner, Svm) else "deviance")

    def tunes(self) -> str:
        """As `Learner.tunes`. With no text, a penalised learner has nothing to penalise."""
        return "" if isinstance(self.learner, Penalised) and not self.features else self.learner.tunes()

    def check(self) -> None:
        if self.formula.fixed_effects:
            self.fail("a model's formula has no `|`", "add each effect as a term: `+ factor(year)`", at="formula")
        if not self._column_terms.intercept:
            self.fail("a model always has an intercept", "remove the `0` or the `- 1`", at="formula")
        if isinstance(self.learner, NaiveBayes | Svm) and not (self.features or self.predictors):
            self.fail("the formula has no term", "add features, such as `tfidf()`, or a column", at="formula")
        for term in self.predictors:
            self._check_predictor(term)
        if isinstance(self.learner, Svm) and self.metric == "deviance":
            self.fail("`svm()` gives no probabilities, so it has no deviance", 'use "accuracy" or "auc"', at="tuning")

    def _check_predictor(self, term: Expr) -> None:
        if not term.columns():
            self.fail(f"the term `{term.text}` names no column", "remove the term", at="formula")
        if term == self.outcome:
            self.fail(f"`{term.text}` is both the outcome and a predictor", "remove the term", at="formula")
        if pooled := term.pooling():
            cause = f"`{pooled.function}()` in a formula would mean something else in each table that is predicted"
            self.fail(cause, "make the column with `mutate()` first", at="formula")

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.data).require(self.outcome, *self.tuning.find(Expr))
        try:
            self.require_predictors(shapes.of(self.data))
        except ColumnError as error:
            if all(len(places) == 1 for places in self.products):
                raise
            hint = f"`*` and `:` cross columns only, so add features with `+`; {error.hint}"
            raise ColumnError(error.cause, hint, error.span) from error
        for term in self.predictors:
            if isinstance(term, Column) and term.name == shapes.of(self.data).text:
                hint = "write `tfidf()` or `counts()` in its place: they read the corpus's text"
                raise ColumnError(f"`{term.name}` is the text, so each document would be a category", hint, term.span)

    def require_predictors(self, shape: Shape) -> None:
        shape.require(*self.predictors)
        if self.features:
            shape.require_text()


@verb("predict")
class Predict(TableNode):
    """Adds a model's prediction, on its formula's scale, and a probability for each class as `.pred_<class>`.

    A row that the model trained on, or a training text met again, is predicted by the fold that did not see it. It
    reports `overlap`, the share of rows with such a text. `svm()` gives `.pred_score_<class>` instead of probabilities.
    """

    data: TableNode = arg(Instance(TableNode), "A table with the model's columns; a corpus, if it reads text.")
    model: Model = arg(Instance(Model), "The model.")
    prefix: str = arg(Text(), "The name of the prediction, and the start of the probabilities' names.", '".pred"')

    @property
    def cuts_alike(self) -> bool:
        """Whether a part's number means the same here as in the model's table."""
        own, models = (
            {each for each in lineage(end) if isinstance(each, Split)} for end in (self.data, self.model.data)
        )
        return own == models

    @property
    def groups_alike(self) -> bool:
        """Summaries of different tables have other rows, though their keys, and so their ids, are equal."""
        own, models = _summarised(self.data), _summarised(self.model.data)
        return own is None or models is None or own == models

    def check(self) -> None:
        if not self.prefix.strip():
            self.fail("`prefix` is empty", 'give a name, such as `prefix = "stance"`', at="prefix")
        protect(self.data, self.span_of("prefix"), [self.prefix])

    def check_columns(self, shapes: Shapes) -> None:
        self.model.require_predictors(shapes.of(self.data))

    def shape(self, shapes: Shapes) -> Shape:
        given = shapes.of(self.data)
        self.require_free(self.prefix, given)
        # Only a run can tell the classes.
        return Shape((*given.columns, self.prefix), given.text, open=True)

    def require_free(self, name: str, shape: Shape) -> None:
        if name in shape.columns:
            raise ColumnError(f"there is a column `{name}` already", "choose another `prefix`", self.span_of("prefix"))


def _summarised(table: TableNode) -> TableNode | None:
    """The table whose groups are the rows of this one, if they are groups."""
    while given := table.tables():
        if isinstance(table, Summarise | Count):
            return given[0]
        table = given[0]
    return None


@verb("audit")
class Audit(Node):
    """Finds leading terms that only stand in for a column, as a word may for a year.

    On the training rows, b is the slope of the outcome on a term's presence, and b′ that slope given the column's fixed
    effects. It reports `explained` = 1 − b′/b for each column and term, and `proxies`, the terms over one half.
    """

    noun = "an audit"

    model: Model = arg(Instance(Model), "A model that reads text.")
    against: tuple[Column, ...] = arg(Columns(), "Columns of the model's table, each taken as categories.")
    top: int = arg(
        Whole(least=1, most=10_000), "How many terms: those with the largest |weight| × standard deviation.", "50"
    )

    def check(self) -> None:
        if not self.model.features:
            self.fail("this model reads no text, so it has no term to audit", at="model")

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.model.data).require(*self.against)
