"""Constant vectors, as R builds them."""

import math
from collections.abc import Callable

from .. import limits
from ..constants import calculate, check_characters, check_length, combine, recycle, same_type, steps_between
from ..kinds import Anything, AnyVector, Number, Text, Whole
from ..spec import Constant, arg, dots, optional, verb
from ..values import Items, Named, Value, Vector, as_character


@verb("c")
class Combine(Constant):
    """Joins values into one vector."""

    parts: tuple[Named[Value], ...] = dots(Anything(), "Values or vectors, which may be named.", names="optional")

    def value(self) -> Value:
        return combine(list(self.parts), self.span_of())


@verb("list")
class List(Constant):
    """Holds values side by side, each as it is."""

    parts: tuple[Named[Value], ...] = dots(Anything(), "Values, which may be named.", names="optional")

    def value(self) -> Value:
        if any(isinstance(part.value, Items) for part in self.parts):
            self.fail("a list cannot hold a list", "join lists with `c()`")
        return Items(self.parts)


@verb("seq")
class Sequence(Constant):
    """Evenly spaced numbers: `seq(0, 1, by = 0.25)`, `10^seq(-4, 4, length.out = 10)`."""

    first: float = arg(Number(), "The first number.", name="from")
    last: float | None = optional(Number(), "The number not to pass.", name="to")
    by: float | None = optional(Number(), "The step, by default 1 or -1.")
    length: int | None = optional(Whole(least=1), "How many numbers.", name="length.out")

    def value(self) -> Value:
        first, last, span = self.first, self.last, self.span_of()
        if self.length is None:
            if last is None and self.by is not None:
                self.fail("`seq()` needs `to` or `length.out`")
            first, last = (1.0, first) if last is None else (first, last)
            return steps_between(first, last, math.copysign(1, last - first) if self.by is None else self.by, span)
        if last is not None and self.by is not None:
            self.fail("`seq()` takes at most two of `to`, `by` and `length.out`")
        check_length(self.length, span)
        step = (1.0 if self.by is None else self.by) if last is None else (last - first) / max(self.length - 1, 1)
        numbers = [first + i * step for i in range(self.length)]
        return Vector(tuple(numbers if last is None or self.length == 1 else [*numbers[:-1], last]))


@verb("rep")
class Repeat(Constant):
    """Repeats a vector."""

    x: Vector = arg(AnyVector(), "The values.")
    times: int = arg(Whole(least=0), "How often the whole is repeated.", "1")
    each: int = arg(Whole(least=1, most=limits.VECTOR_LENGTH), "How often each value is repeated in turn.", "1")

    def value(self) -> Value:
        check_length(max(1, len(self.x.values)) * self.each * max(1, self.times), self.span_of())
        places = [place for place in range(len(self.x.values)) for _ in range(self.each)] * self.times
        names = tuple(self.x.names[place] for place in places) if self.x.names else ()
        return Vector(tuple(self.x.values[place] for place in places), names)


@verb("paste0")
class Paste(Constant):
    """Joins texts, element by element."""

    parts: tuple[Named[Vector], ...] = dots(AnyVector(), "Vectors. A short one is recycled.", names="never")
    collapse: str | None = optional(Text(), 'Joins the results into one text, as `"|"` does for a pattern.')

    def value(self) -> Value:
        return self.joined("")

    def joined(self, separator: str) -> Vector:
        texts = [Vector(tuple(map(as_character, part.value.values))) for part in self.parts if part.value.values]
        rows = max((len(vector.values) for vector in texts), default=0)
        mean_lengths = (sum(len(str(text)) for text in vector.values) / len(vector.values) for vector in texts)
        between = len(texts) * (1 + len(separator)) + len(self.collapse or "")
        check_characters(rows * (sum(mean_lengths) + between), self.span_of())
        joined = tuple(separator.join(map(str, row)) for row in recycle(texts, self.span_of()))
        return Vector(joined if self.collapse is None else (self.collapse.join(joined),))


@verb("paste")
class PasteApart(Paste):
    """As `paste0()`, with `sep` between the parts."""

    sep: str = arg(Text(), "What stands between them.", '" "')

    def value(self) -> Value:
        return self.joined(self.sep)


@verb("union")
class Union(Constant):
    """The distinct values of `x` and `y`: `union(stopwords("nltk"), c("mr", "ms"))`."""

    x: Vector = arg(AnyVector(), "The first values.")
    y: Vector = arg(AnyVector(), "The values to add.")

    def value(self) -> Value:
        x, y = same_type([self.x, self.y])
        check_length(len(x.values) + len(y.values), self.span_of())
        return Vector(tuple(dict.fromkeys(x.values + y.values)))


@verb("setdiff")
class Difference(Constant):
    """The distinct values of `x` that are not in `y`: `setdiff(stopwords("nltk"), c("no", "not"))`."""

    x: Vector = arg(AnyVector(), "The values to keep.")
    y: Vector = arg(AnyVector(), "The values to remove.")

    def value(self) -> Value:
        x, y = same_type([self.x, self.y])
        removed = set(y.values)
        return Vector(tuple(value for value in dict.fromkeys(x.values) if value not in removed))


class _Elementwise(Constant):
    x: Vector = arg(AnyVector(), "Numbers.")

    def apply(self, function: Callable[[float], float]) -> Vector:
        if any(isinstance(value, str) for value in self.x.values):
            self.fail(f"`{self.verb}()` cannot take text", at="x")
        return Vector(tuple(calculate(function, (value,), self.span_of()) for value in self.x.values), self.x.names)


@verb("exp")
class Exponential(_Elementwise):
    """The exponential of constants."""

    def value(self) -> Value:
        return self.apply(math.exp)


@verb("log")
class Logarithm(_Elementwise):
    """The logarithm of constants."""

    base: float | None = optional(Number(above=0), "The base, by default e.")

    def value(self) -> Value:
        # As in R, so that log(1000, 10) is 3.
        log = math.log10 if self.base == 10 else math.log2 if self.base == 2 else math.log
        return self.apply(lambda x: (log(x) if x else -math.inf) / log(self.base or math.e))
