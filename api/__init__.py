"""Text-as-data studies, written as short R-style files.

>>> import textspec
>>> result = textspec.run("fomc.study")
>>> result.results
"""

from importlib import import_module

# The command passes through here before it can handle Ctrl-C, so nothing is imported yet, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dsl.diagnostics import Diagnostic, StudyError
    from .result import Result
    from .runtime.errors import DataError
    from .studies import check, run

__version__ = "0.1.0"
__all__ = ["DataError", "Diagnostic", "Result", "StudyError", "check", "run"]
_HOMES = {
    "DataError": ".runtime.errors",
    "Diagnostic": ".dsl.diagnostics",
    "Result": ".result",
    "StudyError": ".dsl.diagnostics",
    "check": ".studies",
    "run": ".studies",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
