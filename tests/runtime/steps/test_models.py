import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from support import command, data_error, run
from textspec.runtime.measure.models.path import Solver

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WORDS = np.array(["".join(letters) for letters in itertools.product("bdfgklmnpr", "aeiou", "stxz", "ao")])
ADS = 'ads <- corpus("ads.csv")\nwords <- tfidf(tokenizer("sklearn"), min_docs = 2)\n'
AS_SKLEARN = 'tuning = cv(folds = 3, assign = "sklearn")'


def texts(random, count, length=10, vocabulary=80):
    return [" ".join(random.choice(WORDS[:vocabulary], length)) for _ in range(count)]


def make_ads(rows=180, seed=0):
    random = np.random.default_rng(seed)
    ads = pd.DataFrame({"text": texts(random, rows), "beds": random.integers(0, 4, rows)})
    ads["area"], ads["year"] = random.choice(["east", "north", "west"], rows), random.integers(2000, 2008, rows)
    worth = dict(zip(WORDS[:20], np.random.default_rng(99).normal(size=20), strict=True))
    signal = np.array([sum(worth.get(word, 0) for word in text.split()) for text in ads.text])
    ads["rent"] = signal + ads.beds / 2 + (ads.area == "west") + random.normal(size=rows)
    ads["dear"] = np.where(ads.rent > ads.rent.median(), "yes", "no")
    ads["tier"] = pd.qcut(ads.rent, 3, labels=[2, 10, 1]).astype(int)
    return ads


@pytest.fixture
def ads(tmp_path):
    made = make_ads()
    made.to_csv(tmp_path / "ads.csv", index=False)
    return made


def weights_of(ran, step="terms"):
    return dict(ran.frame(step).select("term", "weight").iter_rows())


@pytest.mark.parametrize(
    ("learner", "oracle"),
    [
        ("lasso(lambda = 0.004)", ElasticNet(0.004, l1_ratio=1, tol=1e-12)),
        ("elastic_net(0.3, lambda = 0.004)", ElasticNet(0.004, l1_ratio=0.3, tol=1e-12)),
        ("ridge(C = 2)", Ridge(0.5, tol=1e-12)),
    ],
)
def test_a_regression_is_scikit_learns_pipeline(tmp_path, ads, learner, oracle):
    ran = run(f"{ADS}m <- model(rent ~ words, ads, {learner}, {AS_SKLEARN})\nterms <- tidy(m)", tmp_path)
    pipeline = make_pipeline(TfidfVectorizer(min_df=2), oracle).fit(ads.text, ads.rent)
    expected = {t: w for t, w in zip(pipeline[0].get_feature_names_out(), oracle.coef_, strict=True) if w}
    assert weights_of(ran) == pytest.approx(expected, abs=1e-4)
    assert ran.figure("m", "kept") == len(expected)
    assert ran.figure("m", "intercept") == pytest.approx(oracle.intercept_, abs=1e-4)
    out_of_fold = cross_val_predict(pipeline, ads.text, ads.rent, cv=3)
    assert ran.value("m").predictions.predicted.to_numpy() == pytest.approx(out_of_fold, abs=1e-4)


@pytest.mark.parametrize(
    ("outcome", "metric", "scoring", "scale"),
    [
        ("dear", "accuracy", "accuracy", 1),
        ("dear", "auc", "roc_auc", 1),
        ("dear", "deviance", "neg_log_loss", -2),
        ("tier", "auc", "roc_auc_ovr", 1),
        ("tier", "deviance", make_scorer(log_loss, greater_is_better=False, response_method="predict_proba"), -2),
    ],
)
def test_the_search_is_scikit_learns(tmp_path, ads, outcome, metric, scoring, scale):
    tuning = f'cv(folds = 3, metric = "{metric}", assign = "sklearn")'
    ran = run(f"{ADS}m <- model(factor({outcome}) ~ words, ads, ridge(C = c(30, 0.1, 3)), {tuning})", tmp_path)
    pipeline = make_pipeline(TfidfVectorizer(min_df=2), OneVsRestClassifier(LogisticRegression(tol=1e-10)))
    grid = {"onevsrestclassifier__estimator__C": [0.1, 3, 30]}
    search = GridSearchCV(pipeline, grid, scoring=scoring, cv=3).fit(ads.text, ads[outcome])
    assert ran.figure("m", "C") == next(iter(search.best_params_.values()))
    assert ran.figure("m", f"cv_{metric}") == pytest.approx(scale * search.best_score_, abs=5e-4)


