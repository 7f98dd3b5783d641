"""Folds a step's settings in every cell into one tree, in which only what varies is listed by option."""

import json
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

# A setting that varies is written {"grid$stem": {"none": ..., "porter": ...}}.
AXIS = "grid$"

Labels = Sequence[Mapping[str, str]]


def canonical(tree: Any) -> str:
    """One text for equal trees. Python's own equality would take TRUE for 1."""
    return json.dumps(tree, sort_keys=True, separators=(",", ":"))


def fold(trees: Sequence[Any], labels: Labels) -> Any:
    """`labels` has each tree's option on each axis."""
    texts = [canonical(tree) for tree in trees]
    if len(set(texts)) == 1:
        return trees[0]
    axes = _deciding_axes(texts, labels)
    distinct = {
        tuple(cell[axis] for axis in axes): (tree, {axis: cell[axis] for axis in axes})
        for tree, cell in zip(trees, labels, strict=True)
    }
    trees, labels = zip(*distinct.values(), strict=True)
    if all(isinstance(tree, dict) and tree.keys() == trees[0].keys() for tree in trees):
        return {key: fold([tree[key] for tree in trees], labels) for key in trees[0]}
    if all(isinstance(tree, list) for tree in trees):
        has_parts = len(axes) > 1 or any(isinstance(item, dict) for item in trees[0])
        if has_parts and len(set(map(len, trees))) == 1:
            return [fold(items, labels) for items in zip(*trees, strict=True)]
        if len(axes) > 1 and (places := _in_places(trees)):
            return [fold(items, labels) for items in places]
    by_option: dict[str, list[int]] = {}
    for position, cell in enumerate(labels):
        by_option.setdefault(cell[axes[0]], []).append(position)
    return {
        AXIS + axes[0]: {
            option: fold([trees[i] for i in positions], [labels[i] for i in positions])
            for option, positions in by_option.items()
        }
    }


def _deciding_axes(texts: list[str], labels: Labels) -> list[str]:
    axes = sorted(labels[0])
    for axis in list(axes):
        others = [other for other in axes if other != axis]
        decided: dict[tuple[str, ...], str] = {}
        keys = (tuple(cell[other] for other in others) for cell in labels)
        if all(decided.setdefault(key, text) == text for key, text in zip(keys, texts, strict=True)):
            axes = others
    return axes


def _in_places(lists: Sequence[list[Any]]) -> list[list[Any]] | None:
    """Each item in each list, or None where it lacks it: ten optional controls are ten items, not 1,024 lists."""
    named = [{canonical(item): item for item in items} for items in lists]
    if any(len(names) < len(items) or None in items for names, items in zip(named, lists, strict=True)):
        return None
    order = TopologicalSorter[str](dict.fromkeys(sorted(set().union(*named)), ()))
    for before, after in sorted({pair for names in named for pair in pairwise(names)}):
        order.add(after, before)
    try:
        return [[names.get(name) for names in named] for name in order.static_order()]
    except CycleError:
        return None
