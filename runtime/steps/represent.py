"""The functions of the verbs that turn text into terms, and what other verbs need of them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.diagnostics import listing
from ...dsl.spec import TableNode
from ...dsl.verbs.represent import Dtm, Features, Keyness, Tfidf, Tokenizer
from ...dsl.word_lists import DictionaryNode
from ..data.expressions.evaluate import evaluate_condition
from ..data.table import DOC_ID, PART, Table
from ..engine.functions import runs, tidies
from ..engine.run import Run
from ..measure.dictionaries.dictionary import Dictionary
from ..measure.dictionaries.vocabulary import restrict
from ..outcome import SHOWN_WHOLE_ROWS, Exhibit, Figure, Note, Outcome
from ..represent.counts import Counts, count_shard, merge_counts
from ..represent.keyness import keyness
from ..represent.matrix import DocumentTerms
from ..represent.rules import TokenRules
from ..represent.weighting import Weighting

_TERMS_SHOWN = 10


def token_rules(tokenizer: Tokenizer) -> TokenRules:
    settings: dict[str, Any] = tokenizer.arguments() | {"stopwords": tuple(sorted(tokenizer.stopwords or ()))}
    return TokenRules(**settings)


def weighting_of(features: Features) -> Weighting:
    weights = (True, features.sublinear, features.normalize) if isinstance(features, Tfidf) else ()
    return Weighting(features.min_docs, features.max_share, features.max_features, features.binary, *weights)


def counts_of(data: TableNode, features: Features, run: Run) -> Counts:
    """A row for each of the table's, within any `vocabulary`. Cells that differ in nothing else share one count."""
    return _counts_and_notes(data, features, run)[0]


def vocabulary_notes(data: TableNode, features: Features, run: Run) -> list[Note]:
    return [] if features.vocabulary is None else _counts_and_notes(data, features, run)[1]


def document_ids(table: Table) -> pl.Series:
    if DOC_ID in table.columns:
        return table.column(DOC_ID)
    return pl.Series(DOC_ID, np.arange(1, table.height + 1))


def teaching_rows(table: Table) -> NDArray[np.bool_] | None:
    """The rows that a statistic may be learned on, or None if all of them."""
    held_out = table.held_out()
    return ~held_out if held_out is not None and held_out.any() else None


@runs(Dtm)
def dtm(node: Dtm, run: Run) -> Outcome:
    table, counts = run.table(node.data), counts_of(node.data, node.features, run)
    made = DocumentTerms.of(counts, weighting_of(node.features), document_ids(table), teaching_rows(table))
    if "part" in node.tidy_columns:
        parts = table.column("part") if "part" in table.columns else table.frame[PART].cast(pl.Int64)
        made = replace(made, parts=parts)
    documents, features = made.matrix.shape
    sparsity = 1 - made.matrix.nnz / (documents * features)
    figures = {"documents": documents, "features": features, "tokens": made.tokens, "sparsity": sparsity}
    notes = vocabulary_notes(node.data, node.features, run)
    if empty := int(np.count_nonzero(np.diff(made.matrix.indptr) == 0)):
        notes = [*notes, Note(f"Documents with no feature, whose rows are all zero: {empty:,}.")]
    return Outcome(made, [Figure(*figure) for figure in figures.items()], notes)


@tidies(Dtm)
def tidy_dtm(node: Dtm, run: Run) -> pl.DataFrame:
    made: DocumentTerms = run.value(node)
    return made.tidy()


@runs(Keyness)
def key_terms(node: Keyness, run: Run) -> Outcome:
    table = run.table(node.data)
    teaching = teaching_rows(table)
    rows = np.arange(table.height) if teaching is None else np.flatnonzero(teaching)
    # Even `x > median(x)` must not see held-out rows.
    group = evaluate_condition(node.group, table if teaching is None else table.take(rows))
    target, reference = np.zeros((2, table.height), np.bool_)
    target[rows], reference[rows] = group.fill_null(False).to_numpy(), ~group.fill_null(True).to_numpy()
    terms = keyness(counts_of(node.data, node.features, run), weighting_of(node.features), target, reference)
    notes = vocabulary_notes(node.data, node.features, run)
    if group.has_nulls():
        notes = [*notes, Note(f"Rows left out because `group` is NA: {group.null_count():,}.")]
    leading = Exhibit.of("leading_terms", pl.concat([terms.head(_TERMS_SHOWN), terms.tail(_TERMS_SHOWN)]))
    shown = [leading] if terms.height > SHOWN_WHOLE_ROWS else []
    return Outcome(Table.new(terms, run.workspace, "keyness"), notes=notes, exhibits=shown)


def _counts_and_notes(data: TableNode, features: Features, run: Run) -> tuple[Counts, list[Note]]:
    rules, vocabulary = token_rules(features.tokenizer), features.vocabulary

    def every_term() -> Counts:
        return run.shared("counts", [data, features.tokenizer], lambda: _count(run.table(data), rules, run))

    def listed_terms() -> tuple[Counts, list[Note]]:
        if isinstance(vocabulary, DictionaryNode):
            dictionary = run.value(vocabulary)
        else:
            dictionary = Dictionary.of((term, "vocabulary", 1.0) for term in vocabulary or ())
        counts, absent = restrict(every_term(), dictionary, rules, teaching_rows(run.table(data)))
        hint = " A phrase needs `ngrams` of its length." if any(" " in entry for entry in absent) else ""
        return counts, [Note(f"Entries of `vocabulary` that are no term: {listing(absent)}.{hint}")] if absent else []

    if vocabulary is None:
        return every_term(), []
    return run.shared("listed counts", [data, features.tokenizer, vocabulary], listed_terms)


def _count(table: Table, rules: TokenRules, run: Run) -> Counts:
    mapped = table.map_texts(partial(count_shard, rules=rules))
    counts, order = merge_counts(mapped.results, run.map), mapped.order
    return counts if order is None else Counts(counts.matrix[order], counts.terms)
