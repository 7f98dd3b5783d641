import numpy as np
import polars as pl
import pytest

from support import data_error, run
from textspec.runtime.report.summary import summary_text

ROWS = 200
READ = 'data <- read("data.csv")\n'


@pytest.fixture
def data(tmp_path):
    generator = np.random.default_rng(4)
    x, number = generator.normal(size=ROWS), np.arange(ROWS)
    truth = np.where(x + generator.normal(size=ROWS) > 0, "up", "down")
    frame = pl.DataFrame(
        {
            "x": x,
            "y": x + generator.normal(size=ROWS),
            "gappy": np.where(number < 7, np.nan, number % 5),
            "half": number % 2,
            "firm": number % 25,
            "truth": truth,
            "human": np.where(number % 2 == 0, truth, ""),
            "guess": np.where(number % 7 == 0, "up", truth),
            "text": [f"Rates go {way}. Item {'ab' * (row + 1)} is next." for row, way in enumerate(truth)],
        }
    ).fill_nan(None)
    frame.write_csv(tmp_path / "data.csv")
    return frame


def test_reports_what_pyfixest_does_and_what_was_dropped(data, tmp_path):
    pyfixest = pytest.importorskip("pyfixest")
    ran = run(READ + "fit <- regress(y ~ x + gappy + I(2 * x) | half, data, ~firm)\nterms <- tidy(fit)", tmp_path)
    theirs = pyfixest.feols("y ~ x + gappy | half", data.to_pandas(), vcov={"CRV1": "firm"})
    expected = theirs.tidy().drop(columns="t value")
    assert ran.frame("terms").drop("term").to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-6)
    figures = [("estimate", "value"), ("se", "value"), ("p", "value"), ("estimate", "low"), ("estimate", "high")]
    assert [ran.figure("fit", *figure, group="term=gappy") for figure in figures] == pytest.approx(
        expected.loc["gappy"].to_list()
    )
    assert ran.figure("fit", "r2", "n") == ROWS - 7
    assert "Dropped 7 of 200 rows for missing or infinite values in `gappy` (7)" in ran.notes("fit")
    assert "collinear with earlier terms or fixed effects: `I(2 * x)`" in ran.notes("fit")


def test_a_blank_text_label_is_no_label(data, tmp_path):
    fit = 'fit <- regress(I(human == "up") ~ 1, data, proxy = c(human = guess), label_prob = 0.5, power = 1)'
    ran = run(READ + fit, tmp_path)
    truth, guess = ((data[name] == "up").to_numpy() * 1.0 for name in ("truth", "guess"))
    expected = {
        "estimate": guess.mean() + (truth - guess)[::2].mean(),
        "naive_estimate": guess.mean(),
        "labelled_estimate": truth[::2].mean(),
    }
    assert {name: ran.figure("fit", name, group="term=(Intercept)") for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "table", ['corpus("data.csv") |> sentences()', 'corpus("data.csv") |> holdout(share = 0.2, group = firm)']
)
def test_errors_are_clustered_where_rows_come_in_clusters(data, tmp_path, table):
    cluster = "doc_id" if "sentences" in table else "firm"
    study = f"""
        data <- {table}
        usual <- regress(y ~ x, data)
        named <- regress(y ~ x, data, ~{cluster})
        not <- regress(y ~ x, data, "hetero")
    """
    ran = run(study, tmp_path)
    usual, named, unclustered = (ran.figure(step, "se", group="term=x") for step in ("usual", "named", "not"))
    assert usual == pytest.approx(named)
    assert usual != pytest.approx(unclustered)


@pytest.mark.parametrize("unblind", [True, False])
@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("y ~ x, vcov = ~half", "too few clusters in `half`"),
        ("y ~ x, vcov = newey_west(30, firm)", "too few periods"),
        ("y ~ x, vcov = newey_west(1, truth)", "date"),
        ("y ~ x, weights = x", "must not be negative"),
        ("y ~ x + I(x + NA)", "no row is left"),
        ("y ~ x | text", "groups of one row"),
        ("I(half * 0) ~ x", "the same in every row"),
        ("truth ~ x", "must be numbers"),
        ('y ~ x, family = "poisson"', "zero or more"),
        ('firm ~ x, family = "binomial"', "0 or 1"),
        ("y ~ x + human, proxy = c(human = guess), label_prob = x", "(0, 1]"),
        ("y ~ x + human, proxy = c(human = half), label_prob = 0.5", "both be text"),
        ("y ~ x + human + factor(firm), proxy = c(human = guess), label_prob = 0.5", "too few labels"),
    ],
)
def test_bad_data_are_named_even_under_the_seal(data, tmp_path, arguments, says, unblind):
    study = f'{READ}fit <- regress({arguments}, data = data)\nclaim <- hypothesis("It does", fit$x > 0)'
    assert says in data_error(study, tmp_path, unblind=unblind)


@pytest.mark.parametrize(
    "arguments",
    [
        'I(x > 0) ~ x, family = "binomial"',
        'I(y > 0 | firm == 3) ~ x + I(firm == 3), family = "binomial"',
        'I(y > 0 & firm != 3) ~ I(firm == 3) | half, family = "binomial"',
        'I(half * firm) ~ x + half, family = "poisson"',
    ],
)
def test_separation_is_an_error(data, tmp_path, arguments):
    assert "perfect separation" in data_error(
        f"{READ}fit <- regress({arguments}, data = data)", tmp_path, unblind=False
    )


