"""Reading: many small files against `cat`, and large files against pandas, in time and in memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from .harness import SCALE, compare, data_folder, run_in_process, timed, timed_command, timed_process

SMALL_FILES = 50_000
SMALL_FILE_CHARACTERS = 1_000
_PANDAS_CALLS = {"parquet": "read_parquet(path)", "csv": "read_csv(path)", "jsonl": "read_json(path, lines=True)"}


def small_files(articles: pl.DataFrame, folder: Path) -> None:
    count = int(SMALL_FILES * SCALE)
    texts = articles["text"].str.head(SMALL_FILE_CHARACTERS).str.replace_all("[\r\ufeff]", "")
    for number in range(count):
        (folder / f"{number:06}.txt").write_bytes(texts[number % len(texts)].encode())
    cat = timed(lambda: subprocess.check_output("ls | xargs cat", shell=True, cwd=folder), warm_up=True)
    ours = timed(lambda: run_in_process('docs <- corpus("*.txt")', folder), warm_up=True)
    run = ours.result.run
    assert "".join(run.value(run.plan.steps["docs"].primary).column("text")).encode() == cat.result
    compare(f"{count:,} small files, hashed and read", ours.seconds, "cat", cat.seconds)


def large_files(articles: pl.DataFrame, folder: Path) -> None:
    articles.write_parquet(folder / "articles.parquet")
    articles.write_csv(folder / "articles.csv")
    articles.write_ndjson(folder / "articles.jsonl")
    for ending, call in _PANDAS_CALLS.items():
        ours = timed_command(f'docs <- corpus("articles.{ending}")', folder)
        script = f"import pandas, sys; path = sys.argv[1]; print(len(pandas.{call}))"
        peer = timed_process(sys.executable, "-c", script, folder / f"articles.{ending}", warm_up=True)
        assert pl.read_csv(ours.result.encode())["value"].to_list() == [int(peer.result)] == [articles.height]
        job = f"news articles from .{ending}, whole command"
        compare(job, ours.seconds, "pandas", peer.seconds)
        compare(f"{job}, memory", ours.peak_megabytes, "pandas", peer.peak_megabytes, unit="MB")


def main() -> None:
    articles = pl.read_parquet(data_folder() / "news/articles.parquet")
    for benchmark in (small_files, large_files):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(articles.head(int(articles.height * SCALE)), Path(folder))
