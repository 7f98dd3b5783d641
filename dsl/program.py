"""What the cells of a study share while it is compiled: its names, what is worked out so far, and the work left."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from . import limits
from .arguments import moved_to, parse_declared
from .diagnostics import Diagnostic, Span, StudyError, TooLarge
from .expression import Expr
from .grid import Cell, Grid
from .spec import Parameter
from .syntax import Call, Name, Statement, Syntax
from .values import Items, Value, Vector

Defaults = Mapping[str, Mapping[str, str]]
# What is in a tuple is read as a column expression, and not as a value.
Remembered = Syntax | Statement | tuple[Syntax]


@dataclass
class Dependence:
    """The axes that a value depends on; `own` leaves out those that reach it only through a named step."""

    axes: set[str] = field(default_factory=set)
    own: set[str] = field(default_factory=set)


@dataclass
class Memory:
    dependence: Dependence = field(default_factory=Dependence)
    values: dict[Cell, Value | Expr | StudyError] = field(default_factory=dict)


@dataclass
class Budget:
    """Ends the compilation of a study that is short to write and too large to work out."""

    calls: int = 0
    built: int = 0
    used: int = 0

    def spend(self, span: Span, calls: int = 0, built: int = 0, used: int = 0) -> None:
        self.calls += calls
        self.built += built
        self.used += used
        if self.calls > limits.CALLS:
            cause = f"the study has over {limits.CALLS:,} calls, counted in each cell"
        elif self.built > limits.CONSTANT_VALUES:
            cause = f"the study builds over {limits.CONSTANT_VALUES:,} values, counted in each cell"
        elif self.used > limits.USED_VALUES:
            cause = f"the study uses over {limits.USED_VALUES:,} values, counted in each cell"
        else:
            return
        raise TooLarge(Diagnostic(span, cause, "use a smaller grid, and put long data in a file"))


def size_of(value: Value | Expr) -> int:
    """How many values it counts for."""
    if isinstance(value, Vector):
        return len(value.values) + value.characters // limits.CHARACTERS_IN_A_VALUE
    if isinstance(value, Expr):
        return len(value.text) // limits.CHARACTERS_IN_A_VALUE
    return len(value.items) if isinstance(value, Items) else 0


@dataclass
class Program:
    """What the scopes of all the cells share. `defaults` replaces declared ones, by verb and argument."""

    statements: dict[str, Statement]
    # The earlier statement that each name refers to, if there is one.
    bindings: dict[Name, Statement]
    defaults: Defaults
    grid: Grid = field(default_factory=Grid)
    grid_statement: Statement | None = None
    memory: dict[Remembered, Memory] = field(default_factory=dict)
    budget: Budget = field(default_factory=Budget)
    _placed_defaults: dict[tuple[Call, str], Syntax] = field(default_factory=dict)

    def default(self, call: Call, parameter: Parameter) -> Syntax:
        if (call, parameter.name) not in self._placed_defaults:
            text = self.defaults.get(call.function, {}).get(parameter.name, parameter.default)
            self._placed_defaults[call, parameter.name] = moved_to(parse_declared(str(text)), call.span)
        return self._placed_defaults[call, parameter.name]
