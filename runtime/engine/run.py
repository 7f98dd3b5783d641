"""One run of a plan. A verb's function asks it for its inputs, and each is computed once."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ...dsl.grid import PRIMARY
from ...dsl.plan import Plan, Step
from ...dsl.seal import seal_of
from ...dsl.shape import ColumnError
from ...dsl.spec import Node, Spec, TableNode, digest_of
from ..errors import DataError, RunError
from ..outcome import SHOWN_WHOLE_ROWS, Exhibit, Figure, Outcome
from .functions import runs
from .inputs import AbsentFile
from .site import Site
from .store import Missing
from .workers import Stopped

if TYPE_CHECKING:
    import numpy as np

    from ..data.table import Table, Workspace

T = TypeVar("T")

_WITHHELD = "A draft withholds the rows and values concerned; `--unblind` shows them."


class Run:
    """`sealed` is true for a draft. `exploratory` names the steps that were added after registration."""

    def __init__(self, plan: Plan, site: Site, sealed: bool, exploratory: frozenset[str] = frozenset()) -> None:
        self.plan = plan
        self.site = site
        self.sealed = sealed
        self.exploratory = exploratory
        self.seal = seal_of(plan)
        self.seed = plan.study.seed
        self.files = site.files
        # For work within a step, such as folds. It stays on this machine, so it takes any function.
        self.map = site.threads.map
        self._keys: dict[Node, str] = {}
        self._group_keys: dict[str, str] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._failures: dict[str, DataError] = {}

    @property
    def workspace(self) -> Workspace:
        return self.site.workspace

    def value(self, node: Node) -> Any:
        """What a node computed. It is shared, so it must not be changed. Raises DataError if the node failed."""
        return self._part(node, "value")

    def table(self, node: TableNode) -> Table:
        return cast("Table", self.value(node))

    def report(self, node: Node) -> Outcome:
        """A node's figures, notes and exhibits, without loading its value."""
        return cast(Outcome, self._part(node, "report"))

    def shared(self, purpose: str, inputs: object, compute: Callable[[], T]) -> T:
        """Work that several nodes need, done once and cached. `inputs` holds every node and setting that it uses."""
        key = digest_of([purpose, inputs, self._environment], self._key_of_spec)
        return cast(T, self._once(key, "value", lambda: {"value": compute()}))

    def reading(self, node: Node, function: Callable[[Any, Run], T]) -> T:
        """Calls the node's function. What it makes of a file that changed meanwhile, even an error, is dropped."""
        try:
            return function(node, self)
        finally:
            for path in node.files():
                try:
                    self.files.check_unchanged(path)
                except DataError as error:
                    raise RunError(error.cause, error.hint) from None

    def random(self, *purpose: str | int) -> np.random.Generator:
        """A stream that follows from the study's seed and from `purpose` alone."""
        import numpy as np

        return np.random.default_rng([self.seed, int(digest_of(purpose)[:16], 16)])

    def is_sealed(self, node: Node) -> bool:
        """Whether this run will show nothing of the node, because a hypothesis seals it."""
        return self.sealed and node in self.seal.hidden

    @cached_property
    def waiting(self) -> frozenset[Node]:
        """The nodes that need `pending` data that are absent. Working this out finds and hashes every file."""
        waiting: set[Node] = set()
        waiting_groups: set[str] = set()
        for node in (node for node in self.plan.nodes if node.files()):
            with self.blaming(node):
                for path in node.files():
                    try:
                        self.files.digests(path)
                    except AbsentFile:
                        if not node.may_wait():
                            raise
                        waiting.add(node)
        # A group can come to wait through a member that is later in the study.
        known = 0
        while len(waiting) > known:
            known = len(waiting)
            for node in self.plan.nodes:
                group = self._group_name(node)
                if not waiting.isdisjoint(node.inputs) or (group and group in waiting_groups):
                    waiting.add(node)
                    waiting_groups.add(group)
        return frozenset(waiting)

    def key(self, node: Node) -> str:
        """Covers the node's settings and inputs, its files' contents, the seed, the code, and whether it is sealed."""
        if node not in self._keys:
            sealed = self.sealed and (node in self.seal.holdouts or node in self.seal.hidden)
            files = [self.files.digests(path) for path in node.files()]
            inputs = self._group_key(node) if self._group_name(node) else [self.key(given) for given in node.inputs]
            self._keys[node] = digest_of([node.digest, inputs, files, sealed, self._environment])
        return self._keys[node]

    @contextmanager
    def blaming(self, node: Node) -> Iterator[None]:
        """Gives whatever goes wrong within it a place in the study, and keeps sealed rows out of it."""
        try:
            yield
        except (KeyboardInterrupt, Stopped):
            raise
        except BaseException as raised:
            error = _as_data_error(raised)
            if not error.is_placed:
                error.span, error.is_placed = error.span or node.span_of(), True
                if error.evidence and self.sealed and (self.seal.silences(node) or node in self.seal.holdouts):
                    error.evidence = _WITHHELD
            if error is raised:
                raise
            raise error from raised

    @cached_property
    def _environment(self) -> str:
        return f"{self.seed} {self.site.code}"

    def _key_of_spec(self, spec: Spec) -> object:
        return self.key(spec) if isinstance(spec, Node) else [spec.digest, [self.key(node) for node in spec.inputs]]

    def _group_name(self, node: Node) -> str:
        """Nodes that are run together share a name. A step added since registration never joins registered ones."""
        step = node.origin.step
        return {"grid": f"step {step}", "study": f"verb {node.verb} {step in self.exploratory}"}.get(node.reach, "")

    def _group(self, node: Node) -> list[Step]:
        named = ((step, step.nodes[PRIMARY]) for step in self.plan.steps.values() if step.nodes)
        name = self._group_name(node)
        return [step for step, own in named if own.origin.step == step.name and self._group_name(own) == name]

    def _group_key(self, node: Node) -> str:
        name = self._group_name(node)
        if name not in self._group_keys:
            members = [member for step in self._group(node) for member in step.nodes.values()]
            settings = [self.plan.study.adjust, self.plan.grid.cells, self.exploratory, self.is_sealed(node)]
            labels = {axis.name: list(axis.options) for axis in self.plan.grid.axes.values()}
            parts = [[member.digest, [self.key(given) for given in member.inputs]] for member in members]
            self._group_keys[name] = digest_of([parts, settings, labels])
        return self._group_keys[name]

    def _part(self, node: Node, part: str) -> Any:
        return self._once(self.key(node), part, lambda: self._compute(node))

    def _once(self, key: str, part: str, compute: Callable[[], dict[str, Any]]) -> Any:
        store = self.site.store
        with self._locks.setdefault(key, threading.Lock()):
            with suppress(Missing):
                return store.get(f"{key}.{part}")
            if key in self._failures:
                raise self._failures[key].with_traceback(None)
            try:
                parts = compute()
            except DataError as error:
                # Shared work has no place of its own, so each node that needs it gets its own error.
                if error.is_placed:
                    self._failures[key] = error
                if isinstance(error, RunError):
                    raise
                # The run goes on, and a traceback would keep all that the failed cell had made.
                error.__context__ = None
                raise error.with_traceback(None) from None
            for name, value in parts.items():
                store.put(f"{key}.{name}", value)
            return parts[part]

    def _compute(self, node: Node) -> dict[str, Any]:
        with self.blaming(node):
            outcome = self._from_group(node) if self._group_name(node) else self.reading(node, runs.of(node))
            if self.sealed and node in self.seal.holdouts:
                outcome = Outcome(outcome.value.take(~outcome.value.held_out()))
            if isinstance(node, TableNode):
                outcome = _with_row_count(outcome)
        return {"value": outcome.value, "report": replace(outcome, value=None)}

    def _from_group(self, node: Node) -> Outcome:
        steps = self._group(node)
        outcomes = self.shared("group", self._group_key(node), lambda: runs.of(node)(steps, self))
        return cast(Outcome, outcomes.get((node.origin.step, node.origin.cell), Outcome()))


def _with_row_count(outcome: Outcome) -> Outcome:
    table: Table = outcome.value
    shown = [Exhibit.of("table", table.select())] if table.height <= SHOWN_WHOLE_ROWS else []
    figures = [Figure("rows", table.height), *outcome.figures]
    return replace(outcome, figures=figures, exhibits=[*outcome.exhibits, *shown])


def _as_data_error(raised: BaseException) -> DataError:
    if isinstance(raised, DataError):
        return raised
    if isinstance(raised, ColumnError):
        return RunError(raised.cause, raised.hint, span=raised.span)
    if isinstance(raised, OSError):
        return RunError.from_system(raised)
    if isinstance(raised, MemoryError):
        return RunError("the machine ran out of memory", "use fewer `--jobs`, or a smaller vocabulary")
    if os.environ.get("TEXTSPEC_DEBUG"):
        raise raised
    hint = "please report it; setting TEXTSPEC_DEBUG=1 shows where it arose"
    return RunError("this is a fault in textspec, not in your study", hint, f"{type(raised).__name__}: {raised}"[:1000])
