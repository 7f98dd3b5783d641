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
def code_version() -> str:
    """Changes with textspec's source and with any installed library, so that no cached result outlives its code."""
    own = (path for folder in (Path(__file__).parent, Path(dsl.__file__).parent) for path in folder.rglob("*.*"))
    installed = (name for folder in sys.path if os.path.isdir(folder) for name in os.listdir(folder))
    libraries = sorted(name for name in installed if name.endswith(".dist-info"))
    sources = hash_files(path for path in own if path.suffix != ".pyc" and path.is_file())
    return sources + xxhash.xxh3_64_hexdigest(repr([sys.version, libraries]).encode())
