"""The functions of column expressions, each declared once."""

from functools import partial

from .calls import Function, check_cases, check_codes, check_levels, check_no_collapse, check_pattern
from .kinds import AnyVector, Choice, Flag, Mismatch, Number, Text, Whole
from .values import Value, Vector


class _DateOrder(Choice):
    def convert(self, value: Value) -> str:
        if isinstance(value, Vector) and "%" in value.text:
            raise Mismatch(f"write `format = {value.text}`")
        return super().convert(value)


_NA_RM = {"na.rm": Flag()}
_aggregate = partial(Function, reach="aggregate", settings=_NA_RM)
_window = partial(Function, reach="window")
_search = partial(Function, rule=check_pattern)
_test = partial(_search, settings={"negate": Flag()})

_CHOOSING = (
    Function("ifelse(test, yes, no)", "`yes` where `test` holds, `no` where it fails, and NA where it is NA."),
    Function("if_else(condition, true, false, missing = NULL)", "As `ifelse()`, but it will not mix text and numbers."),
    Function(
        "case_when(..., .default = NULL)",
        "The value of the first `condition ~ value` that holds, else `.default` or NA.",
        rule=check_cases,
    ),
    Function(
        "recode(.x, ..., .default = NULL, .missing = NULL)",
        "Replaces values, written `old = new`. Others stay if they are of the new values' type, and else become NA.",
        rule=check_codes,
        names_its_dots=True,
    ),
    Function("coalesce(...)", "The first value that is not NA."),
    Function("replace_na(data, replace)", "`replace` in place of NA."),
    Function("na_if(x, y)", "NA where `x` equals `y`."),
    Function("is.na(x)", "Whether the value is missing."),
    Function("between(x, left, right)", "`x >= left & x <= right`."),
)

_TYPES = (
    Function("I(x)", "`x` as arithmetic, inside a formula."),
    Function(
        "factor(x, levels = NULL, labels = NULL)",
        "`x` as classes, in sorted order or in that of `levels`. A value that `levels` lacks becomes NA.",
        settings={"levels": AnyVector(), "labels": AnyVector()},
        rule=check_levels,
    ),
    Function("as.factor(x)", "The same as `factor(x)`."),
    Function("as.numeric(x)", "`x` as numbers. A text that is no number is an error; an empty one, or `NA`, is NA."),
    Function("as.integer(x)", "As `as.numeric()`, without the decimals."),
    Function("as.logical(x)", "Whether a number is not 0, or what a text such as `true` or `F` says."),
    Function("as.character(x)", "`x` as text. Whole numbers are written in full."),
)

_NUMBERS = (
    Function("log(x, base = NULL)", "The logarithm, natural by default."),
    Function("log1p(x)", "`log(1 + x)`."),
    Function("log2(x)", "The logarithm to base 2."),
    Function("log10(x)", "The logarithm to base 10."),
    Function("asinh(x)", "The inverse hyperbolic sine."),
    Function("exp(x)", "e to the power of `x`."),
    Function("sqrt(x)", "The square root."),
    Function("abs(x)", "`x` without its sign."),
    Function("sign(x)", "-1, 0 or 1."),
    Function("is.finite(x)", "Whether the number is neither missing nor infinite."),
    Function(
        "round(x, digits = 0)",
        "Rounds as R does, with a half going to the even digit.",
        settings={"digits": Whole(least=-300, most=300)},
    ),
    Function("floor(x)", "Rounds down."),
    Function("ceiling(x)", "Rounds up."),
    Function("pmin(..., na.rm = FALSE)", "The least value in each row.", settings=_NA_RM),
    Function("pmax(..., na.rm = FALSE)", "The greatest value in each row.", settings=_NA_RM),
    Function("desc(x)", "Sorts the other way."),
)

_AGGREGATES = (
    _aggregate("n()", "The number of rows."),
    _aggregate("n_distinct(..., na.rm = FALSE)", "The number of different values."),
    _aggregate("sum(x, na.rm = FALSE)", "The total, or the number of TRUE."),
    _aggregate("mean(x, na.rm = FALSE)", "The mean, or the share of TRUE."),
    _aggregate("weighted.mean(x, w, na.rm = FALSE)", "The mean, weighted by `w`."),
    _aggregate("median(x, na.rm = FALSE)", "The median."),
    _aggregate("sd(x, na.rm = FALSE)", "The standard deviation, with n - 1."),
    _aggregate("var(x, na.rm = FALSE)", "The variance, with n - 1."),
    _aggregate("min(x, na.rm = FALSE)", "The least value."),
    _aggregate("max(x, na.rm = FALSE)", "The greatest value."),
    _aggregate(
        "quantile(x, probs, na.rm = FALSE)",
        "One quantile, by R's default rule (type 7).",
        settings={"probs": Number(least=0, most=1, hint="make one column for each quantile"), **_NA_RM},
    ),
    _aggregate("any(x, na.rm = FALSE)", "Whether it holds in any row."),
    _aggregate("all(x, na.rm = FALSE)", "Whether it holds in every row."),
    _aggregate(
        'cor(x, y, use = "everything", method = "pearson", na.rm = FALSE)',
        'The correlation. `na.rm = TRUE`, or `use = "complete.obs"`, leaves out the rows that lack either value.',
        settings={
            "use": Choice("everything", "complete.obs", "pairwise.complete.obs"),
            "method": Choice("pearson", "spearman"),
            **_NA_RM,
        },
    ),
    *(
        _aggregate(
            f"{end}(x, na.rm = FALSE, na_rm = FALSE)",
            f"The value in the {end} row.",
            settings={"na_rm": Flag(), **_NA_RM},
        )
        for end in ("first", "last")
    ),
    _aggregate(
        'str_flatten(string, collapse = "", na.rm = FALSE)',
        "The texts joined into one, with `collapse` between them.",
        settings={"collapse": Text(), **_NA_RM},
    ),
)

