import math
import random

import polars as pl
import pytest

from support import ROOT, data_error, real_data, run


def exhibit(ran, step, kind):
    return next(each.rows for each in ran.result(step).exhibits if each.kind == kind)


def test_a_score_says_what_it_is_made_of(tmp_path):
    study = """
    terms <- dictionary(bad = c(crude = 1, "loss*" = 2, Crude = 5, fraud = 1, "a+" = 1), good = "gain", except = ":)")
    hits <- corpus(tibble(text = c("Crude oil, a crude loss", "Crude again.", ""))) |> score(terms, unit = "percent")
    """
    ran = run(study, tmp_path)
    assert ran.frame("hits").select("bad", "good", "n_tokens").rows() == [(80, 0, 5), (50, 0, 2), (None, None, 0)]
    assert exhibit(ran, "hits", "matched_entries") == (("bad", "crude", 3, 0.6), ("bad", "loss*", 1, 0.4))
    assert [(key, entry, reason.split()[0]) for key, entry, reason in exhibit(ran, "hits", "unmatched_entries")] == [
        ("bad", "a+", "can"),
        ("except", ":)", "can"),
        ("bad", "Crude", "repeats"),
        ("bad", "fraud", "never"),
        ("good", "gain", "never"),
    ]
    assert exhibit(ran, "hits", "matches_in_context") == (
        ("bad", "", "Crude", "oil, a crude loss"),
        ("bad", "Crude oil, a crude", "loss", ""),
    )
    for words in ("crude 60%, loss* 40%", "can never match", "Nothing matched `good`", "no tokens"):
        assert words in ran.notes("hits")


def test_results_do_not_depend_on_shards(tmp_path):
    draw = random.Random(2)
    words = ["not", "up", "upward", "down", "turn", "rates", "the."]
    texts = [" ".join(draw.choices(words, k=draw.randrange(15))) for _ in range(80)]
    pl.DataFrame({"text": texts, "turn": draw.sample(range(80), 80)}).write_parquet(tmp_path / "texts.parquet")
    study = """
    terms <- dictionary(up = c("up*" = 0.1), down = c("down", "down turn"))
    texts <- corpus("texts.parquet") |> holdout(turn > 60) |> arrange(turn)
    hits <- score(texts, terms, unit = "tfidf", negation = 2, near = dictionary(a = "rates"), window = 4)
    lines <- kwic(texts, terms, window = 2)
    """
    whole, cut = run(study, tmp_path), run(study, tmp_path, shard_bytes=500, jobs=2)
    for step in ("hits", "lines"):
        assert whole.frame(step).equals(cut.frame(step))
        assert whole.result(step) == cut.result(step)
    assert whole.frame("lines").columns == ["doc_id", "key", "before", "match", "after", ".holdout"]
    assert whole.value("lines").held_out().tolist() == whole.frame("lines")[".holdout"].to_list()
    assert len(exhibit(whole, "lines", "first_matches")) == 20


def test_tfidf_learns_on_training_rows_alone(tmp_path):
    study = """
    hits <- corpus(tibble(text = c("loss today", "fine day", "calm day", "loss fraud"), test = c(0, 0, 0, 1))) |>
      holdout(test == 1) |>
      score(dictionary(bad = c("loss", "fraud")), unit = "tfidf")
    """
    assert run(study, tmp_path, unblind=False).frame("hits")["bad"].to_list() == pytest.approx([math.log(3), 0, 0])
    assert run(study, tmp_path).frame("hits")["bad"].to_list() == pytest.approx([math.log(3), 0, 0, 2 * math.log(3)])


def test_a_prefix_goes_on_every_new_column(tmp_path):
    study = """
    terms <- dictionary(good = "strong")
    hits <- corpus(tibble(text = "hardly strong")) |>
      score(terms, unit = "any") |>
      score(terms, unit = "count", negation = 1, negators = "hardly", prefix = "b_")
    """
    assert run(study, tmp_path).frame("hits").drop("doc_id", "text").to_dicts() == [
        {"good": True, "n_tokens": 2, "b_good": 0, "b_not_good": 1, "b_n_tokens": 2}
    ]


