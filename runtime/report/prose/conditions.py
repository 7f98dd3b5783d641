"""A condition on columns, in words where it is simple enough."""

from ....dsl.expression import Apply, Column, Expr, Literal
from ....dsl.values import Scalar, as_character
from .words import code, quoted, series

_COMPARISONS = {"==": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}


def condition(expr: Expr) -> str:
    if isinstance(expr, Column):
        return f"{code(expr)} is true"
    if isinstance(expr, Apply):
        match expr.function, expr.children:
            case "&", (first, second):
                return f"{condition(first)} and {condition(second)}"
            case "!", (Apply(function="is.na", children=(value,)),):
                return f"{_value(value)} is not missing"
            case "is.na", (value,):
                return f"{_value(value)} is missing"
            case "between", (value, low, high):
                return f"{_value(value)} is from {_value(low)} to {_value(high)}"
            case "%in%", (value, Literal(vector=options)) if options.values:
                return f"{_value(value)} is {series(map(_scalar, options.values), 'or', most=30)}"
            case operator, (first, second) if operator in _COMPARISONS:
                return f"{_value(first)} {_COMPARISONS[operator]} {_value(second)}"
    return f"{code(expr)} holds"


def _value(expr: Expr) -> str:
    return _scalar(expr.vector.values[0]) if isinstance(expr, Literal) and len(expr.vector.values) == 1 else code(expr)


def _scalar(value: Scalar) -> str:
    return quoted(value) if isinstance(value, str) else as_character(value)
