"""The dictionary formats that are read line by line: LIWC's .dic and WordStat's .cat."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...errors import DataError

MAX_KEY_DEPTH = 50

_LIWC_HINT = "between the two % lines, write a number and a name on each line; below them, an entry and its numbers"
_LIWC_CATEGORY = re.compile(r"([0-9]{1,9})\s+(\S.*)")
_LIWC_NUMBER = re.compile(r"[0-9]{1,9}")
# LIWC 2007 writes `like (02 134)125/464` and `kind <of>131/125` for categories that depend on the neighbouring word.
_LIWC_CONDITION = re.compile(r"[)>][0-9]+/[0-9]")
_WORDSTAT_HINT = "indent each entry under its category with tabs, and end it with its weight: WORD (1)"


class Entry(NamedTuple):
    """`key` runs from the outermost key inward, and is empty in a file that names none."""

    term: str
    key: tuple[str, ...]
    weight: float = 1.0


@dataclass
class Parsed:
    """`keys` gives the order of the keys, and those without entries."""

    entries: list[Entry] = field(default_factory=list)
    keys: list[tuple[str, ...]] = field(default_factory=list)


def malformed(path: Path, number: int, line: str, problem: str, hint: str) -> DataError:
    return DataError(f"a line of {path.name} {problem}", hint, f"Line {number:,}: {line.strip()[:100]}")


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip())


def as_weight(text: str) -> float | None:
    """The finite number that this spells, with a decimal point or comma."""
    try:
        weight = float(text.replace("−", "-").replace(",", ".").replace("_", " "))
    except ValueError:
        return None
    return weight if math.isfinite(weight) else None


def parse_liwc(text: str, path: Path) -> Parsed:
    categories: dict[int, tuple[str, ...]] = {}
    parsed = Parsed()
    marks = 0
    for number, line in filled_lines(text):
        if marks < 2 and line.strip() == "%":
            marks += 1
        elif marks == 0:
            raise malformed(path, number, line, "comes before the % that opens a LIWC dictionary", _LIWC_HINT)
        elif marks == 1:
            category = _LIWC_CATEGORY.fullmatch(line.strip())
            if not category or int(category[1]) in categories:
                raise malformed(path, number, line, "is not a category with a number of its own", _LIWC_HINT)
            # LIWC 2015 adds a description: `posemo (Positive Emotions)`.
            categories[int(category[1])] = (category[2].partition(" (")[0].strip(),)
        else:
            parsed.entries += _liwc_entries(line, number, categories, path)
    parsed.keys += categories.values()
    return parsed


def _liwc_entries(line: str, number: int, categories: dict[int, tuple[str, ...]], path: Path) -> list[Entry]:
    if _LIWC_CONDITION.search(line):
        hint = "rules that depend on the neighbouring word are not supported; write the phrase as an entry of its own"
        raise malformed(path, number, line, "has a conditional category", hint)
    term, tab, rest = line.strip().partition("\t")
    codes = rest.replace(",", " ").split()
    if not tab:
        # With spaces alone, the entry ends where the numbers begin.
        words = term.split()
        length = next((n for n in range(len(words), 1, -1) if not _LIWC_NUMBER.fullmatch(words[n - 1])), 1)
        term, codes = " ".join(words[:length]), words[length:]
    if not codes or not all(_LIWC_NUMBER.fullmatch(code) and int(code) in categories for code in codes):
        raise malformed(path, number, line, "lacks a category, or has one that is not listed at the top", _LIWC_HINT)
    return [Entry(term.strip(), categories[int(code)]) for code in codes]


def parse_wordstat(text: str, path: Path) -> Parsed:
    leaves = list(_wordstat_leaves(text, path))
    weighted = {key for key, _, weight in leaves if weight is not None}
    parsed = Parsed()
    for key, name, weight in leaves:
        # A line with no weight is a category without entries, unless it stands among entries or no line has a weight.
        if key and (key in weighted or not weighted):
            parsed.entries.append(Entry(name.replace("_", " ").strip() or name, key, 1.0 if weight is None else weight))
            parsed.keys.append(key)
        else:
            parsed.keys.append((*key, name))
    return parsed


def _wordstat_leaves(text: str, path: Path) -> Iterator[tuple[tuple[str, ...], str, float | None]]:
    """The categories above, the name and the weight of each line that has no others indented under it."""
    lines = [(number, line, _indent(line)) for number, line in filled_lines(text)]
    parents: list[tuple[int, str]] = []
    for position, (number, line, indent) in enumerate(lines):
        while parents and parents[-1][0] >= indent:
            parents.pop()
        name, weight = _split_weight(line, number, path)
        if position + 1 < len(lines) and lines[position + 1][2] > indent:
            if weight is not None or len(parents) >= MAX_KEY_DEPTH:
                below, too_deep, _ = lines[position + 1]
                raise malformed(path, below, too_deep, "is indented under an entry, or too deeply", _WORDSTAT_HINT)
            parents.append((indent, name))
        elif weight is not None and not parents:
            raise malformed(path, number, line, "is an entry under no category", _WORDSTAT_HINT)
        elif name.startswith("@") and "[" in name:
            raise malformed(path, number, line, "is a proximity rule", "remove it, and see `near` in `score()`")
        else:
            yield tuple(parent for _, parent in parents), name, weight


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _split_weight(line: str, number: int, path: Path) -> tuple[str, float | None]:
    name, bracket, rest = line.strip().rpartition("(")
    if not bracket:
        return rest, None
    weight = as_weight(rest[:-1]) if rest.endswith(")") else None
    if weight is not None and name:
        return name.strip(), weight
    if rest.endswith(")") and rest[0].isalpha():
        return line.strip(), None
    raise malformed(path, number, line, "has no number between its brackets", _WORDSTAT_HINT)
