import numpy as np
import pandas as pd
import pytest

from support import data_error, run, study_error
from textspec.dsl.resolver import compile_study

READ = 'news <- read("news.csv")\n'


@pytest.fixture
def news(tmp_path):
    random = np.random.default_rng(0)
    dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(random.integers(6 * 365, size=6000), "D")
    frame = pd.DataFrame(
        {"date": dates, "paper": random.choice(list("ABCD"), 6000), "share": random.gamma(2, size=6000)}
    )
    frame = frame[(frame.paper != "D") | (frame.date < "2005")].copy()
    frame.loc[(frame.paper == "B") & (frame.date >= "2004"), "share"] *= 2
    frame.loc[frame.index[:7], "date"] = pd.NaT
    frame.to_csv(tmp_path / "news.csv", index=False)
    return frame


def test_the_index_equals_one_built_in_pandas(news, tmp_path):
    ran = run(READ + 'epu <- index(news, share, date, paper, "quarter", c("2001-05-15", "2003-12-31"))', tmp_path)
    means = news.pivot_table("share", news.date.dt.to_period("Q"), "paper")
    average = (means / means["2001Q2":"2003Q4"].std()).mean(axis=1)
    expected = 100 * average / average["2001Q2":"2003Q4"].mean()
    assert ran.frame("epu")["index"].to_list() == pytest.approx(list(expected))
    assert ran.figure("epu", "index", group="period=2006-10-01") == pytest.approx(expected.iloc[-1])
    assert "7 of" in ran.notes("epu") and "D (16)" in ran.notes("epu")
    shown = next(exhibit for exhibit in ran.result("epu").exhibits if exhibit.kind == "index_sources")
    assert len(shown.rows) == means.count().sum()


def test_a_break_is_reported_with_its_source_and_period(news, tmp_path):
    ran = run(READ + "epu <- index(news, share, date, paper)\none <- index(news, share > 2, date)", tmp_path)
    assert ran.figure("epu", "breaks") == 1
    assert ran.figure("epu", "break_p", group="source=B, period=2004-01-01") < 0.01
    assert "B rises from 2004-01-01" in ran.notes("epu")
    assert ran.row("one", "breaks") is None


def test_too_few_periods_are_not_reported_as_no_break(news, tmp_path):
    ran = run(READ + 'epu <- index(news, share, date, paper, "year")', tmp_path)
    assert ran.figure("epu", "breaks") is None
    assert "not looked for" in ran.notes("epu")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ('share, date, paper, base = c("2005-01-01", "2006-12-31")', "such as D"),
        ('ifelse(paper == "A", 0.1, share), date, paper', "such as A"),
        ('share, date, paper, base = c("1990-01-01", "1990-12-31")', "run from 2001-01-01"),
        ("-share, date, paper", "above zero"),
        ("paper, date", "a number is needed"),
        ("share, share", "a date is needed"),
    ],
)
def test_what_cannot_be_indexed_is_named(news, tmp_path, arguments, words):
    assert words in data_error(f"{READ}epu <- index(news, {arguments})", tmp_path)


@pytest.mark.parametrize("base", ['c("2003-01-01", "2001-01-01")', '"2001-01-01"', "c(2001, 2003)"])
def test_a_base_is_two_dates_in_order(base):
    assert "a first and a last date" in study_error(f"{READ}epu <- index(news, share, date, base = {base})")


def test_a_period_is_one_observation_in_every_cell_of_a_joint_test(news, tmp_path):
    study = """
    grid <- robustness(from = vary(2001, 2002))
    epu <- filter(news, year(date) >= grid$from) |> index(share, date, paper)
    fit <- regress(index ~ period, epu)
    """
    ran = run(READ + study, tmp_path)
    whole, later = (ran.value("fit", cell).moments.row_ids for cell in ("primary", "from=2002"))
    assert list(whole[12:]) == list(later)


@pytest.mark.parametrize("base", ['as.Date(c("2001-01-01", last))', 'c(as.Date("2001-01-01"), as.Date(last))'])
def test_the_base_may_be_written_as_dates(base):
    study = f'{READ}last <- "2002-06-30"\nepu <- index(news, share, date, base = {base})'
    assert compile_study(study).steps["epu"].primary.base == ("2001-01-01", "2002-06-30")
