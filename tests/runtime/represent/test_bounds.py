import os
import subprocess
import sys

# Kernels index without checks, so a read past the end would pass unseen in every other test.
SCRIPT = """
import numpy as np
import polars as pl

from textspec.runtime.measure.dictionaries.concordance import concordance
from textspec.runtime.measure.dictionaries.dictionary import Dictionary
from textspec.runtime.measure.dictionaries.matcher import Matcher
from textspec.runtime.measure.dictionaries.scores import Scoring
from textspec.runtime.represent.counts import count_shard, merge_counts
from textspec.runtime.represent.rules import TokenRules
from textspec.runtime.represent.weighting import Weighting, apply, learn

texts = ["", None, "a", "a'", "1.", "a b a. b", "日本a日", "é", "a\\r", "𝒜😀", "½", "a " * 300, "abcdefgh" * 9]
texts.append(" ".join(map(str, range(5000))))
dictionary = Dictionary.of((term, key, 1.0) for term in ("*", "a", "a * a", "?*b", "日本") for key in "xy")
for preset in ("words", "sklearn", "whitespace"):
    rules = TokenRules(preset, stopwords=("b",), ngrams=(1, 3))
    shards = [pl.Series(each, dtype=pl.String) for each in ([], texts, *([text] for text in texts))]
    counts = merge_counts([count_shard(shard, rules) for shard in shards])
    apply(counts, learn(counts, Weighting(idf=True, normalize=True), np.arange(8, 20)))
    scoring = Scoring(Matcher.of(dictionary, rules))
    for shard in shards:
        concordance(shard, scoring, 2)
"""


def test_kernels_stay_within_their_arrays():
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-"], input=SCRIPT, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stderr
