"""Dictionaries from the files that their authors publish."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ....dsl.diagnostics import did_you_mean, listing
from ....dsl.word_lists import UNNAMED_KEY
from ...data.files.decoding import decode
from ...data.files.source import reading_as
from ...errors import DataError
from .dictionary import Dictionary
from .read_lines import Entry, Parsed, parse_liwc, parse_wordstat
from .read_tables import parse_text_table, parse_workbook
from .read_yaml import parse_yaml

# The Loughran-McDonald master file, the largest in common use, has 9 MB.
MAX_DICTIONARY_BYTES = 200_000_000

_PARSERS: dict[str, Callable[[str, Path], Parsed]] = {
    ".dic": parse_liwc,
    ".cat": parse_wordstat,
    ".yml": parse_yaml,
    ".yaml": parse_yaml,
    ".json": parse_yaml,
}


def read_dictionary(
    paths: Sequence[Path], names: Sequence[str] = (), keys: Sequence[str] | None = None, encoding: str = "utf-8"
) -> Dictionary:
    """One dictionary from these files.

    A file's name in `names`, unless empty, becomes the parent of its keys. Each of `keys` takes in its children.
    """
    entries: list[Entry] = []
    declared: list[tuple[str, ...]] = []
    for path, name in zip(paths, names or [""] * len(paths), strict=True):
        parsed = _parse(path, encoding)
        if not parsed.entries:
            raise DataError(f"{path.name} has no dictionary entries", "check that it is the right file")
        # Word lists that are given together must not melt into one key.
        has_no_keys = not any(entry.key for entry in parsed.entries)
        parent = name or (has_no_keys and (path.stem if len(paths) > 1 else UNNAMED_KEY))
        prefix = (parent,) if parent else ()
        entries += [entry._replace(key=prefix + entry.key) for entry in parsed.entries]
        declared += [prefix + key for key in parsed.keys]
    rows = [(entry.term, _key_name(entry.key), entry.weight) for entry in entries]
    every_key = list(dict.fromkeys([*map(_key_name, dict.fromkeys(declared)), *(key for _, key, _ in rows)]))
    if keys:
        wanted = list(dict.fromkeys(key.lower() for key in keys))
        rows = [row for key in wanted for row in _under(key, rows, every_key)]
    return Dictionary.of(rows, wanted if keys else every_key)


def _parse(path: Path, encoding: str) -> Parsed:
    with reading_as("a dictionary", path):
        if path.stat().st_size > MAX_DICTIONARY_BYTES:
            raise DataError(f"{path.name} is over {MAX_DICTIONARY_BYTES:,} bytes", "check that it is a dictionary")
        ending = path.suffix.lower()
        if ending == ".xlsx":
            return parse_workbook(path)
        return _PARSERS.get(ending, parse_text_table)(decode(path.read_bytes(), path, encoding), path)


def _key_name(key: tuple[str, ...]) -> str:
    return ".".join(key).lower()


def _under(parent: str, rows: list[tuple[str, str, float]], every_key: list[str]) -> list[tuple[str, str, float]]:
    children = {key for key in every_key if key == parent or key.startswith(parent + ".")}
    if not children:
        parents = (key.rsplit(".", depth)[0] for key in every_key for depth in range(key.count(".") + 1))
        hint = did_you_mean(parent, parents, f"its keys are {listing(every_key, 40)}")
        raise DataError(f"the dictionary has no key `{parent}`", hint)
    return [(term, parent, weight) for term, key, weight in rows if key in children]
