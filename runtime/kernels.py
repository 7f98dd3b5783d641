"""The one way in which a function becomes a numba kernel."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from .folders import cache_folder
from .version import hash_files

Function = TypeVar("Function", bound=Callable[..., Any])

_configuring = threading.Lock()


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, keep the machine code on disk, and release the GIL while running."""

    def declare(function: Function) -> Function:
        # numba reads its setting here. The user's cache is used, since site-packages may be read-only.
        with _configuring:
            before, numba.config.CACHE_DIR = (
                numba.config.CACHE_DIR,
                _kernel_folder(Path(function.__code__.co_filename).parent),
            )
            try:
                return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function))
            finally:
                numba.config.CACHE_DIR = before

    return declare


@cache
def _kernel_folder(package: Path) -> str:
    """numba misses a change to a kernel that is called from another file, so a package's kernels share a version."""
    version = hash_files(path for path in package.glob("*.py") if b"@kernel" in path.read_bytes())
    checked = "-checked" if numba.config.BOUNDSCHECK else ""
    return str(Path(numba.config.CACHE_DIR or cache_folder() / "kernels") / (version + checked))


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    is_given = False

    def on_start(self, compiling: Any) -> None:
        if not self.is_given and str(compiling.data["dispatcher"].py_func.__module__).startswith(__package__):
            self.is_given = True
            print("Compiling for this machine. It takes a few seconds, and only the first time.", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
