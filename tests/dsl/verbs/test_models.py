import pytest

from support import study_error

START = 'ads <- corpus("ads.csv")\nfirst <- model(y ~ tfidf(), ads)\nplain <- model(y ~ x, ads)\n'


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("lasso(lambda = 1, C = 1)", "not both"),
        ("lasso(lambda = 0)", "unpenalized()"),
        ("lasso(lambda = 1:2000)", "the limit"),
        ("lasso(C = first$C)", "that model chooses `lambda`"),
        ("svm(C = first$lambda)", "that model chooses `lambda`"),
        ("lasso(lambda = plain$lambda)", "chooses no penalty"),
        ("elastic_net(2)", "at most 1"),
        ('cv(assign = "forward")', "needs `time`"),
        ("cv(time = year)", 'add `assign = "forward"`'),
        ('cv(assign = "sklearn", group = author)', "takes no `group`"),
        ("model(y ~ x | year, ads)", "factor(year)"),
        ("model(y ~ x * 2, ads)", "inside `I()`"),
        ("model(y ~ 1, ads, svm())", "has no term"),
        ("model(y ~ 0 + x, ads)", "always has an intercept"),
        ("model(y ~ y, ads)", "both the outcome and a predictor"),
        ("model(y ~ scale(x), ads)", "`mutate()` first"),
        ('model(y ~ tfidf(), ads, svm(), cv(metric = "deviance"))', "no probabilities"),
        ("audit(plain, year)", "reads no text"),
    ],
)
def test_mistakes_are_found_without_data(call, message):
    assert message in study_error(f"{START}step <- {call}")
