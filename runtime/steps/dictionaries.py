"""The functions of the verbs that make dictionaries and match them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ...dsl.spec import Node, TableNode
from ...dsl.values import Named
from ...dsl.verbs.dictionaries import (
    PLACE_COLUMNS,
    AsDictionary,
    Kwic,
    ReadDictionary,
    Score,
    WrittenDictionary,
)
from ...dsl.verbs.joins import BindRows
from ...dsl.verbs.models import Model
from ...dsl.verbs.represent import Features, Keyness
from ...dsl.verbs.results import Tidy
from ...dsl.word_lists import UNNAMED_KEY, DictionaryNode
from ..data.expressions.types import as_texts
from ..data.table import HIDDEN, Table
from ..engine.functions import peeks, runs, tidies
from ..engine.run import Run
from ..errors import DataError
from ..measure.dictionaries.concordance import concordance
from ..measure.dictionaries.context import NEGATORS, Nearness, Negation
from ..measure.dictionaries.dictionary import Dictionary, escaped
from ..measure.dictionaries.makeup import Makeup, unusable_notes
from ..measure.dictionaries.matcher import Matcher
from ..measure.dictionaries.scores import Scoring, Tally, merge_tallies, tally_shard
from ..measure.dictionaries.tables import from_columns
from ..outcome import SHOWN_WHOLE_ROWS, Exhibit, Figure, Note, Outcome
from .represent import document_ids, teaching_rows, token_rules

_POSITION = HIDDEN + "position"
_MATCHES_SHOWN = 20


@runs(WrittenDictionary)
def written_dictionary(node: WrittenDictionary, run: Run) -> Outcome:
    entries = (
        (entry.name, key.name, entry.value) if isinstance(entry, Named) else (entry, key.name, 1.0)
        for key in node.keys
        for entry in key.value
    )
    return _described(Dictionary.of(entries, exceptions=node.exceptions or ()))


@runs(ReadDictionary)
def published_dictionary(node: ReadDictionary, run: Run) -> Outcome:
    from ..measure.dictionaries.read import read_dictionary

    paths, names = zip(
        *((path, each.name) for each in node.path for path in run.files.find(each.value).paths), strict=True
    )
    dictionary = read_dictionary(paths, names, node.keys, node.encoding)
    # LIWC and WordStat define their wildcards. Other files only show by use whether they have any.
    if not any(path.suffix.lower() in (".dic", ".cat") for path in paths):
        dictionary = dictionary.with_spelled_stars()
    return _described(replace(dictionary, exceptions=node.exceptions or ()))


@peeks(ReadDictionary)
def published_keys(node: ReadDictionary, run: Run) -> tuple[str, ...]:
    dictionary: Dictionary = run.value(node)
    return dictionary.keys


@runs(AsDictionary)
def table_as_dictionary(node: AsDictionary, run: Run) -> Outcome:
    table = run.table(node.table)
    if (teaching := teaching_rows(table)) is not None:
        table = table.take(teaching)
    sources = _sources(node.table)
    if any(isinstance(source, Model) for source in sources):
        table = _learned_words(table, node)
    weights = table.column(node.weight.name) if node.weight else pl.ones(table.height, eager=True)
    key = node.key_column(table.columns)
    keys = as_texts(table.column(key)) if key else pl.repeat(UNNAMED_KEY, table.height, eager=True)
    terms = as_texts(table.column(node.term.name))
    edited: list[Dictionary] = [run.value(source) for source in sources if isinstance(source, DictionaryNode)]
    tokenizers = [features.tokenizer for source in sources for features in source.find(Features)]
    stemmers = {(each.stem, each.language) if each.stem != "none" else None for each in tokenizers}
    stemmers |= {each.stemmed_by for each in edited if each.stemmed_by}
    stemmed_by = stemmers.pop() if len(stemmers) == 1 else None
    if all(source.find(Features) for source in sources):
        # Learned terms are tokens, and under "whitespace" `*` and `why?` are tokens too.
        terms = escaped(terms)
    if any(each.stem == "porter" for each in tokenizers):
        # Its stem of "fed's" is "fed'", which as an entry would be read as "fed".
        terms = terms.str.replace_all(r"'( |$)", "'s$1")
    exceptions = dict.fromkeys([*(phrase for each in edited for phrase in each.exceptions), *(node.exceptions or ())])
    dictionary = replace(from_columns(terms, keys, weights), exceptions=tuple(exceptions), stemmed_by=stemmed_by)
    notes = []
    if not node.weight and "weight" in table.columns and table.column("weight").n_unique() > 1:
        notes.append(Note("Each entry weighs 1. To use the table's weights, write `weight = weight`."))
    # A model that kept no term still gives a score, of zero.
    return _described(dictionary if key else replace(dictionary, keys=(UNNAMED_KEY,)), notes)


@tidies(WrittenDictionary, ReadDictionary, AsDictionary)
def tidy_dictionary(node: WrittenDictionary | ReadDictionary | AsDictionary, run: Run) -> pl.DataFrame:
    dictionary: Dictionary = run.value(node)
    return dictionary.entries


@runs(Score)
def score(node: Score, run: Run) -> Outcome:
    table, dictionary = run.table(node.data), run.value(node.dictionary)
    names, text = node.new_columns(dictionary.keys, table.columns), table.shape.require_text()
    scoring, notes = _scoring(node, run)
    numbered = table.with_columns([pl.Series(_POSITION, np.arange(table.height))])
    mapped = numbered.map_frames([text, _POSITION], partial(_tally, scoring))
    teaching, order = teaching_rows(table), mapped.order
    teaching = None if teaching is None else teaching[np.concatenate(mapped.rows)]
    scores = merge_tallies(mapped.results, scoring, names, teaching)
    scores, n_tokens = scores if order is None else scores[order], names[-1]
    if n_tokens in table.columns:
        earlier = table.column(n_tokens)
        if not (earlier.dtype.is_numeric() and earlier.eq_missing(scores[n_tokens]).all()):
            raise node.name_is_taken(n_tokens)

    makeup = Makeup(dictionary, scoring, mapped.results)
    notes += makeup.notes()
    if node.unit in ("share", "percent") and (empty := (scores[n_tokens] == 0).sum()):
        notes.append(Note(f"Documents with no tokens, whose scores are NA: {empty:,}."))
    exhibits = makeup.exhibits(table.take(makeup.rows_for_context()).column(text).cast(pl.String))
    return Outcome(table.with_columns(scores), notes=notes, exhibits=exhibits)


@runs(Kwic)
def kwic(node: Kwic, run: Run) -> Outcome:
    table, dictionary = run.table(node.data), run.value(node.dictionary)
    matcher = Matcher.of(dictionary, token_rules(node.tokenizer))
    mapped = table.map_texts(partial(concordance, scoring=Scoring(matcher), window=node.window))
    lines = pl.concat(
        found.with_columns(row=rows[found["row"].to_numpy()])
        for found, rows in zip(mapped.results, mapped.rows, strict=True)
    ).sort("row", maintain_order=True)
    places = [table.column(name).gather(lines["row"]) for name in PLACE_COLUMNS if name in table.columns]
    first = [document_ids(table).gather(lines["row"]), dictionary.entries["key"].gather(lines["entry"])]
    frame = pl.DataFrame([*first, *lines.select("before", "match", "after"), *places])
    matches = Table.new(frame, run.workspace, "kwic")
    if (held_out := table.held_out()) is not None:
        matches = matches.with_held_out(held_out[lines["row"].to_numpy()])
    shown = [Exhibit.of("first_matches", frame.head(_MATCHES_SHOWN))] if frame.height > SHOWN_WHOLE_ROWS else []
    return Outcome(matches, notes=unusable_notes(dictionary, matcher), exhibits=shown)


def _learned_words(table: Table, node: AsDictionary) -> Table:
    """A model's weight for the column `beds` is no weight for the word "beds"."""
    if "source" in table.columns:
        table = table.take(table.column("source").cast(pl.String).ne_missing("column"))
    if not node.key_column(table.columns) and "class" in table.columns and table.column("class").n_unique() > 1:
        hint = "write `key = class`, or keep one class with `filter()`"
        raise DataError("these weights speak for several classes, and one score would add them up", hint)
    return table