@pytest.mark.parametrize("outcome", ["dear", "tier"])
@pytest.mark.parametrize(
    ("learner", "oracle"),
    [
        ("naive_bayes()", MultinomialNB()),
        ("svm(C = 0.3)", LinearSVC(C=0.3, tol=1e-9)),
        ("ridge(C = 1)", OneVsRestClassifier(LogisticRegression(tol=1e-10))),
    ],
)
def test_predictions_on_another_corpus_are_scikit_learns(tmp_path, ads, learner, oracle, outcome):
    new = make_ads(30, seed=1)
    new.loc[0, "text"], new.loc[1, "text"] = "", "unheard words"
    new.rename(columns={"text": "title"}).to_csv(tmp_path / "new.csv", index=False)
    study = f"""{ADS}m <- model(factor({outcome}) ~ counts(tokenizer("sklearn")) + words, ads, {learner})
    scored <- corpus("new.csv", text = title) |> predict(m, prefix = "p")"""
    scored = run(study, tmp_path).frame("scored")
    pipeline = make_pipeline(make_union(CountVectorizer(), TfidfVectorizer(min_df=2)), oracle)
    pipeline.fit(ads.text, ads[outcome])
    if learner.startswith("svm"):
        expected, prefix = pipeline.decision_function(new.text).reshape(30, -1), "p_score_"
    else:
        expected, prefix = pipeline.predict_proba(new.text), "p_"
    found = scored.select(prefix + str(name) for name in pipeline.classes_).to_numpy()
    assert found[:, -expected.shape[1] :] == pytest.approx(expected, abs=1e-4)
    assert scored["p"].to_list()[2:] == [str(name) for name in pipeline.predict(new.text)[2:]]


@pytest.mark.parametrize(("outcome", "fit"), [("rent", smf.ols), ('dear == "yes"', smf.logit)])
def test_columns_alone_are_an_ordinary_regression(tmp_path, ads, outcome, fit):
    formula = f"({outcome}) ~ year + I(year^2) + area + factor(beds)"
    ran = run(f'm <- model({formula}, read("ads.csv"), unpenalized())\nterms <- tidy(m)', tmp_path)
    ads["y"], ads["t"] = ads.rent if outcome == "rent" else (ads.dear == "yes") * 1, ads.year - 2000
    expected = fit("y ~ t + I(t**2) + area + C(beds)", ads).fit(disp=0).params
    found = weights_of(ran)
    assert found["areawest"] == pytest.approx(expected["area[T.west]"], abs=1e-6)
    assert found["factor(beds)3"] == pytest.approx(expected["C(beds)[T.3]"], abs=1e-6)
    assert found["I(year^2)"] == pytest.approx(expected["I(t ** 2)"], abs=1e-6)
    at_2000 = ran.figure("m", "intercept") + 2000 * found["year"] + 2000**2 * found["I(year^2)"]
    assert at_2000 == pytest.approx(expected["Intercept"], abs=1e-5)


