"""Keeps the cache within its size."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ..errors import RunError

STEPS, SHARDS, SCRATCH, KERNELS = FOLDERS = ("steps", "shards", "scratch", "kernels")

# TEXTSPEC_CACHE may name a folder that has a `scratch` or `steps` of the user's, so only such names are deleted.
_OWN_NAMES = {
    STEPS: re.compile(r"[0-9a-f]{64}\.(value|report|files|chart)|\.[0-9a-f]{32}\.tmp"),
    SHARDS: re.compile(r"[0-9a-f]{16}\.arrow|\.?[0-9a-f]{32}\.tmp"),
    SCRATCH: re.compile(r"[0-9]{1,12}-textspec-\w+"),
    KERNELS: re.compile(r"[0-9a-f]{16}(-checked)?"),
}
_DEFAULT_GIGABYTES = 20
# A run that was killed leaves its scratch folder, and none is taken to last longer than this.
_LONGEST_RUN_SECONDS = 3 * 24 * 3600


def size_limit() -> int:
    setting = os.environ.get("TEXTSPEC_CACHE_GB") or _DEFAULT_GIGABYTES
    try:
        return int(float(setting) * 1e9)
    except (ValueError, OverflowError):
        raise RunError(f"TEXTSPEC_CACHE_GB is `{setting}`, which is no number of gigabytes") from None


def size_of(cache: Path) -> int:
    return sum(stat.st_size for name in FOLDERS for path in (cache / name).rglob("*") if (stat := _stat(path)))


def trim(cache: Path, own_scratch: Path) -> None:
    """Delete what was used longest ago, but no text that another run may still read."""
    others_began = [time.time()]
    for scratch, _ in _entries(cache / SCRATCH):
        began = float(scratch.name.partition("-")[0])
        if began < time.time() - _LONGEST_RUN_SECONDS:
            shutil.rmtree(scratch, ignore_errors=True)
        elif scratch != own_scratch:
            others_began.append(began)
    entries = sorted((*_entries(cache / STEPS), *_entries(cache / SHARDS)), key=lambda entry: entry[1].st_mtime)
    excess = sum(stat.st_size for _, stat in entries) - size_limit()
    for path, stat in entries:
        if excess > 0 and (path.parent.name == STEPS or stat.st_mtime < min(others_began)):
            with suppress(OSError):
                path.unlink()
                excess -= stat.st_size


def clear(cache: Path) -> None:
    for folder in (cache / name for name in FOLDERS):
        for path, _ in _entries(folder):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        with suppress(OSError):
            folder.rmdir()


def _entries(folder: Path) -> list[tuple[Path, os.stat_result]]:
    own = (path for path in folder.glob("*") if _OWN_NAMES[folder.name].fullmatch(path.name))
    return [(path, stat) for path in own if (stat := _stat(path))]


def _stat(path: Path) -> os.stat_result | None:
    """Another run may delete a file at any moment."""
    with suppress(OSError):
        return path.stat()
    return None
