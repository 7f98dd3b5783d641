"""Which code is running."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import xxhash

from .. import dsl


def hash_files(paths: Iterable[Path]) -> str:
    hasher = xxhash.xxh3_64()
    for path in sorted(paths):
        hasher.update(path.read_bytes())
    return hasher.hexdigest()


@cache
def source_version() -> str:
    own = (path for folder in (Path(__file__).parent, Path(dsl.__file__).parent) for path in folder.rglob("*.*"))
    return hash_files(path for path in own if path.suffix != ".pyc" and path.is_file())


@cache
def code_version() -> str:
    """Changes with textspec's source and with any installed library, so that no cached result outlives its code."""
    installed = (name for folder in sys.path if os.access(folder, os.R_OK) for name in _listed(folder))
    libraries = sorted(name for name in installed if name.endswith(".dist-info"))
    return source_version() + xxhash.xxh3_64_hexdigest(repr([sys.version, libraries]).encode())


def _listed(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