@pytest.mark.parametrize(
    "right",
    ["1", "beds * area", "year * area + beds:year", "area + beds:area", "area * dear * beds - beds", "area:dear"],
)
def test_interactions_are_those_of_least_squares(tmp_path, ads, right):
    new = make_ads(30, seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    study = f'm <- model(rent ~ {right}, read("ads.csv"))\nscored <- read("new.csv") |> predict(m)'
    expected = smf.ols(f"rent ~ {right}", ads).fit().predict(new).to_numpy()
    assert run(study, tmp_path).frame("scored")[".pred"].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_interactions_have_rs_names_and_a_new_level_has_the_mean_slope(tmp_path, ads):
    study = f"""{ADS}m <- model(rent ~ words + beds * area + area * dear, ads, lasso(lambda = 100))\nterms <- tidy(m)
    scored <- corpus(tibble(text = "a", beds = 3, area = "south", dear = "yes")) |> predict(m)"""
    ran, fit = run(study, tmp_path), smf.ols("rent ~ beds * area + area * dear", ads).fit()
    expected = {name.replace("[T.", "").replace("]", ""): value for name, value in fit.params.items()}
    assert weights_of(ran) | {"Intercept": ran.figure("m", "intercept")} == pytest.approx(expected)
    assert ran.frame("scored")[".pred"][0] == pytest.approx(fit.predict(ads.assign(beds=3, dear="yes")).mean())


def test_columns_are_never_penalised(tmp_path, ads):
    ran = run(f"{ADS}m <- model(rent ~ words + beds + area, ads, lasso(lambda = 100))\nterms <- tidy(m)", tmp_path)
    expected = smf.ols("rent ~ beds + area", ads).fit().params
    names = {"beds": "beds", "areanorth": "area[T.north]", "areawest": "area[T.west]"}
    assert weights_of(ran) == pytest.approx({ours: expected[theirs] for ours, theirs in names.items()})
    assert set(ran.frame("terms")["source"]) == {"column"}


def test_the_positive_class_turns_the_weights_and_not_the_predictions(tmp_path, ads):
    study = f"""{ADS}a <- model(dear ~ words, ads)\nb <- model(dear ~ words, ads, positive = "no")
    for_yes <- tidy(a)\nfor_no <- tidy(b)"""
    ran = run(study, tmp_path)
    assert (set(ran.frame("for_yes")["class"]), set(ran.frame("for_no")["class"])) == ({"yes"}, {"no"})
    assert weights_of(ran, "for_no") == {term: -weight for term, weight in weights_of(ran, "for_yes").items()}
    assert ran.value("a").predictions.predicted.equals(ran.value("b").predictions.predicted)


@pytest.mark.parametrize(("first", "unit"), [("lasso()", "lambda"), ("lasso(C = c(0.01, 1, 1000))", "C")])
def test_one_model_takes_anothers_penalty(tmp_path, ads, first, unit):
    study = (
        f"{ADS}a <- model(rent ~ words, ads, {first})\nb <- model(rent ~ words + beds, ads, lasso({unit} = a${unit}))"
    )
    ran = run(study, tmp_path)
    assert ran.figure("b", unit) == ran.figure("a", unit)
    assert "end of its path" not in ran.notes("a") + ran.notes("b")


def test_a_tie_goes_to_the_stronger_penalty_and_an_end_of_the_path_is_said(tmp_path, ads):
    study = f"""{ADS}tied <- model(dear ~ words, ads, lasso(C = c(1e-3, 1e-5, 1e-4)))
    short <- model(rent ~ words, ads, lasso(lambda = c(0.03, 1)))"""
    ran = run(study, tmp_path)
    assert ran.figure("tied", "C") == 1e-5
    assert "strong end of its path" in ran.notes("tied")
    assert "weak end of its path" in ran.notes("short")


def test_the_default_path_goes_on_while_the_metric_improves(tmp_path):
    # One word is used so unevenly that a hundredth of the first penalty still keeps out all the others.
    random = np.random.default_rng(0)
    uses, marked = random.integers(0, 400, 60), random.integers(0, 2, 60)
    noise = texts(random, 60, 3, 400)
    text = ["often " * n + "mark " * m + rest for n, m, rest in zip(uses, marked, noise, strict=True)]
    outcome = uses / 100 + marked + random.normal(0, 0.1, 60)
    pd.DataFrame({"text": text, "y": outcome}).to_csv(tmp_path / "a.csv", index=False)
    study = f"""docs <- corpus("a.csv")\nm <- model(y ~ counts(), docs, {AS_SKLEARN})
    terms <- tidy(m)\nscored <- predict(docs, m)"""
    ran = run(study, tmp_path)
    assert weights_of(ran)["mark"] == pytest.approx(1, abs=0.15)
    assert "may lie beyond" not in ran.notes("m")
    oracle = make_pipeline(CountVectorizer(), ElasticNet(ran.figure("m", "lambda"), l1_ratio=1, tol=1e-12))
    expected = cross_val_predict(oracle, text, outcome, cv=3)
    assert ran.frame("scored")[".pred"].to_numpy() == pytest.approx(expected, abs=1e-3)
    assert ran.figure("m", "cv_deviance") == pytest.approx(np.mean((expected - outcome) ** 2), rel=1e-3)


def test_the_default_path_stops_where_the_curve_is_flat(tmp_path):
    uses = np.arange(40) % 7
    pd.DataFrame({"text": ["up " * n + "x" for n in uses], "y": uses}).to_csv(tmp_path / "a.csv", index=False)
    ran = run(f'm <- model(y ~ counts(), corpus("a.csv"), {AS_SKLEARN})', tmp_path)
    assert ran.figure("m", "lambda") == pytest.approx(uses.var() / 10_000)
    assert [note.warning for note in ran.result("m").notes if "weak end of its path" in note.text] == [False]


def test_a_fit_that_has_not_converged_says_so(tmp_path, ads, monkeypatch):
    path = Solver.path
    monkeypatch.setattr(Solver, "path", lambda self, outcome, strengths, _: path(self, outcome, strengths, -1.0))
    ran = run('m <- model(rent ~ beds + year, read("ads.csv"), tuning = cv(folds = 2))', tmp_path)
    assert "has not converged" in ran.notes("m")


def chance_corpus(kind):
    """Labels that are random for each text, document or author, and that its rows give away to each other."""
    random = np.random.default_rng(3)
    labels = np.repeat(random.permutation(["a", "b"] * 60), 4)
    marks = np.repeat(texts(random, 120, 4, 400), 4)
    endings = [""] * 480 if kind == "repeats" else texts(random, 480, 2, 400)
    rows = pd.DataFrame({"text": [f"{m.capitalize()} {e}." for m, e in zip(marks, endings, strict=True)], "y": labels})
    rows["author"], rows["extra"] = np.arange(480) // 4, texts(random, 480, 3, 400)
    if kind == "sentences":
        return rows.groupby("author").agg({"text": " ".join, "y": "first"})
    if kind == "reposts":
        rows["text"] = [f"{mark} ${price}" for price, mark in enumerate(marks)]
    if kind == "cleaned":
        rows["text"] = marks + " | " + rows.extra
    return rows.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("kind", "preparation", "tuning"),
    [
        ("repeats", "", "cv("),
        ("reposts", "", "cv("),
        ("cleaned", '|> mutate(text = str_remove_all(text, r"(\\|.*)"))', "cv("),
        ("sentences", "|> sentences()", "cv("),
        ("authors", "|> holdout(share = 0.1, group = author)", "cv("),
        ("authors", "", "cv(group = author, "),
    ],
)
def test_random_labels_score_at_chance(tmp_path, kind, preparation, tuning):
    chance_corpus(kind).to_csv(tmp_path / "rows.csv", index=False)
    study = f"""rows <- corpus("rows.csv") {preparation}
    honest <- model(y ~ tfidf(), rows, ridge(C = 100), {tuning}metric = "accuracy"))"""
    assert run(study, tmp_path).figure("honest", "cv_accuracy") < 0.62


