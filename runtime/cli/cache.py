"""`textspec cache`."""

from typing import Annotated

import typer

from ..errors import RunError
from .app import RUN_FAILED, app, fail


@app.command("cache")
def show_cache(clear: Annotated[bool, typer.Option("--clear", help="Delete all of it.")] = False) -> None:
    """Say where the cache is and how large, or clear it. Nothing in it is needed."""
    from ..engine import cache
    from ..folders import cache_folder

    try:
        if clear:
            cache.clear(cache_folder())
        print(f"{cache_folder()}: {cache.size_of(cache_folder()) / 1e9:.2f} GB of {cache.size_limit() / 1e9:g} GB")
    except OSError as error:
        fail(RunError.from_system(error), RUN_FAILED)
    except RunError as error:
        fail(error, RUN_FAILED)
