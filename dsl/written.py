"""A plan written out as plain data, with every default. This, and no node's digest, is what a lock freezes."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from .arguments import DOTS, parse_declared
from .diagnostics import Span
from .expression import Expr
from .grid import PRIMARY, Axis, Cell, Grid, span_grid
from .parser import parse
from .plan import Plan, Step
from .program import Program
from .scope import Scope
from .spec import Constant, Node, Parameter, Spec, parameters, plain
from .syntax import Call, Null, Syntax, quote_name, walk
from .values import DataPath, Named, UnreadFormula, Vector
from .variation import AXIS, canonical, fold
from .verbs import all_verbs

# The keys that mark a reference to a step, a file and a long list.
STEP, FILE, LIST = "step", "file", "sha256"
_LONGEST_LIST_IN_PLACE = 50
_DIGITS = 12
_SCALARS = {str, int, float, bool, type(None)}

# The default of each argument that a release knew, by verb; None where it has none.
Signatures = Mapping[str, Mapping[str, str | None]]


def sha256_of(tree: Any) -> str:
    return hashlib.sha256(canonical(tree).encode()).hexdigest()


@dataclass(frozen=True)
class Written:
    """Each step is the list of its pipe's calls. A long list is named by its hash, and kept in `lists`."""

    study: dict[str, Any]
    grid: dict[str, Any]
    steps: dict[str, list[Any]]
    lists: dict[str, list[Any]]

    @property
    def tree(self) -> dict[str, Any]:
        return {"study": self.study, "grid": self.grid, "steps": self.steps}

    @cached_property
    def sha256(self) -> str:
        return sha256_of(self.tree)

    def expanded(self, tree: Any) -> Any:
        """The long list that this names, or else itself."""
        return self.lists.get(marked(tree, LIST) or "", tree)

    @cached_property
    def cells(self) -> list[dict[str, str]]:
        options = {axis: dict.fromkeys(labels, Null(Span())) for axis, labels in self.grid.get("axes", {}).items()}
        spanned = _spanned(Grid({axis: Axis(axis, each) for axis, each in options.items()}), self.grid.get("design"))
        excluded = set(self.expanded(self.grid.get("excluded", [])))
        return [spanned.labels(cell) for cell in spanned.cells if label_of(cell) not in excluded]

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """The steps that each step names."""
        return {
            name: {used for part in parts_of(calls) if (used := marked(part, STEP))}
            for name, calls in self.steps.items()
        }

    @cached_property
    def reads(self) -> dict[str, set[str]]:
        """The paths that each step names."""
        return {
            name: {str(DataPath(path, part.get("package"))) for part in parts_of(calls) if (path := marked(part, FILE))}
            for name, calls in self.steps.items()
        }

    def reached_from(self, names: Collection[str]) -> list[str]:
        """These steps and all that are computed from them, in the study's order."""
        reached: dict[str, None] = {}
        for name in self.steps:
            if name in names or any(used in reached for used in self.uses[name]):
                reached[name] = None
        return list(reached)

    def reached_by_axes(self, axes: Collection[str]) -> list[str]:
        marks = {AXIS + axis for axis in axes}
        tables = {
            name: (part for part in parts_of(calls) if isinstance(part, dict)) for name, calls in self.steps.items()
        }
        return self.reached_from([name for name, parts in tables.items() if any(marks & p.keys() for p in parts)])

    def verb_of(self, step: str) -> str:
        last = self.steps[step][-1]
        return next(iter(last), "").removesuffix("()") if isinstance(last, dict) else ""


def marked(tree: Any, key: str) -> str | None:
    """The step, file or list that this part of a plan refers to."""
    value = tree.get(key) if isinstance(tree, dict) and next(iter(tree), None) == key else None
    return value if isinstance(value, str) else None


def parts_of(tree: Any) -> Iterator[Any]:
    yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from parts_of(child)


def label_of(cell: Cell) -> str:
    """A label that does not depend on the order in which the axes were declared."""
    return Cell(tuple(sorted(cell.choices))).label


def write_out(plan: Plan, known: Signatures | None = None) -> Written:
    """An argument that `known` lacks came with a later release, and is left out while it has its default."""
    writer = Writer(known or {})
    steps = {
        name: writer.step(step, plan.grid)
        for name, step in plan.steps.items()
        # A constant is written where it is used.
        if any(isinstance(value, Spec) for value in step.variants.values())
    }
    study, grid = writer.settings(plan.study), writer.grid(plan.grid)
    return Written(study, grid, steps, writer.lists)


