"""From a study's statements to its plan, with every mistake that can be found without data."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from . import limits, slips
from .arguments import parse_declared
from .diagnostics import Diagnostic, Span, StudyError, TooLarge, did_you_mean, gather, listing, mistake
from .grid import PRIMARY, Axis, Cell, Grid, span_grid
from .parser import parse
from .plan import Plan, Step
from .program import Defaults, Memory, Program
from .scope import Scope
from .seal import seal_errors
from .spec import Node, Output, Spec
from .syntax import Call, Dollar, Name, Operation, Scalar, Statement, Syntax, is_operation, text_of, walk
from .values import Value, Vector
from .verbs.study import Robustness, Study, Vary

# A level of nesting takes up to twenty frames to resolve, and an option of the grid may nest as deep again.
_FRAMES = 45 * limits.NESTING


def compile_study(source: str, defaults: Defaults | None = None) -> Plan:
    """Raises a StudyError with all the mistakes, in order. `defaults` are those that a lock has frozen."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    statements = parse(source)
    if len(statements) > limits.STEPS:
        raise mistake(statements[limits.STEPS].span, f"the study has over {limits.STEPS:,} steps", "split it")
    resolver = _Resolver(statements, defaults or {})
    plan = resolver.plan()
    if errors := resolver.errors or seal_errors(plan):
        raise StudyError(*sorted(set(errors), key=lambda error: (error.span, error.cause))[: limits.MISTAKES])
    return plan


class _Resolver:
    def __init__(self, statements: list[Statement], defaults: Defaults) -> None:
        self.statements = statements
        self.errors: list[Diagnostic] = []
        self.program = Program({}, {}, defaults)
        self.study: Study | None = None
        for statement in statements:
            self._bind(statement)

    def plan(self) -> Plan:
        resolved = {statement: self._resolve(statement) for statement in self.statements}
        if not self.errors:
            resolved |= self._share_axes(resolved)
        self._check_axes_are_used()
        steps: dict[str, Step] = {}
        for step in (step for step in resolved.values() if step):
            name = step.name or self._bare_name(step, steps)
            steps[name] = replace(step, name=name)
        self._check_outputs_differ(steps.values())
        study = self.study or Scope(self.program, PRIMARY).value(parse_declared("study()"))
        assert isinstance(study, Study)
        return Plan(study, self.program.grid, steps)

    def _bind(self, statement: Statement) -> None:
        program = self.program
        found = [slip for node in walk(statement.value) for slip in slips.slips_at(node)]
        if found:
            program.memory[statement] = Memory(values={PRIMARY: StudyError(*found)})
        for node in walk(statement.value):
            if isinstance(node, Name) and node.name in program.statements:
                program.bindings[node] = program.statements[node.name]
        if earlier := program.statements.get(statement.name):
            cause = f"`{statement.name}` is already set, on line {earlier.span.line}"
            self.errors.append(Diagnostic(statement.span, cause, "a step is set once: give this one another name"))
        elif statement.name:
            program.statements[statement.name] = statement

    def _resolve(self, statement: Statement) -> Step | None:
        if len(self.errors) >= limits.MISTAKES:
            return None
        verb = statement.value.function if isinstance(statement.value, Call) else ""
        try:
            if verb == Study.verb:
                self._describe(statement)
            elif verb == Robustness.verb:
                self._span_grid(statement)
            else:
                return self._step(statement)
        except TooLarge:
            raise
        except StudyError as error:
            self.errors.extend(error.diagnostics)
        return None

    def _step(self, statement: Statement) -> Step:
        grid = self.program.grid
        known = self.program.memory.setdefault(statement, Memory()).dependence
        reported = {(error.span, error.cause.partition(" (in the cell")[0]) for error in self.errors}

        def variant(cell: Cell) -> Value:
            if len(self.errors) >= limits.MISTAKES:
                raise StudyError()
            try:
                value = Scope(self.program, cell).statement(statement)
            except TooLarge:
                raise
            except StudyError as error:
                new = [found for found in error.diagnostics if (found.span, found.cause) not in reported]
                reported.update((found.span, found.cause) for found in new)
                place = "" if cell == PRIMARY else f" (in the cell {cell.label})"
                self.errors.extend(replace(found, cause=found.cause + place) for found in new)
                raise StudyError() from None
            _check_statement(statement, value)
            return value

        # An option may bring in a step that depends on further axes, so go on until none is new.
        while True:
            axes = set(known.axes)
            cells = grid.cells_on(axes)
            try:
                variants = dict(zip(cells, gather(partial(variant, cell) for cell in cells), strict=True))
            except StudyError as error:
                if known.axes == axes or isinstance(error, TooLarge):
                    raise
            if known.axes == axes:
                break
        own = tuple(axis for axis in grid.axes if axis in known.own)
        return Step(statement.name, statement.span, tuple(axis for axis in grid.axes if axis in axes), own, variants)

    def _share_axes(self, resolved: dict[Statement, Step | None]) -> dict[Statement, Step | None]:
        """Steps that are run together, as hypotheses are, each get a result in all the cells of any of them."""
        together: dict[str, list[Statement]] = {}
        for statement, step in resolved.items():
            if step and isinstance(step.primary, Node) and step.primary.reach == "study":
                together.setdefault(step.primary.verb, []).append(statement)
        if not together:
            return {}
        memory = self.program.memory
        first = min(self.statements.index(group[0]) for group in together.values())
        later = [statement for statement in self.statements[first:] if resolved[statement]]
        for statement in later:
            memory[statement].values.clear()
            for node in walk(statement.value):
                memory.pop(node, None)
        for group in together.values():
            shared = {axis for statement in group for axis in memory[statement].dependence.axes}
            for statement in group:
                memory[statement].dependence.axes |= shared
        return {statement: self._resolve(statement) for statement in later}

    def _bare_name(self, step: Step, steps: dict[str, Step]) -> str:
        stem = step.nodes[PRIMARY].bare_name()
        candidates = (stem if number == 1 else f"{stem} {number}" for number in range(1, limits.STEPS + 2))
        return next(name for name in candidates if name not in steps and name not in self.program.statements)

    def _describe(self, statement: Statement) -> None:
        scope = Scope(self.program, PRIMARY)
        study = scope.statement(statement)
        if self.study or statement.name or scope.dependence.axes:
            raise mistake(statement.span, "`study()` is written once, with no name, and uses no axis")
        assert isinstance(study, Study)
        self.study = study

    def _span_grid(self, statement: Statement) -> None:
        if self.program.grid_statement:
            raise mistake(statement.span, "a study has one `robustness()`", "put every axis in the first")
        if not statement.name:
            raise mistake(statement.span, "the grid needs a name", "write `grid <- robustness(...)`")
        self.program.grid_statement = statement
        declared = Scope(self.program, PRIMARY).statement(statement)
        assert isinstance(declared, Robustness)
        if len(declared.axes) > limits.GRID_AXES:
            declared.fail(f"the grid has over {limits.GRID_AXES} axes", "make them the options of one axis")
        axes = gather(partial(self._axis, axis.name, axis.value) for axis in declared.axes)
        if not axes or len({axis.name for axis in axes}) < len(axes):
            declared.fail("the grid needs one or more axes, each with a name of its own", "write `stem = vary(...)`")
        if declared.exclude:
            _read_labels(declared.exclude, Grid({axis.name: axis for axis in axes}))
        is_excluded = partial(self._is_excluded, declared.exclude)
        self.program.grid = span_grid(axes, declared.design == "full", is_excluded, declared.span_of("exclude"))

    def _axis(self, name: str, node: Syntax) -> Axis:
        is_vary = isinstance(node, Call) and node.function == Vary.verb
        declared = Scope(self.program, PRIMARY).value(node) if is_vary else None
        if not isinstance(declared, Vary) or not declared.options:
            raise mistake(node.span, f"the axis `{name}` must list its options", f"write `{name} = vary(a, b)`")
        options: dict[str, Syntax] = {}
        for option in declared.options:
            label = option.name or _label(option.value)
            if label in options:
                raise mistake(option.value.span, f"the axis `{name}` has two options labelled `{label}`", "name one")
            options[label] = option.value
        return Axis(name, options, node.span)

    def _is_excluded(self, condition: Syntax | None, labels: dict[str, str]) -> bool:
        if condition is None:
            return False
        verdict = Scope(self.program, PRIMARY, labels).value(condition)
        if not isinstance(verdict, Vector) or len(verdict.values) != 1 or not verdict.holds(bool):
            hint = 'write a condition on the labels: `stem == "porter" & least == "5"`'
            raise mistake(condition.span, "`exclude` must be TRUE or FALSE in each cell", hint)
        return bool(verdict.values[0])

    def _check_outputs_differ(self, steps: Iterable[Step]) -> None:
        names: set[str] = set()
        for output in (step.primary for step in steps if isinstance(step.primary, Output)):
            if (name := output.output_name()) in names:
                self.errors.append(Diagnostic(output.span_of(), f"two exports are named `{name}`", "rename one"))
            names.add(name)

    def _check_axes_are_used(self) -> None:
        grid = self.program.grid_statement
        used = {
            node.name
            for statement in self.statements
            for node in walk(statement.value)
            if isinstance(node, Dollar) and isinstance(node.owner, Name)
            if self.program.bindings.get(node.owner) is grid
        }
        for axis in self.program.grid.axes.values():
            if grid and axis.name not in used:
                hint = f"write `{grid.name}${axis.name}` where its options belong, or remove it"
                self.errors.append(Diagnostic(axis.span, f"no step uses the axis `{axis.name}`", hint))


