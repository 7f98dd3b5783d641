"""The output folder. A run's files replace only what an earlier run wrote, and are never found among those."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..atomic import exchange
from ..engine.inputs import file_digest
from ..errors import RunError
from ..leftovers import afterwards, remove_folder, uninterrupted
from ..turns import taking_turn

# A line has a file's hash and name. It may have come from someone else, so a name alone proves nothing.
MANIFEST = ".textspec-files"
_RESULTS = "results.csv"
# Whatever these hold, they are a run's: a spreadsheet may have saved one, or a merge joined two.
_ALWAYS_WRITTEN = (_RESULTS, "cells.csv")
_ELSEWHERE = "move it, or choose another folder with `--out`"


def output_folder(given: Path | None, study: Path) -> Path:
    """A link that came with a study must not choose the folder. A file in its way is found before any work."""
    default = Path("results") / study.stem
    if not given and (link := next((path for path in (default.parent, default) if path.is_symlink()), None)):
        raise RunError(f"`{link}` is a link, to `{os.readlink(link)}`", f"to write there, say so: `--out {default}`")
    out = Path(os.path.realpath(given or default))
    _nearest_folder(out)
    return out


def _nearest_folder(out: Path) -> Path:
    """`out` itself, or the one that it will be made in."""
    nearest = next((path for path in (out, *out.parents) if os.path.lexists(path)), out)
    if not nearest.is_dir():
        raise RunError(f"`{nearest}` is no folder, and the results need one there", _ELSEWHERE)
    return nearest


def _check_is_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        raise RunError(f"the results cannot be written, since `{folder}` is read-only", "choose a folder with `--out`")


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder on the disk of `out`, for a run's files. Two runs take turns."""
    _check_is_writable(_nearest_folder(out))
    out.parent.mkdir(parents=True, exist_ok=True)
    staged = _aside(out, "new")
    with taking_turn(_aside(out, "turn")), afterwards(lambda: remove_folder(staged)):
        remove_folder(staged)
        with uninterrupted:
            staged.mkdir()
        yield staged


def publish(staged: Path, out: Path, data: Collection[str]) -> None:
    """The earlier run's files end up in `staged`, and are removed with it, but for those among this run's `data`."""
    new = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    old = _written_earlier(out)
    read = _among(data, out, old)
    old -= read
    for folder in _folders(old):
        _check_is_writable(out / folder)
    for name in new:
        if name in read:
            raise RunError(f"the study reads `{out / name}`, and its results would overwrite it", _ELSEWHERE)
        _check_is_free(out, name, old)
    manifest = "".join(f"{file_digest(str(staged / name))} {name}\n" for name in new)
    (staged / MANIFEST).write_bytes(os.fsencode(manifest))
    ours = {Path(MANIFEST), *map(Path, old), *_folders(old)}
    may_swap = not Path.cwd().is_relative_to(out) and all(path.relative_to(out) in ours for path in out.rglob("*"))
    with uninterrupted:
        if not out.exists():
            staged.rename(out)
            return
        # A folder that a team shares must keep its owner and its group.
        if may_swap and _owners(out) == _owners(staged):
            shutil.copymode(out, staged)
            if exchange(staged, out):
                return
        _move_one_by_one(staged, out, old, new)


def _written_earlier(out: Path) -> set[str]:
    """The files that are still as a run left them."""
    found: set[str] = set()
    if not (out / MANIFEST).is_file():
        return found
    for line in (out / MANIFEST).read_bytes().splitlines():
        with suppress(OSError, ValueError):
            digest, _, name = os.fsdecode(line).partition(" ")
            path = out / name
            is_inside = path.is_file() and path.resolve() == path and path.is_relative_to(out)
            if is_inside and (name in _ALWAYS_WRITTEN or file_digest(str(path)) == digest):
                found.add(path.relative_to(out).as_posix())
    return found


def _among(data: Collection[str], out: Path, names: Collection[str]) -> set[str]:
    """Those of the files in `out` that are one of `data`, however its path is spelled."""
    places = {_place(out / name): name for name in names}
    return {places[place] for place in map(_place, data if names else ()) if place in places}


def _place(path: Path | str) -> tuple[int, int] | None:
    with suppress(OSError):
        found = os.stat(path)
        return found.st_dev, found.st_ino
    return None


def _owners(folder: Path) -> tuple[int, int]:
    found = folder.stat()
    return found.st_uid, found.st_gid


def _check_is_free(out: Path, name: str, old: Collection[str]) -> None:
    for folder in reversed(Path(name).parents[:-1]):
        path = out / folder
        if path.is_symlink() or (path.exists() and not path.is_dir() and folder.as_posix() not in old):
            raise RunError(f"`{path}` is a link or a file, where the results need a folder", _ELSEWHERE)
    if name in old or not os.path.lexists(out / name):
        return
    # On Windows and macOS, `Scores.csv` is the `scores.csv` of the run before.
    found = (out / name).lstat()
    if not any(own.casefold() == name.casefold() and os.path.samestat(found, (out / own).lstat()) for own in old):
        cause = f"`{out / name}` is not a file that textspec wrote, or was changed since, and it would be overwritten"
        raise RunError(cause, _ELSEWHERE)


def _aside(out: Path, purpose: str) -> Path:
    """Beside the folder, unless nothing can be moved into it from there, as with a container's volume or a home."""
    stands_alone = out.is_dir() and (os.path.ismount(out) or not os.access(out.parent, os.W_OK))
    return (out if stands_alone else out.parent) / f".{out.name}.textspec-{purpose}"


def _move_one_by_one(staged: Path, out: Path, old: Collection[str], new: Collection[str]) -> None:
    """All the old files leave before a new one comes, and `results.csv` is there only with all the others of its run.

    So a kill leaves no mixture, and no file that the manifest lacks. A move that fails undoes those before it: Windows
    refuses one while a spreadsheet has the file open.
    """
    leaving = [*sorted(old, key=lambda name: name != _RESULTS), *[MANIFEST] * (out / MANIFEST).is_file()]
    coming = [MANIFEST, *sorted(new, key=lambda name: name == _RESULTS)]
    moves = [(out / name, staged / f"{number}.old") for number, name in enumerate(leaving)]
    moves += [(staged / name, out / name) for name in coming]
    try:
        with ExitStack() as undoing:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(source, target)
                undoing.callback(os.replace, target, source)
            undoing.pop_all()
    finally:
        for folder in sorted(_folders([*old, *new]), reverse=True):
            # It goes only if it is empty.
            with suppress(OSError):
                (out / folder).rmdir()


def _folders(names: Collection[str]) -> set[Path]:
    return {folder for name in names for folder in Path(name).parents[:-1]}
