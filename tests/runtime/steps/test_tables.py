import polars as pl
import pytest
from against_r import assert_as_in_r, tables_from_r

from support import data_error, run, study_error

TABLES = """
d <- tibble(
  g = c("b", "a", "b", NA, "a", "b", "c", NA, "B"),
  x = c(2, 1, 2, 5, NA, 7, NA, 5, 0.5),
  p = c(TRUE, FALSE, NA, TRUE, FALSE, TRUE, TRUE, TRUE, NA),
  text = c("one two", "three", "one two", "", NA, "zebra", "Apple", "", "é")
)
none <- d |> filter(FALSE)
codes <- tibble(g = c("a", NA, "b", "z"), x = c(10, 20, 30, 40), name = c("A", "unknown", "B", "Z"))
twice <- tibble(key = c("b", "a", "b"), v = 1:3)
words <- tibble(text = c("", "one two", NA), size = c(0, 2, NA))
wanted <- c("text", "g")
"""
ON_ANY_TABLE = """
filter(x > 1); filter(x > 1, p); filter(!p | is.na(x)); filter(NA); filter(); filter(x == max(x), .by = g)
filter(x > 1, n() > 2, .by = g); filter(nchar(text) > 0, text != "zebra"); filter(row_number() == 1, .by = c(text, p))
mutate(y = x * 2, x = y + 1, g = NULL); mutate(x + 1); mutate(k = 1, j = "a", m = NA); mutate(n = n(), .by = text)
select(x, g); select(-x); select(-c(x, p)); select(!g); select(x:text); select(text:x); select(-(x:p)); select(y = x, p)
select(text, everything()); select(starts_with("T"), contains("x")); select(all_of(wanted)); select(g, x, -g)
select("p"); select(everything(), y = x); rename(y = x, x = g); arrange(x); arrange(desc(x)); arrange(g, desc(p))
arrange(desc(text), x); arrange(is.na(x), -x); arrange(factor(g, levels = c("c", "b", "a"))); arrange(); distinct()
distinct(x, g); distinct(text, .keep_all = TRUE); distinct(big = x > 2); count(); count(g); count(p, text)
count(g, sort = TRUE); count(big = x > 2, name = "rows"); count(g, wt = x)
summarise(n = n(), m = mean(x), .by = c(p, g)); summarise(n()); summarise(.by = text)
summarise(x = sum(x), y = x * 2, z = sum(x), s = sd(x), .by = g); summarize(k = 1, n = n())
summarise(m = mean(x, na.rm = TRUE), above = sum(x > m, na.rm = TRUE))
summarise(label = paste0(first(g), n()), .by = g); slice_max(x); slice_max(x, n = 2)
slice_max(x, n = 2, with_ties = FALSE); slice_max(x, by = g); slice_max(x, n = 8); slice_max(x, n = 9, na_rm = TRUE)
slice_min(x, n = 3); slice_min(x, prop = 0.5, by = p); slice_min(text, n = 2); slice_max(desc(x), n = 0)
slice_head(n = 2); slice_head(by = g); slice_tail(n = 2, by = p); slice_head(prop = 0.3); left_join(codes, by = "g")
inner_join(codes, by = "g"); anti_join(codes, by = "g"); semi_join(codes, by = "g")
left_join(codes, by = "g", na_matches = "never", suffix = c("", "2")); left_join(codes, by = c("g", "x"))
left_join(twice, by = c(g = "key"), relationship = "many-to-many"); inner_join(words, by = "text")
semi_join(none, by = "g"); left_join(none, by = "x"); anti_join(twice, by = join_by(g == key))
left_join(codes, by = c(text = "name")); bind_rows(codes); bind_rows(none, words, .id = "from")
bind_rows(mutate(d, p = x), mutate(codes, g = NA))
"""
CASES = [
    f"{table} |> {verb}"
    for line in ON_ANY_TABLE.strip().splitlines()
    for verb in line.split("; ")
    for table in ("d", "none")
] + ['bind_rows(first = d, second = codes, .id = "from")', "d |> mutate(id = 9:1)"]


@pytest.fixture(scope="module")
def expected():
    return tables_from_r(TABLES, CASES)


@pytest.mark.parametrize("shard_bytes", [32_000_000, 60])
def test_results_are_dplyrs(expected, shard_bytes, tmp_path):
    assert_as_in_r(TABLES, expected, tmp_path, shard_bytes=shard_bytes)


def test_a_summary_reports_its_numbers_and_logicals_by_group(tmp_path):
    ran = run(TABLES + "s <- d |> summarise(m = mean(x), any = any(p), word = first(text), .by = g)", tmp_path)
    assert ran.figure("s", "m", group="g=b") == pytest.approx(11 / 3)
    assert ran.figure("s", "m", "n", group="g=b") == 3
    assert ran.figure("s", "m", group="g=a") is None
    assert ran.figure("s", "any", group="g=NA") == 1
    assert {row["metric"] for row in ran.rows if row["step"] == "s"} == {"rows", "m", "any"}


def test_a_long_summary_says_that_it_is_not_reported(tmp_path):
    ran = run("s <- tibble(x = 1:1001) |> summarise(n = n(), .by = x)", tmp_path)
    assert [row["metric"] for row in ran.rows] == ["rows"]
    assert "export()" in ran.notes("s")


