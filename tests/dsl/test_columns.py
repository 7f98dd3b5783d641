import pytest

from support import data_error, run

TOY = 'toy <- tibble(year = c(2001, 100000), firm = c("firm", "b"))\n'


@pytest.mark.parametrize(
    "call",
    [
        'filter("year" > 2008)',
        'filter(!("firm" %in% c("a", "b")), year > 0)',
        'filter(!is.na("year"))',
        'filter(str_detect("firm", "f"))',
        'arrange(desc("year"))',
        'summarise(n = n_distinct("firm"))',
    ],
)
def test_a_column_in_quotes_is_not_taken_for_a_constant(call, tmp_path):
    assert "in quotes is a text" in data_error(f"{TOY}out <- toy |> {call}", tmp_path)


def test_a_text_may_be_spelled_as_a_column_is(tmp_path):
    study = """g <- robustness(use = vary("year", "firm"))
        out <- toy |> mutate(
          a = firm == "firm", b = "year" %in% g$use, c = g$use == "firm", d = paste0("year", row_number()),
          e = str_detect(firm, fixed("firm")), f = toupper(g$use), h = "year"
        )"""
    assert run(TOY + study, tmp_path).frame("out").row(0)[2:] == (True, True, False, "year1", True, "YEAR", "year")


def test_a_number_is_spelled_alike_as_a_constant_and_in_a_column(tmp_path):
    ran = run(TOY + 'out <- toy |> filter(paste0("n", year) %in% paste0("n", 100000))', tmp_path)
    assert ran.frame("out")["firm"].to_list() == ["b"]


def test_an_expression_follows_its_axes_where_cells_share_it(tmp_path):
    study = """g <- robustness(a = vary(1, 2), b = vary(10, 20))
        step <- g$a
        out <- toy |> mutate(u = year + step, v = year * g$b, w = u + v)"""
    ran = run(TOY + study, tmp_path)
    for cell, a, b in [("primary", 1, 10), ("b=20", 1, 20), ("a=2", 2, 10), ("a=2, b=20", 2, 20)]:
        assert ran.frame("out", cell)["w"][0] == 2001 + a + 2001 * b


def test_a_step_may_be_searched_for_a_columns_name(tmp_path):
    ran = run(TOY + 'use <- c("year", "size")\nout <- toy |> mutate(y = ifelse("year" %in% use, year, 0))', tmp_path)
    assert ran.frame("out")["y"].to_list() == [2001, 100000]


@pytest.mark.parametrize("condition", ["between(sic, 000, 049)", "sic == 000", "sic %in% c(010, 000)"])
def test_a_code_may_be_three_zeros(condition, tmp_path):
    assert run(f"out <- tibble(sic = c(0, 50)) |> filter({condition})", tmp_path).frame("out")["sic"].to_list() == [0]
