"""The one way in which a function becomes a numba kernel."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys

from .atomic import replacing
from .folders import own_folder
from .version import hash_files

Function = TypeVar("Function", bound=Callable[..., Any])

_CHECKSUM_BYTES = 16


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, keep the machine code on disk, and release the GIL while running."""

    def declare(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if compiled is not function:
            compiled._cache = _MachineCode(function)
        return cast(Function, compiled)

    return declare


class _MachineCode(caching.NullCache):  # type: ignore[misc]
    """numba's own cache has no checksum, so a damaged file crashes every run, and it fails on a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._folder = _kernel_folder(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Stored code needs only numba's runtime, and not the compiler's tables, which are slow to load.
        rtsys.initialize(context)
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != xxhash.xxh3_128_digest(code):
            return None
        return numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return
        code = serialize.dumps(compiled._reduce())
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._path(signature, compiled.codegen), durable=False) as file:
                file.write(xxhash.xxh3_128_digest(code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._function
        key = [function.__module__, function.__qualname__, signature, codegen.magic_tuple(), numba.__version__]
        return self._folder / f"{function.__name__}-{xxhash.xxh3_64_hexdigest(repr([*key, sys.version]).encode())}"


@cache
def _kernel_folder(package: Path) -> Path:
    """A kernel holds the constants that it uses and the kernels that it calls, so its version is its whole package's.

    It is code, so it is never taken from TEXTSPEC_CACHE, which may be shared or someone else's.
    """
    version = hash_files([Path(__file__), *package.glob("*.py")])
    checked = "-checked" if numba.config.BOUNDSCHECK else ""
    return Path(numba.config.CACHE_DIR or own_folder() / "kernels") / (version + checked)


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    is_given = False

    def on_start(self, compiling: Any) -> None:
        if not self.is_given and str(compiling.data["dispatcher"].py_func.__module__).startswith(__package__):
            self.is_given = True
            print("Compiling for this machine. It takes a few seconds, and only the first time.", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
