"""Dictionaries on the news articles: Loughran-McDonald, one with wildcards and phrases, and a very large one.

Each Python tool goes from a Parquet file to a count for each article and key. Tokens are runs of ASCII word characters,
which every tool can find at its best speed.
"""

import re
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import polars as pl

from textspec.runtime.measure.dictionaries.read import read_dictionary

from ._articles import articles, in_quanteda
from .harness import compare, data_folder, run_in_process, timed

_TOKEN = "[a-z0-9_]+"
# The peers know no breaks, so they are given them as tokens.
_TOKEN_OR_BREAK = _TOKEN + r"|[.!?;:…]|\n\s*\n"
_GAP = r"[^a-z0-9_.!?;:…\n]"
_PHRASES = ("federal reserve", "white house", "supreme court*", "interest rate*", "wall street", "middle east")
_LARGE = 100_000
_QUANTEDA = """
entries <- read.csv(given[4], colClasses = "character", na.strings = character())
terms <- dictionary(split(entries$term, factor(entries$key, unique(entries$key))))
seconds <- timed(hits <- dfm(tokens_lookup(tokens_by(given[3]), terms)))
report(seconds, unname(colSums(hits)))
"""


def with_textspec(folder: Path, entries: pl.DataFrame) -> list[int]:
    entries.write_parquet(folder / "entries.parquet")
    study = f"""
    terms <- as_dictionary(read("entries.parquet"), key = key)
    hits <- score(corpus("articles.parquet"), terms, tokenizer(pattern = "{_TOKEN}"), unit = "count")
    """
    run = run_in_process(study, folder).run
    return list(run.value(run.plan.steps["hits"].primary).select(_keys(entries)).sum().row(0))


def with_a_loop(folder: Path, entries: pl.DataFrame) -> list[int]:
    """Words are looked up in a dict, and each wildcard is tried once on each distinct word."""
    words, wildcards, phrases = defaultdict(set), [], defaultdict(list)
    for term, key in entries.select("term", "key").rows():
        if " " in term:
            phrases[term.split()[0]].append((re.compile(term.split()[1].replace("*", ".*")), key))
        elif term.endswith("*"):
            wildcards.append((term[:-1], key))
        else:
            words[term].add(key)
    known: dict[str, set[str]] = {}
    rows = []
    for text in pl.read_parquet(folder / "articles.parquet")["text"]:
        tokens, row = re.findall(_TOKEN_OR_BREAK if phrases else _TOKEN, text.lower()), Counter[str]()
        for at, token in enumerate(tokens):
            if token not in known:
                known[token] = words[token] | {key for start, key in wildcards if token.startswith(start)}
            for key in known[token]:
                row[key] += 1
            if token in phrases and at + 1 < len(tokens):
                row.update(key for second, key in phrases[token] if second.fullmatch(tokens[at + 1]))
        rows.append(row)
    return [sum(row[key] for row in rows) for key in _keys(entries)]


def with_polars_patterns(folder: Path, entries: pl.DataFrame) -> list[int]:
    def pattern(key: str) -> str:
        terms = "|".join(entries.filter(key=key)["term"])
        terms = terms.replace("*", "[a-z0-9_]*").replace(" ", rf"(?:{_GAP}+|{_GAP}*\n{_GAP}*)")
        return rf"(?-u:\b)(?:{terms})(?-u:\b)"

    lowered = pl.scan_parquet(folder / "articles.parquet").select(pl.col("text").str.to_lowercase())
    counts = lowered.select(pl.col("text").str.count_matches(pattern(key)).alias(key) for key in _keys(entries))
    return list(counts.collect(engine="streaming").sum().row(0))


def with_a_polars_join(folder: Path, entries: pl.DataFrame) -> list[int]:
    texts = pl.scan_parquet(folder / "articles.parquet").with_row_index("row")
    tokens = texts.select("row", term=pl.col("text").str.to_lowercase().str.extract_all(_TOKEN)).explode("term")
    counts = tokens.join(entries.lazy(), on="term").group_by("row", "key").len().collect(engine="streaming")
    return [int(counts.filter(key=key)["len"].sum()) for key in _keys(entries)]


def _keys(entries: pl.DataFrame) -> list[str]:
    return entries["key"].unique(maintain_order=True).to_list()


def _published(file: str, keys: list[str] | None = None) -> pl.DataFrame:
    entries = read_dictionary([data_folder() / "dictionaries" / file], keys=keys).entries
    single_words = entries.select(pl.col("term").str.to_lowercase(), "key")
    return single_words.filter(pl.col("term").str.contains(rf"^{_TOKEN}\*?$"))


def _side_by_side(job: str, texts: pl.Series, folder: Path, entries: pl.DataFrame) -> float:
    ours = timed(partial(with_textspec, folder, entries), warm_up=True)
    loop = timed(partial(with_a_loop, folder, entries))
    is_plain = not entries["term"].str.contains("[* ]").any()
    ways = [with_polars_patterns, *[with_a_polars_join] * is_plain]
    polars = [timed(partial(way, folder, entries)) for way in ways]
    assert all(peer.result == ours.result for peer in (loop, *polars)), (ours, loop, polars)
    compare(job, ours.seconds, "a Python loop", loop.seconds, 20)
    compare(job, ours.seconds, "Polars", min(peer.seconds for peer in polars), 2)
    entries.write_csv(folder / "entries.csv")
    if quanteda := in_quanteda(_QUANTEDA, texts, folder, _TOKEN_OR_BREAK, folder / "entries.csv"):
        assert quanteda[1] == ours.result, (ours, quanteda)
        compare(job, ours.seconds, "quanteda", quanteda[0], 20)
    return ours.seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, texts = Path(name), articles()
        texts.to_frame().write_parquet(folder / "articles.parquet", row_group_size=2000)
        _side_by_side("Loughran-McDonald", texts, folder, _published("LM.csv"))
        phrases = pl.DataFrame({"term": _PHRASES, "key": "institutions"})
        # A word that a phrase uses up counts for no other key here, but does for the peers.
        moral = _published("moral_foundations_dictionary.dic").filter(~pl.col("term").str.contains("^suprem"))
        small = _side_by_side("Dictionary with wildcards and phrases", texts, folder, pl.concat([moral, phrases]))

        # The corpus's own words, so that nearly every token matches.
        words = texts.str.to_lowercase().str.extract_all(_TOKEN).explode().drop_nulls().unique(maintain_order=True)
        large = words.head(_LARGE).to_frame("term").with_row_index()
        large = large.select(
            term=pl.when(pl.col("term").str.len_chars() > 4).then(pl.col("term") + "*").otherwise("term"),
            key="key" + (pl.col("index") % 4).cast(pl.String),
        )
        seconds = timed(partial(with_textspec, folder, large)).seconds
        compare(f"Dictionary of {large.height:,} entries with wildcards", seconds, "textspec, small dictionary", small)
