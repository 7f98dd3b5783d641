import hashlib
import random

import numpy as np
import polars as pl
import pytest

from support import data_error, run, study_error


def write_documents(folder, count=400):
    draw = random.Random(1)
    texts = ["".join(draw.choices("abcdefgh", k=12)) for _ in range(count)]
    rows = [(f"{text} costs ${n}. It is new.", n % 40, n) for n, text in enumerate(texts)]
    rows += [(f"{text.upper()} costs $9!  It is new", n % 40, count + n) for n, text in enumerate(texts[:50])]
    pl.DataFrame(rows, ["text", "firm", "id"], orient="row").write_csv(folder / "docs.csv")


def held(study, folder, **options):
    frame = run(study, folder, **options).frame("d")
    return set(frame.filter(".holdout")["id"])


def test_a_share_follows_the_letters_of_the_text_as_first_read(tmp_path):
    write_documents(tmp_path)
    ids = held('d <- corpus("docs.csv") |> holdout(share = 0.3)', tmp_path)
    assert 100 < len(ids) < 170
    assert {n for n in ids if n < 50} == {n - 400 for n in ids if n >= 400}
    edited = 'd <- corpus("docs.csv") |> filter(id >= 100) |> arrange(desc(id)) |> sentences() |> mutate(text = "x")'
    assert held(edited + " |> holdout(0.3)", tmp_path, shard_bytes=2000) == {n for n in ids if n >= 100}
    assert held('d <- corpus("docs.csv") |> holdout(0.5)', tmp_path) > ids
    assert held('study(seed = 2)\nd <- corpus("docs.csv") |> holdout(0.3)', tmp_path) != ids


