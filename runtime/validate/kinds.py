"""What an estimate and a truth are, classes or numbers, when the two columns are not spelled alike."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..arrays import Floats, Integers, Mask
from ..errors import DataError

MOST_CLASSES = 2_000
SPELLING_HINT = "spell the classes alike with mutate() and recode(), tolower() or str_trim()"


@dataclass(frozen=True)
class Pairs:
    """An estimate and a truth for each row, either of which may be null. Classes are text and numbers Float64.

    Numbers that spell the truth's classes may be labels or a score, so they are both `estimate` and `score`.
    """

    truth: pl.Series
    estimate: pl.Series
    score: pl.Series | None = None
    order: tuple[str, ...] = ()
    """The classes whose order is declared, by a factor or a model."""
    class_scores: Floats | None = None
    """A model's score for each row and each class of `order`."""
    seen: Mask | None = None

    def take(self, rows: Integers) -> "Pairs":
        return replace(
            self,
            truth=self.truth.gather(rows),
            estimate=self.estimate.gather(rows),
            score=None if self.score is None else self.score.gather(rows),
            class_scores=None if self.class_scores is None else self.class_scores[rows],
            seen=None if self.seen is None else self.seen[rows],
        )

    def complete(self) -> Mask:
        return (self.truth.is_not_null() & self.estimate.is_not_null()).to_numpy()

    def classes(self) -> list[str]:
        """Those that occur, in their declared order if they have one."""
        if self.truth.dtype != pl.String:
            return []
        places = {name: place for place, name in enumerate(self.order)}
        present = sorted_classes([column for column in (self.truth, self.estimate) if column.dtype == pl.String])
        return sorted(present, key=lambda name: places.get(name, len(places)))


def sorted_classes(columns: list[pl.Series]) -> list[str]:
    """The labels that occur, sorted as numbers if all are."""
    names = pl.concat([column.unique() for column in columns]).unique().drop_nulls().sort()
    if len(names) > MOST_CLASSES:
        raise DataError(
            f"there are over {MOST_CLASSES:,} classes to compare",
            'if they are amounts, convert them with as.numeric(), and give reliability() `level = "interval"`',
        )
    numbers = names.cast(pl.Float64, strict=False)
    return (names if numbers.has_nulls() else names.gather(numbers.arg_sort())).to_list()


def class_codes(labels: pl.Series, classes: list[str]) -> Integers:
    return labels.cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int64)


def pair_columns(estimate: pl.Series, truth: pl.Series) -> Pairs:
    """Read two columns as a pair of kinds, or say why they can't be compared."""
    order = tuple(truth.dtype.categories) if isinstance(truth.dtype, pl.Enum) else ()
    estimate, truth = map(plain_values, with_gaps([estimate, truth]))
    if not estimate.count() or not truth.count():
        truth = _as_labels(truth) if truth.dtype == pl.Boolean else truth
        return Pairs(truth, truth.clear(len(truth)))
    if estimate.dtype == truth.dtype == pl.Float64:
        return Pairs(truth, estimate)
    if estimate.dtype == pl.Float64:
        labels = _spelled_as(estimate, truth)
        return Pairs(_as_labels(truth), estimate if labels is None else labels, estimate, order)
    estimate, truth = spell_alike([estimate, truth])
    return Pairs(truth, estimate, None, order)


def with_gaps(columns: list[pl.Series]) -> list[pl.Series]:
    """The text "NA" is a gap, as R saves one, unless a factor among the columns has it as a class."""
    if any(isinstance(column.dtype, pl.Enum) and "NA" in column.dtype.categories for column in columns):
        return columns
    return [column.replace("NA", None) if column.dtype == pl.String else column for column in columns]


def plain_values(column: pl.Series) -> pl.Series:
    """A column as Float64, Boolean or String, with NaN and blank text as missing."""
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64).fill_nan(None)
        if numbers.is_infinite().any():
            raise DataError(f"`{column.name}` holds an infinite value", "drop those rows with filter(), or recode them")
        return numbers
    if column.dtype == pl.Boolean:
        return column
    text = column.cast(pl.String)
    labels = text.unique().drop_nulls()
    blanks = labels.filter(labels.str.strip_chars() == "").to_list()
    return text.replace(blanks, None) if blanks else text


def spell_alike(columns: list[pl.Series]) -> list[pl.Series]:
    """Columns of `plain_values` as text, in which one class has one spelling."""
    model = min(columns, key=lambda column: (not column.count(), column.dtype != pl.Boolean, column.dtype != pl.String))
    labels = []
    for column in columns:
        respelled = None if column.dtype == model.dtype else _spelled_as(column, model)
        if respelled is None and column.dtype == pl.Float64 != model.dtype:
            _require_whole(column, model)
        labels.append(_as_labels(column) if respelled is None else respelled)
    if any(column.dtype == pl.String for column in columns):
        _check_spellings(labels)
    return labels


def _as_labels(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return pl.Series(column.name, ["FALSE", "TRUE"]).gather(column.cast(pl.UInt32))
    return column if column.dtype == pl.String else column.replace(-0.0, 0.0).cast(pl.String).str.strip_suffix(".0")


def _spelled_as(column: pl.Series, model: pl.Series) -> pl.Series | None:
    """The column in the model's spelling, if each of its values is the number that one of the model's classes is."""
    if model.dtype == pl.Boolean:
        spellings = {0.0: "FALSE", 1.0: "TRUE"}
    else:
        names = _as_labels(model.unique().drop_nulls()).sort()
        spellings = dict(zip(names.cast(pl.Float64, strict=False), names, strict=True))
        if None in spellings or len(spellings) < len(names):
            return None
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.null_count() > column.null_count() or not numbers.drop_nulls().is_in(list(spellings)).all():
        return None
    return numbers.replace_strict(spellings, default=None, return_dtype=pl.String)


def _require_whole(numbers: pl.Series, classes: pl.Series) -> None:
    if classes.dtype == pl.Boolean or (numbers != numbers.round()).any():
        raise DataError(
            f"`{classes.name}` holds classes, but `{numbers.name}` holds numbers that are not those classes",
            "a score goes first and the true classes second; to compare numbers, convert with as.numeric()",
        )


def _check_spellings(columns: list[pl.Series]) -> None:
    used = [set(column.unique().drop_nulls()) for column in columns if column.count()]
    if len(used) < 2:
        return
    names = " and ".join(f"`{column.name}`" for column in columns)
    shared, every = set.intersection(*used), pl.Series(sorted(set.union(*used)))
    meanings = every.str.strip_chars().cast(pl.Float64, strict=False).cast(pl.String)
    first_spelling: dict[str, str] = {}
    for label, number in zip(every, meanings, strict=True):
        other = first_spelling.setdefault(number or " ".join(label.casefold().split()), label)
        if other != label and not {other, label} <= shared:
            raise DataError(
                f"{names} hold classes that differ only in case, in spaces or in how a number is written",
                SPELLING_HINT,
                f'for example, "{other}" and "{label}".',
            )
    if sum(map(len, used)) == len(every):
        held = "; ".join(", ".join(sorted(labels)[:5])[:200] for labels in used)
        raise DataError(f"{names} have no class in common", SPELLING_HINT, f"they hold: {held}")
