import csv
import gc
import os
import threading
import weakref

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from support import command, data_error, run, study_of_everything, write_corpus
from textspec.runtime.engine import cache, store
from textspec.runtime.engine.codec import Encoder, buffer_of, decode
from textspec.runtime.engine.functions import Role
from textspec.runtime.engine.workers import Threads
from textspec.runtime.errors import DataError
from textspec.runtime.folders import cache_folder
from textspec.runtime.outcome import Figure
from textspec.runtime.steps import represent


@pytest.fixture
def computed(monkeypatch):
    """The verbs whose functions have been called."""
    verbs, original = [], Role.of
    monkeypatch.setattr(Role, "of", lambda role, node: verbs.append(node.verb) or original(role, node))
    return verbs


@pytest.fixture
def no_collection():
    """The command seldom collects garbage, so what a cycle holds stays in memory."""
    gc.disable()
    yield
    gc.enable()


def test_results_do_not_depend_on_jobs_shards_memory_or_the_cache(tmp_path, monkeypatch):
    write_corpus(tmp_path)
    expected = run(study_of_everything(), tmp_path, jobs=1).rows
    assert run(study_of_everything(), tmp_path, jobs=3, shard_bytes=4000, cache=True).rows == expected
    assert run(study_of_everything(), tmp_path, cache=True).rows == expected
    monkeypatch.setattr(store, "_MEMORY_BYTES", 1)
    assert run(study_of_everything(), tmp_path, jobs=2, shard_bytes=15_000).rows == expected


def test_only_what_an_edit_reaches_runs_again(tmp_path, computed):
    (tmp_path / "a.csv").write_text("x\n1\n2\n3\n")
    study = 'a <- read("a.csv") |> mutate(y = x * 2)\nb <- a |> filter(y > {}) |> summarise(total = sum(y))'
    run(study.format(2), tmp_path, cache=True)
    computed.clear()
    assert run("# a comment\n" + study.format(2), tmp_path, cache=True).figure("b", "total") == 10
    assert computed == []
    assert run(study.format(4), tmp_path, cache=True).figure("b", "total") == 6
    assert computed == ["filter", "summarise"]
    stat = (tmp_path / "a.csv").stat()
    (tmp_path / "a.csv").write_text("x\n1\n2\n4\n")
    os.utime(tmp_path / "a.csv", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert run(study.format(4), tmp_path, cache=True).figure("b", "total") == 8


def test_work_that_cells_share_is_done_once(tmp_path, computed):
    study = (
        "g <- robustness(a = vary(1, 2), b = vary(1, 2, 3))\nt <- tibble(x = 1:9) |> filter(x > g$a) |> mutate(y = g$b)"
    )
    run(study, tmp_path, jobs=4)
    assert [computed.count(verb) for verb in ("tibble", "filter", "mutate")] == [1, 2, 6]
    assert (tmp_path / "out/cells.csv").read_text().splitlines()[:3] == ["cell,a,b", "primary,1,1", "b=2,1,2"]


def test_a_wrong_column_is_found_before_any_work(tmp_path, computed):
    study = "g <- robustness(v = vary(x, z))\na <- tibble(x = 1:3) |> mutate(y = x)\nb <- a |> filter(g$v > 1)"
    assert "no column `z`" in data_error(study, tmp_path)
    assert computed == []


def test_a_name_that_is_a_column_and_a_vector_is_an_error(tmp_path):
    assert "both a column and a step" in data_error("x <- 2\na <- tibble(x = 1:3) |> filter(x > 1)", tmp_path)


def test_a_cell_that_fails_is_shown_and_the_others_finish(tmp_path):
    study = 'g <- robustness(v = vary("1", "two", "3"))\n'
    study += "a <- tibble(x = g$v) |> summarise(y = sum(as.numeric(x)))\nb <- count(a)"
    ran = run(study, tmp_path)
    assert ran.figure("a", "y", cell="v=3") == 3
    assert ran.figure("a", "failed", cell="v=two") == ran.figure("b", "failed", cell="v=two") == 1
    assert "two" in ran.result("b", "v=two").failure
    assert "v=0" in data_error("g <- robustness(v = vary(1, 0))\na <- tibble(x = g$v) |> assert(x > 0)", tmp_path)


def test_steps_wait_for_pending_data(tmp_path):
    study = """
        now <- tibble(x = 1:5, y = c(1, 3, 2, 5, 4))
        first <- regress(y ~ x, data = now)
        one <- hypothesis("One", first$x > 0)
        shown <- tidy(one)
        second <- regress(y ~ x, data = read("later.csv", pending = TRUE))
        two <- hypothesis("Two", second$x > 0)
    """
    states = {result.step: result.state for result in run(study, tmp_path).completed.findings.results}
    assert [step for step, state in states.items() if state == "waiting"] == ["one", "shown", "second", "two"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-40] + b"7" + data[-39:]]
)
def test_a_damaged_cache_is_computed_again(tmp_path, damage):
    write_corpus(tmp_path)
    study = 'a <- corpus("docs.csv")\nb <- a |> summarise(size = sum(nchar(text)) + {})'
    expected = run(study.format(0), tmp_path, cache=True, shard_bytes=4000).figure("b", "size")
    for extra, folder in enumerate(("shards", "steps"), start=1):
        for path in (cache_folder() / folder).iterdir():
            path.write_bytes(damage(path.read_bytes()))
        assert run(study.format(extra), tmp_path, cache=True, shard_bytes=4000).figure("b", "size") == expected + extra


