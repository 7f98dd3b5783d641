"""`prereg`: the registration under the headings of OSF or AsPredicted. It says only what the plan and ledger show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...dsl.expression import Formula
from ...dsl.grid import Grid
from ...dsl.plan import Plan
from ...dsl.source import Source
from ..report.prose.methods import passages
from ..report.prose.words import code, codes, counted, quoted, series
from .comparing import Side
from .exposure import Exposure
from .looks import looks_in
from .markdown import escaped
from .pins import PENDING, fresh_site, required_pins
from .registering import Refusal
from .standing import Present, amendments_in, listed

# Each heading, with the answers that go under it.
_TEMPLATES = {
    "osf": (
        ("## Study Information", ()),
        ("### Title", ("title",)),
        ("### Authors", ("authors",)),
        ("### Description", ("question",)),
        ("### Hypotheses", ("statements",)),
        ("## Design Plan", ()),
        ("### Study type", ("type",)),
        ("### Blinding", ("blinding",)),
        ("### Study design", ("conditions", "grid")),
        ("### Randomization", ("randomization",)),
        ("## Sampling Plan", ()),
        ("### Existing data", ("timing",)),
        ("### Explanation of existing data", ("existing", "looks")),
        ("### Data collection procedures", ("data",)),
        ("### Sample size", ("size",)),
        ("### Stopping rule", ("stopping",)),
        ("## Variables", ()),
        ("### Manipulated variables", ("manipulated",)),
        ("### Measured variables", ("outcomes", "measures")),
        ("## Analysis Plan", ()),
        ("### Statistical models", ("analysis",)),
        ("### Inference criteria", ("hypotheses",)),
        ("### Data exclusion", ("exclusions",)),
        ("### Missing data", ("missing",)),
        ("### Exploratory analysis", ("exploratory",)),
        ("## Other", ("record", "amendments")),
    ),
    "aspredicted": (
        ("## 1) Have any data been collected for this study already?", ("collected",)),
        (
            "## 2) What's the main question being asked or hypothesis being tested in this study?",
            ("question", "statements"),
        ),
        (
            "## 3) Describe the key dependent variable(s) specifying how they will be measured.",
            ("outcomes", "data", "measures"),
        ),
        ("## 4) How many and which conditions will participants be assigned to?", ("conditions",)),
        (
            "## 5) Specify exactly which analyses you will conduct to examine the main question/hypothesis.",
            ("analysis", "hypotheses", "grid"),
        ),
        (
            "## 6) Describe exactly how outliers will be defined and handled, and your precise rule(s) for excluding "
            "observations.",
            ("exclusions", "missing"),
        ),
        ("## 7) How many observations will be collected or what will determine sample size?", ("size", "stopping")),
        (
            "## 8) Anything else you would like to pre-register?",
            ("existing", "blinding", "looks", "exploratory", "authors", "record", "amendments"),
        ),
    ),
}  # fmt: skip
_OTHERWISE = {
    "measures": "The study uses the columns of its data as they are.",
    "hypotheses": "The study tests no hypothesis, so it gives no verdict.",
    "grid": "The study has one specification, and no robustness grid.",
}
_ALWAYS = {
    "type": "Observational study: an analysis of texts and of the data that come with them.",
    "conditions": "The plan assigns no one to a condition: it analyses the data as they are given.",
    "randomization": "The plan assigns no treatment, so it randomizes none.",
    "manipulated": "The plan manipulates no variable.",
    "missing": "No value is imputed unless a step says so. An estimate leaves out the rows that lack its values.",
    "size": "We will use every row of these data that the stated rules keep.",
    "stopping": "The files are fixed by their hashes before the registered run. To add to them takes an amendment.",
}
_KEEPING_VERBS = ("filter", "inner_join", "semi_join", "anti_join", "distinct", "slice_")


@dataclass(frozen=True)
class Bullet:
    text: str


Answer = Iterable[str | Bullet]


def preregistration(source: Source, data: Path | None, template: str) -> str:
    answers = _Answers(_present(source, data)).all()
    blocks = [f"# {escaped(str(next(iter(answers['title']))))}"]
    for heading, names in _TEMPLATES[template]:
        parts = [part for name in names for part in answers[name]]
        if parts or not names:
            blocks += [heading, *(f"- {escaped(p.text)}" if isinstance(p, Bullet) else escaped(p) for p in parts)]
    return "\n\n".join(blocks)


def _present(source: Source, data: Path | None) -> Present:
    side = Side.of(source)
    if side.record.registration:
        # The lock knows the data, so they need not be at hand.
        present = Present(side.record, side.plan, side.pins(data))
    else:
        present = Present(side.record, side.plan, required_pins(side.plan, fresh_site(source, data)))
    if side.record.damage:
        raise Refusal(side.record.damage, "`textspec verify` says more")
    if present.deviations:
        cause = listed("this study is not as it was registered:", [change.text for change in present.deviations])
        raise Refusal(cause, 'run `textspec amend --reason "..."` first, or undo the change')
    return present


class _Answers:
    def __init__(self, present: Present) -> None:
        self.present, self.record, self.lock = present, present.record, present.record.lock
        self.plan = _registered_part(present)
        self.data = self.lock.data if self.lock else present.data
        first = self.record.registrations[0].field("data", dict[str, str]) if self.record.registrations else self.data
        self.pending = [path for path in self.data if first.get(path) == PENDING]
        entry = self.record.registration
        self.sealed = entry.field("seals", list[Exposure]) if entry else present.sealed
        self.prior_looks = looks_in(self.record, self.sealed, self.plan.study.seed)

    def all(self) -> dict[str, list[str | Bullet]]:
        study, told = self.plan.study, passages(self.plan, future=True)
        answers: dict[str, Answer] = {
            topic: [p.text for p in told if p.topic == topic] or filter(None, [_OTHERWISE.get(topic)])
            for topic in ("data", "measures", "analysis", "hypotheses", "grid")
        }
        title = study.title or self.record.lock_path.stem
        answers |= {
            "title": [title],
            "authors": [f"The study is by {series(study.authors, most=1000)}."] if study.authors else [],
            "question": [study.question or title],
        }
        answers |= {name: [text] for name, text in _ALWAYS.items()}
        for answer in (self.statements, self.outcomes, self.blinding, self.timing, self.collected, self.existing):
            answers[answer.__name__] = answer()
        answers |= {"looks": self.looks(), "exclusions": self.exclusions(), "exploratory": self.exploratory()}
        answers |= {"record": self.fingerprints(), "amendments": self.amendments()}
        return {name: list(answer) for name, answer in answers.items()}

    def statements(self) -> Answer:
        claims = [(name, node) for name, step in self.plan.steps.items() for node in list(step.nodes.values())[:1]]
        found = [Bullet(f"{code(name)}: {quoted(str(n.arguments()['statement']))}") for name, n in claims if n.tested()]
        return found or ["The study is descriptive, and registers no hypothesis."]

    def blinding(self) -> Answer:
        seal = self.present.seal
        steps = [name for name, step in self.plan.steps.items() if not seal.hidden.isdisjoint(step.nodes.values())]
        sealed = ["the held-out rows"] * bool(seal.holdouts) + [f"the results of {codes(steps)}"] * bool(steps)
        if not sealed:
            return ["The plan holds out no rows and names no hypothesis, so its drafts showed all their results."]
        return [
            f"Until the plan is registered, the software that runs it withholds {', and '.join(sealed)}. It logs any "
            "run that shows them. It cannot know what was seen by other means, such as by opening the files."
        ]

    def outcomes(self) -> Iterator[str]:
        for name, step in self.plan.steps.items():
            formulas = (node.arguments().get("formula") for node in step.nodes.values())
            found = (formula.outcome.text for formula in formulas if isinstance(formula, Formula) and formula.outcome)
            if outcomes := list(dict.fromkeys(found)):
                yield f"The dependent variable of {code(name)} is {codes(outcomes, 'or')}."

    def timing(self) -> Answer:
        """One of OSF's options: the strongest that the ledger bears out."""
        entries = self.record.ledger.in_order()
        drafts = [entry for entry in entries if not entry.registers and entry.field("state", str) == "draft"]
        if self.prior_looks or (drafts and not self.sealed and not self._is_all_pending):
            return ["Registration following analysis of the data."]
        if self._is_all_pending:
            return ["Registration prior to accessing the data."]
        explored = " Drafts were run, with the results and rows that are named under Blinding withheld."
        return ["Registration prior to analysis of the data." + explored * bool(drafts)]

    def collected(self) -> Answer:
        """One of AsPredicted's options."""
        if self._is_all_pending and not self.prior_looks:
            return ["No, we have collected no data for this study yet."]
        return ["It's complicated. Data exist already, and Question 8 says which, and what we have seen of them."]

    @property
    def _is_all_pending(self) -> bool:
        return bool(self.pending) and len(self.pending) == len(self.data)

    def existing(self) -> Iterator[str]:
        pending = self.pending
        if there := [path for path in self.data if path not in pending]:
            yield f"These data already exist: {series(map(code, there), most=1000)}."
        elif not pending:
            yield "The data already exist: they are written in the study itself."
        if waiting := [path for path in pending if self.data[path] == PENDING]:
            yield f"These data are not yet at hand, and will be pinned before they are analysed: {codes(waiting)}."
        if arrived := [path for path in pending if path not in waiting]:
            yield f"These data were pending at the registration, and have since been pinned: {codes(arrived)}."

    def looks(self) -> Iterator[str | Bullet]:
        looks, sealed = self.prior_looks, self.sealed
        runs = counted(sum(not entry.registers for entry in self.record.ledger.entries.values()), "run")
        if looks:
            yield f"The study's ledger has {runs}, with {counted(len(looks), 'look')} at what the plan seals:"
            yield from map(Bullet, looks)
        else:
            yield f"The study's ledger has {runs}" + ", and no prior look at what the plan seals" * bool(sealed) + "."
        for problem in self.record.ledger.problems():
            yield f"The ledger is damaged, and may have lost a look: {problem}."

    def exclusions(self) -> Answer:
        names = [
            name
            for name, step in self.plan.steps.items()
            if any(node.verb.startswith(_KEEPING_VERBS) for cell in step.nodes for node in step.own_nodes(cell))
        ]
        rules = f"Rows are excluded by the rules stated for {codes(names)}" if names else ""
        return [f"{rules}, and by no other." if rules else "The plan excludes no row, as an outlier or otherwise."]

    def exploratory(self) -> Iterator[str]:
        yield "Any analysis that is added later will be labelled exploratory, and its tests adjusted apart from these."
        if self.present.added:
            yield f"These have been added since the registration: {codes(sorted(self.present.added))}."

    def fingerprints(self) -> Iterator[str | Bullet]:
        if self.lock:
            since = f", first on {self.record.registrations[0].time}" if self.record.registrations else ""
            yield (
                f"The plan was frozen with textspec{since}. The file {code(self.lock.name)} holds every setting, and "
                f"its SHA-256 is {code(self.lock.sha256)}. `textspec verify` checks a study against it."
            )
        else:
            yield f"The plan is not frozen yet. Its SHA-256 is {code(self.present.written.sha256)}."
        if pinned := {path: digest for path, digest in self.data.items() if digest != PENDING}:
            yield "The data have these SHA-256 hashes:"
            yield from (Bullet(f"{code(path)}: {code(digest)}") for path, digest in pinned.items())

    def amendments(self) -> Iterator[str | Bullet]:
        for amendment in amendments_in(self.record):
            yield f"The plan was amended on {amendment.time}, for this reason: {quoted(amendment.reason)}"
            yield from map(Bullet, amendment.difference)


def _registered_part(present: Present) -> Plan:
    plan, lock = present.plan, present.record.lock
    if not lock or not present.changes:
        return plan
    axes = {name: axis for name, axis in plan.grid.axes.items() if name in lock.written.grid.get("axes", {})}
    steps = {name: step for name, step in plan.steps.items() if name not in present.added}
    return replace(plan, grid=Grid(axes, tuple(plan.grid.cells_on(axes))), steps=steps)
