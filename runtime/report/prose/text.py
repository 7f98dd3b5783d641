"""The words for tokens, features and dictionaries."""

from collections.abc import Iterator, Sequence

from ....dsl.stopwords import languages_of, stop_list
from ....dsl.values import Named
from ....dsl.verbs import dictionaries
from ....dsl.verbs.indexes import Index
from ....dsl.verbs.represent import Dtm, Features, Keyness, Tfidf, Tokenizer
from ....dsl.word_lists import DictionaryNode
from .data import files
from .expressions import condition
from .say import Telling, say
from .words import code, codes, counted, number, percent, quoted, series

_MOST_WORDS = 20
_TOKENS = {
    "words": "words",
    "sklearn": "words of two or more characters (scikit-learn’s rule)",
    "whitespace": "tokens at white space",
}
_STEMS = {"porter": "Porter stems", "snowball": "Snowball stems", "lemma": "lemmas"}
_NGRAMS = {1: "single words", 2: "bigrams", 3: "trigrams"}
_UNITS = {
    "count": "{}",
    "share": "{}, as a share of the document’s tokens",
    "percent": "{}, as a percentage of the document’s tokens",
    "any": "whether it has any match",
    "tfidf": "the sum over its matched terms of Loughran and McDonald’s tf-idf weights",
}


def _words(words: Sequence[str]) -> str:
    return series(map(quoted, words), most=_MOST_WORDS)


def _stop_words(tokenizer: Tokenizer) -> str:
    words = tokenizer.stopwords or frozenset()
    for source, owner in (("nltk", "NLTK"), ("sklearn", "scikit-learn")):
        if tokenizer.language in languages_of(source) and words == set(stop_list(source, tokenizer.language)):
            return f"{owner}’s {len(words):,} stop words"
    return f"{len(words):,} stop words" if len(words) > _MOST_WORDS else f"the stop words {_words(sorted(words))}"


def tokens(tokenizer: Tokenizer, telling: Telling, drops: bool = True) -> Iterator[str]:
    """A dictionary's tokenizer drops nothing."""
    if earlier := telling.earlier((tokenizer, drops)):
        yield f"Text is tokenized as {earlier}."
        return
    split = f"the matches of {code(tokenizer.pattern)}" if tokenizer.pattern else _TOKENS[tokenizer.preset]
    sentence = f"Text is {'lower-cased and ' * tokenizer.lower}split into {split}"
    dropped = ["numbers"] * (not tokenizer.numbers)
    dropped += [f"tokens of fewer than {counted(tokenizer.min_chars, 'character')}"] * (tokenizer.min_chars > 1)
    dropped += [_stop_words(tokenizer)] if tokenizer.stopwords else []
    if dropped and drops:
        sentence += f"; {series(dropped)} are dropped"
    if tokenizer.stem != "none":
        language = f"{tokenizer.language.title()} " * (tokenizer.stem != "porter")
        sentence += f"; words are reduced to their {language}{_STEMS[tokenizer.stem]}"
    yield sentence + "."


@say.register
def _features(features: Features, telling: Telling) -> Iterator[str]:
    if earlier := telling.earlier(features):
        yield f"The text features are the same as {earlier}."
        return
    yield from tokens(features.tokenizer, telling)
    terms = series(_NGRAMS.get(length, f"{length}-grams") for length in features.tokenizer.ngrams)
    bounds = [f"at least {counted(features.min_docs, 'document')}"] * (features.min_docs > 1)
    bounds += [f"at most {percent(features.max_share)} of the documents"] * (features.max_share < 1)
    sentence = f"The features are {terms}" + f" that occur in {series(bounds)}" * bool(bounds)
    if isinstance(features.vocabulary, DictionaryNode):
        sentence += f", restricted to the entries of {telling.name(features.vocabulary, 'that dictionary')}"
    elif features.vocabulary is not None:
        sentence += f", restricted to {_words(features.vocabulary) or 'an empty list'}"
    if features.max_features:
        sentence += f", up to the {features.max_features:,} most frequent"
    yield f"{sentence}, {_weighting(features)}."


