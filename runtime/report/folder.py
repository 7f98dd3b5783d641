"""The output folder. A run's files arrive together, and replace only what an earlier run wrote."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..engine.inputs import file_digest
from ..errors import RunError
from ..leftovers import afterwards, remove_folder, uninterrupted
from ..turns import taking_turn

# A line has a file's hash and name. It may have come from someone else, so a name alone proves nothing.
MANIFEST = ".textspec-files"
# Whatever these hold, they are a run's: a spreadsheet may have saved one, or a merge joined two.
_ALWAYS_WRITTEN = ("results.csv", "cells.csv")
_ELSEWHERE = "move it, or choose another folder with `--out`"


def output_folder(given: Path | None, study: Path) -> Path:
    """A link that came with a study must not choose the folder."""
    default = Path("results") / study.stem
    if not given and (link := next((path for path in (default.parent, default) if path.is_symlink()), None)):
        raise RunError(f"`{link}` is a link, to `{os.readlink(link)}`", f"to write there, say so: `--out {default}`")
    return Path(os.path.realpath(given or default))


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder on the disk of `out`, for a run's files. Two runs take turns."""
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        raise RunError(f"the results cannot be written, since `{nearest}` is read-only", "choose a folder with `--out`")
    out.parent.mkdir(parents=True, exist_ok=True)
    with taking_turn(_aside(out, "turn")), afterwards(lambda: _recover(out)):
        _recover(out)
        with uninterrupted:
            (staged := _aside(out, "new")).mkdir()
        yield staged


def publish(staged: Path, out: Path) -> None:
    new = {name: file_digest(str(staged / name)) for name in _files(staged)}
    ours = _written_earlier(out)
    for name in new:
        _check_is_free(out, name, ours)
    (staged / MANIFEST).write_bytes(_manifest(new.items()))
    is_all_ours = all(name in ours or name == MANIFEST for name in _files(out))
    with uninterrupted:
        if not out.exists():
            staged.rename(out)
        elif is_all_ours and _can_be_exchanged(out):
            shutil.copymode(out, staged)
            out.rename(_aside(out, "old"))
            staged.rename(out)
        else:
            _move_in(staged, out, new, ours)


def _written_earlier(out: Path) -> dict[str, str]:
    """The files that are still as a run left them, with their hashes."""
    found: dict[str, str] = {}
    if not (out / MANIFEST).is_file():
        return found
    for line in (out / MANIFEST).read_text("utf-8", "surrogateescape").split("\n"):
        listed, _, name = line.partition(" ")
        with suppress(OSError, ValueError):
            path = out / name
            if path.is_file() and path.resolve() == path and path.is_relative_to(out):
                digest = file_digest(str(path))
                if digest == listed or name in _ALWAYS_WRITTEN:
                    found[name] = digest
    return found


def _check_is_free(out: Path, name: str, ours: dict[str, str]) -> None:
    for folder in reversed(Path(name).parents[:-1]):
        path = out / folder
        if path.is_symlink() or (path.exists() and not path.is_dir() and folder.as_posix() not in ours):
            raise RunError(f"`{path}` is a link or a file, where the results need a folder", _ELSEWHERE)
    if name not in ours and os.path.lexists(out / name):
        cause = f"`{out / name}` is not a file that textspec wrote, or was changed since, and it would be overwritten"
        raise RunError(cause, _ELSEWHERE)


def _manifest(files: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{digest} {name}\n" for name, digest in sorted(files)).encode("utf-8", "surrogateescape")


def _stands_alone(out: Path) -> bool:
    """As a container's volume or a home folder does: nothing can be moved into it from beside it."""
    return out.is_dir() and (os.path.ismount(out) or not os.access(out.parent, os.W_OK))


def _can_be_exchanged(out: Path) -> bool:
    return not _stands_alone(out) and not Path.cwd().is_relative_to(out)


def _aside(out: Path, purpose: str) -> Path:
    return (out if _stands_alone(out) else out.parent) / f".{out.name}.textspec-{purpose}"


def _recover(out: Path) -> None:
    """Puts back the old results if a run stopped between its two renames, and removes what it left."""
    old = _aside(out, "old")
    if old.is_dir() and not old.is_symlink() and not out.exists():
        old.rename(out)
    for leftover in (old, _aside(out, "new")):
        remove_folder(leftover)


def _move_in(staged: Path, out: Path, new: dict[str, str], ours: dict[str, str]) -> None:
    """A folder that has the user's files too stays where it is. Meanwhile the manifest owns the old and the new."""
    both = staged / f"{MANIFEST}-both"
    both.write_bytes(_manifest({*new.items(), *ours.items()}))
    os.replace(both, out / MANIFEST)
    for name in ours.keys() - new.keys():
        (out / name).unlink()
    for name in (*sorted(new), MANIFEST):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staged / name, out / name)


def _files(folder: Path) -> Iterator[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return (path.relative_to(folder).as_posix() for path in paths)