def signatures(source: str, plan: Plan, frozen: Signatures) -> Signatures:
    """Those of the verbs that a study uses, in its text or through a default. What is `frozen` stays."""
    verbs = all_verbs()
    called = {node.function for line in parse(source) for node in walk(line.value) if isinstance(node, Call)}
    pending = [*called, plan.study.verb]
    found: dict[str, dict[str, str | None]] = {}
    while pending:
        if (name := pending.pop()) in verbs and name not in found:
            found[name] = {p.name: p.default for p in parameters(verbs[name])} | dict(frozen.get(name, {}))
            trees = (parse_declared(default) for default in found[name].values() if default)
            pending.extend(node.function for tree in trees for node in walk(tree) if isinstance(node, Call))
    # The arguments of a constant are in no plan, so only its defaults matter.
    kept = (name for name in sorted(found) if not issubclass(verbs[name], Constant) or any(found[name].values()))
    return {name: found[name] for name in kept}


class Writer:
    def __init__(self, known: Signatures) -> None:
        self.known = known
        self.lists: dict[str, list[Any]] = {}
        self._references: dict[object, dict[str, Any]] = {}

    def step(self, step: Step, grid: Grid) -> list[Any]:
        variants = {cell.on(step.own_axes): value for cell, value in step.variants.items()}
        pipes = [
            self._pipe(value) if isinstance(value, Spec) and value.origin.step in ("", step.name) else [self.of(value)]
            for value in variants.values()
        ]
        folded = fold(pipes, [{axis: grid.axes[axis].label_in(cell) for axis in step.own_axes} for cell in variants])
        return folded if isinstance(folded, list) else [folded]

    def grid(self, grid: Grid) -> dict[str, Any]:
        if not grid.axes:
            return {}
        combines = len(grid.axes) == 1 or any(len(cell.choices) > 1 for cell in grid.cells)
        design = "full" if combines else "one_at_a_time"
        excluded = sorted(map(label_of, set(_spanned(grid, design).cells) - set(grid.cells)))
        axes = {name: list(axis.options) for name, axis in grid.axes.items()}
        return {"axes": axes, "design": design, "excluded": self.of(tuple(excluded))}

    def settings(self, spec: Spec, without: Collection[str] = ()) -> dict[str, Any]:
        values = ((p, getattr(spec, p.attribute)) for p in parameters(type(spec)) if p.name not in without)
        return {p.name: self.of(value) for p, value in values if not self._is_later_default(spec, p, value)}

    def of(self, value: Any) -> Any:
        match value:
            case float() if not value.is_integer():
                # The last digits of `10^x` differ between systems.
                return plain(float(f"{value:.{_DIGITS}g}"), str)
            case str() | int() | float() | None | Expr() | Syntax() | UnreadFormula():
                return plain(value, str)
            case Spec() if value.origin.step:
                return {STEP: value.origin.step}
            case Spec():
                calls = self._pipe(value)
                return calls if len(calls) > 1 else calls[0]
            case Named() if value.name:
                name = f"`{value.name}`" if value.name in (STEP, FILE, LIST) else quote_name(value.name)
                return {name: self.of(value.value)}
            case Named():
                return self.of(value.value)
            case DataPath():
                parts = {FILE: value.path, "package": value.package, "url": value.url}
                return {name: part for name, part in parts.items() if part}
            case Vector():
                return self._list(value.items if value.names else value.values)
            case tuple() | list():
                return self._list(tuple(value))
            case frozenset():
                return self._list(tuple(sorted(value)))
            case dict():
                return {name: self.of(part) for name, part in value.items()}
        return self.of({field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.compare})

    def _pipe(self, spec: Spec) -> list[Any]:
        calls: list[Any] = []
        while True:
            name, first = next(iter(spec.arguments().items()), ("", None))
            is_piped = isinstance(first, Node) and not first.origin.step
            calls.insert(0, {f"{spec.verb}()": self.settings(spec, [name] if is_piped else [])})
            if not is_piped:
                return calls
            spec = spec.inputs[0]

    def _list(self, items: tuple[Any, ...]) -> Any:
        values = (item.value if isinstance(item, Named) else item for item in items)
        if len(items) <= _LONGEST_LIST_IN_PLACE or not (types := set(map(type, values))) <= _SCALARS:
            return [self.of(item) for item in items]
        # Each cell of a wide grid would otherwise write out and hash the same stop list.
        key = (items, frozenset(types))
        if key not in self._references:
            listed = [self.of(item) for item in items]
            self.lists[digest := sha256_of(listed)] = listed
            self._references[key] = {LIST: digest, "length": len(listed)}
        return self._references[key]

    def _is_later_default(self, spec: Spec, parameter: Parameter, value: object) -> bool:
        if parameter.name in self.known.get(spec.verb, [parameter.name]):
            return False
        if parameter.name == DOTS:
            return not value
        if parameter.name not in spec.origin.written:
            return True
        return parameter.default is not None and canonical(self.of(value)) == canonical(self.of(_default(parameter)))


@cache
def _default(parameter: Parameter) -> object:
    if parameter.default == "NULL":
        return None
    scope = Scope(Program({}, {}, {}), PRIMARY)
    return parameter.kind.resolve(parse_declared(str(parameter.default)), scope, parameter.name)


def _spanned(grid: Grid, design: str | None) -> Grid:
    return span_grid(list(grid.axes.values()), design == "full", lambda labels: False, Span())