def test_the_cache_keeps_to_its_limit_and_can_be_cleared(tmp_path):
    (tmp_path / "a.study").write_text("a <- tibble(x = 1:50000)\nb <- mutate(a, y = x)\nc <- mutate(b, z = y)")
    (cache_folder() / "notes.txt").write_text("mine")
    assert command("run", "a.study", "--no-report", cwd=tmp_path, TEXTSPEC_CACHE_GB="0.003").returncode == 0
    assert 0 < sum(path.stat().st_size for path in (cache_folder() / "steps").iterdir()) <= 3e6
    assert command("cache", "--clear", cwd=tmp_path).returncode == 0
    assert [path.name for path in cache_folder().iterdir()] == ["notes.txt"]


def test_clearing_the_cache_leaves_no_drawing_of_the_data(tmp_path):
    run('a <- tibble(x = c("Ada", "Bo"))\nplot(a, x, geom = "bar")', tmp_path, report=True, cache=True)
    assert any(b"Ada" in path.read_bytes() for path in cache_folder().rglob("*.chart"))
    cache.clear(cache_folder())
    assert not [path for path in cache_folder().rglob("*") if path.is_file()]


def test_a_label_with_a_carriage_return_stays_in_its_row(tmp_path):
    ran = run('a <- tibble(g = "x\\r=1+1") |> summarise(n = n(), .by = g)', tmp_path)
    with (ran.completed.out / "results.csv").open(encoding="utf-8", newline="") as file:
        assert [row["group"] for row in csv.DictReader(file)] == ["", "g=x\r=1+1"]


def test_values_come_back_as_they_were():
    matrix = sparse.random_array((4, 3), density=0.5, format="csc", rng=0)
    plain = {("a", 1): [Figure("m", float("inf"), (("k", "v"),)), frozenset({2}), None]}
    encoded = Encoder([plain, np.arange(6).reshape(2, 3).T, np.arange(9)[::2], matrix, pl.Series("s", ["é", None])])
    back = decode(encoded.tree, [bytearray(buffer_of(bulk)) for bulk in encoded.bulk], None)
    assert back[0] == plain
    assert (back[1].tolist(), back[2].tolist()) == ([[0, 3], [1, 4], [2, 5]], [0, 2, 4, 6, 8])
    assert back[3].format == "csc"
    assert (back[3] != matrix).nnz == 0
    assert back[4].to_list() == ["é", None]


