"""The application, with every command. Each module imports what is heavy only when one of its commands runs."""

from . import cache, check, fmt, help, init, plan, registration, run  # noqa: F401
from .app import app

__all__ = ["app"]
