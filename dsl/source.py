"""A study's file, and its errors in the form that an editor reads."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import limits
from .diagnostics import Diagnostic, Span, mistake


@dataclass(frozen=True)
class Source:
    """`path` is as the user gave it. `text` has `\\n` for every line end."""

    path: Path
    text: str = ""

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Source:
        path = Path(path)
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(limits.STUDY_CHARACTERS + 1)
        except UnicodeDecodeError:
            raise mistake(Span(), "the study's encoding is not UTF-8", "save it again as UTF-8") from None
        except OSError as error:
            raise mistake(Span(), f"the study cannot be read: {error.strerror}", "check its path") from None
        if len(text) > limits.STUDY_CHARACTERS:
            cause = f"the study has over {limits.STUDY_CHARACTERS:,} characters"
            raise mistake(Span(), cause, "put long word lists and tables in files")
        return cls(path, text)

    def render(self, diagnostics: Iterable[Diagnostic]) -> str:
        return "\n\n".join(diagnostic.render(str(self.path), self.text) for diagnostic in diagnostics)