_WINDOWS = (
    _window(
        "scale(x, center = TRUE, scale = TRUE)",
        "`x` less its mean, over its standard deviation. Both are learned on the training rows.",
        settings={"center": Flag(), "scale": Flag()},
    ),
    _window("ntile(x, n)", "The row's bin, from 1 to `n`, of bins of equal size.", settings={"n": Whole(least=1)}),
    *(
        _window(
            f"{name}(x, n = 1, default = NA, order_by = NULL)",
            f"The value `n` rows {direction}, in the table's order or in that of `order_by`.",
            settings={"n": Whole(least=0)},
        )
        for name, direction in (("lag", "back"), ("lead", "ahead"))
    ),
    _window("row_number(x = NULL)", "The row's place, or its rank by `x` with ties in order."),
    _window("min_rank(x)", "The rank, with ties sharing the lowest."),
    _window("dense_rank(x)", "The rank, with no gaps after ties."),
    _window("percent_rank(x)", "`min_rank()`, scaled from 0 to 1."),
    _window("cumsum(x)", "The total so far."),
)

_TEXTS = (
    Function("tolower(x)", "In lower case."),
    Function("toupper(x)", "In upper case."),
    Function("nchar(x)", "The number of characters."),
    Function("str_to_lower(string)", "The same as `tolower()`."),
    Function("str_to_upper(string)", "The same as `toupper()`."),
    Function("str_length(string)", "The same as `nchar()`."),
    Function("paste0(...)", 'Joins values into one text. NA is written "NA".', rule=check_no_collapse),
    Function('paste(..., sep = " ")', "As `paste0()`, with `sep` between.", "row", {"sep": Text()}, check_no_collapse),
    Function('str_c(..., sep = "")', "As `paste()`, but NA gives NA.", "row", {"sep": Text()}, check_no_collapse),
    _test("str_detect(string, pattern, negate = FALSE)", "Whether the pattern matches."),
    _test("str_starts(string, pattern, negate = FALSE)", "Whether the pattern matches at the start."),
    _test("str_ends(string, pattern, negate = FALSE)", "Whether the pattern matches at the end."),
    _search("str_count(string, pattern)", "The number of matches."),
    _search(
        "str_extract(string, pattern, group = 0)",
        "The first match, or its group of that number. NA if there is none.",
        settings={"group": Whole(least=0)},
    ),
    _search("str_remove(string, pattern)", "Without the first match."),
    _search("str_remove_all(string, pattern)", "Without any match."),
    _search("str_replace(string, pattern, replacement)", r"Replaces the first match. `\1` is its first group."),
    _search(
        "str_replace_all(string, pattern, replacement = NULL)",
        'Replaces every match. `c("colour" = "color", "grey" = "gray")` applies several patterns in turn.',
    ),
    Function(
        "fixed(pattern, ignore_case = FALSE)",
        "A pattern that matches this very text.",
        settings={"ignore_case": Flag()},
    ),
    Function(
        "regex(pattern, ignore_case = FALSE, multiline = FALSE, dotall = FALSE)",
        "A pattern with options.",
        settings={"ignore_case": Flag(), "multiline": Flag(), "dotall": Flag()},
    ),
    Function("str_squish(string)", "Trimmed, with one space for each run of white space."),
    Function(
        'str_trim(string, side = "both")',
        "Without white space at its ends.",
        settings={"side": Choice("both", "left", "right")},
    ),
    Function("str_sub(string, start = 1, end = -1)", "The characters from `start` to `end`. -1 is the last."),
    Function("substr(x, start, stop)", "The characters from `start` to `stop`."),
    Function("html_unescape(x)", "With `&amp;` and its like as the characters that they stand for."),
    Function("strip_html(x)", "The words of a page, without its tags, scripts and styles."),
)

_DATES = (
    Function(
        "as.Date(x, order = NULL, format = NULL, origin = NULL)",
        'Reads ISO, `19960130`, "December 19, 1996" and other spellings. Where a value reads both ways it needs '
        '`order`: "mdy", "dmy" or "ymd". `format`, which may stand second as in R, gives the exact spelling '
        'instead, such as "%Y-%m". With '
        '`origin`, `x` counts days from that date, which is "1899-12-30" for Excel.',
        settings={"order": _DateOrder("mdy", "dmy", "ymd"), "format": Text(), "origin": Text()},
    ),
    Function("make_date(year, month = 1, day = 1)", "The date with these numbers."),
    Function("year(x)", "A date's year."),
    Function("quarter(x)", "A date's quarter, from 1 to 4."),
    Function("month(x)", "A date's month, from 1 to 12."),
    Function("day(x)", "A date's day of the month."),
    Function("wday(x)", "A date's day of the week, from 1 for Sunday."),
    Function(
        "floor_date(x, unit, week_start = 7)",
        "The first day of the date's period. A week starts on Sunday, or on Monday with `week_start = 1`.",
        settings={"unit": Choice("day", "week", "month", "quarter", "year"), "week_start": Whole(least=1, most=7)},
    ),
)

FUNCTIONS_BY_TOPIC = {
    "Choosing": _CHOOSING,
    "Types": _TYPES,
    "Numbers": _NUMBERS,
    "Aggregates": _AGGREGATES,
    "Windows": _WINDOWS,
    "Text": _TEXTS,
    "Dates": _DATES,
}
FUNCTIONS = {function.name: function for functions in FUNCTIONS_BY_TOPIC.values() for function in functions}
