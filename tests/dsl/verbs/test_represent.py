import subprocess
import sys

import pytest

from support import study_error
from textspec.dsl.languages import LANGUAGES
from textspec.dsl.resolver import compile_study
from textspec.dsl.stopwords import languages_of, stop_list

TOY = 'toy <- corpus(tibble(text = "rates rose"))\n'


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ('tokenizer(stem = "portr")', "did you mean `porter`"),
        ('tokenizer(stem = "porter", language = "de")', 'stem = "snowball"'),
        ('tokenizer(stem = "lemma", language = "klingon")', "a language"),
        ('tokenizer(stopwords = "english")', 'stopwords("nltk")'),
        ('tokenizer(pattern = "[a-z")', "pattern"),
        ("tokenizer(ngrams = 1:11)", "from 1 to 10"),
        ('stopwords("sklearn", "german")', "no stop words in German"),
        ("counts(min_docs = 0.05)", "not a share"),
        ("counts(max_share = 90)", "such as 0.9"),
        ("dtm(toy, tokenizer())", "`counts()` or `tfidf()`"),
        ("keyness(toy, tfidf(), TRUE)", "use `counts()`"),
        ('read_dictionary("a.dic", encoding = "utf-9")', "no encoding"),
        ("dictionary()", "needs a key"),
        ('dictionary(a = c("x", ""))', "blank"),
        ('dictionary(a = c("x", y = 2))', "every entry a weight"),
        ("dictionary(a = c(x = 1, x = 2))", "`x` has two weights"),
        ('dictionary(a = list(b = "x"))', "keys do not nest"),
        ('score(toy, c("x"))', "must be a dictionary"),
        ('score(toy, dictionary(a = "x"), negators = "not")', "without `negation`"),
        ('score(toy, dictionary(a = "x"), window = 3)', "without `near`"),
        ('score(toy, dictionary(a = "x"), unit = "tfidf") |> holdout(0.2)', "would mix held-out rows"),
    ],
)
def test_mistakes_are_named(call, says):
    assert says in study_error(f"{TOY}step <- {call}")


def test_spellings_that_mean_the_same_are_one_step():
    def digest(settings):
        return compile_study(f"{TOY}bag <- dtm(toy, counts(tokenizer({settings})))").steps["bag"].primary.digest

    first = digest('stopwords = c("a", "b"), ngrams = 1:2, language = "german"')
    assert first == digest('stopwords = c("b", "a"), ngrams = c(2, 1), language = "de"')
    assert first != digest('stopwords = c("a", "c"), ngrams = 1:2, language = "german"')


def test_stop_lists_are_their_packages():
    from bm25s.stopwords import STOPWORDS_EN_PLUS
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    assert set(stop_list("sklearn", "english")) == ENGLISH_STOP_WORDS
    assert set(stop_list("nltk", "english")) == set(STOPWORDS_EN_PLUS)
    assert "aber" in stop_list("nltk", "german")
    assert all(stop_list(source, language) for source in ("nltk", "iso") for language in languages_of(source))


def test_each_language_has_what_it_claims():
    import snowballstemmer
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert {name for name, language in LANGUAGES.items() if language.has_snowball} <= set(snowballstemmer.algorithms())
    assert {language.lemma_code for language in LANGUAGES.values()} <= {"", *SUPPORTED_LANGUAGES}


def test_resolving_stop_lists_imports_nothing_numerical():
    study = 'words <- tokenizer(stopwords = c(stopwords("sklearn"), stopwords("nltk"), stopwords("iso")))'
    code = (
        f"import sys; from textspec.dsl.resolver import compile_study; compile_study({study!r});"
        "print({'sklearn', 'nltk', 'numpy', 'bm25s'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
