"""Every column function, on NA, ties, infinities and no rows, in memory and through shards."""

# ruff: noqa: E501
import re

import pytest
from against_r import assert_as_in_r, tables_from_r

from textspec.dsl.functions import FUNCTIONS

TABLE = r"""
d <- tibble(
  g = c("b", "a", "b", NA, "a", "b", "c", NA, "a", "b"),
  i = c(3, -7, 0, 12, NA, 3, 1, 5, -2, 3000000000),
  k = c(2, 2, 0, -5, 1, NA, 3, 3, 2, 4000000000),
  x = c(2.5, -0.15, 0, 1.005, NA, 2.5, Inf, 0.5, -3.5, 1234.567),
  y = c(0.1, 2.25, -1, 0.285, 4, 7, 2, NA, 1e-5, 2.25),
  p = c(TRUE, FALSE, NA, TRUE, FALSE, NA, TRUE, FALSE, NA, TRUE),
  q = c(TRUE, TRUE, TRUE, FALSE, FALSE, FALSE, NA, NA, NA, TRUE),
  s = c("Naïve café", "  a\t b \n", "", NA, "baaac", "$1200 / 2br", "ÉCOLE a.b", "中文 x", "aaa", "Zebra a1"),
  t = c("1", " 2.5", "007", NA, "", "-1e3", "NA", ".5", "Inf", "12"),
  w = c("2020-02-29", "1969-12-31", NA, "2021-01-03", "2020-12-31", "2008-09-15", "2000-01-01", "1999-10-01", "2024-07-04", "2020-02-29")
) |> mutate(w = as.Date(w))
"""

