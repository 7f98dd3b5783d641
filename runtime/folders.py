"""Where textspec keeps what it can make again."""

import hashlib
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The user's own cache, never one beside a study: a study from someone else brings no cached results."""
    return Path(os.environ.get("TEXTSPEC_CACHE") or user_cache_path("textspec", appauthor=False))


def lock_path(guarded: Path) -> Path:
    """The file by which two runs take turns at a folder. It lives apart, so that a checkout stays clean."""
    name = hashlib.sha256(os.fsencode(guarded.resolve())).hexdigest()[:32]
    return Path(tempfile.gettempdir()) / f"textspec-{name}.lock"