def test_forward_folds_do_not_learn_from_an_earlier_copy(tmp_path):
    chance_corpus("reposts").assign(day=np.arange(480)).to_csv(tmp_path / "rows.csv", index=False)
    tuning = 'cv(metric = "accuracy", assign = "forward", time = day)'
    ran = run(f'm <- model(y ~ tfidf(), corpus("rows.csv"), ridge(C = 100), {tuning})', tmp_path)
    assert ran.figure("m", "cv_accuracy") < 0.62


def test_sentences_of_training_paragraphs_are_predicted_out_of_fold(tmp_path):
    chance_corpus("sentences").to_csv(tmp_path / "rows.csv", index=False)
    study = """rows <- corpus("rows.csv")\nm <- model(y ~ tfidf(), paragraphs(rows), ridge(C = 100))
    cut <- sentences(rows) |> predict(m) |> summarise(right = mean(.pred == y))
    first <- model(y ~ tfidf(), filter(sentences(rows), part == 1), ridge(C = 1), cv(assign = "sklearn"))
    others <- sentences(rows) |> predict(first)
    crossed <- model(y ~ tfidf(), sentences(rows), ridge(C = 1), cv(folds = 7, assign = "sklearn"))"""
    ran = run(study, tmp_path)
    assert ran.figure("cut", "right") < 0.62
    assert "predicted out of fold: 120." in ran.notes("others")
    assert "same text, document or group" in ran.notes("crossed")