def test_a_sealed_regression_does_not_tell_of_its_relation_by_failing(data, tmp_path):
    fit = 'fit <- regress(I(x > 0) ~ x, data, family = "binomial")\nclaim <- hypothesis("It does", fit$x > 0)'
    ran = run(READ + fit, tmp_path, unblind=False)
    assert [row["step"] for row in ran.rows] == ["data"]
    assert abs(ran.value("fit").coefficients[1].value) < 0.5


def test_a_regression_on_held_out_rows_alone_can_be_drafted(data, tmp_path):
    study = """
        data <- read("data.csv") |> holdout(half == 1) |> filter(.holdout)
        fit <- regress(y ~ x, data)
        claim <- hypothesis("It does", fit$x > 0)
    """
    assert run(study, tmp_path, unblind=False).result("claim").state == "sealed"
    assert run(study, tmp_path).figure("claim", "supported") == 1


def test_predictions_with_no_correction_are_followed_upstream(data, tmp_path):
    ran = run(
        """
        data <- corpus("data.csv")
        reader <- model(truth ~ counts(tokenizer()), data, learner = lasso(lambda = 0.01))
        scored <- predict(data, reader) |> rename(chance = .pred_up) |> mutate(sure = chance > 0.5, up = 1 * sure)
        firms <- scored |> summarise(share = mean(up), y = mean(y), .by = firm)
        joined <- tibble(firm = 0:24, z = (0:24)^2) |> left_join(firms, by = "firm")
        averaged <- regress(z ~ log1p(share), joined)
        other <- regress(z ~ y, joined)
        overwritten <- regress(y ~ chance, mutate(scored, chance = x))
        corrected <- regress(y ~ human, scored, proxy = c(human = .pred), label_prob = 0.5)
        """,
        tmp_path,
    )
    (warning,) = ran.result("averaged").notes
    assert warning.warning
    assert all(words in warning.text for words in ("`share`", "ignore the model's errors", "proxy = "))
    assert not any("predictions" in ran.notes(step) for step in ("other", "overwritten", "corrected"))


def test_a_sealed_regression_still_warns_of_uncorrected_predictions(data, tmp_path):
    study = """
        data <- corpus("data.csv") |> mutate(tone_by_hand = x)
        reader <- model(truth ~ counts(tokenizer()), data, learner = naive_bayes())
        scored <- predict(data, reader, prefix = "tone")
        fit <- regress(y ~ tone_up, scored)
        other <- regress(y ~ tone_by_hand, scored)
        claim <- hypothesis("It does", fit$tone_up > 0)
    """
    ran = run(study, tmp_path, unblind=False)
    assert ran.result("fit").state == "sealed"
    assert "ignore the model's errors" in " ".join(summary_text(ran.completed).split())
    assert not ran.notes("other")


def test_weights_may_be_a_formula_and_times_may_be_dates_as_text(data, tmp_path):
    days = [f"{month}/13/{2000 + row}" for row in range(ROWS // 2) for month in (2, 11)]
    data.with_columns(day=pl.Series(days), row=pl.int_range(ROWS)).write_csv(tmp_path / "data.csv")
    fits = "a <- regress(y ~ x, data, newey_west(3, day), weights = ~firm + 1)\n"
    ran = run(READ + fits + "b <- regress(y ~ x, data, newey_west(3, row), weights = firm + 1)", tmp_path)
    assert ran.figure("a", "se", group="term=x") == ran.figure("b", "se", group="term=x")


def test_a_logical_label_keeps_its_name_beside_a_probability(data, tmp_path):
    study = """
        coded <- mutate(data, up = ifelse(half == 0, truth == "up", NA), chance = ifelse(guess == "up", 0.9, 0.2))
        fit <- regress(y ~ up * x, coded, proxy = c(up = chance), label_prob = 0.5)
    """
    terms = [coefficient.term for coefficient in run(READ + study, tmp_path).value("fit").coefficients]
    assert terms == ["(Intercept)", "upTRUE", "x", "upTRUE:x"]


def test_stacked_rows_that_have_no_holdout_group_are_clustered_by_document(data, tmp_path):
    pl.read_csv(tmp_path / "data.csv").reverse().write_csv(tmp_path / "more.csv")
    study = """
        first <- corpus("data.csv") |> holdout(0.2, group = firm) |> filter(half == 0) |> mutate(own = firm)
        more <- corpus("more.csv") |> holdout(0.2) |> filter(half == 1) |> mutate(own = 100 + row_number())
        both <- bind_rows(first, more)
        default <- regress(y ~ x, data = both)
        stated <- regress(y ~ x, data = both, vcov = ~own)
    """
    ran = run(study, tmp_path)
    default, stated = (ran.value(step).coefficients[1] for step in ("default", "stated"))
    assert (default.se, default.freedom) == (pytest.approx(stated.se), 25 + 100 - 1)


def test_a_column_called_document_keeps_its_gaps_beside_the_default_clusters(data, tmp_path):
    study = """
        units <- corpus("data.csv") |> mutate(document = gappy) |> sentences()
        named <- regress(y ~ document, data = units)
        plain <- regress(y ~ gappy, data = units)
    """
    ran = run(study, tmp_path)
    assert ran.value("named").rows == 2 * (ROWS - 7)
    assert ran.value("named").coefficients[1].value == ran.value("plain").coefficients[1].value
