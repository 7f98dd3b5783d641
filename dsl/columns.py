"""Resolves what is written where names may be columns: column expressions and formulas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from . import slips
from .arguments import DOTS, match_arguments, moved_to, parse_declared
from .calls import Function
from .constants import COMPARISONS
from .diagnostics import StudyError, gather, mistake
from .expression import Apply, Column, Expr, Formula, Literal, operation
from .functions import FUNCTIONS
from .kinds import describe
from .spec import Spec
from .syntax import Argument, Call, Dollar, Name, Operation, Scalar, Syntax, is_operation, text_of
from .terms import FORMULA_OPERATORS
from .values import Member, Named, Vector
from .verbs import all_verbs

if TYPE_CHECKING:
    from .scope import Scope


_START_WITH_A_STRING = ("paste", "paste0", "str_c", "fixed", "regex")


def expression(written: Syntax, scope: Scope) -> Expr:
    node = scope.substitute(written)
    if isinstance(node, Name):
        if scope.is_vector(node):
            return _constant(node, scope, (Column(node.name, span=node.span),))
        if slip := slips.name_slip(node):
            raise StudyError(slip)
        return Column(node.name, span=node.span)
    if isinstance(node, Operation):
        return scope.counted(node, partial(_operation, node, scope))
    if isinstance(node, Call):
        return scope.counted(node, partial(_call, node, scope))
    return _constant(node, scope, ())


def _constant(node: Syntax, scope: Scope, steps: tuple[Column, ...]) -> Literal:
    value = scope.value(node)
    if not isinstance(value, Vector | None):
        is_column = isinstance(value, Member) and isinstance(node, Dollar)
        hint = "write a column's name alone; bring one from another table with `left_join()`" if is_column else ""
        raise mistake(node.span, f"{describe(value)} cannot stand in a column expression", hint)
    return Literal(value or Vector(()), steps, span=node.span)


def _folded(node: Syntax, parts: list[Expr], scope: Scope) -> Literal | None:
    literals = [part for part in parts if isinstance(part, Literal)]
    if len(literals) < len(parts):
        return None
    folded = _constant(node, scope, tuple(step for literal in literals for step in literal.steps))
    return replace(folded, quoted=tuple(text for literal in literals for text in literal.quoted))


def _marked_if_quoted(written: Syntax, resolved: Expr) -> Expr:
    """`"year" > 2008` and `is.na("year")` are the same in every row. The data can tell that a column was meant."""
    if isinstance(written, Scalar) and isinstance(written.value, str) and isinstance(resolved, Literal):
        return replace(resolved, quoted=(Column(written.value, span=written.span),))
    return resolved


def _operation(node: Operation, scope: Scope) -> Expr:
    if node.operator == "~":
        raise mistake(node.span, "`~` belongs in a formula or in `case_when()`")
    operands = gather(partial(expression, operand, scope) for operand in node.operands)
    if node.operator in (*COMPARISONS, "%in%") and isinstance(other := operands[1], Literal):
        # `"tone" %in% grid$measures` asks about an option, as does a search for "tone" in a step that has it.
        is_listed = other.steps and isinstance(first := node.operands[0], Scalar) and first.value in other.vector.values
        tests_option = is_listed or (scope.dependence.axes and other.vector.holds(str))
        operands[0] = operands[0] if tests_option else _marked_if_quoted(node.operands[0], operands[0])
    if folded := _folded(node, operands, scope):
        return folded
    if node.operator == ":":
        hint = "name columns one by one, or write `between(x, low, high)`"
        raise mistake(node.span, "`:` takes one number on each side", hint)
    return operation(node.operator, *operands, span=node.span)


def _call(call: Call, scope: Scope) -> Expr:
    is_constant = scope.is_constant(call.function)
    if call.function not in FUNCTIONS and not is_constant:
        hint = slips.unknown_function(call.function, FUNCTIONS)
        if call.function in all_verbs():
            hint = f"`{call.function}()` is a verb: give it a step of its own, or pipe into it"
        raise mistake(call.span, f"there is no column function `{call.function}`", hint)
    resolved = gather(partial(_argument, call, given.value, scope) for given in call.arguments)
    if is_constant and (folded := _folded(call, resolved, scope)):
        return folded
    if call.function not in FUNCTIONS:
        column = next(part for part in resolved if not isinstance(part, Literal))
        raise mistake(column.span, f"`{call.function}()` takes constants, not columns", "text goes in quotes")
    if resolved and call.function not in _START_WITH_A_STRING and not any(part.columns() for part in resolved):
        resolved[0] = _marked_if_quoted(call.children[0], resolved[0])
    return _applied(call, FUNCTIONS[call.function], dict(zip(call.arguments, resolved, strict=True)), scope)


def _argument(call: Call, written: Syntax, scope: Scope) -> Expr:
    node = scope.substitute(written)
    if call.function == "case_when" and is_operation(node, "~") and len(node.children) == 2:
        return operation("~", *gather(partial(expression, side, scope) for side in node.children), span=node.span)
    return expression(node, scope)


def _applied(call: Call, function: Function, resolved: dict[Argument, Expr], scope: Scope) -> Apply:
    signature = parse_declared(function.signature)
    assert isinstance(signature, Call)
    defaults = {
        given.name or text_of(given.value): given.value if given.name else None for given in signature.arguments
    }
    required = [name for name, default in defaults.items() if default is None and name != DOTS]
    matched = match_arguments(call, list(defaults), required)
    if matched.errors:
        raise StudyError(*matched.errors)
    second = matched.named.get("order") if function.name == "as.Date" and "format" not in matched.named else None
    # In R, the second argument is the format.
    if second and not second.name and "%" in resolved[second].text:
        matched.named["format"] = matched.named.pop("order")
    dots = tuple(Named(given.name, resolved[given]) for given in matched.dots)
    arguments: dict[str, Expr] = {}
    shown: list[Named[Expr]] = []
    for name, default in defaults.items():
        given = matched.named.get(name)
        if name == DOTS:
            shown.extend(dots)
        elif default is None:
            arguments[name] = resolved[matched.named[name]]
            shown.append(Named("", arguments[name]))
        else:
            usual = None if scope.is_null(default) else expression(moved_to(default, call.span), scope)
            value = usual if given is None or scope.is_null(given.value) else resolved[given]
            if value is not None:
                arguments[name] = value
                shown.extend([Named(name, value)] if value != usual else [])
    applied = Apply(function.name, arguments, dots, tuple(shown), function.reach != "row", span=call.span)
    function.check(applied)
    return applied


def formula(node: Syntax, scope: Scope, embeds: type[Spec] | None) -> Formula:
    *left, right = node.children
    right = scope.substitute(right)
    sides = right.children if is_operation(right, "|") else (right,)
    if is_operation(sides[0], "|"):
        raise mistake(right.span, "a formula has at most one `|`", "write `y ~ x | firm + year`")
    outcome = expression(left[0], scope) if left else None
    terms = gather(partial(_term, term, scope, embeds) for term in _summands(sides[0], scope))
    effects = gather(partial(_product, term, scope) for side in sides[1:] for term in _summands(side, scope))
    return Formula(outcome, tuple(terms), tuple(effects))


def _summands(written: Syntax, scope: Scope) -> Iterator[Syntax]:
    node = scope.substitute(written)
    if is_operation(node, "+"):
        for operand in node.children:
            yield from _summands(operand, scope)
    # NULL is the option that leaves a term out.
    elif not scope.is_null(node):
        yield node


def _term(node: Syntax, scope: Scope, embeds: type[Spec] | None) -> Expr | Spec:
    if embeds is not None:
        names_one = isinstance(node, Name) and isinstance(scope.peek(node), embeds)
        calls_one = isinstance(node, Call) and issubclass(all_verbs().get(node.function, Spec), embeds)
        if (names_one or calls_one) and isinstance(setting := scope.value(node), Spec):
            return setting
    return _product(node, scope)


def _product(written: Syntax, scope: Scope) -> Expr:
    node = scope.substitute(written)
    if isinstance(node, Operation) and node.operator in FORMULA_OPERATORS:
        return operation(node.operator, *(_product(operand, scope) for operand in node.operands), span=node.span)
    if isinstance(node, Operation) and node.operator == "/":
        raise mistake(node.span, "`/` does not divide in a formula", f"write `I({text_of(node)})`")
    return scope.expression(node)