def test_learned_stems_are_not_stemmed_again(tmp_path):
    study = """
    words <- tokenizer(stem = "porter")
    texts <- corpus(tibble(text = c("increases increased, the Fed's", "Fed falls"), up = c(TRUE, FALSE)))
    learned <- keyness(texts, counts(words), up) |> as_dictionary(weight = n_target)
    hits <- score(texts, learned, words, unit = "count")
    """
    assert run(study, tmp_path).frame("hits")["score"].to_list() == [6, 0]


def test_a_table_as_a_dictionary_leaves_out_held_out_rows(tmp_path):
    study = """
    terms <- corpus(tibble(text = c("up", "down", "flat"), kind = c(1, 2, 2))) |>
      holdout(text == "flat") |>
      as_dictionary(term = text, key = kind)
    entries <- tidy(terms)
    hits <- corpus(tibble(text = "down flat down")) |> score(terms, unit = "count") |> mutate(net = `1` - `2`)
    """
    ran = run(study, tmp_path)
    assert ran.frame("entries").rows() == [("up", "1", 1), ("down", "2", 1)]
    assert ran.frame("hits")["net"].to_list() == [-2]


def test_word_lists_and_a_corpus_with_no_rows(tmp_path):
    (tmp_path / "good.txt").write_text("; a comment\nsuperb\n")
    (tmp_path / "bad.txt").write_text("awful\n")
    study = """
    terms <- read_dictionary(c(good = "good.txt", bad = "bad.txt"))
    texts <- corpus(tibble(text = "A superb comment"))
    hits <- score(texts, terms, unit = "count")
    none <- texts |> filter(FALSE) |> score(terms, unit = "tfidf", negation = 3)
    lines <- texts |> filter(FALSE) |> kwic(terms)
    """
    ran = run(study, tmp_path)
    assert ran.frame("hits").select("good", "bad").rows() == [(1, 0)]
    assert ran.frame("none").height == ran.frame("lines").height == 0


@pytest.mark.parametrize(("words", "expected"), [("sh*t\nbull****\nbad", 1), ("sh*t\nba*", 3)])
def test_a_star_within_a_word_is_a_wildcard_only_in_a_list_that_uses_them(tmp_path, words, expected):
    (tmp_path / "words.txt").write_text(words)
    study = 'hits <- score(corpus(tibble(text = "A bad balance sheet")), read_dictionary("words.txt"), unit = "count")'
    assert run(study, tmp_path).frame("hits")["score"].item() == expected


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ('corpus(tibble(text = "a", good = 1)) |> score(dictionary(good = "a"))', "prefix"),
        ('corpus(tibble(text = "a")) |> score(dictionary(a = "a", not_a = "b"), negation = 1)', "rename the key"),
        ('corpus(tibble(text = "a")) |> score(as_dictionary(tibble(term = "a", k = "text"), key = k))', "prefix"),
        ('corpus(tibble(text = "a")) |> score(dictionary(good = "a")) |> filter(god > 0)', "did you mean `good`"),
        ('as_dictionary(tibble(term = c("a", "a"), w = c(1, 2)), weight = w)', "two weights"),
        ('as_dictionary(tibble(term = c("a", "b"), w = c(1, NA)), weight = w)', "`w` has no value"),
        ('as_dictionary(tibble(term = "a", w = "high"), weight = w)', "not numbers"),
        ('as_dictionary(tibble(word = "a"))', "no column `term`"),
    ],
)
def test_data_errors_name_their_cause(tmp_path, step, says):
    assert says in data_error(f"step <- {step}", tmp_path)


def test_the_example_of_tone_against_stance(tmp_path):
    ran = run((ROOT / "specs/fomc_tone.study").read_text(encoding="utf-8"), tmp_path, data=real_data())
    assert ran.figure("two_sides", "auc", "low", sample="all") > 0.5


def test_scores_in_a_row_share_n_tokens(tmp_path):
    study = """
    hits <- corpus(tibble(text = c("up", "long-run up, down", ""), turn = c(3, 1, 2))) |>
      score(dictionary(up = "up")) |>
      arrange(turn) |>
      score(dictionary(down = "down"), tokenizer(stem = "porter"), unit = "count")
    """
    assert run(study, tmp_path).frame("hits").drop("doc_id", "text", "turn").to_dict(as_series=False) == {
        "up": [0.25, None, 1],
        "n_tokens": [4, 0, 1],
        "down": [1, 0, 0],
    }
    assert "prefix" in data_error(study.replace('stem = "porter"', '"whitespace"'), tmp_path)


