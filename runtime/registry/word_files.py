"""The words that came into a dictionary's file, or left it, where the earlier file can still be had."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...dsl.plan import Plan
from ...dsl.spec import Node
from ...dsl.verbs.sources import stays_inside
from ...dsl.word_lists import DictionaryNode
from ...dsl.written import Written
from ..engine.inputs import file_digest
from ..engine.run import Run
from ..engine.site import Resources, Site
from ..errors import DataError
from ..report.prose.words import code
from . import git
from .difference import Change
from .lock import Lock
from .wording import Wording

# Given a path as the study writes it, saves what the file held before at the given place, or returns False.
Earlier = Callable[[str, Path], bool]


def with_words(changes: list[Change], plan: Plan, folder: Path, earlier: Earlier) -> list[Change]:
    """After each change to a dictionary's file comes one that lists its entries."""
    readers = [node for node in plan.nodes if isinstance(node, DictionaryNode) and node.files()]
    told: list[Change] = []
    for change in changes:
        told.append(change)
        for node in [node for node in readers if change.subject in map(str, node.files()) and not change.is_addition]:
            readers.remove(node)
            with suppress(DataError, OSError):
                if phrases := list(_differences(plan, node, folder, earlier)):
                    told.append(Change(f"{code(node.origin.step or change.subject)}: {'; '.join(phrases)}"))
    return list(dict.fromkeys(told))


def saved_from(contents: Callable[[str], Iterable[bytes | None]], lock: Lock | None = None) -> Earlier:
    """The first of a path's earlier contents; given a lock, the first that it pinned."""

    def save(path: str, place: Path) -> bool:
        for content in (content for content in contents(path) if content is not None):
            place.write_bytes(content)
            if lock is None or lock.data.get(path) == file_digest(str(place)):
                return True
        return False

    return save


def as_registered(lock: Lock, folder: Path) -> Earlier:
    """The lock has only a hash, but git may have the file."""

    def contents(path: str) -> Iterator[bytes | None]:
        yield (folder / path).read_bytes()
        yield from (git.content_at(commit, folder / path) for commit in git.commits_of(folder / path))

    return saved_from(contents, lock)


def _differences(plan: Plan, node: Node, folder: Path, earlier: Earlier) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="textspec-") as scratch:
        for path in node.files():
            if path.package or not stays_inside(path.path):
                return
            (place := Path(scratch, path.path)).parent.mkdir(parents=True, exist_ok=True)
            if not (folder / path.path).is_file() or not earlier(path.path, place):
                return
        old, new = _entries(plan, node, Path(scratch)), _entries(plan, node, folder)
    no_lists = Written({}, {}, {}, {})
    for key in dict.fromkeys([*new, *old]):
        yield from Wording(no_lists, no_lists).list_differences(old.get(key, []), new.get(key, []), code(key))


def _entries(plan: Plan, node: Node, folder: Path) -> dict[str, list[Any]]:
    dictionary = Run(plan, Site(folder, Resources(cache=False)), sealed=True).value(node)
    by_key: dict[str, list[Any]] = {}
    for entry in dictionary.entries.sort("term").iter_rows(named=True):
        by_key.setdefault(entry["key"], []).append(
            entry["term"] if entry["weight"] == 1 else {entry["term"]: entry["weight"]}
        )
    return by_key
