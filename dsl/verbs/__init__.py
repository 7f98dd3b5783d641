"""One declaration for each verb of the language."""

import importlib
import pkgutil
from functools import cache

from ..spec import VERBS, Spec


@cache
def all_verbs() -> dict[str, type[Spec]]:
    """Every verb that a module of this package declares."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return VERBS
