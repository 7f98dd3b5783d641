"""The one way in which a function becomes a numba kernel."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .folders import cache_folder

# numba reads this on import, and site-packages may be read-only.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, keep the machine code on disk, and release the GIL while running."""
    return cast(Callable[[Function], Function], numba.njit(nogil=True, cache=True, error_model="numpy", **options))
