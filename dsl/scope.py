"""Evaluates a study's expressions in one cell of its grid, and notes which axes each depends on."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar, cast

from . import columns, slips
from .arguments import DOTS, match_arguments, unknown_argument
from .constants import operate
from .diagnostics import Diagnostic, StudyError, did_you_mean, gather, listing, mistake
from .expression import Expr, Formula
from .functions import FUNCTIONS
from .grid import Cell
from .kinds import describe
from .program import Dependence, Memory, Program, Remembered, size_of
from .spec import Constant, Node, Parameter, Spec, digest_of, parameters
from .syntax import Argument, Call, Dollar, Name, Null, Operation, Scalar, Statement, Syntax, is_operation
from .values import Items, Member, Named, UnreadFormula, Value, Vector
from .verbs import all_verbs

T = TypeVar("T", bound="Value | Expr")


class Scope:
    """`labels` gives names a value of their own, as the axes have in `exclude`."""

    def __init__(self, program: Program, cell: Cell, labels: Mapping[str, str] | None = None) -> None:
        self.program = program
        self.cell = cell
        self.labels = labels
        self.dependence = Dependence()

    def value(self, node: Syntax) -> Value:
        return self._used(node, self._evaluated(self.substitute(node)))

    def expression(self, node: Syntax) -> Expr:
        return self._used(node, self._remembered((node,), lambda: columns.expression(node, self)))

    def _used(self, node: Syntax, value: T) -> T:
        self.program.budget.spend(node.span, used=size_of(value))
        return value

    def counted(self, node: Syntax, compute: Callable[[], T]) -> T:
        """What a call or an operator makes, at its cost to the budget."""
        self.program.budget.spend(node.span, calls=1)
        made = compute()
        self.program.budget.spend(node.span, built=size_of(made))
        return made

    def _evaluated(self, node: Syntax) -> Value:
        match node:
            case Scalar():
                return Vector((node.value,))
            case Name():
                return self._named(node)
            case Dollar():
                return self._member(node)
            case Operation() if node.operator == "~":
                return UnreadFormula(node)
            case Operation():
                return self._remembered(node, lambda: self.counted(node, partial(self._operated, node)))
            case Call():
                return self._remembered(node, lambda: self.counted(node, partial(self._called, node)))
        return None

    def formula(self, node: Syntax, embeds: type[Spec] | None) -> Formula:
        return columns.formula(node, self, embeds)

    def substitute(self, node: Syntax) -> Syntax:
        """What was written, without outer brackets, and with this cell's option in place of `grid$axis`."""
        while is_operation(node, "("):
            node = node.children[0]
        if not (isinstance(node, Dollar) and self._is_grid(node.owner)):
            return node
        axes = self.program.grid.axes
        if not axes:
            raise StudyError()
        if node.name not in axes:
            hint = did_you_mean(node.name, axes, f"the axes are {listing(axes)}")
            raise mistake(node.span, f"the grid has no axis `{node.name}`", hint)
        self.dependence.axes.add(node.name)
        self.dependence.own.add(node.name)
        return self.substitute(axes[node.name].options[axes[node.name].label_in(self.cell)])

    def peek(self, name: Name) -> Value | Literal[False]:
        """The value of the step that has this name, with no dependence on it, or False if there is none."""
        statement = self.program.bindings.get(name)
        if statement is None or self._is_grid(name):
            return False
        return Scope(self.program, self.cell).statement(statement)

    def is_vector(self, name: Name) -> bool:
        """Whether a name in a column expression is a step that is a vector, or NULL. Other steps hide no column."""
        return isinstance(self.peek(name), Vector | None)

    def is_null(self, node: Syntax) -> bool:
        node = self.substitute(node)
        # Only the value makes it depend on that step's axes.
        names_null = isinstance(node, Name) and self.peek(node) is None and self.value(node) is None
        return names_null or isinstance(node, Null)

    def is_constant(self, function: str) -> bool:
        return issubclass(all_verbs().get(function, Spec), Constant)

    def statement(self, statement: Statement) -> Value:
        own = set(self.dependence.own)
        value = self._remembered(statement, lambda: self._assigned(statement))
        if isinstance(value, Spec) and value.origin.step == statement.name:
            self.dependence.own = own
        return value

    def _is_grid(self, node: Syntax) -> bool:
        grid = self.program.grid_statement
        return isinstance(node, Name) and grid is not None and self.program.bindings.get(node) is grid

    def _remembered(self, key: Remembered, compute: Callable[[], T]) -> T:
        if self.labels is not None and not isinstance(key, Statement):
            return compute()
        memory = self.program.memory.setdefault(key, Memory())
        known = memory.dependence
        if self.cell.on(known.axes) not in memory.values:
            outer, self.dependence = self.dependence, Dependence()
            result: Value | Expr | StudyError
            try:
                result = compute()
            except StudyError as error:
                result = error
            if not self.dependence.axes <= known.axes:
                memory.values.clear()
            known.axes |= self.dependence.axes
            known.own |= self.dependence.own
            memory.values[self.cell.on(known.axes)] = result
            self.dependence = outer
        self.dependence.axes |= known.axes
        self.dependence.own |= known.own
        result = memory.values[self.cell.on(known.axes)]
        if isinstance(result, StudyError):
            raise result.with_traceback(None)
        return cast(T, result)

    def _assigned(self, statement: Statement) -> Value:
        if not isinstance(statement.value, Call | Operation):
            self.program.budget.spend(statement.span, calls=1)
        value = self._evaluated(self.substitute(statement.value))
        if not isinstance(value, Spec) or value.origin.step:
            return value
        named = copy.copy(value)
        origin = replace(value.origin, step=statement.name)
        if isinstance(value, Node) and value.reach in ("grid", "study"):
            # Its result depends on the other cells, so equal settings in two places are not one node.
            origin.cell = self.cell.on(self.dependence.axes | self.program.memory[statement].dependence.axes)
            vars(named)["digest"] = digest_of([value, statement.name, origin.cell])
        vars(named)["origin"] = origin
        return named

    def _named(self, node: Name) -> Value:
        if self.labels is not None and node.name in self.labels:
            return Vector((self.labels[node.name],))
        if self._is_grid(node):
            raise mistake(node.span, "the grid is not a value", f"name one of its axes: `{node.name}$axis`")
        if statement := self.program.bindings.get(node):
            return self.statement(statement)
        if slip := slips.name_slip(node):
            raise StudyError(slip)
        if later := self.program.statements.get(node.name):
            hint = f"it is set on line {later.span.line}; a step is set once, before it is used"
            raise mistake(node.span, f"`{node.name}` is used before it is set", hint)
        if node.name in all_verbs():
            raise mistake(node.span, f"`{node.name}` is a verb", f"write `{node.name}()`")
        hint = did_you_mean(node.name, self.labels or self.program.statements, f'text goes in quotes: "{node.name}"')
        raise mistake(node.span, f"there is no step `{node.name}`", hint)

    def _member(self, node: Dollar) -> Value:
        owner = self.value(node.owner)
        if isinstance(owner, Node):
            return Member(owner, node.name)
        if not isinstance(owner, Items):
            raise mistake(node.span, f"`$` cannot look inside {describe(owner)}")
        for item in owner.items:
            if item.name == node.name:
                return item.value
        hint = did_you_mean(node.name, [item.name for item in owner.items])
        raise mistake(node.span, f"the list has no element `{node.name}`", hint)

    def _operated(self, node: Operation) -> Value:
        vectors = []
        for operand in gather(partial(self.value, operand) for operand in node.operands):
            if not isinstance(operand, Vector | None):
                raise mistake(node.span, f"`{node.operator}` cannot take {describe(operand)}")
            vectors.append(operand or Vector(()))
        return operate(node.operator, vectors, node.span)

    def _called(self, call: Call) -> Value:
        cls = all_verbs().get(call.function)
        if cls is None:
            # The step that is piped into a misspelt verb may hold mistakes of its own.
            piped = [given.value for given in call.arguments[:1] if given.span < call.span]
            gather([partial(self.value, table) for table in piped], [_no_verb(call)])
        assert cls is not None
        self.program.budget.spend(call.span, built=len(call.arguments))
        declared = parameters(cls)
        required = [p.name for p in declared if p.default is None and p.name != DOTS]
        matched = match_arguments(call, [p.name for p in declared], required)
        written = {name: given.value for name, given in matched.named.items()}

        def resolved(parameter: Parameter) -> Any:
            if parameter.name == DOTS:
                return tuple(gather(partial(self._dot, call, cls, parameter, given) for given in matched.dots))
            if parameter.name not in written and parameter.default is None:
                return None
            node = written.get(parameter.name) or self.program.default(call, parameter)
            frozen = self.program.defaults.get(call.function, {}).get(parameter.name)
            if "NULL" in (parameter.default, frozen) and self.is_null(node):
                return None
            return parameter.kind.resolve(node, self, parameter.name)

        values = gather((partial(resolved, parameter) for parameter in declared), matched.errors)
        spec = cls(**{parameter.attribute: value for parameter, value in zip(declared, values, strict=True)})
        spec.origin.span, spec.origin.written, spec.origin.axes = call.span, written, frozenset(self.dependence.axes)
        spec.check()
        return spec.value() if isinstance(spec, Constant) else _finished(spec)

    def _dot(self, call: Call, cls: type[Spec], parameter: Parameter, given: Argument) -> Named[Any]:
        if given.name and parameter.names == "never":
            raise StudyError(unknown_argument(call, given, [p.name for p in parameters(cls) if p.name != DOTS]))
        if not given.name and parameter.names == "required":
            raise mistake(given.span, f"this argument of `{call.function}()` needs a name", "write `name = ...`")
        return Named(given.name, parameter.kind.resolve(given.value, self, given.name or f"{call.function}(...)"))


def _no_verb(call: Call) -> Diagnostic:
    if call.function in FUNCTIONS:
        hint = f"use it within `filter()`, `summarise()` or `mutate()`: `... |> mutate(x = {call.function}(...))`"
        return Diagnostic(call.span, f"`{call.function}()` works on a table's columns", hint)
    return Diagnostic(
        call.span, f"there is no verb `{call.function}`", slips.unknown_function(call.function, all_verbs())
    )


def _finished(spec: Spec) -> Spec:
    for given in spec.inputs:
        if given.stands_alone or (given.reach in ("grid", "study") and not given.origin.step):
            given.fail(f"`{given.verb}()` must end its statement", "write it as a statement of its own")
    # Hashing each spec as it is made keeps a long chain of steps from recursing.
    hash(spec)
    return spec