def _sources(table: TableNode) -> list[Node]:
    """The steps whose rows a table is made of. A table that is joined to it only lends columns."""
    sources: list[Node] = []
    pending = [table]
    while pending:
        node = pending.pop()
        if isinstance(node, Tidy | Keyness) or not node.tables():
            sources.append(node.step if isinstance(node, Tidy) else node)
        else:
            pending += node.tables() if isinstance(node, BindRows) else node.tables()[:1]
    return sources


def _scoring(node: Score, run: Run) -> tuple[Scoring, list[Note]]:
    rules, dictionary = token_rules(node.tokenizer), run.value(node.dictionary)
    matcher, negation, nearness = Matcher.of(dictionary, rules), None, None
    notes = unusable_notes(dictionary, matcher)
    if matcher.rules.stem != rules.stem:
        notes.append(Note(f'The entries were learned with `stem = "{matcher.rules.stem}"`, and are matched so.'))
    if node.negation is not None:
        negation = Negation.of(node.negation, NEGATORS if node.negators is None else node.negators, rules)
        notes += unusable_notes(negation.listed, negation.negators, "negators")
    if node.near is not None:
        nearness = Nearness(node.window, Matcher.of(run.value(node.near), rules))
        notes += unusable_notes(run.value(node.near), nearness.others, "near")
    return Scoring(matcher, node.unit, negation, nearness), notes


def _tally(scoring: Scoring, piece: pl.DataFrame) -> Tally:
    return tally_shard(piece.to_series(0), piece[_POSITION].to_numpy(), scoring)


def _described(dictionary: Dictionary, notes: Sequence[Note] = ()) -> Outcome:
    figures = [Figure("keys", len(dictionary.keys)), Figure("entries", dictionary.entries.height)]
    return Outcome(dictionary, figures, notes)
