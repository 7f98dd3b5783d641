"""Conditions on columns and the cleaning of text, in words where they are simple enough."""

from ....dsl.expression import Apply, Column, Expr, Literal
from ....dsl.values import Scalar, Vector, as_character
from .words import code, quoted, series

_COMPARISONS = {"==": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
_CLEANINGS = {
    "tolower": "lower-casing",
    "html_unescape": "decoding HTML entities",
    "strip_html": "stripping HTML tags",
    "str_squish": "squeezing white space",
}


def condition(expr: Expr) -> str:
    if isinstance(expr, Column):
        return f"{code(expr)} is true"
    if isinstance(expr, Apply):
        match expr.function, expr.children:
            case "&", (first, second):
                return f"{condition(first)} and {condition(second)}"
            case "!", (Apply(function="is.na", children=(value,)),):
                return f"{_value(value)} is not missing"
            case "str_detect", _ if detected := _detection(expr, "matches"):
                return detected
            case "!", (Apply(function="str_detect") as call,) if detected := _detection(call, "does not match"):
                return detected
            case "is.na", (value,):
                return f"{_value(value)} is missing"
            case "between", (value, low, high):
                return f"{_value(value)} is from {_value(low)} to {_value(high)}"
            case "%in%", (value, Literal(vector=options)) if options.values:
                return f"{_value(value)} is {series(map(_scalar, options.values), 'or', most=100)}"
            case operator, (first, second) if operator in _COMPARISONS:
                return f"{_value(first)} {_COMPARISONS[operator]} {_value(second)}"
    return f"{code(expr)} holds"


def _detection(call: Apply, verb: str) -> str:
    match call.children:
        case value, Literal(vector=Vector(values=(str(pattern),))), Literal(vector=Vector(values=(False,))):
            return f"{_value(value)} {verb} the pattern {code(pattern)}"
    return ""


def definition(name: str, expr: Expr) -> str:
    """What follows "define": a column, and what it is made of."""
    cleanings: list[str] = []
    source = expr
    while isinstance(source, Apply) and (cleaning := _cleaning(source)):
        cleanings.insert(0, cleaning)
        source = source.children[0]
    if cleanings:
        return f"{code(name)} as {code(source)} after {series(cleanings)}"
    if isinstance(expr, Apply) and expr.function in ("&", "str_detect", "between", "%in%", *_COMPARISONS):
        return f"{code(name)} as whether {condition(expr)}"
    return f"{code(name)} as {code(expr)}"


def _cleaning(call: Apply) -> str:
    match call.function, call.children[1:]:
        case "str_remove_all", (Literal(vector=Vector(values=(str(pattern),))),):
            return f"removing the matches of {code(pattern)}"
        case "str_replace_all", (Literal(vector=Vector(values=(str(pattern),), names=())), Literal() as replacement):
            return f"replacing the matches of {code(pattern)} with {_value(replacement).replace('“ ”', 'a space')}"
        case function, ():
            return _CLEANINGS.get(function, "")
    return ""


def _value(expr: Expr) -> str:
    return _scalar(expr.vector.values[0]) if isinstance(expr, Literal) and len(expr.vector.values) == 1 else code(expr)


def _scalar(value: Scalar) -> str:
    return quoted(value) if isinstance(value, str) else as_character(value)
