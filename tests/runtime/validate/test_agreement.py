import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from textspec.runtime.errors import DataError
from textspec.runtime.validate.agreement import Grouping, measure_agreement
from textspec.runtime.validate.bootstrap import Resampling
from textspec.runtime.validate.comparison import measure_gains
from textspec.runtime.validate.kinds import Pairs, pair_columns

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning:textspec")
quick = settings(derandomize=True, deadline=None, max_examples=30)


def measure(pairs, clusters=None, groups=None, draws=200):
    found = measure_agreement(pairs, clusters, groups, Resampling(draws)).estimates
    return {(row.metric, *(label for _, label in row.group)) if row.group else row.metric: row for row in found}


def of_columns(estimate, truth, **options):
    return measure(pair_columns(pl.Series("guess", estimate), pl.Series("label", truth)), **options)


def two_groups(codes):
    return Grouping(np.asarray(codes), [(("era", "early"),), (("era", "late"),)])


@quick
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abc")), max_size=40))
def test_class_metrics_equal_scikit_learns(rows):
    estimate, truth = map(list, zip(("a", "a"), ("a", "b"), *rows, strict=True))
    found = of_columns(estimate, truth)
    expected = {
        "accuracy": metrics.accuracy_score(truth, estimate),
        "baseline": max(map(truth.count, truth)) / len(truth),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, estimate),
        "f1": metrics.f1_score(truth, estimate, average="macro"),
        "kappa": metrics.cohen_kappa_score(truth, estimate),
    }
    classes = sorted({*truth, *estimate})
    precisions, recalls, _, _ = metrics.precision_recall_fscore_support(truth, estimate, zero_division=np.nan)
    for name, precision, recall in zip(classes, precisions, recalls, strict=True):
        expected["precision", name], expected["recall", name] = precision, recall
        expected["true_share", name] = truth.count(name) / len(truth)
        expected["predicted_share", name] = estimate.count(name) / len(truth)
    assert {key: row.value for key, row in found.items()} == pytest.approx(expected, nan_ok=True)
    assert found["recall", "b"].n == truth.count("b")


@quick
@given(st.integers(0, 999), st.sampled_from([5, 80, 3000]), st.sampled_from([0, 1e8]))
def test_number_metrics_equal_scikit_learns(seed, n, offset):
    random = np.random.default_rng(seed)
    truth = offset + random.normal(size=n)
    estimate = np.where(np.arange(n) % 5 == 0, truth, truth + 0.5 + random.random(n))
    found = {key: row.value for key, row in of_columns([*estimate, None, 1.0], [*truth, 1.0, None]).items()}
    assert found == pytest.approx(
        {
            "r2": metrics.r2_score(truth, estimate),
            "correlation": stats.pearsonr(truth, estimate).statistic,
            "rmse": metrics.root_mean_squared_error(truth, estimate),
            "mae": metrics.mean_absolute_error(truth, estimate),
            "bias": (estimate - truth).mean(),
            "agreement": 0.2,
            "coverage": n / (n + 1),
        }
    )


@quick
@given(st.lists(st.tuples(st.integers(-2, 3), st.sampled_from(["dove", "hawk"])), max_size=40))
def test_a_score_with_ties_has_scikit_learns_auc(rows):
    scores, truth = map(np.array, zip((0, "dove"), (2, "hawk"), *rows, strict=True))
    found = of_columns(scores, truth)
    assert found["auc"].value == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert found["zero_share"].value == pytest.approx((scores == 0).mean())
    assert found["mean", "hawk"].value == pytest.approx(scores[truth == "hawk"].mean())


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_a_models_probabilities_and_unseen_rows(classes):
    random = np.random.default_rng(1)
    scores, truth, seen = random.dirichlet(np.ones(len(classes)), 90), random.choice(classes, 90), np.arange(90) < 9
    estimate = np.array(classes)[scores.argmax(axis=1)]
    found = measure(Pairs(pl.Series(truth), pl.Series(estimate), order=classes, class_scores=scores, seen=seen))
    expected = metrics.roc_auc_score(truth, scores if len(classes) > 2 else scores[:, 1], multi_class="ovr")
    assert found["auc"].value == pytest.approx(expected)
    assert found["overlap"].value == pytest.approx(0.1)
    assert (found["accuracy_unseen"].value, found["accuracy_unseen"].n) == ((truth == estimate)[9:].mean(), 81)


@pytest.mark.parametrize("n", [300, 30_000])
def test_the_spread_is_that_of_theory_whether_or_not_rows_are_pooled(n):
    errors = np.random.default_rng(2).normal(size=n) * np.linspace(0, 2, n)
    plain = of_columns(errors, np.zeros(n), draws=2000)["bias"]
    assert plain.error == pytest.approx(stats.sem(errors), rel=0.06)
    repeated = of_columns(errors.repeat(4), np.zeros(4 * n), clusters=np.arange(n).repeat(4), draws=2000)["bias"]
    assert repeated.error == pytest.approx(stats.sem(errors), rel=0.06)


def test_the_ids_of_clusters_reach_no_figure():
    random = np.random.default_rng(3)
    estimate, truth, clusters = random.normal(size=60), random.normal(size=60), random.integers(12, size=60)
    assert of_columns(estimate, truth, clusters=clusters) == of_columns(estimate, truth, clusters=99 - 7 * clusters)