ROW_WISE = r"""
i + k; i - k; i * k; i / k; i %% k; i %/% k; i^k; -i; x + y; x %% y; y %/% 0.1; x^y; y^0; 1^x; p + q; -p; i * 2.5; i %/% 2
x > y; x == 2.5; i != k; i <= x; s == "aaa"; g >= "b"; p == q; p == 1; p > q; 0 / i > 1; is.na(0 / i); is.na(s)
p & q; p | q; !p; !i; i & p; !(p & q) | x > 1; p & NA; NA | q; between(x, 0, 2.5); between(i, k, 5)
i %in% c(3, 1); x %in% c(0, NA); g %in% c("a", "c"); g %in% NA; p %in% TRUE; g %in% tolower(c("A", "B")); i %in% NULL
w %in% as.Date(c("2020-02-29", "2000-01-01")); w > "2020-01-01"; w == as.Date("2020-02-29"); "2008-09-15" <= w
ifelse(p, i, x); ifelse(i, "y", "n"); ifelse(p, s, NA); ifelse(q, "none", y); ifelse(p, NA, NA); ifelse(q, p, 2)
if_else(p, s, g); if_else(p, i, k, 0); if_else(q, w, NA); if_else(p, w, as.Date("2001-01-01"))
case_when(x > 2 ~ "high", x > 0 ~ "low"); case_when(p ~ i, q ~ y, .default = -1); case_when(p ~ s, TRUE ~ g)
recode(k, `2` = "two", `3` = "three"); recode(k, `2` = 20); recode(g, a = "A"); recode(g, a = 1, b = 2)
recode(g, a = "A", .default = "other", .missing = "none"); recode(k, `0` = "zero", .default = "some")
coalesce(x, y); coalesce(s, g, "none"); coalesce(p, q, FALSE); coalesce(i, 0.5); na_if(i, 3); na_if(s, ""); na_if(i, k)
log(y); log(x); log(k, 10); log(y, base = 3); log1p(y); log2(y); log10(x); asinh(x); exp(y); sqrt(y); abs(i); sign(x)
round(x); round(x, 1); round(x, 2); round(y, 2); round(y, 1); round(x, -2); round(i, -1); round(y, 20); round(i, 2)
floor(x); ceiling(y); floor(i / 2); is.finite(x); pmin(x, y); pmax(i, k, 1); pmax(x, y, na.rm = TRUE); pmin(s, g); pmax(p, q)
as.numeric(t); as.numeric(p); as.numeric(w); as.integer(y); as.integer(p); as.logical(i); as.logical(as.character(p))
as.character(x); as.character(y); as.character(y / 3); as.character(p); as.character(w); as.character(i %% 10); desc(x); I(x)
factor(g); as.factor(y); factor(g, levels = c("c", "a")); factor(k, levels = 2:3, labels = c("two", "three"))
factor(g) == "a"; factor(k) == 2; factor(g) %in% c("a", "z"); as.numeric(as.character(factor(y))); nchar(g)
tolower(s); toupper(s); nchar(s); str_to_lower(s); str_to_upper(s); str_length(s); str_squish(s); str_trim(s)
str_trim(s, "left"); paste0(s, y, p); paste(g, w, sep = "_"); paste(g, "x"); str_c(g, s, sep = "-")
str_sub(s, 2, 4); str_sub(s, -3); str_sub(s, 0, 2); str_sub(s, -20, -2); str_sub(s, 4, 2); str_sub(s, end = 3)
str_sub(s, k %% 7, 5); str_sub(s, 1, i %% 5); substr(s, 2, 3); substr(s, -1, 2); substr(s, 2, -1)
str_detect(s, "a"); str_detect(s, coalesce(g, "z")); str_detect(s, "^$", negate = TRUE); str_detect(s, r"(b $)"); str_detect(y, "25")
str_detect(s, fixed("a.")); str_detect(s, regex("école", ignore_case = TRUE)); str_detect(s, fixed("$1200 /"))
str_starts(s, "a|b"); str_ends(s, "c|é"); str_starts(s, "(?i)n"); str_count(s, r"(\w+)"); str_count(s, "a*"); str_count(s, coalesce(g, "z"))
str_count(s, "[[:punct:]]"); str_count(s, "[:upper:]"); str_count(s, r"(\b)"); str_count(s, "[[:alpha:][:digit:]]+")
str_extract(s, r"(\d+)"); str_extract(s, r"((?<=\$)\d+)"); str_extract(s, r"((\d)(br)?)", group = 2); str_extract(s, "z*")
str_remove(s, "a"); str_remove_all(s, "a*"); str_remove_all(s, r"(\s)"); str_replace(s, "a", "$1"); str_replace(s, "a", g)
str_replace_all(s, "a*", "-"); str_replace_all(s, r"((\w)(\w))", r"(\2\1)"); str_replace_all(s, "a", r"(\\)")
str_replace_all(s, c(a = "b", b = "c")); str_replace_all(s, "^", ">"); str_replace_all(s, coalesce(g, "z"), "_")
year(w); quarter(w); month(w); day(w); wday(w); w + 1; 30 + w; w - 366; w - as.Date("2020-01-01") > 0; pmax(w, w + 1)
floor_date(w, "week"); floor_date(w, "week", week_start = 1); floor_date(w, "month"); floor_date(w, "quarter")
as.Date(i %% 9 + 43831, origin = "1899-12-30"); floor_date(w, "year"); make_date(year(w), month(w)); as.Date(as.character(w)); between(w, as.Date("2000-01-01"), w)
"""
AGGREGATES = """
n(); n_distinct(x); n_distinct(s, na.rm = TRUE); n_distinct(p, q); sum(i); sum(i, na.rm = TRUE); sum(p, na.rm = TRUE); sum(x)
mean(x); mean(y, na.rm = TRUE); mean(p, na.rm = TRUE); weighted.mean(y, k); weighted.mean(y, abs(i), na.rm = TRUE)
median(y); median(x, na.rm = TRUE); median(i, na.rm = TRUE); sd(y); sd(x, na.rm = TRUE); var(y, na.rm = TRUE); sd(y * 0 + 0.1)
min(x); max(y, na.rm = TRUE); min(i, na.rm = TRUE); max(p); max(nchar(s)); quantile(y, 0.3, na.rm = TRUE)
quantile(x, 1, na.rm = TRUE); quantile(x, 0.9, na.rm = TRUE); any(p); all(p); any(q, na.rm = TRUE); all(q, na.rm = TRUE)
cor(y, k); first(s); last(s); first(x, na_rm = TRUE); last(p); first(w); str_flatten(g, "+"); sum(1); max(c(1, 5))
str_flatten(s, "|", na.rm = TRUE); sum((y - mean(y, na.rm = TRUE))^2, na.rm = TRUE); sum(str_detect(s, "a"), na.rm = TRUE) / n()
"""
NEED_ROWS = """
cor(y, i, use = "pairwise.complete.obs"); cor(y, x, use = "pairwise.complete.obs", method = "spearman")
max(s); min(w); max(w, na.rm = TRUE); median(w, na.rm = TRUE); mean(w)
"""
WINDOWS = """
lag(x); lead(s); lag(s, 2, default = "none"); lead(i, 0); lag(w, order_by = y); lead(p, 20); lag(x, default = first(x))
row_number(); row_number(x); row_number(desc(y)); row_number(desc(s)); min_rank(x); dense_rank(i); min_rank(s); percent_rank(y)
ntile(y, 3); ntile(x, 4); ntile(i, 20); ntile(w, 2); cumsum(y); cumsum(k); cumsum(q); cumsum(x)
as.numeric(scale(y)); as.numeric(scale(k, scale = FALSE)); as.numeric(scale(y, center = FALSE)); y - mean(y, na.rm = TRUE)
s == first(s); n(); ifelse(p, str_sub(s, 1, n()), lag(tolower(s))); nchar(s) > median(nchar(s), na.rm = TRUE)
"""


def listed(text):
    return [expression.strip() for line in text.strip().splitlines() for expression in line.split("; ")]


NO_ROWS = "d |> filter(FALSE)"
CASES = [
    *(
        f"{table} |> mutate(v = {e}) |> select(v)"
        for e in listed(ROW_WISE + WINDOWS.lstrip())
        for table in ("d", NO_ROWS)
    ),
    *(f"d |> mutate(v = {e}, .by = g) |> select(v)" for e in listed(WINDOWS)),
    *(f"d |> summarise(v = {e}{by})" for e in listed(AGGREGATES + NEED_ROWS.lstrip()) for by in ("", ", .by = g")),
    *(f"{NO_ROWS} |> summarise(v = {e}{by})" for e in listed(AGGREGATES) for by in ("", ", .by = g")),
]


@pytest.fixture(scope="module")
def expected():
    return tables_from_r(TABLE, CASES)


@pytest.mark.parametrize("shard_bytes", [32_000_000, 100])
def test_results_are_rs(expected, shard_bytes, tmp_path):
    cases = {case: table for case, table in expected.items() if shard_bytes > 100 or re.search(r"\b[st]\b", case)}
    ran = assert_as_in_r(TABLE, cases, tmp_path, shard_bytes=shard_bytes)
    assert ran.value("d").is_stored("s") == (shard_bytes == 100)


def test_every_function_that_r_has_is_compared():
    absent = {name for name in FUNCTIONS if not any(f"{name}(" in case for case in CASES)}
    assert absent == {"html_unescape", "strip_html", "replace_na"}