def test_a_group_keeps_its_row_id_whichever_other_groups_there_are(tmp_path):
    ran = run(TABLES + 'a <- d |> count(g)\nb <- d |> filter(g == "c") |> count(g)', tmp_path)
    ids = [ran.value(step).frame.filter(g="c").select(pl.col(r"^\.textspec.*$")) for step in "ab"]
    assert ids[0].equals(ids[1])


def test_the_text_column_follows_a_rename_and_goes_with_a_select(tmp_path):
    ran = run(TABLES + "a <- corpus(words |> slice_head()) |> rename(body = text)\nb <- a |> select(size)", tmp_path)
    assert (ran.value("a").text, ran.value("b").text) == ("body", None)


def test_notes_count_what_became_missing(tmp_path):
    ran = run(TABLES + 'a <- d |> filter(x > 1)\nb <- d |> mutate(y = recode(x, `2` = "two"))', tmp_path)
    assert "dropped 2 rows in which a condition is NA" in ran.notes("a")
    assert "`y` is NA in 5 rows that had a value before `recode()`" in ran.notes("b")


def test_a_sample_follows_the_seed_and_is_spread_evenly(tmp_path):
    def drawn(seed):
        study = f"study(seed = {seed})\ns <- tibble(x = 1:4000) |> mutate(g = x %% 2) |> slice_sample(n = 500, by = g)"
        return run(study, tmp_path).frame("s")

    first = drawn(1)
    assert first.equals(drawn(1))
    assert first["g"].to_list() == [1] * 500 + [0] * 500
    assert first["x"].n_unique() == 1000
    assert abs(first["x"].mean() - 2000) < 100
    assert 200 < len(set(first["x"]) & set(drawn(2)["x"])) < 300


@pytest.mark.parametrize(
    ("verb", "says"),
    [
        ("filter(g = 1)", "g == 1"),
        ("summarise(y = x)", "`mean(x)`"),
        ("summarise(n = n(), by = g)", "`.by = g`"),
        ("mutate(g = 1, .by = g)", "makes the groups"),
        ("mutate(y = max(x, p))", "pmax"),
        ("mutate(y = round(x, x))", "the same for every row"),
        ("mutate(y = str_detect(text, '(a'))", "missing )"),
        ("mutate(y = str_detect(text, regex('[a')))", "pattern"),
        ("mutate(y = str_detect(text, wanted))", "collapse"),
        (r"mutate(y = str_replace(text, 'a', r'(\1)'))", "no such group"),
        ("mutate(y = paste(text, collapse = ' '))", "str_flatten"),
        ("mutate(y = as.Date(text, order = '%Y'))", 'format = "%Y"'),
        ("mutate(y = case_when(p, 1))", "condition ~ value"),
        ("mutate(y = recode(x, 'a'))", "old = new"),
        ("mutate(y = floor_date(x, 'mnth'))", "month"),
        ("slice_max(x, n = 1, prop = 0.5)", "both"),
        ("slice_sample(n = 0.1)", "prop"),
        ("count(.by = g)", "count(year)"),
        ("mutate(`.textspec.row` = 1)", "cannot begin"),
    ],
)
def test_mistakes_that_need_no_data(verb, says):
    assert says in study_error(f"{TABLES}out <- d |> {verb}")


@pytest.mark.parametrize(
    ("verb", "says"),
    [
        ("filter(txt == 'a')", "did you mean `text`"),
        ("mutate(y = 1, x = NULL, z = x)", "no column `x`"),
        ("select(g) |> arrange(x)", "no column `x`"),
        ("summarise(n = n(), .by = g) |> filter(p)", "no column `p`"),
        ("rename(x = g)", "two columns would be called `x`"),
        ("mutate(wanted = 1) |> filter(g %in% wanted)", "both a column and a step"),
        ("filter(text > 3)", "cannot compare `text`, which is text, with `3`"),
        ("filter(g %in% 1:2)", "cannot compare `g`"),
        ("filter(x)", "`x` is a number, where TRUE or FALSE is needed"),
        ("filter(g == wanted)", "%in%"),
        ("filter(g %in% text)", "semi_join"),
        ("mutate(y = text + 1)", "as.numeric"),
        ("mutate(y = as.numeric(text))", "'one two'"),
        ("mutate(y = as.numeric(factor(x)))", "as.character"),
        ("mutate(y = coalesce(x, 'none'))", "cannot mix `x`"),
        ("summarise(y = mean(text))", "`text` is text"),
        ("summarise(y = lag(n()))", "a value for each row"),
    ],
)
def test_mistakes_that_the_data_show(verb, says, tmp_path):
    assert says in data_error(f"{TABLES}out <- d |> {verb}", tmp_path)


def test_count_reports_its_counts(tmp_path):
    ran = run('out <- tibble(g = c("a", "b", "b"), w = c(7, 1, 2)) |> count(g, wt = w, sort = TRUE)', tmp_path)
    assert [(row["group"], row["value"], row["n"]) for row in ran.rows[1:]] == [("g=a", "7", "1"), ("g=b", "3", "2")]


@pytest.mark.parametrize("call", ['summarise(n = n(), .groups = "drop")', 'mutate(b = a, .keep = "none")'])
def test_an_option_of_dplyr_does_not_become_a_column(call):
    assert "is no option here" in study_error(f"out <- tibble(a = 1) |> {call}")
