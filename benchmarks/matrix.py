"""The matrix of the news articles, whole and as sentences, with and without bigrams.

Each Python tool goes from a Parquet file to its counts in a process of its own, which gives its peak memory. Imports
are not timed. All tools split as `CountVectorizer` does.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import xxhash

from ._articles import articles, in_quanteda
from .harness import compare, run_in_process, timed_process

_TOKEN = r"[\p{L}\p{N}_]{2,}"
_QUANTEDA = """
lengths <- 1:as.integer(given[4])
seconds <- timed(bag <- dfm(tokens_ngrams(tokens_by(given[3]), lengths, concatenator = " "), tolower = FALSE))
report(seconds, c(nfeat(bag), length(bag@x), sum(bag)))
"""
_QUANTEDA_OWN_TOKENS = """
seconds <- timed(bag <- dfm(tokens(texts, remove_punct = TRUE, remove_symbols = TRUE, split_hyphens = TRUE)))
report(seconds, c(nfeat(bag), length(bag@x), sum(bag)))
"""


def with_textspec(path: Path, longest: int, preset: str = "sklearn") -> Any:
    study = f'bag <- dtm(corpus("{path.name}"), counts(tokenizer("{preset}", ngrams = 1:{longest})))'
    run = run_in_process(study, path.parent).run
    made = run.value(run.plan.steps["bag"].primary)
    return made.matrix, made.terms


def with_scikit_learn(path: Path, longest: int) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(ngram_range=(1, longest))
    return vectorizer.fit_transform(pl.read_parquet(path)["text"]), vectorizer


def with_polars(path: Path, longest: int) -> Any:
    """It stops at a long table of counts by integer codes, with no sorted vocabulary and no sparse matrix."""
    words = pl.col("text").str.to_lowercase().str.extract_all(_TOKEN)
    tokens = pl.scan_parquet(path).with_row_index("row").select("row", term=words).explode("term").drop_nulls()
    coded = tokens.with_columns(pl.col("term").cast(pl.Categorical)).collect(engine="streaming")
    coded = coded.lazy().with_columns(pl.col("term").to_physical().cast(pl.UInt64))
    if longest == 2:
        pairs = coded.select(
            "row", term=(pl.col("term") + 1) * 2**32 + pl.col("term").shift(-1), next=pl.col("row").shift(-1)
        )
        coded = pl.concat([coded, pairs.filter(pl.col("row") == pl.col("next")).drop("next")])
    return coded.group_by("row", "term").len().collect(engine="streaming")


_TOOLS: dict[str, Callable[[Path, int], Any]] = {
    "textspec": with_textspec,
    "textspec's own tokens": lambda path, longest: with_textspec(path, longest, "words"),
    "scikit-learn": with_scikit_learn,
    "Polars": with_polars,
}


def _summary(result: Any) -> tuple[list[int], str]:
    """The numbers of features, counts and tokens, and a hash of the whole matrix where there is one."""
    if isinstance(result, pl.DataFrame):
        return [result["term"].n_unique(), result.height, int(result["len"].sum())], ""
    matrix, terms = result
    matrix.sort_indices()
    digest = xxhash.xxh3_64()
    for part in (matrix.indptr, matrix.indices, matrix.data):
        digest.update(part.astype("int32", copy=False))
    for term in terms if isinstance(terms, pl.Series) else terms.get_feature_names_out():
        digest.update(term.encode() + b"\n")
    return [matrix.shape[1], matrix.nnz, int(matrix.data.sum())], digest.hexdigest()


def _work_alone(tool: str, path: Path, longest: int) -> None:
    import resource

    _TOOLS[tool](path.with_name("warm_up.parquet"), longest)
    start = time.perf_counter()
    result = _TOOLS[tool](path, longest)
    seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    totals, digest = _summary(result)
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "totals": totals, "digest": digest}))


def _measured(tool: str, path: Path, longest: int) -> Any:
    arguments = (sys.executable, "-m", "benchmarks.matrix", tool, path, str(longest))
    runs = timed_process(*arguments, cwd=Path(__file__).parent.parent).printed
    return min(map(json.loads, runs), key=lambda run: run["seconds"])


def _side_by_side(job: str, texts: pl.Series, path: Path, longest: int) -> None:
    ours, scikit_learn, polars = (_measured(tool, path, longest) for tool in ("textspec", "scikit-learn", "Polars"))
    assert ours["digest"] == scikit_learn["digest"], (ours, scikit_learn)
    assert ours["totals"] == polars["totals"], (ours, polars)
    compare(job, ours["seconds"], "scikit-learn", scikit_learn["seconds"], 10)
    compare(f"{job}: peak memory", ours["megabytes"], "scikit-learn", scikit_learn["megabytes"], 1, "MB")
    compare(job, ours["seconds"], "Polars", polars["seconds"], 2)
    if quanteda := in_quanteda(_QUANTEDA, texts, path.parent, _TOKEN, str(longest)):
        assert ours["totals"] == quanteda[1], (ours, quanteda)
        compare(job, ours["seconds"], "quanteda", quanteda[0], 20)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, whole = Path(name), articles()
        whole.head(50).to_frame().write_parquet(folder / "warm_up.parquet")
        whole.to_frame().write_parquet(folder / "articles.parquet", row_group_size=2000)
        run = run_in_process('split <- corpus("articles.parquet") |> sentences()', folder).run
        sentences = run.value(run.plan.steps["split"].primary).column("text")
        sentences.to_frame().write_parquet(folder / "sentences.parquet", row_group_size=60_000)

        for unit, texts in (("articles", whole), ("sentences", sentences)):
            for longest, terms in ((1, "words"), (2, "words and bigrams")):
                _side_by_side(f"Matrix of {len(texts):,} {unit}, {terms}", texts, folder / f"{unit}.parquet", longest)

        if quanteda := in_quanteda(_QUANTEDA_OWN_TOKENS, whole, folder):
            ours = _measured("textspec's own tokens", folder / "articles.parquet", 1)
            # The two differ on abbreviations, addresses and the like.
            assert abs(ours["totals"][2] / quanteda[1][2] - 1) < 0.02, (ours, quanteda)
            compare("Matrix of the articles, each tool's own tokens", ours["seconds"], "quanteda", quanteda[0], 20)


if __name__ == "__main__":
    _work_alone(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
