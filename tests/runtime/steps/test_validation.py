import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from support import data_error, run, study_error

WORDS = {"hawk": ["raise", "tighten", "prices", "the", "rate"], "dove": ["cut", "ease", "jobs", "the", "rate", "raise"]}
READ = 'rows <- corpus("rows.csv") |> holdout(split == "test")\n'
MODELS = """
words <- model(stance ~ counts(), data = rows, learner = naive_bayes())
columns <- model(stance ~ noise, data = filter(rows, noise > -1) |> arrange(noise), learner = unpenalized())
"""


def make_rows(seed, n, split):
    random = np.random.default_rng(seed)
    stance = random.choice(list(WORDS), n)
    return pl.DataFrame(
        {
            "text": [" ".join(random.choice(WORDS[side], 3)) for side in stance],
            "stance": stance,
            "guess": np.where(random.random(n) < 0.7, stance, "hawk"),
            "noise": random.normal(size=n),
            "amount": random.normal(size=n),
            "era": random.choice([9, 10], n),
            "speaker": random.integers(30, size=n),
            "split": [split] * n,
        }
    )


@pytest.fixture
def rows(tmp_path):
    frame = pl.concat([make_rows(1, 60, "test"), make_rows(2, 150, "train")])
    frame.write_csv(tmp_path / "rows.csv")
    return frame


def test_a_table_is_validated_by_sample_and_group(rows, tmp_path):
    ran = run(READ + "fit <- validate(rows, guess, stance, by = era)\nlisted <- tidy(fit)", tmp_path)
    late = rows.filter(split="test", era=10)
    keys = {"sample": "holdout", "group": "era=10"}
    assert ran.figure("fit", "kappa", **keys) == pytest.approx(metrics.cohen_kappa_score(late["guess"], late["stance"]))
    assert ran.figure("fit", "recall", "n", sample="holdout", group="era=10, class=dove") == sum(
        late["stance"] == "dove"
    )
    assert [row["group"] for row in ran.rows if (row["metric"], row["sample"]) == ("f1", "holdout")] == [
        "",
        "era=9",
        "era=10",
    ]
    assert f"gap in accuracy of {ran.figure('fit', 'detectable_gap', sample='holdout'):.2g}" in ran.notes("fit")
    assert ran.frame("listed").height == len(ran.result("fit").figures)
    confusion, worst = (exhibit.records() for exhibit in ran.result("fit").exhibits)
    missed = rows.filter(split="train", stance="dove", guess="hawk").height
    assert {"sample": "training", "truth": "dove", "estimate": "hawk", "n": missed} in confusion
    assert {(row["truth"], row["estimate"]) for row in worst} == {("dove", "hawk")}
    assert all(rows["text"][int(row["doc_id"]) - 1] == row["text"] for row in worst)


def test_the_training_figures_do_not_depend_on_the_held_out_rows(rows, tmp_path):
    study = f"""{READ}{MODELS}
    classes <- validate(rows, guess, stance, by = era, cluster = speaker)
    numbers <- validate(rows, noise, amount, by = c(era, split))
    mixed <- validate(rows, ifelse(split == "test", noise, era - 9), stance == "hawk")
    fit <- validate(words, by = era)
    gain <- compare(columns = columns, words = words, cluster = speaker)
    """

    def training(**options):
        return [row for row in run(study, tmp_path, **options).rows if row["sample"] == "training"]

    draft = training(unblind=False)
    assert {row["step"] for row in draft} == {"classes", "numbers", "mixed", "fit", "gain"}
    assert training() == draft
    others = make_rows(3, 25, "test").with_columns(guess=pl.lit("hawk"), era=pl.col("era") - 1)
    pl.concat([others, rows.filter(split="train")]).write_csv(tmp_path / "rows.csv")
    assert training() == draft


def test_models_are_compared_on_the_rows_that_they_share(rows, tmp_path):
    ran = run(
        f"""{READ}{MODELS}
        gain <- compare(columns = columns, words = words)
        better <- hypothesis("Words help", gain$accuracy_gain > 0, group = c(model = "words"))
        """,
        tmp_path,
    )
    tables = {"words": rows, "columns": rows.filter(pl.col("noise") > -1).sort("noise")}
    words, columns = (own.with_columns(guess=ran.value(name).predictions.predicted) for name, own in tables.items())
    both, keys = words.join(columns, on="noise").filter(split="test"), {"sample": "holdout", "group": "model=words"}
    expected = (both["guess"] == both["stance"]).mean() - (both["guess_right"] == both["stance"]).mean()
    assert ran.figure("gain", "accuracy_gain", **keys) == pytest.approx(expected)
    assert ran.figure("gain", "accuracy_gain", "n", **keys) == both.height
    assert "rows that all predict" in ran.notes("gain")
    assert ran.figure("better", "supported") == 1


def test_models_of_different_outcomes_are_not_compared(rows, tmp_path):
    study = "a <- model(amount ~ noise, rows, unpenalized())\nb <- model(exp(amount) ~ noise, rows, unpenalized())\n"
    assert "different outcomes" in data_error(READ + study + "gain <- compare(a = a, b = b)", tmp_path)


def test_the_sentences_of_a_document_are_one_cluster(rows, tmp_path):
    rows.with_columns(text=pl.lit("It rose. It fell. It rose. It fell.")).write_csv(tmp_path / "rows.csv")
    study = """
    a <- corpus("rows.csv") |> validate(noise, amount)
    b <- corpus("rows.csv") |> sentences() |> validate(noise, amount)
    """
    ran = run(study, tmp_path)
    assert ran.figure("b", "bias", "n", sample="all") == 4 * rows.height
    assert ran.figure("b", "bias", "low", sample="all") == pytest.approx(ran.figure("a", "bias", "low", sample="all"))


