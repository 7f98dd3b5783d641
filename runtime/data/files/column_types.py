"""The one rule that gives a column of text its type: whole numbers, decimals, logicals, else text."""

from typing import Literal

import polars as pl

# "either" is for files separated by semicolons, which most locales write with a decimal comma and some with a point.
DecimalMark = Literal[".", ",", "either"]

_MISSING = ["", "NA"]
_WHOLE = r"^[+−-]?[0-9]+$"
_NUMBER = r"^[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity|nan))$"
_LEADING_ZERO = r"^[+−-]?0[0-9]"
_THOUSANDS_POINTS = r"^[+-]?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})*)$"
_DRESSED_NUMBER = r"^[\p{Sc}\s(+−-]*\d[\d.,'\s]*[\p{Sc}%)\s-]*$"
_LOGICAL = r"^(?i:true|false)$"
# From here on a double no longer holds every whole number.
_EXACT_WHOLE_LIMIT = 2**53
_SHOWN_CHARACTERS = 40


def is_missing(text: pl.Series) -> pl.Series:
    """Where a column of numbers has no value: null, blank or `NA`."""
    return text.str.strip_chars().is_in(_MISSING).fill_null(True)


def parse_numbers(text: pl.Series, decimal: DecimalMark = ".") -> pl.Series:
    """Each value as a Float64, with null where it spells no number. `007` is 7 here, and `NaN` is NaN."""
    spelled = text.str.strip_chars().str.replace("−", "-", literal=True)
    if decimal == "," or (decimal == "either" and spelled.str.contains(",", literal=True).any()):
        spelled = spelled.str.replace_many([",", "."], [".", ","])
    return _where(spelled.str.contains(_NUMBER), spelled).cast(pl.Float64)


def type_column(text: pl.Series, decimal: DecimalMark = ".", keep_zeros: bool = True) -> pl.Series:
    """The column as Int64, Float64 or Boolean if every value allows it with nothing lost, else as it came."""
    values = text.str.strip_chars()
    values = _where(~values.is_in(_MISSING), values)
    present = values.drop_nulls()
    if parse_numbers(present.head(1), decimal).has_nulls():
        return values.str.to_lowercase() == "true" if present.str.contains(_LOGICAL).all() else text
    numbers = parse_numbers(values, decimal)
    if numbers.null_count() > values.null_count() or _reads_both_ways(present, decimal):
        return text
    huge = values.filter(numbers.abs() >= _EXACT_WHOLE_LIMIT)
    overflows = values.filter(numbers.is_infinite()).str.contains("[0-9]")
    if (keep_zeros and present.str.contains(_LEADING_ZERO).any()) or huge.str.contains(_WHOLE).any() or overflows.any():
        return text
    return numbers.cast(pl.Int64) if len(present) and present.str.contains(_WHOLE).all() else numbers.fill_nan(None)


def why_still_text(text: pl.Series, decimal: DecimalMark = ".") -> str | None:
    """A sentence for a column that `type_column` left as text, if that may come as a surprise."""
    name, written = text.name, text.filter(~is_missing(text))
    present = written.str.strip_chars()
    if _reads_both_ways(present, decimal):
        value = present.filter(present.str.contains(".", literal=True))[0]
        return (
            f'`{name}` stays text, since the point in "{value}" may mark decimals or thousands. '
            'If it marks decimals, say `decimal = "."`.'
        )
    others = present.filter(parse_numbers(present, decimal).is_null())
    numeric_count = len(present) - len(others)
    # 31.01.2024 is a date.
    if len(others) and (others.str.contains(_DRESSED_NUMBER) & ~others.str.contains(r"\.\d\d?\.")).all():
        return (
            f'`{name}` stays text, since "{others[0][:_SHOWN_CHARACTERS]}" is not a plain number. Give `decimal = ","` '
            "for a decimal comma; take other marks out with `str_remove_all()`, and then use `as.numeric()`."
        )
    if len(others) and numeric_count >= len(others):
        value = others[0][:_SHOWN_CHARACTERS]
        return (
            f"`{name}` stays text: {numeric_count:,} of its {len(present):,} values are numbers, "
            f'but "{value}" is not. If that marks a missing value, read the file with `na = "{value}"`.'
        )
    if spelled_na := (text == "NA").sum():
        return (
            f'`{name}` is text, so its "NA" in {spelled_na:,} of {len(text):,} rows is text too. '
            'If that marks a missing value, read the file with `na = "NA"`.'
        )
    if len(padded := written.filter(written != present)) and present.n_unique() < written.n_unique():
        return (
            f'Some values of `{name}`, such as "{padded[0][:_SHOWN_CHARACTERS]}", differ from others only by spaces '
            f"around them. `mutate({name} = str_trim({name}))` makes them the same."
        )
    return None


def _reads_both_ways(present: pl.Series, decimal: DecimalMark) -> bool:
    return (
        decimal == "either"
        and present.str.contains(_THOUSANDS_POINTS).all()
        and present.str.contains(".", literal=True).any()
    )


def _where(keep: pl.Series, values: pl.Series) -> pl.Series:
    return pl.select(pl.when(keep).then(values).alias(values.name)).to_series()
