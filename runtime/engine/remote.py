"""A run as a cluster's worker sees it, which computes some of its cells."""

from __future__ import annotations

import pickle
import threading
import uuid
from dataclasses import dataclass, replace

from ..errors import RunError
from .preflight import preflight
from .run import Run
from .site import Site

_latest: dict[str, Run] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class Ticket:
    """Lets a worker join a run. The plan is unpacked once by each worker, not once for each task."""

    name: str
    packed: bytes

    @classmethod
    def of(cls, run: Run) -> Ticket:
        site = run.site
        resources = replace(site.resources, jobs=1, cluster=None, borrowed=(site.folder, site.code))
        state = (run.plan, site.files.folder.resolve(), resources, run.sealed, run.exploratory, run.files.pinned())
        return cls(uuid.uuid4().hex, pickle.dumps(state))

    def join(self) -> Run:
        with _opening:
            if self.name not in _latest:
                # Dask itself sends every task as a pickle, from the user's own process.
                plan, data, resources, sealed, exploratory, pinned = pickle.loads(self.packed)
                run = Run(plan, Site(data, resources), sealed, exploratory)
                preflight(run)
                if run.files.pinned() != pinned:
                    raise RunError("a worker sees other data than the run began with", "run the study again")
                _latest.clear()
                _latest[self.name] = run
            return _latest[self.name]