def test_folds_that_ignore_repeats_do_flatter_and_say_so(tmp_path):
    chance_corpus("repeats").to_csv(tmp_path / "rows.csv", index=False)
    study = 'm <- model(y ~ tfidf(), corpus("rows.csv"), ridge(C = 100), cv(metric = "accuracy", assign = "sklearn"))'
    ran = run(study, tmp_path)
    assert ran.figure("m", "cv_accuracy") > 0.9
    assert "learned from the same text" in ran.notes("m")


def test_forward_folds_predict_from_the_past_alone(tmp_path, ads):
    ads["year"] = np.arange(180) % 4
    ads.to_csv(tmp_path / "ads.csv", index=False)
    study = f"""{ADS}m <- model(rent ~ beds, ads, tuning = cv(folds = 3, assign = "forward", time = year))
    again <- predict(ads, m)"""
    ran = run(study, tmp_path)
    found = ran.frame("again")[".pred"].to_numpy()
    assert np.isnan(found[ads.year == 0]).all()
    for year in (1, 2, 3):
        expected = smf.ols("rent ~ beds", ads[ads.year < year]).fit().predict(ads[ads.year == year])
        assert found[ads.year == year] == pytest.approx(expected.to_numpy())


def test_training_rows_and_texts_met_again_are_predicted_out_of_fold(tmp_path, ads):
    pd.concat([ads[9::-1].assign(beds=ads.beds + 1), make_ads(30, seed=1)]).to_csv(tmp_path / "new.csv", index=False)
    study = f"""{ADS}m <- model(rent ~ words + beds, ads, ridge(C = 100), {AS_SKLEARN})
    edited <- ads |> mutate(text = toupper(text)) |> arrange(rent) |> predict(m)
    split <- ads |> sentences() |> mutate(text = toupper(text)) |> predict(m)
    met <- corpus("new.csv") |> predict(m)"""
    ran = run(study, tmp_path)
    out_of_fold = ran.value("m").predictions.predicted.to_numpy()
    assert ran.frame("edited")[".pred"].to_numpy() == pytest.approx(out_of_fold[np.argsort(ads.rent)])
    assert ran.frame("split")[".pred"].to_numpy() == pytest.approx(out_of_fold)
    # These ten are in the first fold, and each has one more bedroom.
    gains = ran.frame("met")[".pred"].to_numpy()[:10] - out_of_fold[9::-1]
    assert gains == pytest.approx(np.full(10, gains[0]))
    assert gains[0] == pytest.approx(0.5, abs=0.4)
    assert ran.figure("met", "overlap") == 0.25


def test_another_tables_groups_are_not_the_training_rows(tmp_path, ads):
    study = f"""{ADS}years <- summarise(ads, rent = mean(rent), beds = mean(beds), .by = year)
    m <- model(rent ~ beds, years)
    same <- summarise(ads, beds = mean(beds), .by = year) |> predict(m)
    other <- ads |> filter(area == "west") |> summarise(beds = mean(beds), .by = year) |> predict(m)"""
    ran = run(study, tmp_path)
    assert (ran.figure("same", "overlap"), ran.figure("other", "overlap")) == (1, 0)
    fit, other = smf.ols("rent ~ beds", ads.groupby("year")[["rent", "beds"]].mean()).fit(), ran.frame("other")
    assert other[".pred"].to_numpy() == pytest.approx(fit.predict(other.select("beds").to_pandas()).to_numpy())


