"""Keeps the cache within its size."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ..errors import RunError

STEPS, SHARDS, SCRATCH, KERNELS = FOLDERS = ("steps", "shards", "scratch", "kernels")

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
    for scratch, stat in _entries(cache / SCRATCH):
        began = float(scratch.name.partition("-")[0]) if scratch.name[0].isdigit() else stat.st_mtime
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
    """Only textspec's own folders go, since TEXTSPEC_CACHE may name one that holds more."""
    for folder in (cache / name for name in FOLDERS):
        if folder.exists():
            shutil.rmtree(folder)


def _entries(folder: Path) -> list[tuple[Path, os.stat_result]]:
    return [(path, stat) for path in folder.glob("*") if (stat := _stat(path))]


def _stat(path: Path) -> os.stat_result | None:
    """Another run may delete a file at any moment."""
    with suppress(OSError):
        return path.stat()
    return None
