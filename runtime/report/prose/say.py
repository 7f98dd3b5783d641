"""`say()` puts one verb into words.

It yields two sorts of text. An action starts in lower case and has neither subject nor full stop ("keep the rows
where ..."), so that it can take any tense. Anything else is a whole sentence in the timeless present.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import singledispatch

from ....dsl.spec import Node, Spec, plain
from .words import code, series


@dataclass
class Telling:
    """`step` is the one being told. `told` has the step under which each setting was first described."""

    step: str = ""
    told: dict[object, str] = field(default_factory=dict)

    def name(self, node: Node, otherwise: str = "these rows") -> str:
        """A node by its step's name, or `otherwise` if it was written in place, and so has just been described."""
        return code(node.origin.step) if node.origin.step else otherwise

    def within(self, table: Node) -> str:
        return f" in {code(table.origin.step)}" if table.origin.step else ""

    def earlier(self, setting: object) -> str:
        """The step that has described this setting already, or an empty string the first time."""
        first = self.told.get(setting)
        self.told.setdefault(setting, self.step)
        return "" if first is None else "above" if first == self.step else f"for {code(first)}"


@singledispatch
def say(spec: Spec, telling: Telling) -> Iterator[str]:
    """A verb with no words of its own is given as the call that it is."""

    def refer(given: Spec) -> str:
        return given.origin.step or f"{given.verb}()"

    settings = [
        f"{code(name)} set to {code(_flat(plain(value, refer)))}"
        for name, value in spec.arguments().items()
        if value is not None and value != () and not (isinstance(value, Node) and not value.origin.step)
    ]
    yield f"apply {code(spec.verb + '()')}" + f", with {series(settings)}" * bool(settings)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_flat(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return str(value).upper() if isinstance(value, bool) else str(value)
