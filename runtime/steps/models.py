"""The functions of the verbs that learn a measure, apply it, and look into it."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from ...dsl.diagnostics import listing
from ...dsl.expression import Column
from ...dsl.values import Member, as_character
from ...dsl.verbs import models as verbs
from ..data.expressions.evaluate import evaluate
from ..data.expressions.types import as_texts
from ..data.splitting import Hashes
from ..data.table import HIDDEN, ROW_ID, Table, first_appearance
from ..engine.functions import runs, tidies
from ..engine.run import Run
from ..errors import DataError
from ..measure.models import remarks
from ..measure.models.audit import PROXY, explained
from ..measure.models.design import Predictors, Rows, finite
from ..measure.models.exhibits import exhibits_of, presence
from ..measure.models.fitting import Task, train
from ..measure.models.folds import Fold, share_met_before
from ..measure.models.learners import Learner
from ..measure.models.model import NEW_ROW, NO_FOLD, Model, Scorer, best_guess, folds_by_id, score_rows
from ..measure.models.outcomes import Target, blank_as_missing, code_outcome
from ..measure.models.predictions import Predictions
from ..measure.models.sample import Folding, make_folds, ties_of
from ..measure.models.texts import EMPTY_TEXT, count_spelled_out, hash_texts
from ..outcome import Exhibit, Figure, Note, Outcome
from ..represent.counts import count
from .represent import counts_of, document_ids, token_rules, vocabulary_notes, weighting_of


@runs(verbs.Model)
def model(node: verbs.Model, run: Run) -> Outcome:
    table = run.table(node.data)
    outcome = blank_as_missing(finite(evaluate(node.outcome, table), "outcome"))
    columns = _columns(node, table)
    rows, notes = _training_rows(table, outcome, columns)
    target = code_outcome(outcome.gather(rows), None if node.positive is None else as_character(node.positive))
    learner = _learner(node, target, run)
    texts = run.shared("text hashes", [node.data], lambda: _text_hashes(table))
    # Cells that differ only in their features or learner have the same training rows.
    sample = [node.data, node.outcome, node.predictors]
    folding = [sample, node.tuning, bool(node.features)]
    folds = run.shared("folds", folding, lambda: _folds(node, table.take(rows), texts[rows], target, run))
    predictors = Predictors(columns, tuple(counts_of(node.data, features, run) for features in node.features))
    weightings = tuple(map(weighting_of, node.features))
    task = Task(predictors, weightings, rows, target.values, target.classes, learner, node.metric, node.products)
    training = train(task, folds, node.tuning.assign != "sklearn", run.map)

    fold_of_row = np.full(table.height, NEW_ROW)
    fold_of_row[rows] = NO_FOLD
    for number, fold in enumerate(folds):
        fold_of_row[rows[fold.predicts]] = number
    scores = score_rows(training, predictors, fold_of_row)
    predictions = Predictions(
        truth=as_texts(outcome) if target.classes else outcome.cast(pl.Float64),
        predicted=best_guess(scores, target.classes),
        scores=scores if target.classes else None,
        are_probabilities=task.link != "margin",
        classes=target.classes,
        positive=target.positive,
        seen=np.isin(texts, texts[rows]) if node.features else None,
    )
    memory = table.frame.select(ROW_ID).with_columns(text=texts, fold=fold_of_row)[rows]
    fitted = Model(training, target, rows, memory, predictions)

    figures = list(_figures(node, fitted))
    if node.features:
        share, source = run.shared("leak share", sample, lambda: _leak_share(node, table.take(rows)))
        figures.append(Figure("leak_share", share, n=len(rows)))
        notes += remarks.on_leaks(share, source)
        notes += _on_repeats(folds, table.take(rows), texts[rows]) if node.tuning.assign == "sklearn" else []
    notes += [*remarks.on_the_fit(task, training), *remarks.on_new_levels(training.final.design, columns)]
    notes += [note for features in node.features for note in vocabulary_notes(node.data, features, run)]
    return Outcome(fitted, figures, notes, exhibits_of(fitted, predictors.counts, partial(_documents, table)))


@tidies(verbs.Model)
def tidy_model(node: verbs.Model, run: Run) -> pl.DataFrame:
    fitted: Model = run.value(node)
    names = [features.verb for features in node.features]
    names = [f"{name} {place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
    sources = pl.Series(["column"] * len(node.products) + names)
    source_of_feature = np.repeat(np.arange(len(sources)), fitted.training.final.design.widths)
    weights = fitted.coefficients().sort("code", "weight", descending=[False, True], maintain_order=True)
    return weights.select("term", "class", "weight", source=sources.gather(source_of_feature[weights["feature"]]))


@runs(verbs.Predict)
def predict(node: verbs.Predict, run: Run) -> Outcome:
    table, features = run.table(node.data), node.model.features
    fitted: Model = run.value(node.model)
    classes, design = fitted.target.classes, fitted.training.final.design
    middle = "_" if fitted.predictions.are_probabilities else "_score_"
    names = [node.prefix, *(node.prefix + middle + name for name in classes)]
    for name in names:
        node.require_free(name, table.shape)

    columns = _columns(node.model, table)
    given = [table.frame[table.shape.require_text()]] if features else []
    met = fitted.memory if node.groups_alike else fitted.memory.clear()
    given += [*columns, folds_by_id(met, table.frame.select(ROW_ID), node.cuts_alike)]
    inputs = pl.DataFrame([column.alias(f"{HIDDEN}{place}") for place, column in enumerate(given)])
    scorer = Scorer.of(fitted, [partial(count, rules=token_rules(each.tokenizer)) for each in features])
    scored = table.with_frame(inputs).compute(inputs.columns, scorer)
    scores, folds = scored.drop("seen", "fold").to_numpy(), scored["fold"].to_numpy()
    made = [fitted.target.typed(best_guess(scores, classes))]
    made += [pl.Series(column, nan_to_null=True) for column in scores.T] if classes else []

    counted = {
        "Rows that were met in training, and so are predicted out of fold": folds >= 0,
        "Rows with no prediction, as they are from the earliest period and every fold saw them": folds == NO_FOLD,
        "Rows with no prediction, as a column of the model is missing": np.isnan(scores[:, 0]) & (folds != NO_FOLD),
    }
    notes = [Note(f"{text}: {rows.sum():,}.") for text, rows in counted.items() if rows.any()]
    overlap = scored["seen"].to_numpy() if features else folds != NEW_ROW
    return Outcome(
        table.with_columns(column.alias(name) for column, name in zip(made, names, strict=True)),
        [Figure("overlap", overlap.mean() if table.height else None, n=table.height)],
        [*notes, *remarks.on_new_levels(design, columns)],
    )


@runs(verbs.Audit)
def audit(node: verbs.Audit, run: Run) -> Outcome:
    fitted: Model = run.value(node.model)
    training = run.table(node.model.data).take(fitted.rows)
    terms = fitted.leading_terms().unique("term", maintain_order=True).head(node.top)
    counts = [counts_of(node.model.data, features, run) for features in node.model.features]
    found = presence(fitted, counts, terms["feature"])
    figures, notes, shown = [], [], []
    for column in node.against:
        known, groups = _audit_groups(training, column)
        shares = np.empty(terms.height)
        for code in terms["code"].unique():
            own = (terms["code"] == code).to_numpy()
            outcome = fitted.target.values == code if fitted.target.classes else fitted.target.values
            shares[own] = explained(found[:, own][known], outcome[known].astype(np.float64), groups)
        audited = terms.select("term", "weight", explained=pl.Series(shares, nan_to_null=True))
        proxies = audited.filter(pl.col("explained") > PROXY).sort("explained", descending=True, maintain_order=True)
        group = (("column", column.name),)
        figures.append(Figure("proxies", proxies.height, group, n=terms.height))
        for term, _, share in audited.iter_rows():
            figures.append(Figure("explained", share, (*group, ("term", term)), n=len(groups)))
        if proxies.height:
            text = f"{proxies.height} of the {terms.height} leading terms mostly stand in for `{column.name}`"
            notes.append(Note(f"{text}: {listing(proxies['term'])}.", warning=True))
        shown.append(proxies.select(pl.lit(column.name).alias("column"), pl.all()))
    return Outcome(None, figures, notes, [Exhibit.of("proxies", pl.concat(shown))])


def _audit_groups(training: Table, column: Column) -> tuple[Rows, Rows]:
    """The rows in which the column is not missing, and a number for its value in each."""
    values = evaluate(column, training)
    known = np.flatnonzero(values.is_not_null().to_numpy())
    if 2 * values.drop_nulls().n_unique() > len(known) or not len(known):
        cause = f"`{column.name}` has too few rows for each of its values to have a fixed effect"
        raise DataError(cause, "audit against a coarser column, such as its `year()` or `ntile()`", span=column.span)
    return known, first_appearance(values.gather(known).to_frame())


def _columns(node: verbs.Model, table: Table) -> tuple[pl.Series, ...]:
    return tuple(finite(evaluate(term, table), "predictor") for term in node.predictors)


def _training_rows(table: Table, outcome: pl.Series, columns: tuple[pl.Series, ...]) -> tuple[Rows, list[Note]]:
    held_out = table.held_out()
    usable, notes = np.ones(table.height, np.bool_) if held_out is None else ~held_out, []
    if not usable.any():
        raise DataError("the model has no row to learn from", "check the filters and the `holdout()` before it")
    for column in (outcome, *columns):
        if lacking := int((usable & column.is_null().to_numpy()).sum()):
            text = f"Rows that are not trained on, as `{column.name}` is missing: {lacking:,}."
            notes.append(Note(text, warning=column is not outcome))
        usable &= column.is_not_null().to_numpy()
        if not usable.any():
            raise DataError(f"`{column.name}` is missing in every row that the model could learn from")
    return np.flatnonzero(usable), notes


def _learner(node: verbs.Model, target: Target, run: Run) -> Learner:
    given = node.learner
    needs_classes = f"`{given.verb}()`" if isinstance(given, verbs.NaiveBayes | verbs.Svm) else f'"{node.metric}"'
    if not target.classes and needs_classes != '"deviance"':
        name = node.outcome.text
        raise DataError(f"{needs_classes} needs classes, and `{name}` is a number", f"write `factor({name})`")
    if isinstance(given, verbs.Svm):
        return Learner("svm", unit="C", penalties=_penalties(given.costs, "C", run))
    if isinstance(given, verbs.Penalised) and node.tunes():
        mix = given.mix if isinstance(given, verbs.ElasticNet) else float(isinstance(given, verbs.Lasso))
        unit: Literal["lambda", "C"] = "lambda" if given.costs is None else "C"
        penalties = _penalties(given.lambdas or given.costs or (), unit, run)
        return Learner("penalised", mix, unit, penalties, given.penalize_intercept)
    return Learner("naive_bayes" if isinstance(given, verbs.NaiveBayes) else "unpenalised")


def _penalties(given: tuple[float, ...] | Member, unit: str, run: Run) -> tuple[float, ...]:
    if isinstance(given, Member):
        return (run.value(given.step).penalty,)
    return tuple(sorted(set(given), reverse=unit == "lambda"))


def _text_hashes(table: Table) -> Hashes:
    if table.text is None:
        return np.full(table.height, EMPTY_TEXT, np.uint64)
    return table.compute([table.text], hash_texts).to_series().to_numpy()


def _folds(node: verbs.Model, training: Table, texts: Hashes, target: Target, run: Run) -> list[Fold]:
    tuning = node.tuning
    group, time = tuple(column.name for column in tuning.group or ()), tuning.time.name if tuning.time else None
    folding = Folding(tuning.folds, tuning.assign, group, time, run.seed, bool(node.features))
    return make_folds(training, texts, target, folding)


def _figures(node: verbs.Model, fitted: Model) -> Iterator[Figure]:
    final, curve = fitted.training.final, fitted.training.curve
    yield Figure("features", final.weights.shape[0], n=len(fitted.rows))
    yield Figure("kept", len(np.unique(final.weights.indices)))
    if node.tunes():
        yield Figure(node.tunes(), fitted.penalty)
    yield Figure(f"cv_{node.metric}", curve.means[curve.chosen], n=int((fitted.memory["fold"] >= 0).sum()))
    classes = fitted.target.classes
    for place, intercept in enumerate(fitted.intercepts()):
        yield Figure("intercept", intercept, (("class", classes[place]),) if len(classes) > 2 else ())


def _leak_share(node: verbs.Model, training: Table) -> tuple[float, str]:
    """The share, and what was looked for: for `log(price)`, the price."""
    text, names = training.shape.require_text(), node.outcome.columns()
    source = evaluate(Column(names[0]) if len(names) == 1 and names != [text] else node.outcome, training)
    mapped = training.with_columns([source.alias(HIDDEN)]).map_frames([text, HIDDEN], count_spelled_out)
    return sum(mapped.results) / training.height, source.name


def _on_repeats(folds: list[Fold], training: Table, texts: Hashes) -> Iterator[Note]:
    if share := share_met_before(folds, ties_of(training, texts)):
        text = f'With `assign = "sklearn"`, {share:.1%} of the rows are predicted by a fold that learned from the same'
        yield Note(f"{text} text, document or group, which may flatter the model.", warning=share > 0.05)


def _documents(table: Table, rows: Rows) -> tuple[pl.Series, pl.Series]:
    texts = table.take(rows).column(table.text) if table.text else pl.Series([None] * len(rows), dtype=pl.String)
    return document_ids(table).gather(rows), texts.cast(pl.String)
