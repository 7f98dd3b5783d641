import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer

from support import data_error, run

GRID = 'grid <- robustness(lower = vary(yes = TRUE, no = FALSE), stop = vary(no = NULL, yes = c("aa", "bb")))\n'
FEATURES = 'counts(tokenizer("sklearn", lower = grid$lower, stopwords = grid$stop))'


def write_texts(folder, n):
    random = np.random.default_rng(0)
    words = ["aa", "bb", "cc", "dd", "ee", "ff", "Cc", "Dd", "Aa"]
    texts = [" ".join(random.choice(words, 60)) for _ in range(n)]
    pl.DataFrame({"text": texts, "number": range(n)}).write_csv(folder / "texts.csv")
    return texts


def test_scores_and_effects_follow_from_scikit_learns_matrices_of_the_training_rows(tmp_path):
    texts = write_texts(tmp_path, 25)[:20]
    study = f'{GRID}moves <- corpus("texts.csv") |> holdout(number >= 20) |> sensitivity({FEATURES}, pairs = 7)'
    ran = run(study, tmp_path)

    def distances(lower, stop):
        return pdist(CountVectorizer(lowercase=lower, stop_words=stop).fit_transform(texts).toarray(), "cosine")

    cells = {"lower=no": (False, None), "stop=yes": (True, ["aa", "bb"]), "lower=no, stop=yes": (False, ["aa", "bb"])}
    ranks = {cell: rankdata(-abs(distances(*options) - distances(True, None))) for cell, options in cells.items()}
    scores = {
        cell: np.mean([abs(own - other)[own <= 7] for other in ranks.values() if other is not own]) / 400
        for cell, own in ranks.items()
    }
    assert {cell: ran.figure("moves", "pretext", cell=cell) for cell in cells} == pytest.approx(scores)
    effect = ran.figure("moves", "effect", group="axis=lower, option=no")
    assert effect == pytest.approx(scores["lower=no, stop=yes"] - scores["stop=yes"])


def test_documents_are_sampled_and_paired_across_tables(tmp_path):
    write_texts(tmp_path, 520)
    study = """
    texts <- corpus("texts.csv")
    grid <- robustness(
      rows = vary(same = texts, turned = arrange(texts, desc(number))), ngrams = vary(1, 2, 3), design = "one_at_a_time"
    )
    moves <- sensitivity(grid$rows, counts(tokenizer(ngrams = grid$ngrams)))
    """
    ran = run(study, tmp_path)
    assert ran.figure("moves", "pretext", cell="rows=turned") == 0
    assert ran.figure("moves", "pretext", cell="ngrams=2") > 0
    assert ran.figure("moves", "pretext", "n", cell="ngrams=2") == 500


def test_a_cell_that_fails_leaves_the_others_their_scores(tmp_path):
    write_texts(tmp_path, 20)
    study = """
    grid <- robustness(least = vary(1, 999), ngrams = vary(1, 2, 3), design = "one_at_a_time")
    moves <- sensitivity(corpus("texts.csv"), counts(tokenizer(ngrams = grid$ngrams), min_docs = grid$least))
    """
    ran = run(study, tmp_path)
    assert ran.figure("moves", "failed", cell="least=999") == 1
    assert ran.figure("moves", "pretext", cell="ngrams=3") > 0


def test_it_needs_a_grid(tmp_path):
    write_texts(tmp_path, 5)
    assert "three or more cells" in data_error('moves <- sensitivity(corpus("texts.csv"), counts())', tmp_path)
