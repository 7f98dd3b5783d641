"""R's vector functions and operators, for values that are known before any data are read."""

import math
import operator
from collections.abc import Callable
from typing import Any

from . import limits
from .diagnostics import Span, mistake
from .values import Items, Named, Scalar, Value, Vector, as_character


def _divide(a: float, b: float) -> float:
    return a / b if b else math.inf * a


def _power(a: float, b: float) -> float:
    return math.inf if a == 0 and b < 0 else math.pow(a, b)


def _both(a: Scalar, b: Scalar) -> bool | None:
    return False if 0 in (a, b) else None if None in (a, b) else True


def _either(a: Scalar, b: Scalar) -> bool | None:
    return True if a or b else None if None in (a, b) else False


_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": _power,
    "%%": operator.mod,
    "%/%": operator.floordiv,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LOGIC = {"&": _both, "|": _either}
_UNARY: dict[str, Callable[[float], Scalar]] = {"-": operator.neg, "+": operator.pos, "!": operator.not_}
OPERATORS = frozenset({*_ARITHMETIC, *COMPARISONS, *_LOGIC, *_UNARY, "%in%", ":"})


def check_length(length: float, span: Span) -> None:
    if not length <= limits.VECTOR_LENGTH:
        raise mistake(span, f"this vector would have over {limits.VECTOR_LENGTH:,} values", "put long data in a file")


def check_characters(count: float, span: Span) -> None:
    if count > limits.VECTOR_CHARACTERS:
        raise mistake(span, f"this would have over {limits.VECTOR_CHARACTERS:,} characters", "put long data in a file")


def operate(symbol: str, operands: list[Vector], span: Span) -> Vector:
    if symbol == ":":
        first, last = (_one_number(operand, span) for operand in operands)
        return steps_between(first, last, 1.0 if last >= first else -1.0, span)
    if symbol == "%in%":
        left, right = same_type(operands)
        known = set(right.values)
        return Vector(tuple(value in known for value in left.values))
    if symbol in COMPARISONS:
        rows = recycle(same_type(operands), span)
        return Vector(tuple(None if None in row else COMPARISONS[symbol](*row) for row in rows))
    if any(isinstance(value, str) for operand in operands for value in operand.values):
        raise mistake(span, f"`{symbol}` cannot take text", "to join texts, use `paste0()`")
    rows = recycle(operands, span)
    if symbol in _LOGIC:
        return Vector(tuple(_LOGIC[symbol](*row) for row in rows))
    function = _UNARY[symbol] if len(operands) == 1 else _ARITHMETIC[symbol]
    names = next((operand.names for operand in operands if len(operand.names) == len(rows)), ())
    return Vector(tuple(calculate(function, row, span) for row in rows), names)


def calculate(function: Callable[..., Scalar], row: tuple[Scalar, ...], span: Span) -> Scalar:
    numbers = [float(value) for value in row if value is not None]
    if len(numbers) < len(row):
        return None
    try:
        result = function(*numbers)
    except (ArithmeticError, ValueError):
        result = math.nan
    if isinstance(result, float) and math.isnan(result):
        raise mistake(span, "this has no value as a number")
    return result


def recycle(vectors: list[Vector], span: Span) -> list[tuple[Scalar, ...]]:
    lengths = {len(vector.values) for vector in vectors}
    if 0 in lengths or not lengths:
        return []
    if any(max(lengths) % length for length in lengths):
        raise mistake(span, f"vectors of lengths {sorted(lengths)} do not pair up")
    return [tuple(vector.values[i % len(vector.values)] for vector in vectors) for i in range(max(lengths))]


def same_type(vectors: list[Vector]) -> list[Vector]:
    """Logicals become numbers beside a number, and both become text beside text."""
    types = {type(value) for vector in vectors for value in vector.values} - {type(None)}
    if len(types) < 2:
        return vectors
    convert: Callable[[Any], Scalar] = as_character if str in types else float
    return [Vector(tuple(None if v is None else convert(v) for v in vector.values), vector.names) for vector in vectors]


def combine(parts: list[Named[Value]], span: Span) -> Value:
    """R's `c()`."""
    check_length(sum(_length(part.value) for part in parts), span)
    check_characters(sum(len(part.name) * _length(part.value) for part in parts), span)
    flat: list[Named[Any]] = []
    for part in parts:
        elements = _elements(part.value)
        for number, element in enumerate(elements, start=1):
            if part.name and element.name:
                name = f"{part.name}.{element.name}"
            else:
                name = f"{part.name}{number}" if part.name and len(elements) > 1 else part.name or element.name
            flat.append(Named(name, element.value))
    if not all(isinstance(part.value, Vector | None) for part in parts):
        boxed = (Vector((e.value,)) if isinstance(e.value, bool | float | str | None) else e.value for e in flat)
        return Items(tuple(Named(element.name, value) for element, value in zip(flat, boxed, strict=True)))
    if not flat:
        return None
    names = tuple(element.name for element in flat)
    typed = same_type([part.value for part in parts if isinstance(part.value, Vector)])
    return Vector(tuple(value for vector in typed for value in vector.values), names if any(names) else ())


def _length(value: Value) -> int:
    return len(value.values) if isinstance(value, Vector) else len(_elements(value))


def _elements(value: Value) -> tuple[Named[Any], ...]:
    if value is None:
        return ()
    return value.items if isinstance(value, Vector | Items) else (Named("", value),)


def steps_between(first: float, last: float, step: float, span: Span) -> Vector:
    if first == last:
        return Vector((first,))
    if step == 0 or (last - first) / step < 0:
        raise mistake(span, "these steps never reach the end", "check the sign of `by`")
    check_length((last - first) / step + 1, span)
    # The allowance is R's: seq(0, 0.3, 0.1) ends at 0.3.
    count = int((last - first) / step + 1e-10) + 1
    clip = min if step > 0 else max
    return Vector(tuple(clip(first + i * step, last) for i in range(count)))


def _one_number(vector: Vector, span: Span) -> float:
    if len(vector.values) != 1 or not isinstance(number := vector.values[0], float):
        raise mistake(span, "`:` takes one number on each side", "write a range such as `1:2`")
    return number
