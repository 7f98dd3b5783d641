import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import textspec
from support import command, write_corpus

STUDY = """
grid <- robustness(least = vary(1, 70), unused_by_bag = vary(1, 2))
raw <- corpus("docs.csv")
docs <- raw |> holdout(year > 2007)
bag <- dtm(docs, counts(tokenizer("sklearn"), min_docs = grid$least))
fit <- regress(size ~ I(year^grid$unused_by_bag), data = docs)
plain <- regress(size ~ year, data = docs)
rises <- hypothesis("<script>It rises", plain$year > 0)
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path)
    (tmp_path / "a.study").write_text(STUDY)
    return tmp_path / "a.study"


def test_it_gives_what_the_command_writes(study):
    result = textspec.run(study, unblind=True, report=False)
    assert command("run", study, "--out", "other", "--unblind", "--no-report", cwd=study.parent).returncode == 0
    written = pd.read_csv("other/results.csv", dtype={"n": "Int64", "sample": "str"}).fillna(
        {"sample": "", "group": ""}
    )
    pd.testing.assert_frame_equal(result.results, written, check_dtype=False)
    assert (result.state, result.out) == ("draft", study.parent / "results/a")
    assert list((study.parent / "a.ledger").iterdir())
    assert "year" in set(result.table("plain")["term"])


def test_a_draft_gives_the_training_rows_and_nothing_sealed(study):
    result = textspec.run(study)
    training = pd.read_csv("docs.csv").query("year <= 2007")
    assert list(result.table("docs")["text"]) == list(training["text"])
    for cell, least in [("primary", 1), ("least=70", 70), ("least=70, unused_by_bag=2", 70)]:
        vectorizer = CountVectorizer(min_df=least)
        assert (result.matrix("bag", cell) != vectorizer.fit_transform(training["text"])).nnz == 0
        assert result.terms("bag", cell) == list(vectorizer.get_feature_names_out())
    for step in ("raw", "fit", "rises"):
        with pytest.raises(LookupError, match="sealed"):
            result.table(step)
    with pytest.raises(KeyError, match="did you mean `docs`"):
        result.table("doc")
    assert "<iframe sandbox" in result._repr_html_()
    assert "<script" not in result._repr_html_()
    assert "--unblind" in repr(result)
    assert isinstance(result, textspec.Result)


def test_errors(study):
    assert textspec.check(study) == []
    study.write_text("a <- tokeniser()")
    assert [(error.span.line, error.span.column) for error in textspec.check(study)] == [(1, 6)]
    with pytest.raises(textspec.StudyError, match="tokenizer"):
        textspec.run(study)
    study.write_text('a <- read("absent.csv")')
    with pytest.raises(textspec.DataError, match="absent"):
        textspec.run(study)


def test_odd_options_open_no_seal_and_lose_no_file(study):
    with pytest.raises(TypeError, match="unblind"):
        textspec.run(study, unblind="no")
    with pytest.raises(ValueError, match="jobs"):
        textspec.run(study, jobs=-1)
    assert not (study.parent / "a.ledger").exists()
    with pytest.raises(textspec.DataError, match=r"docs\.csv"):
        textspec.run(study, out="docs.csv", report=False)
    assert (study.parent / "docs.csv").is_file()


def test_a_result_outlives_a_change_of_folder(study, monkeypatch):
    study.write_text('docs <- corpus("docs.csv")\nexport(docs, "copy.csv")')
    textspec.run("a.study", report=False)
    result = textspec.run("a.study", report=False)
    monkeypatch.chdir(study.parent / "results")
    assert len(result.table("docs")) == 150
    with pytest.raises(TypeError, match="no table"):
        result.table("export")