@pytest.mark.parametrize("named", [["os", "system"], ["textspec.runtime.folders", "Path"], ["textspec", "run"]])
def test_a_cache_entry_builds_nothing_but_records(named):
    with pytest.raises(ValueError, match="not one of textspec's records"):
        decode({"record": [*named, {}]}, [], None)


def test_a_nested_map_keeps_order_and_its_number_of_threads():
    threads, seen = Threads(3), set()

    def row(i):
        return threads.map(lambda j: seen.add(threading.get_ident()) or i * j, range(20))

    assert threads.map(row, range(20)) == [[i * j for j in range(20)] for i in range(20)]
    assert len(seen) <= 3
    with pytest.raises(KeyError, match="3"):
        threads.map(lambda i: {0: 0, 1: 1, 2: 2}[i], range(50))


def test_a_summary_named_rows_is_the_only_figure_of_that_name(tmp_path):
    assert run("a <- tibble(x = 1:3) |> summarise(rows = n())", tmp_path).figure("a", "rows") == 3


def test_results_do_not_depend_on_the_threads_of_blas(tmp_path):
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=30_000) for name in "xy"} | {"g": rng.integers(30, size=30_000)}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    texts = [" ".join(map("".join, rng.choice(list("abcdefghijklmnop"), size=(400, 4)))) for _ in range(60)]
    pl.DataFrame({"text": texts, "side": ["a", "b"] * 30}).write_parquet(tmp_path / "b.parquet")
    study = """
        fit <- regress(y ~ x + factor(g), data = read("a.parquet"))
        reader <- model(side ~ counts(), data = corpus("b.parquet"), learner = svm(), tuning = cv(folds = 2))
        """
    alone = run(study, tmp_path).rows
    with threadpool_limits(2, user_api="blas"):
        assert run(study, tmp_path).rows == alone
        assert {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"} <= {2}
    assert (
        command(
            "run", "case.study", "--unblind", "--no-report", "--out", "two", cwd=tmp_path, OPENBLAS_NUM_THREADS="2"
        ).returncode
        == 0
    )
    assert (tmp_path / "two/results.csv").read_bytes() == (tmp_path / "out/results.csv").read_bytes()


def test_a_value_that_was_read_back_is_freed_at_once(no_collection):
    encoded = Encoder([np.arange(3)])
    buffers = [np.array(buffer_of(bulk)) for bulk in encoded.bulk]
    held = weakref.ref(buffers[0])
    assert decode(encoded.tree, buffers, None)[0].tolist() == [0, 1, 2]
    del buffers
    assert held() is None


def test_a_nested_map_holds_nothing_while_every_thread_is_busy(no_collection):
    threads, both = Threads(2), threading.Barrier(2)

    def cell(_):
        both.wait(60)
        made = [weakref.ref(array) for array in threads.map(np.zeros, [1, 2])]
        held = [array() for array in made]
        both.wait(60)
        return held

    assert threads.map(cell, range(2)) == [[None, None]] * 2


def test_a_failed_cell_keeps_nothing_that_it_made(tmp_path, monkeypatch, no_collection):
    made = []

    def failing_after_the_first(*arguments):
        made.append(weakref.ref(matrix := np.zeros(9)))
        if len(made) > 1:
            raise DataError(f"{len(matrix)} are too few")
        return keyness(*arguments)

    keyness = represent.keyness
    monkeypatch.setattr(represent, "keyness", failing_after_the_first)
    write_corpus(tmp_path)
    study = """
        grid <- robustness(least = vary(1, 2, 3))
        marked <- corpus("docs.csv") |> keyness(counts(min_docs = grid$least), group = size > 1)
        """
    ran = run(study, tmp_path, jobs=1)
    assert [matrix() for matrix in made] == [None] * 3
    assert ran.result("marked", "least=3").failure == "9 are too few."
