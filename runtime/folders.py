"""Where textspec keeps what it can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def own_folder() -> Path:
    return user_cache_path("textspec", appauthor=False)


def cache_folder() -> Path:
    """The user's own cache, never one beside a study: a study from someone else brings no cached results."""
    return Path(os.environ.get("TEXTSPEC_CACHE") or own_folder())