@pytest.mark.parametrize("taken", ['"1"', "2", "NA", "TRUE", "1.5"])
def test_another_n_tokens_is_not_overwritten(tmp_path, taken):
    study = f'hits <- corpus(tibble(text = "up", n_tokens = {taken})) |> score(dictionary(up = "up"))'
    assert "prefix" in data_error(study, tmp_path)


def test_a_dictionary_edited_as_a_table_keeps_its_keys_exceptions_and_spelled_stars(tmp_path):
    (tmp_path / "bad.txt").write_text("sh*t\nvice\ncrude\ntax")
    study = """
    published <- read_dictionary(c(bad = "bad.txt"), except = "vice president")
    edited <- tidy(published) |>
      filter(term != "tax") |>
      bind_rows(tibble(term = "balanc*", key = "good")) |>
      as_dictionary(except = "crude oil")
    others <- tibble(term = "president") |> anti_join(tidy(published), by = "term") |> as_dictionary()
    hits <- corpus(tibble(text = "The vice president's balance sheet: crude oil tax, crude vice, sh*t")) |>
      score(edited, unit = "count") |>
      score(others, unit = "count") |>
      score(edited, tokenizer("whitespace"), unit = "count", prefix = "spaced_")
    """
    hits = run(study, tmp_path, cache=True).frame("hits")
    assert hits.select("bad", "good", "score", "spaced_bad").row(0) == (2, 1, 1, 2)


def test_learned_terms_have_no_wildcards_and_bring_their_stemmer(tmp_path):
    study = """
    texts <- corpus(tibble(text = c("* why? increases", "whys increased so"), up = c(TRUE, FALSE)))
    spaced <- tokenizer("whitespace")
    marks <- keyness(texts, counts(spaced), up) |> filter(chi2 > 0) |> as_dictionary()
    stems <- keyness(texts, counts(tokenizer(stem = "porter")), up) |> filter(term == "increas") |> as_dictionary()
    hits <- texts |> score(marks, spaced, unit = "count", prefix = "a_") |> score(stems, unit = "count")
    """
    assert run(study, tmp_path, cache=True).frame("hits").select("a_score", "score").rows() == [(3, 1), (0, 1)]


@pytest.mark.parametrize(("entries", "warns"), [(3, True), (300, False)])
def test_a_few_unusable_entries_in_a_long_list_are_named_without_a_warning(tmp_path, entries, warns):
    (tmp_path / "words.txt").write_text("\n".join(["a+", "2-faced", *(f"w{number}" for number in range(entries))]))
    study = 'hits <- score(corpus(tibble(text = "a 2-faced w1")), read_dictionary("words.txt"), unit = "count")'
    ran = run(study, tmp_path)
    assert ran.frame("hits")["score"].item() == 2
    assert [note.warning for note in ran.result("hits").notes if "`a+`" in note.text] == [warns]


def test_a_learned_dictionary_has_no_columns_and_does_not_add_up_classes(tmp_path):
    study = """
        ads <- corpus(tibble(
          text = c("sunny flat", "dark flat", "sunny loft", "dark loft", "quiet barn", "quiet flat"),
          beds = c(1, 2, 4, 3, 5, 1), rent = c(3, 2, 9, 4, 8, 2), kind = c("a", "b", "a", "b", "c", "c")
        ))
        reader <- model({}, data = ads, learner = ridge(lambda = 0.1), tuning = cv(folds = 2))
        terms <- tidy(reader) |> as_dictionary(weight = weight)
    """
    terms = run(study.format("rent ~ counts(tokenizer()) + beds"), tmp_path).value("terms").entries["term"]
    assert sorted(terms) == ["barn", "dark", "flat", "loft", "quiet", "sunny"]
    assert "key = class" in data_error(study.format("kind ~ counts(tokenizer())"), tmp_path)
