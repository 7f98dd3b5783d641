import csv
import random
import re

import pytest

from support import command, data_error, run, study_error

STUDY = """
grid <- robustness(least = vary(1, 2))
raw <- corpus("docs.csv", id = id) |> filter(size >= 0)
docs <- raw |> holdout(side == "test") |> mutate(wide = scale(size))
scored <- docs |> score(dictionary(up = c("rose", "ris*"), down = "fell"), unit = "tfidf")
means <- scored |> summarise(up = mean(up), n = n(), .by = label)
lists <- validate(scored, up, label)
bag <- dtm(docs, tfidf(tokenizer(), min_docs = grid$least))
marks <- keyness(docs, counts(tokenizer()), group = label == "high")
reader <- model(label ~ tfidf(tokenizer(), min_docs = grid$least), data = docs)
agreement <- validate(reader, by = era)
fit <- regress(size ~ up, data = scored)
some <- docs |> slice_sample(n = 5)
good <- hypothesis("It is accurate", agreement$accuracy > 0.5)
export(scored, "scored.csv")
export(some, "some.csv")
export(tidy(bag), "bag.csv", cells = "all")
"""
WORDS = ["rates", "prices", "output", "wages", "credit", "jobs", "trade", "housing", "banks", "energy"]


def rows(count, side, seed):
    rng = random.Random(seed)
    for number in range(count):
        label = rng.choice(["high", "low"])
        cue = rng.choice(["rose", "rose", "rising", "fell"] if label == "high" else ["fell", "fell", "rose"])
        text = " ".join([cue, *rng.choices(WORDS, k=6)]) + f" secret{seed}" * (side == "test")
        yield [f"{side}{number}", side, label, rng.choice("ab"), rng.randrange(50), text if number % 20 else "..."]


def write_docs(folder, held_out, seed):
    held, training = list(rows(held_out, "test", seed)), list(rows(80, "train", 0))
    with (folder / "docs.csv").open("w", newline="") as file:
        header = ["id", "side", "label", "era", "size", "text"]
        csv.writer(file).writerows([header, *held[::2], *training[:40], *held[1::2], *training[40:]])


def shown(folder, *flags):
    done = command("run", "case.study", "--out", "out", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    files = {path.name: path.read_bytes() for path in (folder / "out").rglob("*") if path.is_file()}
    # An entry's name holds the time of day.
    return {"printed": re.sub("Logged as .*", "", done.stdout).encode(), **files}


def test_nothing_that_a_draft_shows_depends_on_the_held_out_rows(tmp_path):
    """Each folder's draft follows an unblinded run of the same files, which warms the cache."""
    drafts = []
    for held_out, seed in [(30, 1), (47, 2)]:
        for name, flags in [("open", ["--unblind", "--no-report"]), ("draft", [])]:
            folder = tmp_path / f"{name}{seed}"
            folder.mkdir()
            (folder / "case.study").write_text(STUDY)
            write_docs(folder, held_out, seed)
            everything = shown(folder, *flags)
            assert any(b"secret" in content for content in everything.values()) == (name == "open")
        drafts.append(everything)
    assert {"results.csv", "report.html", "scored.csv", "bag.csv"} <= set(drafts[0])
    assert drafts[0] == drafts[1]


def test_what_is_learned_is_the_same_in_a_draft_and_an_open_run(tmp_path):
    write_docs(tmp_path, 30, 1)
    draft = run(STUDY, tmp_path, unblind=False).rows
    opened = run(STUDY, tmp_path).rows
    learned = [row for row in draft if row["step"] in ("reader", "marks") or row["sample"] == "training"]
    assert len(learned) > 50
    assert [row for row in learned if row not in opened] == []
    assert {row["step"] for row in opened} - {row["step"] for row in draft} == {"raw", "good"}


@pytest.mark.parametrize("step", ["mutate(n = as.numeric(text))", 'assert(!str_detect(text, "secret"))'])
def test_an_error_on_the_way_shows_no_row_in_a_draft(tmp_path, step):
    study = f'docs <- tibble(side = c(1, 2), text = c("1", "secret7")) |> {step} |> holdout(side == 2)'
    assert "secret7" in data_error(study, tmp_path)
    assert "secret7" not in data_error(study, tmp_path, unblind=False)


@pytest.mark.parametrize(
    "study",
    [
        'raw <- read("a.csv")\npeek <- count(raw)\ndocs <- holdout(raw, x > 1)',
        'raw <- read("a.csv")\nexport(raw, "b.csv")\ndocs <- holdout(raw, x > 1)',
        'raw <- read("a.csv")\none <- holdout(raw, x > 1)\ntwo <- holdout(raw, x > 2)',
        'docs <- read("a.csv") |> holdout(x > 1) |> holdout(x > 2)',
        'docs <- read("a.csv") |> filter(x > median(x)) |> holdout(x > 1)',
        'docs <- read("a.csv") |> mutate(y = desc(text)) |> holdout(x > 1)',
        'docs <- read("a.csv") |> mutate(y = lag(x)) |> holdout(x > 1)',
        'g <- robustness(k = vary(1, 2))\ndocs <- read("a.csv") |> filter(x > g$k) |> holdout(x > 5)',
        'g <- robustness(k = vary(0.2, 0.3))\ndocs <- read("a.csv") |> holdout(share = g$k)',
        'docs <- corpus("data/*.csv") |> holdout(x > 1)\npeek <- read("./data/a.csv")',
        'y <- read("b.csv")\ndocs <- read("a.csv") |> left_join(y, by = "id") |> holdout(x > 1)\np <- count(y)',
    ],
)
def test_check_refuses_a_way_round_the_holdout(study):
    assert "holdout()" in study_error(study)


def test_a_copy_of_a_sealed_file_is_no_way_round(tmp_path):
    for name in ("a.csv", "copy.csv"):
        (tmp_path / name).write_text("x\n1\n2\n")
    (tmp_path / "case.study").write_text('docs <- read("a.csv") |> holdout(x > 1)\npeek <- read("copy.csv")')
    done = command("run", "case.study", cwd=tmp_path)
    assert done.returncode == 2
    assert "copy.csv" in done.stderr


def test_a_hypothesis_seals_copies_and_all_that_is_made_from_them(tmp_path):
    ran = run(
        """
        toy <- tibble(x = 1:8, y = c(1, 3, 2, 5, 4, 7, 9, 8))
        other <- tibble(a = 1:4, b = c(1, 2, 4, 3))
        fit <- regress(y ~ x, data = toy)
        copy <- regress(x ~ y, data = toy) |> tidy() |> assert(estimate > 100)
        near <- validate(toy, x, y)
        twin <- validate(filter(toy, x > 0), y, x)
        apart <- validate(other, a, b)
        rises <- hypothesis("It rises", fit$x > 0)
        tracks <- hypothesis("It tracks", near$correlation > 0)
        export(copy, "copy.csv")
        """,
        tmp_path,
        unblind=False,
    )
    assert {row["step"] for row in ran.rows} == {"toy", "other", "apart"}
    assert not (tmp_path / "out/copy.csv").exists()
