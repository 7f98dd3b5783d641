"""The entry point of the `textspec` command."""

import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from typing import NoReturn

from ..leftovers import remove_all
from .app import app

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

# Importing makes many objects and no garbage, and looking for some would take a fifth of a small study's time.
gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

# Each module of this package adds its commands, and imports what is heavy only when one of them runs.
for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
    importlib.import_module(f".{module.name}", __package__)


def main() -> None:
    # The work is spread over textspec's own threads, which those of BLAS would only get in the way of.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, what is sent to a file would be in the local code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    sys.unraisablehook = _on_unraisable
    try:
        try:
            app()
        finally:
            # The process is ending, so its memory need not be searched for cycles.
            gc.freeze()
            # On the way out, no one is left to catch a KeyboardInterrupt.
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                signal.signal(signal.SIGINT, _leave)
    except KeyboardInterrupt:
        _leave()
    except SystemExit as end:
        if end.code == _INTERRUPTED:
            _leave()
        raise


def _on_unraisable(raised: "sys.UnraisableHookArgs") -> None:
    """Python would print a Ctrl-C that comes within a finalizer, and carry on."""
    if raised.exc_type is KeyboardInterrupt:
        _leave()
    sys.__unraisablehook__(raised)


def _leave(*_: object) -> NoReturn:
    """A normal exit would wait for a kernel to finish."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        print("Interrupted.", file=sys.stderr, flush=True)
    finally:
        remove_all()
        os._exit(_INTERRUPTED)
