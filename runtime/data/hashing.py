"""Hashes that are the same on every machine and in every release, as those of Polars and Python are not.

Registered splits and folds rest on them, so their values must never change.
"""

import hashlib

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

_ASCII_LOWER = bytes(range(256)).lower()
_ASCII_OTHERS = bytes(code for code in range(128) if not chr(code).isalpha())


def stable_hash(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


def mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output function."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def digests(texts: pl.DataFrame) -> pl.DataFrame:
    """128 bits in place of each text, so that equal digests mean equal texts."""
    digest = xxhash.xxh3_128_digest
    return texts.with_columns(
        pl.Series(column.name, [x if x is None else digest(x) for x in column.cast(pl.Binary)], dtype=pl.Binary)
        for column in texts.iter_columns()
    )


def letter_hashes(piece: pl.DataFrame) -> pl.DataFrame:
    """A hash of each text, lower-cased, letters only. Null with no letters."""
    # A byte table deals with ASCII many times faster than a pattern does, which leaves the patterns few matches.
    texts = piece.to_series().cast(pl.String)
    unusual = texts.str.contains(r"[\p{Changes_When_Lowercased}--A-Z]").arg_true()
    if len(unusual):
        texts = texts.scatter(unusual, texts.gather(unusual).str.to_lowercase())
    encoded = texts.str.replace_all(r"[^\p{L}\x00-\x7f]+", "").cast(pl.Binary)
    letters = (text and text.translate(_ASCII_LOWER, _ASCII_OTHERS) for text in encoded)
    return pl.DataFrame({"fingerprint": pl.Series([stable_hash(x) if x else None for x in letters], dtype=pl.UInt64)})
