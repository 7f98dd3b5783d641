"""The cross-validated FOMC classifier against scikit-learn's GridSearchCV: once, and over a grid of 96 cells."""

import csv
import itertools
import json
import sys
from typing import Any

from .harness import SCALE, compare, data_folder, run_in_process, timed, timed_command, timed_process

# Each axis's options: as the study writes them, and as TfidfVectorizer takes them.
AXES: dict[str, dict[str, Any]] = {
    "ngram_range": {"1:2": [1, 2], "1": [1, 1], "1:3": [1, 3]},
    "min_df": {"2": 2, "1": 1, "3": 3, "5": 5},
    "sublinear_tf": {"TRUE": True, "FALSE": False},
    "lowercase": {"TRUE": True, "FALSE": False},
    "stop_words": {"NULL": None, 'stopwords("sklearn")': "english"},
}

STUDY = """
fomc <- corpus(c(train = "fomc/train.csv", test = "fomc/test.csv"), text = sentence, .id = "split") |>
  filter(label < 2) |>
  holdout(split == "test")
words <- tokenizer("sklearn", ngrams = {ngram_range}, lower = {lowercase}, stopwords = {stop_words})
reader <- model(
  factor(label) ~ tfidf(words, min_docs = {min_df}, sublinear = {sublinear_tf}),
  data = fomc,
  learner = lasso(C = 10^seq(-4, 4, length.out = 10), penalize_intercept = TRUE),
  tuning = cv(folds = 5, metric = "accuracy", assign = "sklearn")
)
"""

PEER = """
import json, sys
import numpy as np, pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

def search(folder, cell, jobs):
    train, test = (pd.read_csv(f"{folder}/fomc/{name}.csv").query("label < 2") for name in ("train", "test"))
    words = TfidfVectorizer(**cell | {"ngram_range": tuple(cell["ngram_range"])})
    pipeline = make_pipeline(words, LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0))
    found = GridSearchCV(pipeline, {"logisticregression__C": np.logspace(-4, 4, 10)}, cv=5, n_jobs=jobs)
    found.fit(train.sentence, train.label).predict_proba(test.sentence)
    return len(found.best_estimator_[0].vocabulary_), found.best_score_

if __name__ == "__main__":
    print(json.dumps(Parallel(-1)(delayed(search)(sys.argv[1], cell, 1) for cell in json.loads(sys.argv[2]))))
"""


def main() -> None:
    one_classifier()
    whole_grid()


def one_classifier() -> None:
    study = STUDY.format(**{axis: next(iter(options)) for axis, options in AXES.items()})
    ours = timed(lambda: run_in_process(study), warm_up=True)
    peer: dict[str, Any] = {"__name__": "peer"}
    exec(PEER, peer)
    cell = {axis: next(iter(options.values())) for axis, options in AXES.items()}
    theirs = timed(lambda: peer["search"](data_folder(), cell, -1), warm_up=True)
    figures = {figure.metric: figure.value for _, figure in ours.result.findings.figures()}
    check(figures, *theirs.result)
    compare("Cross-validated FOMC classifier", ours.seconds, "GridSearchCV", theirs.seconds, target=10)


def whole_grid() -> None:
    axes = {axis: list(options.items())[: max(2, round(len(options) * SCALE))] for axis, options in AXES.items()}
    axes = dict(list(axes.items())[: max(1, round(len(axes) * SCALE))])
    varied = (
        f"{axis} = vary({', '.join(f'o{place} = {written}' for place, (written, _) in enumerate(options))})"
        for axis, options in axes.items()
    )
    written = {axis: f"grid${axis}" if axis in axes else next(iter(options)) for axis, options in AXES.items()}
    ours = timed_command(f"grid <- robustness({', '.join(varied)})" + STUDY.format(**written))

    primary = {axis: next(iter(options.values())) for axis, options in AXES.items()}
    choices = [
        dict(zip(axes, places, strict=True)) for places in itertools.product(*map(range, map(len, axes.values())))
    ]
    cells = [primary | {axis: axes[axis][place][1] for axis, place in choice.items()} for choice in choices]
    theirs = timed_process(sys.executable, "-c", PEER, data_folder(), json.dumps(cells))

    rows = [row for row in csv.DictReader(ours.result.splitlines()) if row["step"] == "reader"]
    for choice, expected in zip(choices, json.loads(theirs.result), strict=True):
        label = ", ".join(f"{axis}=o{place}" for axis, place in choice.items() if place) or "primary"
        check({row["metric"]: float(row["value"]) for row in rows if row["cell"] == label}, *expected)
    job = f"{len(cells)} cells of the FOMC classifier, whole command"
    compare(job, ours.seconds, "scikit-learn", theirs.seconds, target=10)


def check(ours: dict[str, Any], features: int, accuracy: float) -> None:
    assert ours["features"] == features, (ours, features)
    # liblinear stops short of the minimum, and shares the weight of equal columns at random.
    assert abs(ours["cv_accuracy"] - accuracy) < 0.02, (ours, accuracy)
