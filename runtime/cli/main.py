"""The entry point of the `textspec` command. It imports next to nothing until it can handle Ctrl-C."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    # Importing makes many objects and no garbage, and looking for some would take a fifth of a small study's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The work is spread over textspec's own threads, which those of BLAS would only get in the way of.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, what is sent to a file would be in the local code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    sys.unraisablehook = _on_unraisable
    try:
        try:
            _application()()
        finally:
            # The process is ending, so its memory need not be searched for cycles.
            gc.freeze()
            # On the way out, no one is left to catch a KeyboardInterrupt.
            _on_ctrl_c(_leave)
    except KeyboardInterrupt:
        _leave()
    except SystemExit as end:
        if end.code == _INTERRUPTED:
            _leave()
        raise


def _application() -> Callable[[], object]:
    """A module that is being imported may turn a KeyboardInterrupt into another error."""
    usual = signal.getsignal(signal.SIGINT)
    _on_ctrl_c(_leave_at_once)
    from .commands import app

    signal.signal(signal.SIGINT, usual)
    return app


def _on_ctrl_c(handler: Callable[..., None]) -> None:
    """A process that was started to ignore Ctrl-C goes on ignoring it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handler)


def _on_unraisable(raised: "sys.UnraisableHookArgs") -> None:
    """Python would print a Ctrl-C that comes within a finalizer, and carry on."""
    if raised.exc_type is KeyboardInterrupt:
        _leave()
    sys.__unraisablehook__(raised)


def _leave(*_: object) -> None:
    """A normal exit would wait for a kernel to finish."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        from ..leftovers import remove_all

        remove_all()
    finally:
        _leave_at_once()


def _leave_at_once(*_: object) -> None:
    try:
        print("Interrupted.", file=sys.stderr, flush=True)
    finally:
        os._exit(_INTERRUPTED)
