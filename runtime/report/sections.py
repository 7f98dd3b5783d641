"""Sorts what the steps found into the sections of a paper."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from ...dsl.plan import Plan
from ...dsl.spec import Node, TableNode
from ..outcome import Exhibit
from . import agreement, dictionaries, indexes, models, plots, regressions, variation
from .document import Block, Paragraph, Part, Section, Table
from .found import Found
from .prose.methods import paragraphs
from .prose.stages import Stage, stages_of
from .row_counts import row_counts
from .tabulate import group_table, groupings, overall_table, plain_table

_SECTIONS = {
    Stage.DATA: "Data",
    Stage.MEASURES: "Measures",
    Stage.VALIDATION: "Validation",
    Stage.REGRESSION: "Regressions",
    Stage.HYPOTHESES: "Hypotheses",
}
_HEADINGS = {
    "score": "Dictionary scores",
    "kwic": "Keywords in context",
    "dtm": "Matrix",
    "validate": "Agreement",
    "compare": "Comparison",
    "regress": "Regression",
}
# An exhibit of any other kind is shown as a plain table.
_EXHIBITS: dict[str, Callable[[Found, Exhibit], Iterable[Block]]] = {
    "matched_entries": dictionaries.matched_entries,
    "unmatched_entries": dictionaries.unmatched_entries,
    "matches_in_context": dictionaries.matches_in_context,
    "learned_terms": models.learned_terms,
    "term_examples": models.term_examples,
    "cv_curve": models.cv_curve,
    "proxies": models.proxies,
    "worst_errors": agreement.worst_errors,
    "confusion": agreement.confusion,
    "index_sources": indexes.index_with_sources,
    "regression": regressions.coefficients,
    "specification_curve": variation.specification_curve,
    "plot": plots.plot,
    "plot_by_date": plots.plot,
    "plot_categories": lambda found, exhibit: (),
}
# Glimpses of a long table, which a step that ends in a short one has no need of.
_PREVIEWS = ("leading_terms", "first_matches")
# The verbs whose exhibits show all their figures.
_SHOWN_BY_EXHIBITS = ("index", "regress", "hypothesis", "audit")


def sections(plan: Plan, steps: Sequence[Found], is_silent: Callable[[Node], bool]) -> list[Section]:
    """`steps` are those that are done, and not sealed."""
    stages = stages_of(plan)
    shared: dict[Stage, list[Block]] = {
        Stage.DATA: [*row_counts(steps, is_silent)],
        Stage.REGRESSION: [*regressions.side_by_side(steps)],
    }
    found_sections = []
    for stage, heading in _SECTIONS.items():
        parts = [Part(shared.get(stage, ())), *(_part(found) for found in steps if stages[found.node] == stage)]
        if parts := [part for part in parts if part.blocks]:
            found_sections.append(Section(heading, parts))
    return [*found_sections, Section("Methods", [Part([Paragraph(text) for text in paragraphs(plan)])])]


def _part(found: Found) -> Part:
    shown = [each for each in found.primary.exhibits if each.kind not in _PREVIEWS or not found.exhibit("table")]
    exhibits = [block for exhibit in shown for block in _EXHIBITS.get(exhibit.kind, plain_table)(found, exhibit)]
    if found.node.verb == "plot" and exhibits:
        return Part(exhibits)
    blocks = [*_notes(found), *_figures(found), *exhibits]
    if not found.node.tested():
        blocks += variation.across_the_grid(found)
    if [type(block) for block in blocks] == [Table] and isinstance(found.node, TableNode):
        return Part(blocks)
    return Part(blocks, found.step.name, _heading(found), found.exploratory)


def _heading(found: Found) -> str:
    verb = "score" if found.exhibit("matched_entries") and isinstance(found.node, TableNode) else found.node.verb
    if verb in _HEADINGS or verb in ("index", "keyness"):
        return _HEADINGS.get(verb) or verb.capitalize()
    return "Table" if isinstance(found.node, TableNode) else verb.replace("_", " ").capitalize()


def _notes(found: Found) -> Iterator[Paragraph]:
    # What each key is made of has a table here.
    matched = (exhibit for exhibit in found.primary.exhibits if exhibit.kind == "matched_entries")
    tabled = tuple({f"`{record['key']}` has " for exhibit in matched for record in exhibit.records()})
    notes = (note for note in found.primary.notes if note.warning or not note.text.startswith(tabled))
    return (Paragraph(note.text, note.warning) for note in sorted(notes, key=lambda note: not note.warning))


def _figures(found: Found) -> Iterator[Block]:
    is_table = isinstance(found.node, TableNode)
    if found.node.family == "agreement":
        yield from agreement.agreement(found)
    elif found.node.verb not in _SHOWN_BY_EXHIBITS and not (found.node.verb == "summarise" and found.exhibit("table")):
        figures = [figure for figure in found.primary.figures if not (is_table and figure.metric == "rows")]
        yield from overall_table(found, f"Summary of {found.title}", figures)
        yield from (group_table(found, columns, own, is_table) for columns, own in groupings(figures).items())
