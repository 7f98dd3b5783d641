"""Puts a run on the ledger, before anything of it is shown."""

from __future__ import annotations

import errno
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...dsl.written import sha256_of
from ..engine.findings import Findings, StepResult
from ..engine.run import Run
from ..errors import DataError, RunError
from ..report.prose.words import code
from .documents import Damaged
from .exposure import Exposure, shown_by
from .figures import Figures, disagreements, figures_of, step_hashes
from .ledger import Entry
from .looks import revealed
from .record import turn_at
from .standing import Present, Standing

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


@dataclass(frozen=True)
class Logbook:
    study: Path
    present: Present
    standing: Standing
    run: Run

    def log(self, findings: Findings) -> Standing:
        """Raises RunError if the run may not be shown, because it cannot be logged."""
        by_step = findings.by_step()
        shown = {name: results for name, results in by_step.items() if any(result.figures for result in results)}
        standing = self._append(self._shown, shown)
        if self._breaks_registered_seal:
            return standing.worried(
                f"This run is a look at what is registered: it shows {self._breaks_registered_seal}."
            )
        return standing

    def log_failure(self, error: DataError) -> None:
        """A misspelt column or a full disk says nothing of the rows. Any other error may."""
        if error.evidence or not isinstance(error, RunError):
            shown = [exposure | {"estimates": []} for exposure in self._shown]
            self._append(shown, {}, failed=error.cause)

    @cached_property
    def _shown(self) -> list[Exposure]:
        return shown_by(self.run.plan, self.run.seal, self.present.pins, self.run.sealed, self.run.waiting)

    @cached_property
    def _breaks_registered_seal(self) -> str:
        """As a deviating study does with another seed, though it is sealed itself."""
        registration = self.present.record.registration
        if not registration or self.standing.state == "registered":
            return ""
        return revealed(self._shown, registration.field("seals", list[Exposure]))

    def _append(self, shown: list[Exposure], by_step: dict[str, list[StepResult]], failed: str = "") -> Standing:
        present, standing, lock = self.present, self.standing, self.present.record.lock
        results = {name: figures_of(found) for name, found in by_step.items()}
        digest = sha256_of(results)
        event = "unblind" if standing.unblinded else "run"
        identity = {
            "plan_sha256": present.written.sha256,
            "state": standing.state,
            "lock_sha256": lock.sha256 if lock else "",
            "data": present.data,
            "failed": failed,
            "showed": shown,
        }
        try:
            with turn_at(self.study) as record:
                # Most of these were read as the run began.
                entries = (present.record.ledger.entries.get(n, entry) for n, entry in record.ledger.entries.items())
                twins = [entry for entry in entries if entry.event == event and _is_twin(entry, identity)]
                if same := next((entry for entry in twins if _has_results(entry, digest, by_step)), None):
                    return standing.remarking(f"This run reproduces the ledger entry {code(same.name)}, and adds none.")
                name = record.ledger.append(event, identity | self._details(digest, results))
        except OSError as error:
            return self._unlogged(error)
        if twins:
            standing = standing.worried(
                f"The plan and data are those of {code(twins[-1].name)}, but the results differ. "
                "`textspec verify --rerun` says where."
            )
        return standing.remarking(f"Logged as {code(name)}.")

    def _details(self, digest: str, results: dict[str, Figures]) -> dict[str, Any]:
        present, exploratory = self.present, self.standing.exploratory
        hashes = step_hashes(present.plan, present.written, present.data, exploratory)
        return {
            "seed": present.plan.study.seed,
            "exploratory": sorted(exploratory),
            "difference": [change.text for change in present.deviations],
            "results_sha256": digest,
            "results": {name: {"step": hashes[name], **found} for name, found in results.items()},
        }

    def _unlogged(self, error: OSError) -> Standing:
        folder = code(self.present.record.ledger.folder)
        if error.errno in _READ_ONLY and self.standing.sealed and not self._breaks_registered_seal:
            return self.standing.worried(f"This run is not logged, since {folder} cannot be written.")
        cause = f"this run must be logged before it is shown, and {folder} cannot be written: {error.strerror}"
        raise RunError(cause, "copy the study, its lock and its ledger to a folder that you can write to") from None


def _is_twin(entry: Entry, identity: dict[str, Any]) -> bool:
    try:
        fields = (entry.field(key, object) == value for key, value in identity.items())
        return all(fields) and entry.is_whole()
    except Damaged:
        return False


def _has_results(entry: Entry, digest: str, by_step: dict[str, list[StepResult]]) -> bool:
    if entry.field("results_sha256", str) == digest:
        return True
    logged = entry.field("results", dict[str, Figures])
    return logged.keys() == by_step.keys() and not any(any(disagreements(logged[s], by_step[s])) for s in logged)
