import hashlib

import polars as pl
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from textspec.dsl.shape import ColumnError
from textspec.runtime.data.shards import Shelf
from textspec.runtime.data.table import Table, Workspace

TEXTS = st.lists(st.none() | st.text("aZ 1’ÉßΣİ中\u0301ǅⅧ", max_size=12), max_size=15)


def corpus(texts, folder, shard_bytes):
    frame = pl.DataFrame({"text": texts}, {"text": pl.String})
    return Table.new(frame, Workspace(Shelf(folder.getbasetemp() / "shards", shard_bytes))).as_corpus("text")


def backwards(piece):
    return piece.select(pl.col("text").str.reverse())


@settings(max_examples=60)
@given(TEXTS, st.integers(20, 200), st.data())
def test_stored_text_follows_its_rows(tmp_path_factory, texts, shard_bytes, data):
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1), max_size=20)) if texts else []
    table, wanted = corpus(texts, tmp_path_factory, shard_bytes).take(rows), [texts[row] for row in rows]
    assert table.column("text").to_list() == wanted
    assert [text for batch in table.batches() for text in batch["text"]] == wanted
    computed = table.with_columns(table.compute(["text"], backwards))
    assert computed.column("text").to_list() == pl.Series(wanted, dtype=pl.String).str.reverse().to_list()
    assert table.keys(["text"]).n_unique() == len(set(wanted))


@settings(max_examples=60)
@given(TEXTS, st.sampled_from([30, 10**6]))
@example(["ΟΔΟΣ Α", "ΟΔΟΣΑ"], 30)
def test_a_fingerprint_is_the_hash_of_the_lower_cased_letters(tmp_path_factory, texts, shard_bytes):
    letters = [regex.sub(r"\P{L}", "", (text or "").lower()).encode() for text in texts]
    expected = [int.from_bytes(hashlib.blake2b(x, digest_size=8).digest(), "little") if x else None for x in letters]
    assert corpus(texts, tmp_path_factory, shard_bytes).fingerprints().to_list() == expected


def test_one_column_is_read_without_listing_them_all(tmp_path, monkeypatch):
    table = Table.new(pl.DataFrame({"a": [1], "b": ["x"]}), Workspace(Shelf(tmp_path)))
    with pytest.raises(ColumnError, match="`c`"):
        table.dtype("c")
    monkeypatch.delattr(Table, "columns")
    monkeypatch.delattr(pl.DataFrame, "schema")
    assert (table.dtype("a"), table.column("b").to_list()) == (pl.Int64, ["x"])
