"""Ties each verb to its functions, which are in the module of `steps` named like the one that declares it.

A module is imported only when one of its verbs has to run.
"""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

from ...dsl.spec import Node

Function = TypeVar("Function", bound=Callable[..., Any])


class Role:
    """A decorator that names the verbs for which a function plays this role."""

    def __init__(self) -> None:
        self._functions: dict[type[Node], Callable[..., Any]] = {}

    def __call__(self, *verbs: type[Node]) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self._functions.update(dict.fromkeys(verbs, function))
            return function

        return register

    def has(self, node: Node) -> bool:
        importlib.import_module(f"..steps.{type(node).__module__.rpartition('.')[2]}", __package__)
        return type(node) in self._functions

    def of(self, node: Node) -> Callable[..., Any]:
        if not self.has(node):
            raise NotImplementedError(f"`{node.verb}` is declared, but has no function")
        return self._functions[type(node)]


# (node, run) -> Outcome. For a reach of "grid" or "study": (steps, run) -> {(step's name, cell): Outcome}.
# For an Output: (step, run, folder) -> notes.
runs = Role()
# (node, run) -> the names that only its files can tell, such as a header, at little cost.
peeks = Role()
# (node, run) -> a Polars frame: what `tidy()` gives, where that is not the step's rows of results.csv.
tidies = Role()
