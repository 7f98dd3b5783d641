"""Matrices by other tokenizers and in other scripts, against `CountVectorizer` with the same rules."""

import functools
import re
import string
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl
import simplemma
import snowballstemmer
from sklearn.feature_extraction.text import CountVectorizer

from ._articles import articles
from .harness import compare, run_in_process, timed

_SHARE = 0.25
_WORD = re.compile(r"\w\w+")
_HYPHENATED = "[a-z]+(?:-[a-z]+)*"
_BETWEEN_SPACES = r"(?<!\S)[a-z]+(?!\S)"
# The articles are written letter for letter in these, which keeps their words' frequencies.
_ALPHABETS = {"Cyrillic": "абцдефгхийклмнопярстувшжыз", "Greek": "αβψδεφγηιξκλμνοπθρστυωάχζό"}


def _by_word(change: Callable[[str], str]) -> Callable[[], CountVectorizer]:
    """As a careful script would, it changes each distinct word once."""
    remembered = functools.cache(lambda word: change(word).lower() or word)
    return lambda: CountVectorizer(analyzer=lambda text: list(map(remembered, _WORD.findall(text.lower()))))


def _side_by_side(job: str, texts: pl.Series, arguments: str, peer: Callable[[], CountVectorizer]) -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "texts.parquet"
        texts.to_frame("text").write_parquet(path, row_group_size=2000)
        study = f'bag <- dtm(corpus("{path.name}"), counts(tokenizer({arguments})))'
        ours = timed(lambda: run_in_process(study, path.parent), warm_up=True)
        theirs = timed(lambda: peer().fit_transform(pl.read_parquet(path)["text"]))
    run = ours.result.run
    assert (run.value(run.plan.steps["bag"].primary).matrix != theirs.result).nnz == 0
    compare(f"Matrix of {len(texts):,} articles, {job}", ours.seconds, "scikit-learn", theirs.seconds, 10)


def main() -> None:
    texts = articles()
    texts = texts.head(round(len(texts) * _SHARE))
    for job, pattern in (("a pattern", _HYPHENATED), ("a pattern with look-around", _BETWEEN_SPACES)):
        _side_by_side(
            job, texts, f'pattern = r"({pattern})"', functools.partial(CountVectorizer, token_pattern=pattern)
        )
    stemmers = {
        "snowball": snowballstemmer.stemmer("english").stemWord,
        "lemma": lambda word: simplemma.lemmatize(word, "en"),
    }
    for stem, change in stemmers.items():
        _side_by_side(f'`stem = "{stem}"`', texts, f'"sklearn", stem = "{stem}"', _by_word(change))
    for script, letters in _ALPHABETS.items():
        spelling = str.maketrans(string.ascii_letters, letters + letters.upper())
        _side_by_side(script, pl.Series([text.translate(spelling) for text in texts]), '"sklearn"', CountVectorizer)
