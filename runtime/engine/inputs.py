"""The files that a study reads: where they are, and what they held when the run began."""

from __future__ import annotations

import glob
import hashlib
import importlib.util
import os
import posixpath
import re
import stat
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...dsl.diagnostics import did_you_mean
from ...dsl.values import DataPath
from ..data.files.chunks import file_chunks
from ..errors import DataError
from .store import Missing, Store

# Git converts the line ends of any other file, so those are hashed with CRLF as LF.
_BINARY_SUFFIXES = (".gz", ".xlsx", ".xlsm", ".parquet", ".pq", ".dta")
# A file can change again within one tick of its clock, so a fresh time stamp proves nothing.
_SETTLED_NANOSECONDS = 3 * 10**9
# Folders, and what Windows and Office leave in them.
_NO_DATA = re.compile(r"(?:^|/)(?:~\$[^/]*|Thumbs\.db|desktop\.ini|)$", re.IGNORECASE)
_ENDING = re.compile(r"\.[A-Za-z]+$")

# A file's times of change, its size and its place on the disk.
Stamp = tuple[int, int, int, int]


class AbsentFile(DataError):
    pass


@dataclass(frozen=True)
class Found:
    """The files of one path or glob, as they were when found. Each name is relative to `root`, with `/`, in order."""

    root: Path
    stamps: dict[str, Stamp]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.stamps)

    @property
    def paths(self) -> list[Path]:
        return [self.root / name for name in self.stamps]

    @property
    def locations(self) -> list[str]:
        """As `paths`, as text. Making a `Path` costs about as much as reading a small file."""
        return list(_locations(self.root, self.stamps))


class DataFiles:
    def __init__(self, folder: Path, store: Store) -> None:
        self.folder = folder
        self._store = store
        self._found: dict[DataPath, Found] = {}
        self._digests: dict[DataPath, dict[str, str]] = {}

    def find(self, path: DataPath) -> Found:
        """Raises AbsentFile if nothing is there. A `download()` is fetched here."""
        if path not in self._found:
            root = _package_folder(path.package) if path.package else self.folder
            if path.url and not (root / path.path).exists():
                from ..data.files.download import download

                download(path.url, root, path.path)
            self._found[path] = Found(root, _matches(root, path.path.replace("\\", "/")))
        return self._found[path]

    def digests(self, path: DataPath) -> dict[str, str]:
        """The SHA-256 of each of its files, by name."""
        if path not in self._digests:
            found = self.find(path)
            key = hashlib.sha256(ascii((found.root.resolve(), found.stamps)).encode()).hexdigest() + ".files"
            try:
                digests: str = self._store.get(key)
            except Missing:
                settled = time.time_ns() - _SETTLED_NANOSECONDS
                digests = " ".join(map(file_digest, found.locations))
                if all(max(stamp[:2]) < settled for stamp in found.stamps.values()):
                    self._store.put(key, digests)
            self._digests[path] = dict(zip(found.names, digests.split(), strict=True))
        return self._digests[path]

    def pinned(self) -> dict[DataPath, dict[str, str]]:
        """The digests of all the files that the run has."""
        return dict(self._digests)

    def check_unchanged(self, path: DataPath) -> None:
        found = self._found[path]
        with suppress(FileNotFoundError):
            if _stamps(found.root, found.names) == found.stamps:
                return
        raise DataError(f"`{path}` changed while the study was running", "run it again, once the file is saved")


def file_digest(path: str) -> str:
    is_text = not path.lower().endswith(_BINARY_SUFFIXES)
    hasher, carried = hashlib.sha256(), b""
    for block in file_chunks(path):
        if is_text and (carried or b"\r" in block):
            block = (carried + block).replace(b"\r\n", b"\n")
            # A CR that ends a block may meet its LF in the next.
            block, carried = (block[:-1], b"\r") if block.endswith(b"\r") else (block, b"")
        hasher.update(block)
    hasher.update(carried)
    return hasher.hexdigest()


def as_typed(name: str) -> str:
    """A folder that was zipped on a Mac spells its accents in another way than a keyboard does."""
    # Where the locale is plain C, a name from the disk has an escape for each byte of its UTF-8.
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="surrogateescape"))


def as_recorded(name: str) -> str:
    """For a table or a lock, which must be valid Unicode, as a file's name need not be."""
    return as_typed(name).encode(errors="backslashreplace").decode()


def _package_folder(package: str) -> Path:
    # Looking up `a.b` would import `a`, and so run its code.
    found = importlib.util.find_spec(package) if package.isidentifier() else None
    if found is None or not found.submodule_search_locations:
        raise DataError(f"the Python package `{package}` is not installed", "install it beside textspec, with pip")
    return Path(next(iter(found.submodule_search_locations)))


def _matches(root: Path, pattern: str) -> dict[str, Stamp]:
    for spelled in _spellings(pattern):
        if (root / spelled).is_file():
            return _stamps(root, [spelled])
        found = glob.iglob(_as_glob(root, spelled), root_dir=root, recursive=True)
        names = (name.replace(os.sep, "/") for name in found)
        if stamps := _stamps(root, sorted((name for name in names if not _NO_DATA.search(name)), key=as_typed)):
            return stamps
    raise AbsentFile(f"there is no file `{pattern}`", _absence_hint(root, pattern))


def _spellings(pattern: str) -> Iterator[str]:
    """Each way in which the disk may have it: its accents composed or not, in the locale's encoding or in UTF-8."""
    for form in dict.fromkeys([pattern, as_typed(pattern), unicodedata.normalize("NFD", pattern)]):
        with suppress(UnicodeError):
            yield os.fsdecode(os.fsencode(form))
        if (from_utf8 := os.fsdecode(form.encode(errors="surrogateescape"))) != form:
            yield from_utf8


def _as_glob(root: Path, pattern: str) -> str:
    """A folder that exists stands for itself, even `drafts [old]`. An ending matches in any case, as on Windows."""
    parts = pattern.split("/")
    depth = max(depth for depth in range(len(parts) + 1) if not depth or (root / "/".join(parts[:depth])).is_dir())
    folders, rest = [glob.escape(part) for part in parts[:depth]], "/".join(parts[depth:])
    if "*" in rest:
        rest = _ENDING.sub(lambda end: re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", end[0].lower()), rest)
    return posixpath.join("/".join(folders) or "/" * pattern.startswith("/"), rest or "**")


def _absence_hint(root: Path, pattern: str) -> str:
    if re.match("https?://", pattern):
        return 'fetch an address with `download(url, "name.csv")`'
    if re.search("[\n\t\r\f\v]", pattern):
        return r"in a string `\n` and `\t` are a line end and a tab: write a path with `/`"
    folder = (root / pattern).parent
    neighbours = os.listdir(folder) if folder.is_dir() else []
    return did_you_mean(Path(pattern).name, neighbours, f"paths start from `{root}`; `--data` sets another folder")


def _stamps(root: Path, names: Sequence[str]) -> dict[str, Stamp]:
    """Leaves out folders. A link that leads nowhere raises, since a document would otherwise go missing unseen."""
    return {
        name: (found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino)
        for name, found in zip(names, map(os.stat, _locations(root, names)), strict=True)
        if stat.S_ISREG(found.st_mode)
    }


def _locations(root: Path, names: Iterable[str]) -> Iterator[str]:
    prefix = os.path.join(root, "")
    return (name if name.startswith("/") or name[1:3] == ":/" else prefix + name for name in names)
