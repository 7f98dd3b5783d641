"""Matches a call's arguments to what its function declares: by exact name, then by position."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from .diagnostics import Diagnostic, Span, did_you_mean, listing
from .parser import parse
from .slips import argument_hint
from .syntax import Argument, Call, Operation, Syntax

DOTS = "..."


@dataclass(frozen=True)
class Matched:
    named: dict[str, Argument]
    dots: list[Argument]
    errors: list[Diagnostic]


def match_arguments(call: Call, declared: Sequence[str], required: Sequence[str]) -> Matched:
    matched = Matched({}, [], [])
    names = [name for name in declared if name != DOTS]
    for given in call.arguments:
        if given.name in matched.named:
            matched.errors.append(Diagnostic(given.span, f"`{given.name}` is given twice", "remove one"))
        elif given.name in names:
            matched.named[given.name] = given
    before_dots = declared[: declared.index(DOTS)] if DOTS in declared else declared
    free = [name for name in before_dots if name not in matched.named]
    for given in (given for given in call.arguments if given.name not in names):
        if free and not given.name:
            matched.named[free.pop(0)] = given
        elif DOTS in declared:
            matched.dots.append(given)
        else:
            matched.errors.append(unknown_argument(call, given, names))
    # A misspelt argument is not also a missing one.
    missing = [] if matched.errors else [name for name in required if name not in matched.named]
    for name in missing:
        hint = f"its arguments are {listing(declared)}"
        matched.errors.append(Diagnostic(call.span, f"`{call.function}()` needs `{name}`", hint))
    return matched


def unknown_argument(call: Call, given: Argument, names: Sequence[str]) -> Diagnostic:
    known = f"its arguments are {listing(names)}" if names else "it takes no named argument"
    if not given.name:
        return Diagnostic(given.span, f"`{call.function}()` is given too many arguments", known)
    cause = f"`{call.function}()` has no argument `{given.name}`"
    habit = argument_hint(call.function, given.name)
    return Diagnostic(given.span, cause, habit or did_you_mean(given.name, names, known))


@cache
def parse_declared(text: str) -> Syntax:
    """A default or a signature, as a declaration writes it."""
    return parse(text)[0].value


def moved_to(node: Syntax, span: Span) -> Syntax:
    """A copy of a default that is placed at the call, so that an error in it points there."""
    if isinstance(node, Call):
        arguments = tuple(Argument(span, given.name, moved_to(given.value, span)) for given in node.arguments)
        return Call(span, node.function, arguments)
    if isinstance(node, Operation):
        return Operation(span, node.operator, tuple(moved_to(operand, span) for operand in node.operands))
    return replace(node, span=span)
