"""What becomes of each type of token: dropped, or kept as its stem."""

import functools

import polars as pl

from ...dsl.languages import LANGUAGES
from .characters import fold
from .porter import porter_stem
from .rules import TokenRules

# Shards mostly have the same words.
_REMEMBERED_WORDS = 1 << 19
_remembered_porter_stem = functools.lru_cache(_REMEMBERED_WORDS)(porter_stem)


def final_words(types: pl.Series, rules: TokenRules) -> pl.Series:
    """Each type's stem, or null if the tokenizer drops it."""
    dropped = types.str.len_chars() < rules.min_chars
    if not rules.numbers:
        dropped |= types.str.contains(r"\p{N}") & ~types.str.contains(r"\p{L}")
    if rules.stopwords:
        dropped |= types.is_in(fold(pl.Series(rules.stopwords, dtype=pl.String), rules).implode())
    return stems(types, rules).clone().scatter(dropped.arg_true(), None)


def stems(words: pl.Series, rules: TokenRules) -> pl.Series:
    """The stems or lemmas of folded words."""
    if rules.stem == "none":
        return words
    distinct = words.unique()
    stemmed = pl.Series(_stem_each(distinct.to_list(), rules), dtype=pl.String)
    if rules.stem == "lemma":
        # A lemma comes as a lexicon spells it: "Haus", "I".
        stemmed = fold(stemmed, rules)
    # A stemmer may take a whole word for an ending.
    return words.replace(distinct, stemmed.zip_with(stemmed != "", distinct))


def _stem_each(words: list[str], rules: TokenRules) -> list[str]:
    if rules.stem == "porter":
        return list(map(_remembered_porter_stem, words))
    if rules.stem == "snowball":
        import snowballstemmer

        stemmer = snowballstemmer.stemmer(rules.language)
        # The words are distinct, so its cache would only cost time.
        stemmer.maxCacheSize = 0
        return list(stemmer.stemWords(words))
    code = LANGUAGES[rules.language].lemma_code
    return [_lemma(word, code) for word in words]


@functools.lru_cache(_REMEMBERED_WORDS)
def _lemma(word: str, language_code: str) -> str:
    from simplemma import lemmatize

    return lemmatize(word, language_code) if word.strip() else word