def test_held_out_rows_change_nothing_that_a_draft_shows_nor_the_fit(tmp_path, ads):
    ads.loc[::9, "text"] = "123"
    ads.loc[::11, "text"] = ""
    study = """ads <- corpus("ads.csv", id = name) |> holdout(year > 2050)
    m <- model(dear ~ tfidf(max_features = 60) + beds + area, ads)\nterms <- tidy(m)\nproxies <- audit(m, year)"""
    shown = []
    for held_out, unblind in ((5, False), (40, False), (40, True)):
        others = make_ads(held_out, seed=held_out).assign(year=2051, area="south", beds=50)
        others.loc[0, "text"] = ads.text[1]
        both = pd.concat([others.assign(name=-1 - others.index), ads.assign(name=ads.index)])
        both.to_csv(tmp_path / "ads.csv", index=False)
        ran = run(study, tmp_path, unblind=unblind)
        shown.append([(ran.result(step).figures, ran.result(step).exhibits) for step in ("m", "terms", "proxies")])
    assert shown[0] == shown[1] == shown[2]


def test_results_depend_on_the_seed_and_not_on_shards_jobs_or_the_cache(tmp_path, ads):
    study = f"{ADS}m <- model(factor(tier) ~ words + area, ads)\nscored <- ads |> arrange(rent) |> predict(m)"
    first = run(study, tmp_path, jobs=1, cache=True)
    rows, scored = first.rows, first.frame("scored")
    for options in ({"jobs": 2, "shard_bytes": 1500}, {"cache": True}):
        again = run(study.replace("predict(m)", 'predict(m, ".p")'), tmp_path, **options)
        assert again.rows == rows
        assert again.frame("scored").rows() == scored.rows()
    assert run('study("Another", seed = 2)\n' + study, tmp_path).rows != rows


def test_rows_with_no_outcome_or_predictor_and_a_new_level(tmp_path, ads):
    ads.loc[:4, "rent"], ads.loc[0, "area"], ads.loc[3:6, "beds"] = None, "south", None
    ads.to_csv(tmp_path / "ads.csv", index=False)
    ran = run(f"{ADS}m <- model(rent ~ beds + area, ads)\nscored <- predict(ads, m)", tmp_path)
    fit, found = smf.ols("rent ~ beds + area", ads[7:]).fit(), ran.frame("scored")[".pred"].to_numpy()
    assert found[0] == pytest.approx(fit.predict(ads[7:].assign(beds=ads.beds[0])).mean())
    assert found[1:3] == pytest.approx(fit.predict(ads[1:3]).to_numpy())
    assert np.isnan(found[3:7]).all()
    assert "`area` has levels that no training row has: `south`" in ran.notes("scored")
    assert "`beds` is missing: 2" in ran.notes("m")


def test_an_empty_label_is_no_class(tmp_path, ads):
    ads.loc[:19, "dear"] = ["", " "] * 10
    ads.to_parquet(tmp_path / "ads.parquet")
    ran = run('m <- model(dear ~ tfidf(), corpus("ads.parquet"))', tmp_path)
    assert ran.value("m").predictions.classes == ("no", "yes")
    assert ran.figure("m", "features", "n") == 160


