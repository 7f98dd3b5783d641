"""The value of `dtm()`."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .counts import Counts
from .weighting import Weighting, apply, learn, term_totals


@dataclass(frozen=True, eq=False)
class DocumentTerms:
    """Counts are int32 and weights float64. `tokens` is the sum of the counts, before any weighing.

    `parts` tells apart the sentences or paragraphs of a document.
    """

    matrix: csr_array
    terms: pl.Series
    doc_ids: pl.Series
    tokens: int
    parts: pl.Series | None = None

    @classmethod
    def of(
        cls, counts: Counts, weighting: Weighting, doc_ids: pl.Series, teaching: NDArray[np.bool_] | None = None
    ) -> "DocumentTerms":
        """Only the rows marked in `teaching`, by default all, give the vocabulary and the idf."""
        if weighting == Weighting() and teaching is None and len(counts.terms):
            return cls(counts.matrix, counts.terms, doc_ids, int(counts.matrix.data.sum(dtype=np.int64)))
        vocabulary = learn(counts, weighting, teaching)
        matrix = apply(counts, vocabulary)
        tokens = matrix.nnz if weighting.binary else int(term_totals(counts)[1][vocabulary.columns].sum())
        if not weighting.idf:
            matrix.data = matrix.data.astype(np.int32)
        return cls(matrix, vocabulary.terms, doc_ids, tokens)

    def tidy(self) -> pl.DataFrame:
        """A row for each value that is not zero."""
        rows = np.repeat(np.arange(self.matrix.shape[0], dtype=np.uint32), np.diff(self.matrix.indptr))
        values = self.matrix.data.astype(np.float64 if self.matrix.dtype.kind == "f" else np.int64)
        places = {"doc_id": self.doc_ids} | ({} if self.parts is None else {"part": self.parts})
        return pl.DataFrame(places)[rows].with_columns(term=self.terms.gather(self.matrix.indices), value=values)
