"""Says in a few words how two settings of a written-out plan differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...dsl.syntax import scalar_text
from ...dsl.variation import AXIS, canonical
from ...dsl.written import FILE, LIST, STEP, Written, marked
from ..report.prose.words import code

_MOST_WORDS = 200
_LONGEST_VALUE = 400
_SHORT_LIST = 8
# Without quotes, these would read as something else.
_NO_TEXT = re.compile(r"[-\d.]*|TRUE|FALSE|NULL|NA")


@dataclass(frozen=True)
class Wording:
    old: Written
    new: Written

    def step(self, name: str) -> str:
        """What a new step is."""
        kind = "hypothesis" if self.new.verb_of(name) == "hypothesis" else "step"
        calls = self.new.steps[name]
        return f"{kind}, {_value(calls[0]) if len(calls) == 1 else code(_cut(' |> '.join(map(_text, calls))))}"

    def differences(self, old: Any, new: Any, place: str = "") -> Iterator[str]:
        """At least one phrase, unless the two are equal."""
        if canonical(old) != canonical(new):
            phrases = list(self._phrases(self.old.expanded(old), self.new.expanded(new), place))
            yield from phrases or [_at(place, "has changed")]

    def _phrases(self, old: Any, new: Any, place: str) -> Iterator[str]:
        if isinstance(old, list) and isinstance(new, list) and not _are_few(old, new):
            yield from self.list_differences(old, new, place)
        elif _are_alike(old, new):
            for key in dict.fromkeys([*new, *old]):
                yield from self._under(key, old, new, place)
        else:
            yield _at(place, f"{_value(old)} → {_value(new)}")

    def list_differences(self, old: list[Any], new: list[Any], place: str) -> Iterator[str]:
        removed, added = _beyond(old, new), _beyond(new, old)
        if not removed and not added and canonical(old) != canonical(new):
            yield _at(place, "in another order")
        replacing: dict[str, list[int]] = {}
        for position, item in enumerate(added):
            replacing.setdefault(_name_of(item), []).append(position)
        dropped, paired = [], set()
        for item in removed:
            if _name_of(item) and replacing.get(_name_of(item)):
                paired.add(position := replacing[_name_of(item)].pop(0))
                # In a pipe, say which verb is meant.
                verb = _name_of(item) if not place and len(new) > 1 and _is_call(item) else ""
                yield from self.differences(item, added[position], place or verb)
            else:
                dropped.append(item)
        gained = [item for position, item in enumerate(added) if position not in paired]
        if len(gained) == len(dropped) == len(new) == 1:
            yield _at(place, f"{_value(dropped[0])} → {_value(gained[0])}")
            return
        moves = [f"{verb} {_values(items)}" for verb, items in (("adds", gained), ("removes", dropped)) if items]
        if moves:
            yield _at(place, " and ".join(moves))

    def _under(self, key: str, old: dict[str, Any], new: dict[str, Any], place: str) -> Iterator[str]:
        if key.startswith(AXIS) and isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            for option in dict.fromkeys([*new[key], *old[key]]):
                where = _at(place, f"where {code(key.removeprefix(AXIS) + '=' + option)}:")
                yield from self._present(option, old[key], new[key], where)
        else:
            # These are the plan's own scaffolding, and not the user's words.
            is_silent = key.endswith("()") or key == "..."
            yield from self._present(key, old, new, place if is_silent else _at(place, _word(key.strip("`"))))

    def _present(self, key: str, old: dict[str, Any], new: dict[str, Any], place: str) -> Iterator[str]:
        if key in old and key in new:
            yield from self.differences(old[key], new[key], place)
        else:
            yield _at(place, f"now {_value(new[key])}" if key in new else f"no longer {_value(old[key])}")


def _at(place: str, phrase: str) -> str:
    return f"{place} {phrase}" if place else phrase


def _is_call(tree: Any) -> bool:
    return _name_of(tree).endswith("()")


def _name_of(tree: Any) -> str:
    """A call's verb, an element's name, or the axis by which a setting varies."""
    is_named = isinstance(tree, dict) and len(tree) == 1 and not _is_reference(tree)
    return next(iter(tree)) if is_named else ""


def _is_reference(tree: Any) -> bool:
    return any(marked(tree, key) for key in (STEP, FILE, LIST))


def _are_alike(old: Any, new: Any) -> bool:
    if not isinstance(old, dict) or not isinstance(new, dict) or _is_reference(old) or _is_reference(new):
        return False
    # A call's settings may differ in an argument that a later release added.
    return old.keys() == new.keys() or not (_name_of(old) or _name_of(new))


def _are_few(old: list[Any], new: list[Any]) -> bool:
    """A few numbers read best whole: ngrams 1 → c(1, 2)."""
    return max(len(old), len(new)) <= _SHORT_LIST and all(isinstance(item, int | float) for item in (*old, *new))


def _beyond(items: list[Any], others: list[Any]) -> list[Any]:
    available, extra = Counter(map(canonical, others)), []
    for item in items:
        available[text := canonical(item)] -= 1
        if available[text] < 0:
            extra.append(item)
    return extra


def _values(items: list[Any]) -> str:
    shown = ", ".join(code(_cut(_text(item))) for item in items[:_MOST_WORDS])
    return shown + (f" and {len(items) - _MOST_WORDS:,} more" if len(items) > _MOST_WORDS else "")


def _value(tree: Any) -> str:
    text = _cut(_text(tree))
    return code(text) if marked(tree, STEP) else _word(text)


def _word(text: str) -> str:
    return text if re.fullmatch(r"-?[\d.]+(e-?\d+)?|\.?[A-Za-z0-9_]+", text) else code(text)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


def _text(tree: Any) -> str:
    """Much as a study would write it."""
    if isinstance(tree, str):
        is_plain = tree.isprintable() and tree == tree.strip() and not _NO_TEXT.fullmatch(tree)
        return tree if is_plain else scalar_text(tree)
    if isinstance(tree, list):
        return _text(tree[0]) if len(tree) == 1 else f"c({', '.join(map(_text, tree[:_LONGEST_VALUE]))})"
    if not isinstance(tree, dict):
        return "NULL" if tree is None else scalar_text(tree)
    if marked(tree, LIST):
        return f"a list of {tree.get('length')}"
    if _is_reference(tree):
        return " in ".join(map(_text, tree.values()))
    if tree.keys() == {"outcome", "terms", "fixed_effects"}:
        absorbed = f" | {_sum(tree['fixed_effects'])}" if tree["fixed_effects"] else ""
        return f"{_text(tree['outcome']) if tree['outcome'] else ''} ~ {_sum(tree['terms'])}{absorbed}".lstrip()
    if tree.keys() == {STEP, "name", "operator", "bound"}:
        return f"{_text(tree[STEP])}${_text(tree['name'])} {_text(tree['operator'])} {_text(tree['bound'])}"
    name = _name_of(tree)
    if name.endswith("()") or name.startswith(AXIS):
        return f"{name.removesuffix('()')}({_text(tree[name])})"
    given = {key: part for key, part in tree.items() if part is not None and part != []}
    return ", ".join(_dots(part) if key == "..." else f"{key} = {_text(part)}" for key, part in given.items())


def _sum(terms: Any) -> str:
    return " + ".join(map(_text, terms)) if isinstance(terms, list) else _text(terms)


def _dots(items: Any) -> str:
    return ", ".join(map(_text, items)) if isinstance(items, list) else _text(items)
