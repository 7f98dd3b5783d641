import random

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from support import data_error, real_data, run
from textspec.runtime.steps import represent

WORDS = ["rates", "Rose", "fell", "café", "Москва", "ΟΔΟΣ", "the", "2.5", "isn't"]


@pytest.fixture
def texts(tmp_path):
    draw = random.Random(1)
    texts = [" ".join(draw.choices(WORDS, k=draw.randrange(12))) + " secret" * (row % 4 == 0) for row in range(60)]
    columns = {"text": texts, "test": [row % 4 == 0 for row in range(60)], "turn": draw.sample(range(60), 60)}
    pl.DataFrame(columns).write_parquet(tmp_path / "texts.parquet")
    return pl.DataFrame(columns)


@pytest.mark.parametrize("resources", [{}, {"shard_bytes": 400, "jobs": 2}])
def test_the_matrix_follows_the_tables_order_whatever_the_shards(tmp_path, texts, resources):
    study = 'bag <- corpus("texts.parquet") |> arrange(turn) |> dtm(counts(tokenizer("sklearn", ngrams = 1:2)))'
    ran, oracle = run(study, tmp_path, **resources), CountVectorizer(ngram_range=(1, 2))
    expected = oracle.fit_transform(texts.sort("turn")["text"]).toarray()
    assert ran.value("bag").terms.to_list() == list(oracle.get_feature_names_out())
    assert (ran.value("bag").matrix.toarray() == expected).all()
    assert ran.figure("bag", "tokens") == expected.sum()
    assert ran.figure("bag", "sparsity") == pytest.approx((expected == 0).mean())


def test_held_out_rows_teach_no_vocabulary_idf_or_keyness(tmp_path, texts):
    study = """
    split <- corpus("texts.parquet") |> holdout(test)
    bag <- dtm(split, tfidf(tokenizer("sklearn"), min_docs = 3, max_features = 6))
    marks <- keyness(split, counts(), group = turn > median(turn))
    """
    draft, opened = (run(study, tmp_path, unblind=unblind) for unblind in (False, True))
    training = texts.filter(~pl.col("test"))["text"]
    oracle = TfidfVectorizer(vocabulary=draft.value("bag").terms.to_list()).fit(training)
    np.testing.assert_allclose(opened.value("bag").matrix.toarray(), oracle.transform(texts["text"]).toarray())
    np.testing.assert_allclose(draft.value("bag").matrix.toarray(), oracle.transform(training).toarray())
    assert opened.frame("marks").equals(draft.frame("marks"))
    assert "secret" not in opened.frame("marks")["term"]


def test_cells_that_differ_in_pruning_or_weights_share_one_count(tmp_path, texts, monkeypatch):
    calls, count = [], represent._count
    monkeypatch.setattr(represent, "_count", lambda *given: calls.append(1) or count(*given))
    study = """
    grid <- robustness(bag = vary(a = counts(), b = tfidf(min_docs = 2), c = counts(vocabulary = "r*")))
    bag <- dtm(corpus("texts.parquet"), grid$bag)
    """
    assert run(study, tmp_path).value("bag", "bag=c").terms.to_list() == ["rates", "rose"]
    assert len(calls) == 1


def test_a_dictionary_as_the_vocabulary(tmp_path):
    study = """
    terms <- dictionary(a = c("Rat*", "wheat prices"), except = "rather")
    bag <- corpus(tibble(id = c("x", "y"), text = c("Rates, rather rates", "wheat prices rated")), id = id) |>
      dtm(counts(vocabulary = terms))
    cells <- tidy(bag)
    """
    for ran in (run(study, tmp_path, cache=True), run(study + "again <- tidy(terms)", tmp_path, cache=True)):
        assert ran.frame("cells").rows() == [("x", "rates", 2), ("y", "rated", 1)]
        assert "`wheat prices`. A phrase needs `ngrams`" in ran.notes("bag")


@pytest.mark.parametrize(
    ("study", "says"),
    [
        ('dtm(corpus(tibble(text = c("", "..."))))', "no document has a term"),
        ('dtm(corpus(tibble(text = "a b")) |> filter(FALSE))', "no document has a term"),
        ('dtm(corpus(tibble(text = "a b")), counts(min_docs = 2))', "lower `min_docs`"),
        ('dtm(tibble(words = "a b"))', "no text column"),
        ('keyness(corpus(tibble(text = "a b")), group = TRUE)', "nothing to compare"),
    ],
)
def test_data_errors_name_their_cause(tmp_path, study, says):
    assert says in data_error(f"step <- {study}", tmp_path)


def test_real_sentences_give_scikit_learns_matrix(tmp_path):
    study = """
    words <- tokenizer("sklearn", stopwords = stopwords("sklearn"), ngrams = 1:3)
    bag <- dtm(corpus("fomc/train.csv", text = sentence), tfidf(words, min_docs = 2, sublinear = TRUE))
    """
    made = run(study, tmp_path, data=real_data(), shard_bytes=100_000).value("bag")
    oracle = TfidfVectorizer(stop_words="english", ngram_range=(1, 3), min_df=2, sublinear_tf=True)
    expected = oracle.fit_transform(pl.read_csv(real_data() / "fomc/train.csv")["sentence"])
    assert made.terms.to_list() == list(oracle.get_feature_names_out())
    assert abs(made.matrix - expected).max() < 1e-12


def test_a_tidy_matrix_tells_sentences_apart(tmp_path):
    study = """
    units <- corpus(tibble(text = c("Up. Down down.", "Up."))) |> sentences()
    cells <- units |> dtm() |> tidy() |> filter(part > 0)
    unnumbered <- units |> select(doc_id, text) |> dtm() |> tidy()
    """
    ran = run(study, tmp_path, cache=True)
    assert ran.frame("cells").columns == ["doc_id", "part", "term", "value"]
    assert ran.frame("cells").rows() == [(1, 1, "up", 1), (1, 2, "down", 2), (2, 1, "up", 1)]
    assert ran.frame("unnumbered").equals(ran.frame("cells"))


def test_learned_stems_as_the_vocabulary_are_just_those_terms(tmp_path):
    study = """
    words <- tokenizer(stem = "porter")
    texts <- corpus(tibble(text = c("experimental Fed's Kansas's", "experiment Fed Kansas"), up = c(TRUE, FALSE)))
    marks <- keyness(texts, counts(words), up) |> filter(chi2 > 0) |> as_dictionary()
    bag <- dtm(texts, counts(words, vocabulary = marks))
    """
    assert run(study, tmp_path).value("bag").terms.to_list() == ["experiment", "fed'", "kansas'"]
