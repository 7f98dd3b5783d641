"""What a model learned and where it fails, as small tables. They show training rows only."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from ...outcome import Exhibit
from ...represent.counts import Counts
from .design import Rows
from .excerpts import excerpt
from .model import Model

# The ids and texts of some of the table's rows.
Documents = Callable[[Rows], tuple[pl.Series, pl.Series]]

_LEADING_TERMS = 30
_EXAMPLES = 5
_WORST_ERRORS = 20


def exhibits_of(model: Model, counts: Sequence[Counts], documents: Documents) -> list[Exhibit]:
    shown = []
    if (leading := _leading(model)).height:
        shown.append(Exhibit.of("learned_terms", leading.select("class", "term", "weight")))
        shown.append(_term_examples(model, leading.unique("term", maintain_order=True), counts, documents))
    if len((curve := model.training.curve).penalties) > 1:
        columns = {"penalty": curve.penalties, "mean": curve.means, "standard_error": curve.standard_errors}
        chosen = np.arange(len(curve.penalties)) == curve.chosen
        shown.append(Exhibit.of("cv_curve", pl.DataFrame(columns | {"chosen": chosen}).fill_nan(None)))
    return [*shown, _worst_errors(model, documents)]


def presence(model: Model, counts: Sequence[Counts], features: pl.Series) -> sparse.csc_array:
    """Training rows by `features`, which are the text's: 1 where the row has the term."""
    design = model.training.final.design
    first, blocks, places = design.unpenalised, [], []
    for own, vocabulary in zip(counts, design.vocabularies, strict=True):
        within = features.to_numpy() - first
        places.append(np.flatnonzero((within >= 0) & (within < len(vocabulary.terms))))
        blocks.append(own.matrix[:, vocabulary.columns[within[places[-1]]]][model.rows].tocsc())
        first += len(vocabulary.terms)
    return (sparse.hstack(blocks, format="csc")[:, np.argsort(np.concatenate(places))] > 0).astype(np.float64)


def _leading(model: Model) -> pl.DataFrame:
    """The most important terms for and against; with over two classes, those for each."""
    terms, classes = model.leading_terms(), len(model.target.classes)
    if classes > 2:
        terms = terms.filter(pl.col("weight") > 0)
    each = max(3, _LEADING_TERMS // max(classes, 2))
    side = pl.col("code") * 2 + (pl.col("weight") > 0)
    return terms.filter(pl.int_range(pl.len()).over(side) < each).sort("code", "weight", descending=[False, True])


def _term_examples(model: Model, terms: pl.DataFrame, counts: Sequence[Counts], documents: Documents) -> Exhibit:
    found, texts = presence(model, counts, terms["feature"]), model.memory["text"].to_numpy()
    chosen = []
    for having in np.split(found.indices, found.indptr[1:-1]):
        # The order of the texts' hashes is as good as a random one, and skips repeats.
        chosen.append(model.rows[having[np.unique(texts[having], return_index=True)[1][:_EXAMPLES]]])
    rows, words = (
        np.concatenate(chosen),
        terms["term"].gather(np.repeat(np.arange(len(chosen)), list(map(len, chosen)))),
    )
    ids, whole = documents(rows)
    excerpts = [excerpt(text, word) for text, word in zip(whole, words, strict=True)]
    columns = {"term": words, "doc_id": ids, "outcome": model.predictions.truth.gather(rows), "text": excerpts}
    return Exhibit.of("term_examples", pl.DataFrame(columns))


def _worst_errors(model: Model, documents: Documents) -> Exhibit:
    predictions, codes = model.predictions, model.target.codes
    if predictions.scores is None or codes is None:
        misses = np.abs(predictions.predicted.to_numpy()[model.rows] - model.target.values)
    else:
        scores = predictions.scores[model.rows]
        misses = scores.max(axis=1) - scores[np.arange(len(codes)), codes]
    worst = np.argsort(-misses, kind="stable")[:_WORST_ERRORS]
    rows = model.rows[worst[misses[worst] > 0]]
    ids, whole = documents(rows)
    columns = {"doc_id": ids, "truth": predictions.truth.gather(rows), "prediction": predictions.predicted.gather(rows)}
    return Exhibit.of("worst_errors", pl.DataFrame(columns | {"text": pl.Series(map(excerpt, whole), dtype=pl.String)}))
