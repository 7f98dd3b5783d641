"""The output folder. A run's files arrive together, and replace only what an earlier run wrote."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import RunError
from ..folders import lock_path

MANIFEST = ".textspec-files"


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder beside `out`, on the same disk, for a run's files. Two runs take turns."""
    from filelock import FileLock

    out.parent.mkdir(parents=True, exist_ok=True)
    staged = _beside(out, "new")
    with FileLock(lock_path(out)):
        _recover(out)
        staged.mkdir()
        try:
            yield staged
        finally:
            _recover(out)


def publish(staged: Path, out: Path) -> None:
    new, present, manifest = _files(staged), _files(out), out / MANIFEST
    (staged / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(new)), encoding="utf-8")
    ours = {MANIFEST, *(manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else ())}
    folders = {parent.as_posix() for name in new for parent in Path(name).parents}
    if taken := sorted((present - ours) & (new | folders)):
        cause = f"`{out / taken[0]}` is not a file that textspec wrote, and it would be overwritten"
        raise RunError(cause, "move it, or choose another folder with `--out`")
    if present <= ours and out != Path.cwd() and not os.path.ismount(out):
        if out.exists():
            out.rename(_beside(out, "old"))
        staged.rename(out)
    else:
        _move_in(staged, out, new, stale=present & ours - new - {MANIFEST})


def _beside(out: Path, age: str) -> Path:
    return out.parent / f".{out.name}.textspec-{age}"


def _recover(out: Path) -> None:
    """Puts back the old results if a run stopped between its two renames, and removes what it left."""
    old = _beside(out, "old")
    if old.is_dir() and not out.exists():
        old.rename(out)
    for leftover in (old, _beside(out, "new")):
        shutil.rmtree(leftover, ignore_errors=True)


def _move_in(staged: Path, out: Path, new: set[str], stale: set[str]) -> None:
    """A folder that has the user's files too stays where it is."""
    for name in stale:
        (out / name).unlink()
    for name in (MANIFEST, *sorted(new)):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staged / name, out / name)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}
