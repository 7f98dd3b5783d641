"""What people type out of habit from R or Python, and what to write instead."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .constants import COMPARISONS, OPERATORS
from .diagnostics import Diagnostic, did_you_mean
from .syntax import Call, Name, Operation, Scalar, Syntax, is_operation, text_of

_NAMES = {
    "T": "TRUE", "F": "FALSE", "True": "TRUE", "False": "FALSE", "true": "TRUE", "false": "FALSE", "None": "NULL",
}  # fmt: skip
_FUNCTIONS = {
    "group_by ungroup": "group within the verb, with `.by`: `summarise(n = n(), .by = year)`",
    "library require source setwd install.packages": "a study loads nothing, and every verb is there: remove this line",
    "set.seed": "write `study(seed = ...)`",
    "read.csv read_csv read_tsv read_excel read_dta read_parquet fread readtext": "`read()` reads every format",
    "write.csv write_csv write_dta": 'write `export(x, "name.csv")`',
    "print summary View cat": "`textspec run` prints every step's results",
    "data.frame data_frame tribble": "write `tibble()`",
    "lm glm feols feglm felm": "write `regress()`",
    "glmnet cv.glmnet": "write `model(y ~ ..., learner = lasso())`",
    "tokens": "write `tokenizer()`, and pass it to `counts()`, `tfidf()` or `score()`",
    "dfm": "write `dtm(data, counts(tokenizer()))`",
    "merge": "write `left_join()` or `inner_join()`",
    "grepl": "write `str_detect(text, pattern)`",
    "gsub": "write `str_replace_all(text, pattern, replacement)`",
    "head tail slice top_n sample_n sample_frac": "write `slice_head()`, `slice_max()` or `slice_sample()`, with `n`",
    "drop_na na.omit complete.cases": "write `filter(!is.na(x))`",
    "transmute relocate": "write `mutate()`, and then `select()`",
    "subset": "write `filter()`",
    "rbind": "write `bind_rows()`",
    "right_join full_join": "write `left_join()`, and add the unmatched rows with `anti_join()` and `bind_rows()`",
    "table tally": "write `count(x)`",
    "across if_any if_all where rowwise": "name each column in an expression of its own",
    "is.null is.nan": "a missing value is NA: write `is.na(x)`",
    "length nrow": "`n()` counts rows, within `summarise()`, `mutate()` or `filter()`; `nchar()` counts characters",
    "unique duplicated": "`distinct()` drops repeated rows, and `n_distinct()` counts values",
    "isTRUE": "write `coalesce(x, FALSE)`",
    "xor": "write `x != y`",
    "cut cut_number": "write `case_when()`, or `ntile()` for bins of equal size",
    "startsWith": 'write `str_starts(text, fixed("..."))`',
    "endsWith": 'write `str_ends(text, fixed("..."))`',
    "trimws": "write `str_trim()`",
    "substring": "write `str_sub()`",
    "sub": "write `str_replace(text, pattern, replacement)`",
    "strsplit str_split separate str_match str_extract_all": "`extract()` makes a column of each group of a pattern",
    "unnest_tokens": "`tidy()` of a `dtm()` has a row for each document and term",
    "ymd mdy dmy as_date strptime as.POSIXct": 'write `as.Date(x)`, with `order = "mdy"` or `"dmy"` where it is needed',
    "format strftime": 'write `year(x)`, `month(x)` or `floor_date(x, "month")`; for text, `as.character()`',
    "difftime days weeks": "subtract one date from another, or add a number of days",
    "seq_len seq_along": "write `1:n`, or in a table `row_number()`",
    "system system2 eval parse": "a study runs no code",
}
_ARGUMENTS = {
    ("regress", "cluster"): "write `vcov = ~firm`",
    **{(verb, "min_df"): "write `min_docs`, a number of documents" for verb in ("counts", "tfidf")},
    **{(verb, "max_df"): "write `max_share`, a share of the documents" for verb in ("counts", "tfidf")},
}
_OPERATORS = {"%>%": "write `|>`", "&&": "write `&`", "||": "write `|`"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2},000(?:\.\d*)?")
_RUNS_INTO_THE_NEXT = re.compile(r"[^“„]*[\w*]”\s*,\s*“[\w*]")


def unknown_function(name: str, known: Iterable[str]) -> str:
    habit = next((hint for names, hint in _FUNCTIONS.items() if name in names.split()), None)
    return habit or did_you_mean(name, known, "`textspec help` lists the verbs")


def argument_hint(function: str, name: str) -> str:
    return _ARGUMENTS.get((function, name), "")


def name_slip(node: Name) -> Diagnostic | None:
    """For a name that is no step. In backticks it is a column, whatever it is called."""
    if node.name not in _NAMES or node.span.length != len(node.name):
        return None
    hint = f"write `{_NAMES[node.name]}`" + (", or `NA` for a missing value" if node.name == "None" else "")
    return Diagnostic(
        node.span, f"`{node.name}` has no meaning here", f"{hint}; a column of that name goes in backticks"
    )


def slips_at(node: Syntax) -> Iterator[Diagnostic]:
    """What R's parser takes, though nobody means it."""
    if isinstance(node, Operation):
        yield from _operator_slips(node)
    elif isinstance(node, Call):
        yield from _commas_in_numbers(node)
    elif isinstance(node, Scalar) and isinstance(node.value, str) and _RUNS_INTO_THE_NEXT.match(node.value):
        hint = 'a word processor made the quotes between them curly: type straight ones, `"`'
        yield Diagnostic(node.span, "several strings have run into one", hint)


