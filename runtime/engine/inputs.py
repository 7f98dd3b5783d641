"""The files that a study reads: where they are, and what they held when the run began."""

from __future__ import annotations

import glob
import hashlib
import importlib.util
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...dsl.diagnostics import did_you_mean
from ...dsl.spec import digest_of
from ...dsl.values import DataPath
from ..errors import DataError
from .store import Missing, Store

# Git converts the line ends of any other file, so those are hashed with CRLF as LF.
_BINARY_SUFFIXES = (".gz", ".xlsx", ".xls", ".parquet", ".pq", ".dta")
_BLOCK_BYTES = 1 << 20
# A file can change again within one tick of its clock, so a fresh time stamp proves nothing.
_SETTLED_NANOSECONDS = 3 * 10**9


class AbsentFile(DataError):
    pass


@dataclass(frozen=True)
class Found:
    """The files of one path or glob. Each name is relative to `root`, with `/`, and they are sorted."""

    root: Path
    names: tuple[str, ...]

    @property
    def paths(self) -> list[Path]:
        return [self.root / name for name in self.names]

    def stamps(self) -> list[tuple[int, int, int, int]]:
        stats = (os.stat(os.path.join(self.root, name)) for name in self.names)
        return [(stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino) for stat in stats]


class DataFiles:
    def __init__(self, folder: Path, store: Store) -> None:
        self.folder = folder
        self._store = store
        self._found: dict[DataPath, Found] = {}
        self._stamps: dict[DataPath, list[tuple[int, int, int, int]]] = {}
        self._digests: dict[DataPath, dict[str, str]] = {}

    def find(self, path: DataPath) -> Found:
        """Raises AbsentFile if nothing is there. A `download()` is fetched here."""
        if path not in self._found:
            root = _package_folder(path.package) if path.package else self.folder
            if path.url and not (root / path.path).exists():
                from ..data.files.download import download

                download(path.url, root, path.path)
            self._found[path] = Found(root, _names(root, path.path.replace("\\", "/")))
        return self._found[path]

    def digests(self, path: DataPath) -> dict[str, str]:
        """The SHA-256 of each of its files, by name."""
        if path not in self._digests:
            found = self.find(path)
            self._stamps[path] = stamps = found.stamps()
            key = digest_of(f"{found} {found.root.resolve()} {stamps}") + ".files"
            try:
                digests: str = self._store.get(key)
            except Missing:
                settled = time.time_ns() - _SETTLED_NANOSECONDS
                digests = " ".join(file_digest(os.path.join(found.root, name)) for name in found.names)
                if all(max(stamp[:2]) < settled for stamp in stamps) and found.stamps() == stamps:
                    self._store.put(key, digests)
            self._digests[path] = dict(zip(found.names, digests.split(), strict=True))
        return self._digests[path]

    def pinned(self) -> dict[DataPath, dict[str, str]]:
        """The digests of all the files that the run has."""
        return dict(self._digests)

    def check_unchanged(self, path: DataPath) -> None:
        with suppress(FileNotFoundError):
            if self._found[path].stamps() == self._stamps[path]:
                return
        raise DataError(f"`{path}` changed while the study was running", "run it again, once the file is saved")


def file_digest(path: str) -> str:
    is_text = not path.lower().endswith(_BINARY_SUFFIXES)
    hasher, carried = hashlib.sha256(), b""
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_BLOCK_BYTES):
            if is_text and (carried or b"\r" in block):
                block = (carried + block).replace(b"\r\n", b"\n")
                # A CR that ends a block may meet its LF in the next.
                block, carried = (block[:-1], b"\r") if block.endswith(b"\r") else (block, b"")
            hasher.update(block)
    hasher.update(carried)
    return hasher.hexdigest()


def _package_folder(package: str) -> Path:
    # Looking up `a.b` would import `a`, and so run its code.
    found = importlib.util.find_spec(package) if package.isidentifier() else None
    if found is None or not found.submodule_search_locations:
        raise DataError(f"the Python package `{package}` is not installed", "install it beside textspec, with pip")
    return Path(next(iter(found.submodule_search_locations)))


def _names(root: Path, pattern: str) -> tuple[str, ...]:
    if (root / pattern).is_file():
        return (pattern,)
    wanted = f"{glob.escape(pattern.rstrip('/'))}/**" if (root / pattern).is_dir() else pattern
    matches = (name.replace(os.sep, "/") for name in glob.iglob(wanted, root_dir=root, recursive=True))
    names = sorted(name for name in matches if os.path.isfile(os.path.join(root, name)))
    if not names:
        folder = (root / pattern).parent
        neighbours = os.listdir(folder) if folder.is_dir() else []
        hint = did_you_mean(Path(pattern).name, neighbours, f"paths start from `{root}`; `--data` sets another folder")
        raise AbsentFile(f"there is no file `{pattern}`", hint)
    return tuple(names)
