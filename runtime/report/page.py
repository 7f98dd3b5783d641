"""Writes `report.html`, with its figures in `figures/` and its tables in `tables/`.

It reads the findings and never the run's values, so a draft's report can show nothing that is sealed.
"""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from ...dsl.seal import seal_of
from ..engine.store import Store
from ..errors import RunError
from .charts.cache import drawing_of
from .document import Entry, Picture, Table, one_line
from .found import steps_of
from .latex import latex_of
from .opening import opening_of
from .prose.words import spans
from .sections import sections

if TYPE_CHECKING:
    from ..runner import Completed

_TEMPLATES = Path(__file__).parent / "templates"
_LONGEST_STEM = 56
_WRAPS_PAST = 28


def write_report(completed: Completed, folder: Path) -> None:
    try:
        _write(completed, folder)
    except Exception as fault:
        if isinstance(fault, OSError) or os.environ.get("TEXTSPEC_DEBUG"):
            raise
        raise RunError(
            "the study ran, but its report could not be drawn: this is a fault in textspec, not in your study",
            "run again with `--no-report` to get `results.csv` and the exports, and please report the fault; "
            "setting TEXTSPEC_DEBUG=1 shows where it arose",
            f"{type(fault).__name__}: {fault}"[:1000],
        ) from None


def _write(completed: Completed, folder: Path) -> None:
    findings, standing = completed.findings, completed.standing
    plan, seal = findings.plan, seal_of(findings.plan)
    steps = steps_of(findings, standing.exploratory)
    opening = opening_of(plan, steps, standing, completed.source.path.stem)
    done = [found for found in steps if found.primary.state == "done"]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_as_text)
    environment.filters.update(sentence=_sentence, cell=_cell)
    page = environment.from_string((_TEMPLATES / "report.html").read_text("utf-8")).render(
        opening=opening,
        sections=sections(plan, done, lambda node: standing.sealed and seal.silences(node)),
        file=_Files(folder, completed.run.site.store, opening.exploratory).add,
        kind_of=lambda block: type(block).__name__,
        style=Markup((_TEMPLATES / "report.css").read_text("utf-8")),
        file_name=completed.source.path.name,
    )
    (folder / "report.html").write_bytes(page.encode())


@dataclass(frozen=True)
class _Filed:
    number: int
    path: str
    svg: str = ""


class _Files:
    """Numbers the figures and the tables in the order of the page, and writes each one's files."""

    def __init__(self, folder: Path, store: Store, exploratory: bool) -> None:
        self._folder = folder
        self._store = store
        # A table that leaves the report must take this label with it.
        self._label = " (exploratory)" * exploratory
        self._counts: Counter[str] = Counter()
        self._taken: set[str] = set()

    def add(self, block: Picture | Table) -> _Filed:
        kind = "figures" if isinstance(block, Picture) else "tables"
        self._counts[kind] += 1
        stem = self._free_stem(kind, block.name)
        (self._folder / kind).mkdir(exist_ok=True)
        if isinstance(block, Table):
            labelled = replace(block, caption=block.caption + self._label)
            self._write(f"{stem}.tex", latex_of(labelled, Path(stem).name).encode())
            return _Filed(self._counts[kind], f"{stem}.tex")
        drawing = drawing_of(block.chart, self._store)
        self._write(f"{stem}.pdf", drawing.pdf)
        self._write(f"{stem}.svg", drawing.svg.encode())
        return _Filed(self._counts[kind], f"{stem}.pdf", _inline(drawing.svg, block.caption, self._counts[kind]))

    def _write(self, name: str, content: bytes) -> None:
        # A step's name is written in UTF-8, also where the locale has no letters for it.
        (self._folder / os.fsdecode(name.encode())).write_bytes(content)

    def _free_stem(self, kind: str, name: str) -> str:
        """Letters, digits, `_` and `-`, and distinct even where case and accents' encodings are not."""
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", name.casefold()))
        stem = f"{kind}/{'-'.join(words)[-_LONGEST_STEM:].strip('-')}"
        candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        stem = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(stem)
        return stem


def _inline(svg: str, caption: str, number: int) -> Markup:
    """Matplotlib has escaped the text. Its ids are made distinct, since all the figures share one page."""
    start = re.search(r'<svg [^>]*(viewBox="[^"]*")[^>]*>', svg)
    assert start is not None

    def renamed(element: re.Match[str]) -> str:
        return re.sub(r' id="|url\(#|href="#', rf"\g<0>f{number}-", element[0])

    body = re.sub(r"<[^>]*>", renamed, re.sub(r'(?<=<g) id="[^"]*"', "", svg[start.end() :]))
    return Markup(f'<svg {start[1]} role="img" aria-label="{escape(one_line(caption.replace("`", "")))}">{body}')


def _as_text(value: object) -> object:
    return one_line(value) if type(value) is str else value


def _sentence(text: str) -> Markup:
    pieces = spans(one_line(text))
    return Markup().join(Markup("<code>{}</code>").format(piece) if is_code else piece for is_code, piece in pieces)


def _cell(entry: Entry, has_under: bool) -> Markup:
    text = Markup("<b>{}</b>" if entry.strong else "{}").format(one_line(entry.text))
    under = Markup("<small>{}</small>").format(entry.under) if has_under else ""
    wraps = len(entry.text) > _WRAPS_PAST
    kind = " ".join(["n"] * entry.is_number + ["wrap"] * wraps)
    return Markup('<td class="{}">' if kind else "<td>").format(kind) + text + under + Markup("</td>")