def test_a_draft_runs_where_only_held_out_rows_have_a_truth(rows, tmp_path):
    study = READ + "fit <- validate(rows, guess, ifelse(.holdout, stance, NA), by = era)"
    assert run(study, tmp_path, unblind=False).result("fit").figures == []
    assert run(study, tmp_path).figure("fit", "accuracy", "n", sample="holdout") == 60
    nothing = 'fit <- read("rows.csv") |> filter(era > 99) |> validate(guess, stance)'
    assert "no row has both" in data_error(nothing, tmp_path)


def test_numbers_that_may_be_classes_are_pointed_out(rows, tmp_path):
    ran = run('t <- read("rows.csv")\na <- validate(t, noise, era)\nb <- validate(t, noise, factor(era))', tmp_path)
    assert "factor(era)" in ran.notes("a")
    assert ran.figure("b", "auc", sample="all") == pytest.approx(metrics.roc_auc_score(rows["era"], rows["noise"]))


def test_coders_and_a_sample_for_them(rows, tmp_path):
    study = """
    rows <- read("rows.csv")
    coders <- reliability(rows, c(guess, stance))
    drawn <- coding_sample(rows, 42, c(era, stance))
    """
    ran = run(study, tmp_path)
    assert ran.figure("coders", "agreement") == pytest.approx((rows["guess"] == rows["stance"]).mean())
    drawn = ran.frame("drawn")
    assert drawn["sampled"].sum() == 42
    shares = drawn.select(pl.col("sampled").mean().over("era", "stance")).to_series()
    assert drawn["label_prob"].to_list() == pytest.approx(shares.to_list())


def test_a_draft_draws_the_sample_that_an_open_run_does(rows, tmp_path):
    study = f"""{READ}
    drawn <- coding_sample(rows, 50, c(era, stance))
    by_side <- coding_sample(rows, 50, split)
    held <- filter(rows, .holdout) |> coding_sample(9)
    """
    draft, opened = run(study, tmp_path, unblind=False), run(study, tmp_path)
    for step in ("drawn", "by_side"):
        assert draft.frame(step)["sampled"].sum() == 50
        assert opened.frame(step).filter(split="train").equals(draft.frame(step))
    held = opened.frame("drawn").filter(split="test")
    assert (held["sampled"] / held["label_prob"]).sum() == pytest.approx(60)
    assert abs(held["sampled"].sum() - 20) <= 2
    assert opened.frame("by_side")["sampled"].sum() == 70
    assert (draft.frame("held").height, opened.frame("held")["sampled"].sum()) == (0, 9)


def test_the_held_out_part_of_a_sample_must_be_coded_too(rows, tmp_path):
    study = f"""{READ}
    coded <- coding_sample(rows, 50) |> mutate(human = ifelse(sampled & !.holdout, stance, NA))
    fit <- regress(amount ~ human, coded, proxy = c(human = guess), label_prob = label_prob)
    """
    assert run(study, tmp_path, unblind=False).figure("fit", "r2", "n") == 50
    assert "filter(!.holdout)" in data_error(study, tmp_path)


def test_the_gaps_that_r_writes_are_gaps(tmp_path):
    (tmp_path / "coded.csv").write_text("a,b\nx,x\ny,NA\nNA,NA\ny,y\ny,x\nx,x\n")
    study = """
    coded <- read("coded.csv")
    coders <- reliability(coded, c(a, b))
    gaps <- validate(coded, a, b)
    compared <- validate(coded, a == "y", b == "y")
    classes <- validate(coded, a, factor(b))
    """
    ran = run(study, tmp_path)
    assert (ran.figure("coders", "agreement"), ran.figure("gaps", "accuracy", sample="all")) == (3 / 4, 3 / 4)
    assert ran.figure("classes", "accuracy", sample="all") == pytest.approx(4 / 6)
    assert all("was read as a gap" in ran.notes(step) for step in ("coders", "gaps", "compared"))
    assert ran.figure("compared", "accuracy", sample="all") == 3 / 4


@pytest.mark.parametrize(
    "claim", ['gain$accuracy_gain > 0, group = c(model = "word")', "fit$recall > 0.5", "fit$f1 > 0, c(eras = 9)"]
)
def test_a_draft_refuses_a_claim_that_names_no_row(rows, tmp_path, claim):
    steps = "gain <- compare(columns = columns, words = words)\nfit <- validate(words, by = era)\n"
    study = f'{READ}{MODELS}{steps}claim <- hypothesis("It is", {claim})'
    assert "is not reported for" in data_error(study, tmp_path, unblind=False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("validate(rows, guess)", "needs `truth`"),
        ('validate(rows, "guess", stance)', "without quotes"),
        ("validate(words, era)", "by = column"),
        ("compare(words = words)", "two or more models"),
        ("reliability(rows, guess)", "two or more columns"),
        ('read("more.csv") |> coding_sample(9) |> holdout(sampled)', "before `holdout()`"),
    ],
)
def test_a_wrong_call_is_found_without_data(call, words):
    assert words in study_error(f"{READ}{MODELS}wrong <- {call}")


def test_a_wrong_column_of_a_model_is_named(rows, tmp_path):
    assert "did you mean `era`" in data_error(f"{READ}{MODELS}fit <- validate(words, by = eras)", tmp_path)
