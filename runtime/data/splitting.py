"""Assigns rows to the sides of a split."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .hashing import mixed, stable_hash
from .table import ROW, SOURCE, Table

Hashes = NDArray[np.uint64]


def document_hashes(table: Table) -> Hashes:
    """Each row's fingerprint, or with no letters a hash of its document's id."""
    ids = mixed(table.frame[SOURCE].to_numpy() ^ mixed(table.frame[ROW].to_numpy().astype(np.uint64)))
    return table.fingerprints().fill_null(pl.Series(ids)).to_numpy()


def chances(hashes: Hashes, seed: int, purpose: str) -> NDArray[np.float64]:
    """A uniform number in [0, 1) for each hash. Registered studies rely on these values, so they must never change."""
    salt = np.uint64(stable_hash(f"{purpose} {seed}".encode()))
    return (mixed(hashes ^ salt) >> np.uint64(11)) / 2.0**53


def as_sklearn(rows: int, share: float, seed: int) -> NDArray[np.bool_]:
    """The test rows of `train_test_split`. NumPy has frozen this generator."""
    held_out = np.zeros(rows, bool)
    held_out[np.random.RandomState(seed).permutation(rows)[: math.ceil(share * rows)]] = True
    return held_out
