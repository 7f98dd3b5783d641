"""What a model needs to know of its texts besides their counts: which are equal, and which give the outcome away."""

import numpy as np
import polars as pl
import xxhash

from ...data.expressions.types import as_texts

EMPTY_TEXT = xxhash.xxh3_64_intdigest(b"")
_NUMBER = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?"


def hash_texts(piece: pl.DataFrame) -> pl.DataFrame:
    """A hash of each text in the first column. A missing text is an empty one."""
    texts = piece.to_series().cast(pl.String).fill_null("").cast(pl.Binary)
    return pl.DataFrame({"text": np.fromiter(map(xxhash.xxh3_64_intdigest, texts), np.uint64, len(texts))})


def count_spelled_out(piece: pl.DataFrame) -> int:
    """In how many rows the text, the first column, has the second column's value as a whole number or whole words."""
    texts, values = piece.to_series(0).cast(pl.String), piece.to_series(1)
    if values.dtype.is_numeric():
        found = pl.DataFrame({"number": texts.str.extract_all(_NUMBER), "value": values.cast(pl.Float64).abs()})
        numbers = found.with_row_index("row").explode("number")
        same = pl.col("number").str.replace_all(",", "", literal=True).cast(pl.Float64) == pl.col("value")
        return numbers.filter(same)["row"].n_unique()
    count = 0
    for (label,), rows in pl.DataFrame({"text": texts, "label": as_texts(values)}).group_by("label"):
        if label and label.strip():
            # In small letters, "true" is everyday prose and no label.
            spellings = f"{label}|{label.title()}" if values.dtype == pl.Boolean else f"(?i){pl.escape_regex(label)}"
            count += int(rows["text"].str.contains(_as_whole_words(spellings)).sum())
    return count


def _as_whole_words(pattern: str) -> str:
    # The class 2 is not spelled out by 2.5, nor by 1,2.
    return rf"(?:^|[^\pL\pN.,]|\PN[.,])(?:{pattern})(?:$|[^\pL\pN.,]|[.,](?:$|\PN))"
