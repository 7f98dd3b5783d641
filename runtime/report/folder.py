"""The output folder. A run's files arrive together, and replace only what an earlier run wrote."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import RunError

MANIFEST = ".textspec-files"


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder beside `out`, on the same disk, in which a run's files are written."""
    out.parent.mkdir(parents=True, exist_ok=True)
    staged = out.parent / f".{out.name}.{uuid.uuid4().hex[:12]}.new"
    staged.mkdir()
    try:
        yield staged
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def publish(staged: Path, out: Path) -> None:
    from filelock import FileLock

    from ..folders import lock_path

    new = _files(staged)
    (staged / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(new)), encoding="utf-8")
    with FileLock(lock_path(out)):
        present = _files(out)
        manifest = out / MANIFEST
        ours = {MANIFEST, *(manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else ())}
        if taken := sorted((present - ours) & new):
            cause = f"`{out / taken[0]}` is not a file that textspec wrote, and it would be overwritten"
            raise RunError(cause, "move it, or choose another folder with `--out`")
        if present <= ours and out != Path.cwd():
            _swap(staged, out)
        else:
            _move_in(staged, out, new, stale=present & ours - new - {MANIFEST})


def _swap(staged: Path, out: Path) -> None:
    old = staged.with_suffix(".old")
    if out.exists():
        out.rename(old)
    try:
        staged.rename(out)
    except OSError:
        if old.exists():
            old.rename(out)
        raise
    shutil.rmtree(old, ignore_errors=True)


def _move_in(staged: Path, out: Path, new: set[str], stale: set[str]) -> None:
    """A folder that has the user's files too stays where it is."""
    for name in stale:
        (out / name).unlink()
    for name in (MANIFEST, *sorted(new)):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staged / name, out / name)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}