def test_degenerate_samples_give_honest_intervals():
    perfect = of_columns(["a", "b"] * 10, ["a", "b"] * 10, clusters=np.arange(20) // 2)
    for metric in ("accuracy", "f1", "kappa"):
        low, high = perfect[metric].interval()
        assert low < 0.8 and high == 1
    assert np.isnan(of_columns([1.0, 2, 3], [0.1] * 3)["r2"].value)
    assert of_columns(range(9), range(9))["rmse"].interval() == (0, 0)
    assert np.isnan(of_columns([2, 3], [1, 2])["bias"].interval()).all()
    assert np.isnan(of_columns([1.0, 2, 3], [1.0, 3, 5], clusters=np.zeros(3, int))["bias"].interval()).all()
    assert of_columns([1.0], [2.0])["mae"].value == 1


def test_the_gap_in_accuracy_is_pearsons_test():
    right = np.r_[np.arange(100) < 80, np.arange(100) < 65]
    found = of_columns(right, [True] * 200, groups=two_groups([0] * 100 + [1] * 100))
    assert (found["accuracy", "early"].value, found["accuracy", "late"].value) == (0.8, 0.65)
    expected = stats.chi2_contingency([[80, 20], [65, 35]], correction=False).pvalue
    assert found["error_gap_p"].value == pytest.approx(expected)
    assert found["detectable_gap"].value == pytest.approx(2.8016 * np.sqrt(0.725 * 0.275 * 2 / 100), rel=1e-3)


@pytest.mark.parametrize("change", [lambda errors: errors * 2, lambda errors: -errors])
def test_numbers_errors_may_differ_in_size_or_in_direction(change):
    errors = np.random.default_rng(4).normal(0.5, 1, 150)
    found = of_columns(np.r_[errors, change(errors)], np.zeros(300), groups=two_groups([0] * 150 + [1] * 150))
    assert found["error_gap_p"].value < 0.001


def test_gains_are_differences_of_scikit_learns_metrics():
    random = np.random.default_rng(5)
    truth = random.normal(size=200)
    weak, strong = (truth + spread * random.normal(size=200) for spread in (1, 0.5))
    bootstrap = Resampling().of(np.arange(200), None)
    for convert, score in ((np.asarray, metrics.r2_score), (lambda x: x > 0, metrics.accuracy_score)):
        columns = {"weak": pl.Series(convert(weak)), "strong": pl.Series(convert(strong))}
        gain, none = measure_gains(pl.Series(convert(truth)), columns | {"same": columns["weak"]}, bootstrap)
        assert gain.value == pytest.approx(
            score(convert(truth), convert(strong)) - score(convert(truth), convert(weak))
        )
        assert gain.p_value(">", 0) < 0.01 and none.p_value(">", 0) >= 0.5


@pytest.mark.parametrize(
    ("estimate", "truth"),
    [
        ([True, False, True, True], [1, 0, 0, 1]),
        ([1.0, 0.0, 1.0, 1.0], [True, False, False, True]),
        (["1", "0", "1", "1"], [True, False, False, True]),
        (["TRUE", "FALSE", "TRUE", "TRUE"], [True, False, False, True]),
        ([10, 2, 10, 10], ["10", "2", "2", "10"]),
        (["1.0", "2.0", "1.0", "1.0"], [1, 2, 2, 1]),
        (["1", "1", "1", "1"], [1, 1, 2, 1]),
        (["1", "2", "1", "refused"], [1, 2, 1, 1]),
        (["a", "b", "a", "a", "", "b"], ["a", "b", "b", "a", "a", " "]),
    ],
)
def test_mixed_kinds_are_read_as_the_same_classes(estimate, truth):
    accuracy = of_columns(estimate, truth)["accuracy"]
    assert (accuracy.value, accuracy.n) == (0.75, 4)


@pytest.mark.parametrize(
    ("estimate", "truth", "cause"),
    [
        (["Hawk", "dove"], ["hawk", "dove"], "differ only in case"),
        (["hawk ", "dove"], ["hawk", "dove"], "differ only in case"),
        (["01", "2"], ["1", "2"], "differ only in case"),
        (["true", "false"], [True, False], "differ only in case"),
        (["hawk", "dove"], [0, 1], "no class in common"),
        (["hawk", "dove"], ["up", "down"], "no class in common"),
        ([True, False], [1, 2], "`label` holds numbers"),
        (["hawk", "dove"], [0.2, 0.7], "`label` holds numbers"),
        ([1.0, float("inf")], [1.0, 2.0], "infinite"),
    ],
)
def test_columns_that_cannot_be_compared_are_refused(estimate, truth, cause):
    with pytest.raises(DataError, match=cause):
        of_columns(estimate, truth)


def test_the_positive_class_is_the_later_as_a_number_or_as_a_level():
    assert of_columns([0.1, 0.9], ["2", "10"])["auc"].value == 1
    assert of_columns([0.1, 0.9], pl.Series(["low", "high"], dtype=pl.Enum(["low", "high"])))["auc"].value == 1