def test_the_assignment_never_changes_between_releases(tmp_path):
    def blake(data):
        return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")

    def chance(letters):
        z = ((blake(letters.encode()) ^ blake(b"holdout 1")) + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return (z ^ z >> 31) / 2**64

    write_documents(tmp_path, 60)
    frame = run('d <- corpus("docs.csv") |> holdout(0.4)', tmp_path).frame("d")
    assert frame[".holdout"].to_list() == [chance("".join(filter(str.isalpha, t.lower()))) < 0.4 for t in frame["text"]]


def test_rows_without_letters_are_spread_by_their_ids(tmp_path):
    assert 200 < len(held('d <- corpus(tibble(id = 1:1000, text = "1")) |> holdout(0.25)', tmp_path)) < 300
    assert 200 < len(held("d <- tibble(id = 1:1000) |> holdout(0.25)", tmp_path)) < 300


def test_a_group_stays_on_one_side_and_is_the_cluster(tmp_path):
    write_documents(tmp_path)
    ran = run('d <- corpus("docs.csv") |> holdout(0.3, firm)\ne <- d |> mutate(firm = 1)', tmp_path)
    assert ran.frame("d").select("firm", ".holdout").n_unique() == 40
    assert ran.value("e").default_clusters().tolist() == ran.frame("d")["firm"].to_list()


def test_sklearn_assignment_is_train_test_splits(tmp_path):
    from sklearn.model_selection import train_test_split

    study = 'study(seed = 368)\nd <- tibble(id = 1:103) |> holdout(share = 0.3, assign = "sklearn")'
    assert held(study, tmp_path) == set(train_test_split(np.arange(1, 104), test_size=0.3, random_state=368)[1])


@pytest.mark.parametrize(
    ("call", "says"),
    [("x > 9", "holds out no row"), ("x > 0", "no row to train on"), ("y > 1", "neither side"), ("0.5, y", "neither")],
)
def test_a_split_that_cannot_be_made(call, says, tmp_path):
    assert says in data_error(f"d <- tibble(x = 1:3, y = c(1, NA, 2)) |> holdout({call})", tmp_path)


def test_a_group_on_both_sides_is_reported(tmp_path):
    ran = run("d <- tibble(x = 1:4, g = c(1, 1, 2, 2)) |> holdout(x > 3, group = g)", tmp_path)
    assert "1 of the 2 groups have rows on both sides" in ran.notes("d")


SPLIT = "d <- tibble(x = 1:4, g = c(1, 1, 2, 2)) |> holdout(x > 3)\nother <- tibble(x = c(1, 4, 9), v = 7:9)\n"


@pytest.mark.parametrize(
    "verb",
    [
        "mutate(.holdout = FALSE)",
        "mutate(.holdout = NULL)",
        "select(-.holdout)",
        "select(test = .holdout)",
        "select(c(.holdout = x))",
        "rename(test = .holdout)",
        "rename(.holdout = x)",
        "summarise(.holdout = any(.holdout), .by = g)",
        "distinct(.holdout = x > 9)",
        "bind_rows(other, .id = '.holdout')",
    ],
)
def test_the_mark_cannot_be_lost(verb):
    assert "cannot be dropped, renamed or overwritten" in study_error(f"{SPLIT}e <- d |> {verb}")


@pytest.mark.parametrize(
    ("pipeline", "expected"),
    [
        ("d |> select(x)", [0, 0, 0, 1]),
        ("d |> select(-contains('o'))", [0, 0, 0, 1]),
        ("d |> arrange(desc(x)) |> distinct(g)", [0, 0]),
        ("d |> left_join(other, by = 'x')", [0, 0, 0, 1]),
        ("other |> left_join(d, by = 'x')", [0, 1, 0]),
        ("other |> semi_join(d, by = 'x')", [0, 1]),
        ("other |> asof_join(d, by = 'x')", [0, 1, 1]),
        ("d |> left_join(mutate(d, x = 5 - x), by = 'x')", [1, 0, 0, 1]),
        ("tibble(x = c(1, 4, 9), .holdout = FALSE) |> left_join(d, by = 'x')", [0, 1, 0]),
        ("d |> left_join(tibble(x = 4, .holdout = FALSE), by = 'x')", [0, 0, 0, 1]),
        ("d |> summarise(x = mean(x), .by = c(g, .holdout)) |> select(x)", [0, 0, 1]),
        ("d |> count(.holdout)", [0, 1]),
        ("bind_rows(other, d)", [0, 0, 0, 0, 0, 0, 1]),
    ],
)
def test_the_mark_survives(pipeline, expected, tmp_path):
    table = run(f"{SPLIT}e <- {pipeline}", tmp_path).value("e")
    assert table.held_out().tolist() == table.column(".holdout").to_list() == expected


def test_only_holdout_makes_the_mark():
    assert "would hold nothing out" in study_error("d <- tibble(x = 1) |> mutate(.holdout = x > 1)")


def test_a_files_own_column_decides_nothing(tmp_path):
    (tmp_path / "old.csv").write_text("x,.holdout\n1,TRUE\n2,FALSE\n")
    assert run('d <- read("old.csv")', tmp_path).value("d").held_out() is None
    assert "rename(test = .holdout)" in data_error('d <- read("old.csv") |> holdout(x > 1)', tmp_path)
    ran = run('d <- read("old.csv") |> rename(test = .holdout) |> holdout(test)', tmp_path, unblind=False)
    assert ran.frame("d")["x"].to_list() == [2]


AFTER = [
    "mutate(v = x - mean(x), w = scale(x), k = n(), r = row_number(), t = ntile(x, 3), s = cumsum(x), .by = g)",
    "mutate(v = max(x), w = first(text), k = n_distinct(text), r = min_rank(x), q = quantile(x, 0.2))",
    "filter(x >= median(x), n() > 1, .by = g)",
    "distinct(text, .keep_all = TRUE)",
    "slice_max(x, n = 2, by = g)",
    "slice_head(n = 5)",
    "slice_tail(prop = 0.5)",
    "slice_sample(n = 3, by = g)",
    "arrange(x)",
]


@pytest.mark.parametrize("seed", range(3))
def test_training_rows_are_the_same_in_a_draft_and_an_open_run(seed, tmp_path):
    draw = random.Random(seed)
    rows = [(draw.randrange(5), draw.randrange(20), draw.choice("abcdefghij"), draw.random() < 0.4) for _ in range(40)]
    pl.DataFrame(rows, ["g", "x", "text", "test"], orient="row").write_csv(tmp_path / "d.csv")
    study = 'd <- read("d.csv") |> holdout(test)\n' + "".join(f"s{n} <- d |> {verb}\n" for n, verb in enumerate(AFTER))
    draft, opened = run(study, tmp_path, unblind=False), run(study, tmp_path)
    for number, verb in enumerate(AFTER):
        assert opened.frame(f"s{number}").filter(~pl.col(".holdout")).equals(draft.frame(f"s{number}")), verb


def test_what_held_out_rows_get(tmp_path):
    made = "m = mean(x), z = scale(x), k = n(), r = row_number(), ahead = lead(x), back = lag(x)"
    frame = run(f"d <- tibble(x = c(1, 50, 2, 3)) |> holdout(x > 9) |> mutate({made})", tmp_path).frame("d")
    assert frame.drop("x", ".holdout").to_dict(as_series=False) == {
        "m": [2, 2, 2, 2],
        "z": [-1, 48, 0, 1],
        "k": [3, 4, 3, 3],
        "r": [1, 4, 2, 3],
        "ahead": [None, 2, 3, None],
        "back": [None, 1, None, 2],
    }


def test_a_draft_shows_no_level_that_only_held_out_rows_have(tmp_path):
    study = 'd <- tibble(g = c("b", "secret", "a")) |> mutate(g = factor(g)) |> holdout(g == "secret")'
    assert run(study, tmp_path, unblind=False).frame("d")["g"].dtype == pl.Enum(["a", "b"])


def test_a_draft_is_the_same_whatever_the_held_out_rows_hold(tmp_path):
    study = 'd <- corpus("d.csv") |> mutate(g = factor(g)) |> holdout(test)\nn <- count(d, g)\nexport(d, "d.csv")'
    drafts = []
    for secret in ["TRUE,a,1,one", "TRUE,NA,,", "TRUE, a ,99,=secret"]:
        (tmp_path / "d.csv").write_text(f"test,g,x,text\nFALSE,a,1,up\n{secret}\nFALSE,b,2,down\n")
        ran = run(study, tmp_path, unblind=False)
        drafts.append((ran.rows, ran.notes("d"), ran.notes("n"), (ran.completed.out / "d.csv").read_text()))
    assert drafts[0] == drafts[1] == drafts[2]


def test_a_held_out_value_that_makes_a_column_text_is_not_shown(tmp_path):
    (tmp_path / "d.csv").write_text("test,x\nFALSE,1\nTRUE,secret\nFALSE,2\n")
    study = 'd <- read("d.csv") |> holdout(test)'
    assert "secret" in run(study, tmp_path).notes("d")
    assert not run(study, tmp_path, unblind=False).notes("d")
    assert "secret" not in data_error(study + " |> mutate(y = log(x))", tmp_path, unblind=False)


@pytest.mark.parametrize(
    ("secret", "call"),
    [
        ("secret", "str_extract(text, p, group = 1)"),
        ("[[:secret:]]", "str_detect(text, p)"),
        (r"\g<secret>", "str_replace(text, 'a', p)"),
    ],
)
def test_an_error_shows_no_held_out_pattern(secret, call, tmp_path):
    (tmp_path / "d.csv").write_text(f"test,p,text\nFALSE,(a),a\nTRUE,{secret},a\n")
    study = f'd <- read("d.csv") |> mutate(y = {call}) |> holdout(test)'
    assert "secret" in data_error(study, tmp_path)
    assert "secret" not in data_error(study, tmp_path, unblind=False)


def test_opening_the_seal_keeps_ids_and_points_out_a_changed_type(tmp_path):
    study = """d <- tibble(text = c("$1", "$1,5", "$2")) |> holdout(text == "$1,5")
        numbered <- corpus(d)
        rents <- extract(d, text, "(?<rent>[0-9,]+)")"""
    draft, opened = run(study, tmp_path, unblind=False), run(study, tmp_path)
    assert draft.frame("numbered")["doc_id"].to_list() == [1, 2]
    assert opened.frame("numbered")["doc_id"].to_list() == [1, 3, 2]
    assert "`rent` is numeric in a draft, and text now" in opened.notes("rents")


@pytest.mark.parametrize("call", ["", "x > 1, share = 0.2", "25", "0.2, g, 'sklearn'"])
def test_mistaken_calls(call):
    assert "share" in study_error(f"d <- tibble(x = 1, g = 1) |> holdout({call})")