def test_a_rare_class_separation_and_collinearity_are_said(tmp_path, ads):
    study = f"""{ADS}rare <- model(ifelse(doc_id <= 3, "odd", dear) ~ words, ads)
    apart <- model(dear ~ rent, ads)\ntwice <- model(rent ~ beds + I(2 * beds), ads)"""
    ran = run(study, tmp_path)
    assert "fewer training rows than there are folds: `odd`" in ran.notes("rare")
    assert "separation" in ran.notes("apart")
    assert "no weight: `I(2 * beds)`" in ran.notes("twice")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("model(I(0 * rent) ~ words, ads)", "is constant"),
        ('model(dear ~ words, filter(ads, dear == "no"))', "only one class"),
        ("model(log(beds) ~ words, ads)", "the outcome `log(beds)` is not finite"),
        ("model(rent ~ log(beds), ads)", "the predictor `log(beds)` is not finite"),
        ('model(ifelse(doc_id == 1, "odd", dear) ~ words, ads)', "the class is `odd`"),
        (f'model(ifelse(doc_id <= 2, "odd", dear) ~ words, ads, {AS_SKLEARN})', "`odd` has 2"),
        ("model(rent ~ counts(min_docs = 500), ads)", "vocabulary is empty"),
        ("model(rent ~ counts(min_docs = 30), ads)", "in a fold of the cross-validation, the vocabulary is empty"),
        ("model(rent ~ words * beds, ads)", "cross columns only"),
        ("model(rent ~ text, ads)", "write `tfidf()`"),
        ("model(rent ~ words + baths, ads)", "no column `baths`"),
        ("predict(select(ads, text), model(rent ~ beds, ads))", "no column `beds`"),
        ("predict(mutate(ads, beds = area), model(rent ~ beds, ads))", "`beds` held numbers"),
        ("predict(mutate(ads, .pred_no = 1), model(dear ~ beds, ads))", "a column `.pred_no` already"),
        ('model(rent ~ words, read("ads.csv"))', "no text column"),
        ("model(rent ~ words, filter(ads, beds > 9))", "no row to learn from"),
        ("model(rent ~ words, filter(ads, doc_id < 4))", "too few independent rows"),
        ("model(tier ~ words, ads, naive_bayes())", "write `factor(tier)`"),
        ('model(tier ~ words, ads, tuning = cv(metric = "auc"))', "write `factor(tier)`"),
        ("model(dear ~ rent, ads, naive_bayes())", "negative values"),
        ('model(dear ~ words, ads, positive = "Yes")', "`Yes` is not a class"),
        ("model(rent ~ counts(tokenizer(ngrams = 2)), ads, unpenalized())", "more training rows than features"),
        ('model(rent ~ words, ads, tuning = cv(assign = "forward", time = beds))', "at least 6 different values"),
        ("audit(model(rent ~ words, ads), rent)", "too few rows for each of its values"),
    ],
)
def test_data_errors_name_their_cause(tmp_path, ads, call, message):
    assert message in data_error(f"{ADS}m <- {call}", tmp_path)


def test_leak_share_looks_for_the_column_behind_the_outcome(tmp_path):
    study = """ads <- corpus(tibble(
      text = c("flat $1,500 now", "room 950.00", "2br 12000", "big 1300.5 house", "A LEFT turn", "leftover"),
      price = c(1500, 950, 1200, 1300, 2, 3), side = c("left", "right", "left", "right", "left", "left")))
    number <- model(log(price) ~ counts(), ads, tuning = cv(2))\nword <- model(side ~ counts(), ads, tuning = cv(2))"""
    ran = run(study, tmp_path)
    assert (ran.figure("number", "leak_share"), ran.figure("word", "leak_share")) == pytest.approx((2 / 6, 1 / 6))
    assert any(note.warning and "their own `price`" in note.text for note in ran.result("number").notes)


def test_a_logical_outcome_is_spelled_out_only_as_a_label(tmp_path):
    study = """claims <- corpus(tibble(
      text = c("it is true that", "a false dawn", "Rated False.", "TRUE: he did", "Not True", "Truest"),
      holds = c(TRUE, FALSE, FALSE, TRUE, FALSE, TRUE)))
    m <- model(holds ~ counts(), claims, tuning = cv(2))"""
    assert run(study, tmp_path).figure("m", "leak_share") == pytest.approx(2 / 6)


