"""The YAML of locks and ledgers. They may come from anyone, so they are read as plain data of bounded size."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, is_typeddict

import yaml

from ...dsl import limits
from ..errors import RunError

T = TypeVar("T")

FORMAT = 1
MOST_BYTES = 200_000_000
# A call within a call takes up to four levels.
_DEEPEST = 4 * limits.NESTING + 20
_TOP_LEVEL_KEY = re.compile(r"^(?=[a-z][a-z0-9_]*:)", re.MULTILINE)


class Damaged(RunError):
    """A lock or an entry that textspec did not write this way."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "restore it from version control; `textspec verify` lists all that is wrong")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class Line(list[Any]):
    """A list that is written along the line, whatever it holds."""


class Block(str):
    """A text that is written line for line."""


def _represent_list(dumper: Any, items: list[Any]) -> Any:
    is_flat = isinstance(items, Line) or not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_flat)


def _represent_text(dumper: Any, text: str) -> Any:
    # Only double quotes escape what an editor or git might take for a line end.
    style = "|" if isinstance(text, Block) else None if text.isprintable() else '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style=style)


_Dumper.add_representer(list, _represent_list)
_Dumper.add_representer(Line, _represent_list)
_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(Block, _represent_text)


def dump(fields: Mapping[str, Any]) -> str:
    return yaml.dump(dict(fields), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=116)


def sha256_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_text(path: Path, until: tuple[str, ...] = ()) -> str:
    """With CRLF as LF. It stops before the first line that starts with one of `until`."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise Damaged(f"`{path.name}` is not a plain file of under {MOST_BYTES // 10**6} MB")
    with path.open(encoding="utf-8", errors="replace") as file:
        if not until:
            return file.read()
        return "".join(takewhile(lambda line: not line.startswith(until), file))


class Document:
    """Each top-level field is parsed when it is asked for, so that a long one costs nothing until then."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    def field(self, key: str, shape: type[T], absent: T | None = None) -> T:
        """`shape` is a type such as `list[str]`, which the value is checked against."""
        if key not in self._sections and absent is not None:
            return absent
        try:
            value = _parsed(self._sections[key])[key]
            is_sound = fits(value, shape)
        except (yaml.YAMLError, ValueError, LookupError, TypeError, RecursionError):
            raise Damaged(f"`{self.name}` is damaged: its `{key}` cannot be read") from None
        if not is_sound:
            raise Damaged(f"`{self.name}` is damaged: its `{key}` is not as textspec writes it")
        return value  # type: ignore[no-any-return]

    def check_format(self) -> None:
        if (found := self.field("format", int)) != FORMAT:
            raise RunError(f"`{self.name}` has format {found}, and this release reads {FORMAT}", "upgrade textspec")

    @cached_property
    def _sections(self) -> dict[str, str]:
        return {section.partition(":")[0]: section for section in _TOP_LEVEL_KEY.split(self.text)}


# Most entries of one ledger share most of their fields.
@lru_cache(maxsize=256)
def _parsed(text: str) -> Any:
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST or getattr(event, "anchor", None) or getattr(event, "tag", None):
            raise ValueError("a tag, an alias or deep nesting")
    return yaml.load(text, Loader=yaml.CSafeLoader)


def fits(value: Any, shape: Any) -> bool:
    if isinstance(value, int) and abs(value) > 2**64:
        return False
    if shape is Any:
        return _is_plain(value)
    origin, parts = get_origin(shape), get_args(shape)
    if origin is list:
        return isinstance(value, list) and all(fits(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(type(k) is str and fits(v, parts[1]) for k, v in value.items())
    if is_typeddict(shape):
        fields = shape.__annotations__
        return isinstance(value, dict) and all(k in value and fits(value[k], kind) for k, kind in fields.items())
    return any(fits(value, part) for part in parts) if parts else isinstance(value, shape)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | dict):
        return fits(value, list[Any] if isinstance(value, list) else dict[str, Any])
    return isinstance(value, str | int | float | None)
