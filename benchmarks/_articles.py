"""The news articles as each tool reads them, and the quanteda that the text benchmarks are measured against."""

import json
from pathlib import Path

import polars as pl

from .harness import SCALE, data_folder, rscript

_READ_IN_R = """
suppressMessages(library(quanteda))
quanteda_options(threads = cores)
given <- commandArgs(TRUE)
stored <- file(given[1], "rb")
sizes <- readBin(stored, "integer", as.integer(given[2]), endian = "little")
texts <- readChar(stored, sizes, useBytes = TRUE)
close(stored)
Encoding(texts) <- "UTF-8"
# ICU's patterns split as ours do, and in less time than quanteda's own tokenizer takes.
tokens_by <- function(pattern) {
  as.tokens(stringi::stri_extract_all_regex(stringi::stri_trans_tolower(texts), pattern, omit_no_match = TRUE))
}
report <- function(seconds, result) {
  cat(jsonlite::toJSON(list(seconds = seconds, result = result), digits = NA, auto_unbox = TRUE))
}
"""


def articles() -> pl.Series:
    texts = pl.read_parquet(data_folder() / "news/articles.parquet", columns=["text"]).to_series()
    # R's strings cannot hold a NUL.
    return texts.head(max(2, round(len(texts) * SCALE))).fill_null("").str.replace_all("\x00", " ")


def in_quanteda(code: str, texts: pl.Series, folder: Path, *arguments: str | Path) -> tuple[float, list[int]] | None:
    """The seconds and the result that the code passes to `report()`. Reading the texts is not timed."""
    path = folder / "texts.bin"
    path.write_bytes(texts.str.len_bytes().to_numpy().astype("<i4").tobytes() + texts.str.join("").item().encode())
    printed = rscript(_READ_IN_R + code, path, str(len(texts)), *arguments, packages=("quanteda", "jsonlite"))
    if not printed:
        return None
    reported = json.loads(printed)
    return reported["seconds"], reported["result"]