def test_audit_is_two_regressions_and_finds_a_word_that_is_a_calendar(tmp_path, ads):
    ads["rent"] += ads.year
    ads.loc[(ads.year > 2004) & (ads.index % 5 > 0), "text"] += " wifi"
    ads.loc[ads.year == 2000, "text"] += " fax"
    ads.to_csv(tmp_path / "ads.csv", index=False)
    ran = run(f"{ADS}m <- model(rent ~ words, ads)\na <- audit(m, against = c(year, area), top = 4)", tmp_path)
    groups = [row["group"] for row in ran.rows if row["metric"] == "explained"]
    assert len(groups) == 8
    for group in set(groups) - {"column=year, term=fax"}:
        column, term = (part.partition("=")[2] for part in group.split(", "))
        ads["has"] = ads.text.str.contains(term) * 1
        plain, within = (smf.ols(f"rent ~ has{more}", ads).fit().params["has"] for more in ("", f" + C({column})"))
        assert ran.figure("a", "explained", group=group) == pytest.approx(1 - within / plain)
    assert ran.figure("a", "explained", group="column=year, term=fax") == 1
    assert {"wifi", "fax"} <= {row["term"] for row in ran.result("a").exhibits[0].records()}


def test_the_exhibits_show_real_documents(tmp_path, ads):
    ran = run(f"{ADS}m <- model(rent ~ beds + words, ads)", tmp_path)
    shown = {exhibit.kind: exhibit.records() for exhibit in ran.result("m").exhibits}
    assert len(shown["term_examples"]) == 5 * len(shown["learned_terms"])
    for row in shown["term_examples"]:
        assert row["term"] in row["text"].split()
        assert (row["text"], row["outcome"]) == (ads.text[row["doc_id"] - 1], ads.rent[row["doc_id"] - 1])
    misses = np.abs(ran.value("m").predictions.predicted.to_numpy() - ads.rent)
    assert [row["doc_id"] - 1 for row in shown["worst_errors"]] == list(misses.nlargest(20).index)
    (chosen,) = (row for row in shown["cv_curve"] if row["chosen"])
    assert len(shown["cv_curve"]) == 100
    assert chosen["mean"] == pytest.approx((misses**2).mean())


def test_the_default_model_does_not_import_scikit_learn(tmp_path, ads):
    (tmp_path / "a.study").write_text('m <- model(dear ~ tfidf(), corpus("ads.csv"))')
    done = command("run", "a.study", "--no-report", cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0
    assert "models.fitting" in done.stderr
    assert "sklearn" not in done.stderr


def test_an_outcome_that_the_columns_decide_leaves_nothing_to_the_text(tmp_path, ads):
    ran = run(f"{ADS}m <- model(I(3 * beds + 1e9) ~ words + beds, ads)\nterms <- tidy(m)", tmp_path)
    assert weights_of(ran) == pytest.approx({"beds": 3})
    assert "converged" not in ran.notes("m")


def test_dates_logicals_and_a_lone_level_as_predictors(tmp_path, ads):
    study = """ads <- read("ads.csv") |> mutate(day = as.Date("2020-01-01") + year, big = beds > 1, city = "one")
    m <- model(rent ~ day + big + city, ads)\nterms <- tidy(m)
    alone <- model(rent ~ city, ads)"""
    ran, expected = run(study, tmp_path), smf.ols("rent ~ I(beds > 1) + year", ads).fit().params
    assert weights_of(ran) == pytest.approx({"bigTRUE": expected.iloc[1], "day": expected["year"]})
    assert ran.figure("alone", "intercept") == pytest.approx(ads.rent.mean())


def test_predictions_have_the_outcomes_type_even_with_no_row(tmp_path, ads):
    study = f"""{ADS}a <- model(beds > 1 ~ words + year, ads)\nb <- model(factor(tier) ~ words, ads)
    none <- ads |> filter(beds > 9) |> predict(a) |> predict(b, "tier_")
    unknown <- ads |> mutate(year = NA) |> predict(a)
    right <- ads |> predict(b) |> summarise(share = mean(.pred == tier))"""
    ran = run(study, tmp_path)
    none = ran.frame("none")
    assert (none.height, str(none[".pred"].dtype)) == (0, "Boolean")
    assert none.columns[-7:] == [".pred", ".pred_FALSE", ".pred_TRUE", "tier_", "tier__1", "tier__2", "tier__10"]
    assert ran.frame("unknown")[".pred"].null_count() == 180
    predictions = ran.value("b").predictions
    assert ran.figure("right", "share") == pytest.approx((predictions.predicted == predictions.truth).mean())
