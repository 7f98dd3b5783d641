"""Whole commands: start-up, reruns, the first run, and how time and memory grow."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from .harness import COMMAND, SCALE, compare, data_folder, timed, timed_command, timed_process

EXAMPLE = Path(__file__).parent.parent / "specs/fomc_stance.study"
SMALL = """
fomc <- corpus("fomc/train.csv", text = sentence) |> filter(label < 2) |> holdout(share = 0.25)
reader <- model(factor(label) ~ tfidf(tokenizer(), min_docs = 2), data = fomc)
agreement <- validate(reader)
"""
SCRIPT_IMPORTS = (
    "import pandas, sklearn.feature_extraction.text, sklearn.linear_model, sklearn.metrics, "
    "sklearn.model_selection, sklearn.pipeline"
)
INDEXED = """
terms <- dictionary(economy = "econom*", policy = c("congress", "federal reserve"), unsure = "uncertain*")
epu <- corpus("{file}") |>
  filter(str_detect(text, "the"), source %in% c("Politico", "Washington Times", "CNN (Web News)", "NPR Online News")) |>
  mutate(date = as.Date(date, order = "mdy")) |>
  filter(between(year(date), 2013, 2019)) |>
  score(terms, unit = "any") |>
  index(economy & policy & unsure, date = date, source = source, every = "quarter")
"""
PREDICTED = """
reader <- model(factor(label) ~ tfidf(tokenizer(), min_docs = 2), data = corpus("train.csv", text = sentence))
shares <- corpus("{file}") |> predict(reader) |> count(.pred)
"""
GRID = """
grid <- robustness(cut = vary({options}))
bag <- corpus("fomc/minutes/*.txt") |> filter(nchar(text) > grid$cut) |> dtm(tfidf(tokenizer(ngrams = 1:2)))
"""


def start_up() -> None:
    pandas = timed_process(sys.executable, "-c", "import pandas", warm_up=True).seconds
    compare("`check`", timed_process(COMMAND, "check", EXAMPLE, warm_up=True).seconds, "`import pandas`", pandas, 1)
    rerun = timed_command(EXAMPLE.read_text(encoding="utf-8"), flags=())
    compare("An unchanged rerun, with its report", rerun.seconds, "`import pandas`", pandas, 0.5)
    imports = timed_process(sys.executable, "-c", SCRIPT_IMPORTS, warm_up=True).seconds
    compare("A small study", timed_command(SMALL).seconds, "its scikit-learn script's imports", imports, 1)


def first_run() -> None:
    def from_nothing() -> None:
        """Each repeat has folders of its own, or it would find the kernels compiled."""
        with tempfile.TemporaryDirectory() as folder:
            study = SMALL + 'scored <- score(fomc, dictionary(up = "ris*"), tokenizer(ngrams = 1:2))\n'
            (Path(folder) / "a.study").write_text(study + "pairs <- dtm(fomc, counts(tokenizer(ngrams = 1:2)))")
            caches = {"TEXTSPEC_CACHE": f"{folder}/cache", "NUMBA_CACHE_DIR": f"{folder}/kernels"}
            arguments = [COMMAND, "run", "a.study", "--data", data_folder()]
            done = subprocess.run(arguments, cwd=folder, env=os.environ | caches, capture_output=True, check=True)
        assert b"Compiling" in done.stderr

    compare("The first run, which compiles", timed(from_nothing).seconds, "the limit", 20, 1)


def more_documents() -> None:
    articles = pl.read_parquet(data_folder() / "news/articles.parquet")
    articles = articles.head(int(articles.height * SCALE))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "train.csv").write_bytes((data_folder() / "fomc/train.csv").read_bytes())
        for file, copies in (("once.parquet", 1), ("ten.parquet", 10)):
            distinct = (articles.with_columns(pl.col("text") + f" Copy {'abcdefghij'[i]}.") for i in range(copies))
            with pq.ParquetWriter(folder / file, articles.to_arrow(compat_level=pl.CompatLevel.oldest()).schema) as out:
                for copy in distinct:
                    out.write_table(copy.to_arrow(compat_level=pl.CompatLevel.oldest()))
        for job, study in (("filtered, scored and indexed", INDEXED), ("predicted on", PREDICTED)):
            once, ten = (timed_command(study.format(file=file), folder) for file in ("once.parquet", "ten.parquet"))
            compare(f"2.2 GB {job}", ten.seconds, "a tenth of it, times 12", 12 * once.seconds, 1)
            compare(f"2.2 GB {job}: memory", ten.peak_megabytes, "the limit", 1500, 1, unit="MB")


def more_cells() -> None:
    few, many = (timed_command(GRID.format(options=", ".join(map(str, range(cells))))) for cells in (10, 100))
    compare("100 matrices of the minutes", many.seconds, "10 of them, times 12", 12 * few.seconds, 1)
    compare("100 matrices of the minutes: memory", many.peak_megabytes, "10 of them", few.peak_megabytes, unit="MB")


def main() -> None:
    start_up()
    first_run()
    more_documents()
    more_cells()