def _weighting(features: Features) -> str:
    if not isinstance(features, Tfidf):
        return "marked as present or absent" if features.binary else "as raw counts"
    details = ["presence in place of counts"] * features.binary + ["log counts"] * features.sublinear
    details += ["each document scaled to unit length"] * features.normalize
    return "weighted by tf-idf" + f" with {series(details)}" * bool(details)


@say.register
def _dtm(node: Dtm, telling: Telling) -> Iterator[str]:
    yield f"build the document-term matrix of {telling.name(node.data, 'these documents')}"
    yield from say(node.features, telling)


@say.register
def _keyness(node: Keyness, telling: Telling) -> Iterator[str]:
    yield f"rank terms by Pearson’s chi-squared for the rows where {condition(node.group)}, against the others"
    yield from say(node.features, telling)


@say.register
def _dictionary(node: dictionaries.WrittenDictionary, telling: Telling) -> Iterator[str]:
    yield f"write a dictionary with {counted(len(node.keys), 'key')}"
    for key in node.keys[:_MOST_WORDS]:
        entries = (f"{quoted(e.name)} ({number(e.value)})" if isinstance(e, Named) else quoted(e) for e in key.value)
        yield f"The key {code(key.name)} has {series(entries, most=_MOST_WORDS)}."
    yield from _exceptions(node.exceptions)


def _exceptions(entries: Sequence[str] | None) -> list[str]:
    return [f"No key counts {series(map(quoted, entries), 'or', most=_MOST_WORDS)}."] if entries else []


@say.register
def _read_dictionary(node: dictionaries.ReadDictionary, telling: Telling) -> Iterator[str]:
    keys = f"the {'key' if len(node.keys) == 1 else 'keys'} {codes(node.keys)} of " if node.keys else ""
    yield f"use {keys}the dictionary in {files(node.files())}"
    yield from _exceptions(node.exceptions)


@say.register
def _as_dictionary(node: dictionaries.AsDictionary, telling: Telling) -> Iterator[str]:
    details = f", weighted by {code(node.weight)}" * bool(node.weight) + f", keyed by {code(node.key)}" * bool(node.key)
    yield f"make a dictionary of the column {code(node.term)} of {telling.name(node.table)}{details}"
    yield from _exceptions(node.exceptions)


@say.register
def _score(node: dictionaries.Score, telling: Telling) -> Iterator[str]:
    yield f"score each document with {telling.name(node.dictionary, 'this dictionary')}"
    yield f"A key’s score is {_UNITS[node.unit].format(_total(node.dictionary))}."
    yield from tokens(node.tokenizer, telling, drops=False)
    if not telling.earlier("matching"):
        yield "Entries match whole tokens, and the longest match wins."
    if node.negation:
        negators = series(map(quoted, node.negators), "or") if node.negators else "a negator such as “not”"
        yield f"A match up to {counted(node.negation, 'token')} after {negators} is counted apart, as negated."
    if node.near:
        other = telling.name(node.near, "the second dictionary")
        yield f"A match counts only within {counted(node.window, 'token')} of a match of {other}."


def _total(dictionary: DictionaryNode) -> str:
    if not isinstance(dictionary, dictionaries.WrittenDictionary):
        return "the number of its matches (or the sum of their weights, where entries have them)"
    is_weighted = any(isinstance(entry, Named) for key in dictionary.keys for entry in key.value)
    return "the sum of the weights of its matches" if is_weighted else "the number of its matches"


@say.register
def _kwic(node: dictionaries.Kwic, telling: Telling) -> Iterator[str]:
    dictionary = telling.name(node.dictionary, "this dictionary")
    yield f"list each match of {dictionary}, with {counted(node.window, 'token')} on either side"


@say.register
def _index(node: Index, telling: Telling) -> Iterator[str]:
    base = f"the base period, {node.base[0]} to {node.base[1]}" if node.base else "all periods"
    yield f"build an index of {code(node.value)} by {node.every} of {code(node.date)}"
    if node.source is None:
        yield f"It is the mean in each {node.every}, scaled to average 100 over {base}."
        return
    yield (
        f"The mean of each {code(node.source)} in each {node.every} is divided by its standard deviation over {base}; "
        "these series are averaged, and the result is scaled to a mean of 100 over the same periods."
    )
    yield "With three sources or more, each is tested for a shift in level that the others do not share."
