"""Dates as people and programs spell them. A value that reads in two ways, or in none, is an error."""

import datetime
import re

import polars as pl

from ...errors import DataError
from ..files.column_types import is_missing

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])} | {
    "sept": 9
}
# The date is the one that is written, whatever the time and its zone.
_TIME = (
    r"(?i)(?:T|,?\s+(?:at\s+)?|_)(?:[01]?[0-9]|2[0-4]):[0-5][0-9](?::[0-6][0-9](?:[.,][0-9]+)?)?(?:\s*[ap]\.?m\.?)?"
    r"(?:\s*(?:Z|UTC?|GMT|[A-Z]{1,3}T)\b)?(?:\s*[+-][0-9]{2}(?::?[0-9]{2})?)?"
)
_COMPACT_TIME = r"^([0-9]{8})T[0-9]{4,6}Z?$"
_TIME_FIELD = re.compile("%[HIMRSTXcpz]|:")
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|the|of)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_SHAPE = re.compile(r"[\s,.]*(?:(?:\d+|[a-z]+)[\s,./'’‐-―年月日-]*+){1,3}", re.S)
_ORDER_HINT = 'say which in `as.Date()`: `order = "mdy"` if the month comes first, or `order = "dmy"` if the day does'


def read_dates(texts: pl.Series, order: str | None = None, format: str | None = None) -> pl.Series:
    written = texts.filter(~is_missing(texts)).unique(maintain_order=True)
    days = written.str.strip_chars()
    # As in R, a format that stops at the day leaves a time unread.
    if format is None or not _TIME_FIELD.search(format):
        days = days.str.replace(_TIME, " ").str.replace(_COMPACT_TIME, "${1}").str.strip_chars()
    known: dict[str, datetime.date] = {}
    for day, text in zip(days, written, strict=True):
        if day not in known:
            readings = _readings(day, order) if format is None else _formatted(day, format)
            if len(readings) != 1:
                raise _unreadable(texts.name, text, readings, order if _readings(day, None) else None, format)
            (known[day],) = readings
    dates = pl.Series([known[day] for day in days], dtype=pl.Date)
    return texts.replace_strict(written, dates, default=None, return_dtype=pl.Date).cast(pl.Date)


def read_times(texts: pl.Series) -> pl.Series:
    """A date alone is its midnight, and a time of day must be ISO."""
    has_time = texts.str.contains(":", literal=True)
    spelled = texts.str.replace("T", " ", literal=True).str.replace(r"^(\S+ \d+:\d+)$", "${1}:00")
    times = spelled.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
    if len(unread := texts.filter(has_time & times.is_null())):
        hint = 'write it as "2008-09-15 14:30", or compare days with `as.Date()`'
        raise DataError(f"a value of `{texts.name}` is no ISO time", hint, f"it is {unread[0][:80]!r}")
    return times.fill_null(read_dates(texts).cast(times.dtype))


def _readings(text: str, order: str | None) -> set[datetime.date]:
    text = _FILLER.sub(" ", text.lower())
    parts = re.findall(r"\d+|[a-z]+", text) if len(text) < 60 and _SHAPE.fullmatch(text) else []
    if len(parts) == 1 and parts[0].isdecimal():
        return _compact(parts[0], order)
    if len(parts) != 3:
        return set()
    if len(parts[0]) == 4 and parts[0].isdecimal():
        return _valid(parts, "ymd")
    if parts[0] in _MONTHS or parts[1] in _MONTHS:
        return _valid(parts, "mdy", "ymd" if order == "ymd" and len(parts[2]) < 4 else "dmy")
    if order:
        return _valid(parts, order)
    return _valid(parts, "mdy", "dmy", *(["ymd"] if "-" in text else [])) or _valid(parts, "ymd")


def _compact(digits: str, order: str | None) -> set[datetime.date]:
    pairs = [digits[start : start + 2] for start in range(0, len(digits), 2)]
    if len(digits) == 6:
        return _valid(pairs, order) if order else set()
    if len(digits) != 8:
        return set()
    # 01021203 is no date of the year 102.
    year_first = _valid([digits[:4], *pairs[2:]], "ymd") if "15" <= pairs[0] <= "21" else set()
    year_last = [*pairs[:2], digits[4:]]
    return year_first or (
        _valid(year_last, *([order] if order else ["mdy", "dmy"])) if "15" <= pairs[2] <= "21" else set()
    )


def _valid(parts: list[str], *orders: str) -> set[datetime.date]:
    dates = set()
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        if len(year) not in (2, 4) or len(day) > 2 or (len(month) > 2 and month not in _MONTHS):
            continue
        try:
            century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
            dates.add(datetime.date(century + int(year), _MONTHS.get(month) or int(month), int(day)))
        except ValueError:
            continue
    return dates


def _formatted(text: str, format: str) -> set[datetime.date]:
    spelled_out = format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%e", "%d")
    if not re.search("%[YyG]", spelled_out):
        raise DataError("`format` has no year", "`%Y` is a year of four digits, `%m` the month and `%d` the day")
    # As in R, `%b` and `%B` each read a month's name, short or long.
    for variant in (spelled_out.replace("%B", "%b"), spelled_out.replace("%b", "%B")):
        try:
            return {datetime.datetime.strptime(text, variant).date()}
        except (ValueError, re.error):
            continue
    return set()


def _unreadable(name: str, text: str, readings: set[datetime.date], order: str | None, format: str | None) -> DataError:
    shown = repr(text[:80])
    if readings:
        ways = " or ".join(sorted(date.isoformat() for date in readings))
        return DataError(f"a date in `{name}` reads in more than one way", _ORDER_HINT, f"{shown} may be {ways}")
    if format or order:
        setting = f'`format = "{format}"`' if format else f'`order = "{order}"`'
        return DataError(
            f"a value of `{name}` does not fit {setting}", "check the setting, or correct the value", shown
        )
    hint = 'correct it, make it NA with `na_if()`, or give its spelling, as in `as.Date(x, format = "%Y-%m")`'
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        hint = 'if it counts days, as Excel does, write `as.Date(x, origin = "1899-12-30")`'
    return DataError(f"a value of `{name}` is no date", hint, f"it is {shown}")