def _commas_in_numbers(call: Call) -> Iterator[Diagnostic]:
    for before, given in pairwise(call.arguments):
        thousands, rest = _outermost(before.value, -1), _outermost(given.value, 0)
        if not given.name and _THOUSANDS.fullmatch(f"{_digits(thousands)},{_digits(rest)}"):
            hint = "write thousands without a comma, as `10000`, and zero as `0`"
            yield Diagnostic(
                rest.span, f"a comma ends a number, so `{_digits(rest)}` would be a value of its own", hint
            )


def _outermost(node: Syntax, side: int) -> Syntax:
    """The operand that an expression starts with (0) or ends in (-1)."""
    while isinstance(node, Operation) and node.operator != "(":
        node = node.operands[side]
    return node


def _digits(node: Syntax) -> str:
    """A number as it was typed, without its sign. Anything else has none."""
    if is_operation(node, "-") and len(node.children) == 1:
        node = node.children[0]
    return node.spelling if isinstance(node, Scalar) else ""


def _is_compared_with_nothing(left: Syntax, right: Syntax) -> bool:
    """Of the two sides of `&` or `|`. In a formula and in `1 | 0`, a number is meant."""
    follows_number = bool(_digits(left)) and _digits(right) not in ("0", "1")
    return bool(_digits(right)) and (follows_number or is_operation(left, *COMPARISONS, "%in%", "&", "|"))


def _operator_slips(node: Operation) -> Iterator[Diagnostic]:
    left, right = node.operands[0], node.operands[-1]
    if node.operator not in OPERATORS and node.operator not in ("(", "~"):
        hint = _OPERATORS.get(node.operator, "the operators in `%` are `%in%`, `%%` and `%/%`")
        yield Diagnostic(node.span, f"`{node.operator}` is not part of the language", hint)
    if node.operator in ("==", "!="):
        for side, other in ((left, right), (right, left)):
            if isinstance(side, Scalar) and side.value is None:
                hint = f"write `{'!' * (node.operator == '!=')}is.na({text_of(other)})`"
                yield Diagnostic(node.span, "a comparison with NA is always NA", hint)
    if node.operator in ("&", "|") and _is_compared_with_nothing(left, right):
        compared = text_of(left.children[0]) if is_operation(left, *COMPARISONS, "%in%") else "x"
        hint = f"repeat the comparison, or write `{compared} %in% c(...)`"
        yield Diagnostic(right.span, f"`{text_of(right)}` is compared with nothing", hint)
    if node.operator == ":" and is_operation(left, "^"):
        base, exponent = map(text_of, left.children)
        hint = f"write `{base}^({exponent}:{text_of(right)})`, or else put brackets round the power"
        yield Diagnostic(node.span, "`^` binds before `:`, so this counts up or down from the power", hint)