def _label(node: Syntax) -> str:
    return node.value if isinstance(node, Scalar) and isinstance(node.value, str) else text_of(node, as_typed=True)


def _read_labels(condition: Syntax, grid: Grid) -> None:
    """Makes each constant that is compared with an axis its label. A misspelt one would exclude nothing, unseen."""
    for node in walk(condition):
        if not isinstance(node, Operation) or len(node.operands) != 2:
            continue
        name, compared = sorted(node.operands, key=lambda side: isinstance(side, Scalar))
        if not isinstance(name, Name) or name.name not in grid.axes:
            continue
        if is_operation(node, "<", "<=", ">", ">="):
            raise mistake(node.span, "labels are text, and have no order", f"write `{name.name} %in% c(...)`")
        labels = grid.axes[name.name].options
        listed = compared.children if isinstance(compared, Call) and compared.function == "c" else (compared,)
        for given in (given for given in listed if isinstance(given, Scalar)):
            given.value = label = _label(given)
            if label not in labels:
                hint = did_you_mean(label, labels, f"its labels are {listing(labels)}")
                raise mistake(given.span, f"the axis `{name.name}` has no label `{label}`", hint)


def _check_statement(statement: Statement, value: Value) -> None:
    span: Span = statement.span
    if isinstance(value, Study | Robustness | Vary):
        raise mistake(span, f"`{value.verb}()` cannot stand here", 'write `grid <- robustness(a = vary("x", "y"))`')
    if not statement.name and not (isinstance(value, Node) and value.stands_alone):
        starts_with_sign = is_operation(statement.value, "+", "-") and not isinstance(value, Spec)
        hint = "put the operator at the end of the line before" if starts_with_sign else "write `name <- ...`"
        raise mistake(span, "this statement has no name", hint)
