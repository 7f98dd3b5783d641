import pytest

from support import data_error, run, study_error


@pytest.mark.parametrize("shard_bytes", [32_000_000, 40])
def test_extract_types_each_whole_column(shard_bytes, tmp_path):
    study = r"""out <- tibble(text = c("$12 007 true", "$1.5 12 false", "none", NA)) |>
      extract(text, r"(\$(?<rent>[\d.]+) (?P<code>\d+) (?<word>\w+)(?<never>!)?)")"""
    ran = run(study, tmp_path, shard_bytes=shard_bytes)
    assert ran.frame("out").drop("text").rows() == [(12, 7, "true", None), (1.5, 12, "false", None)] + [(None,) * 4] * 2
    assert "nothing in 2 of 4 rows" in ran.notes("out")


def test_extract_loses_no_digit_of_a_long_number(tmp_path):
    ran = run('out <- tibble(a = c("id 05", "id 9007199254740993")) |> extract(a, "(?<id>[0-9]+)")', tmp_path)
    assert ran.frame("out")["id"].to_list() == ["05", "9007199254740993"]


def test_extract_needs_new_names(tmp_path):
    assert "no named group" in study_error("out <- tibble(a = 'x') |> extract(a, '(x)')")
    assert "already a column `a`" in data_error("out <- tibble(a = 'x') |> extract(a, '(?<a>x)')", tmp_path)


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Volcker spoke.", "U.S. banks lent 2.5 percent more!", "Did rates follow?"],
        ['She said, "We will act."', "Markets rose."],
        ["Dr. J. Smith, e.g. in Jan. 2008, saw no. 5 at 3 p.m. on Monday.", "It fell."],
        ["The line is\nwrapped here.", "Next."],
        ["Messrs. Kohn and Warsh agreed.", "Ms. Yellen of St. Louis did not.", "Sen. Dodd and Gov. Bush asked why."],
        ['It said: "Growth was solid.', "Mr. Kohn's U.S. banks lent more.", 'Prices rose."', "Votes were cast."],
        ["“Is it?” he asked.", "“It is.", "We know (see p. 5).”", "(Rates fell.", "They rose again.)"],
        ["• Rates rose.", "Prices fell."],
        ["Rates rose -- a little.", "Prices fell -- a lot."],
        ["Rates rose in 2004.", "Prices rose 3.", "Then they fell."],
    ],
)
def test_sentences(expected, tmp_path):
    (tmp_path / "a.txt").write_text(" ".join(expected), encoding="utf-8")
    assert run('out <- corpus("*.txt") |> sentences()', tmp_path).frame("out")["text"].to_list() == expected


def test_the_items_of_a_list_are_cut_too(tmp_path):
    ran = run(r'out <- corpus(tibble(text = "1. Pay rose. Jobs fell.\n2. Rates rose.")) |> sentences()', tmp_path)
    assert ran.frame("out")["text"].to_list() == ["1. Pay rose.", "Jobs fell.", "2. Rates rose."]


DOCUMENTS = r'docs <- corpus(tibble(text = c("Title\r\n \r\nOne. Two\nlines.", " ", "Last."), year = 1:3))' + "\n"


@pytest.mark.parametrize("shard_bytes", [32_000_000, 40])
def test_units_are_numbered_within_their_document(shard_bytes, tmp_path):
    study = """
    s <- docs |> arrange(desc(year)) |> sentences()
    p <- docs |> paragraphs()
    lines <- docs |> paragraphs(at = "line")
    both <- p |> sentences()
    none <- docs |> filter(FALSE) |> sentences()
    """
    ran = run(DOCUMENTS + study, tmp_path, shard_bytes=shard_bytes)

    def units(step):
        return ran.frame(step).select("year", "part", "text").rows()

    assert units("s") == [(3, 1, "Last."), (1, 1, "Title"), (1, 2, "One."), (1, 3, "Two\nlines.")]
    assert units("p") == [(1, 1, "Title"), (1, 2, "One. Two\nlines."), (3, 1, "Last.")]
    assert [text for *_, text in units("lines")] == ["Title", "One. Two", "lines.", "Last."]
    assert sorted(units("both")) == sorted(units("s"))
    assert units("none") == []
    assert ran.value("s").default_clusters().tolist() == [0, 1, 1, 1]
    assert "no text in 1 of 3 rows" in ran.notes("s")


def test_a_column_called_part_is_not_overwritten(tmp_path):
    assert "already a column `part`" in data_error(DOCUMENTS + "s <- docs |> mutate(part = 1) |> sentences()", tmp_path)


def test_a_failed_assertion_shows_the_count_and_five_rows(tmp_path):
    message = data_error('out <- tibble(x = c(1, NA, 3:9)) |> assert(x < 3, "x is small")', tmp_path)
    assert message.splitlines()[:4] == [
        "x is small",
        "it fails in 8 of 9 rows (it is NA in 1):",
        "  row 2: x = NA",
        "  row 3: x = 3",
    ]
    assert message.count("  row ") == 5


def test_assertions_about_groups_and_about_an_empty_table(tmp_path):
    assert "2 of 3 rows" in data_error("out <- tibble(id = c(1, 2, 1)) |> assert(n() == 1, .by = id)", tmp_path)
    assert "no rows" in data_error("out <- tibble(id = 1) |> filter(id > 1) |> assert(n() > 0)", tmp_path)
    assert run("out <- tibble(id = 1) |> filter(id > 1) |> assert(id > 5)", tmp_path).figure("out", "rows") == 0


def test_a_draft_withholds_the_rows_of_an_assertion_before_the_holdout(tmp_path):
    study = "out <- tibble(x = c(1, 777)) |> assert(x < 5) |> holdout(x > 1)"
    assert "777" not in data_error(study, tmp_path, unblind=False)
