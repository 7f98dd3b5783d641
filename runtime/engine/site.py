"""Where a run happens: its data folder, its cache and its workers. No result depends on any of it but the data."""

from __future__ import annotations

import os
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..folders import cache_folder
from ..leftovers import expect, remove_folder
from ..version import code_version
from . import cache
from .blas import one_blas_thread
from .cluster import Cluster
from .inputs import DataFiles
from .store import Missing, Store
from .workers import Threads, usable_cores

if TYPE_CHECKING:
    from ..data.table import Table, Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    cache: bool = True
    cluster: str | None = None
    # For tests of the rule that no result depends on it.
    shard_bytes: int | None = None
    # On a cluster's worker: the folder and the code version of the run that it works for.
    borrowed: tuple[Path, str] | None = None


class Site:
    def __init__(self, data: Path, resources: Resources) -> None:
        self.resources = resources
        self._scratch, has_cache = _scratch_folder()
        self._remove_scratch = weakref.finalize(self, expect(partial(remove_folder, self._scratch)))
        self._is_cached = resources.cache and has_cache
        own = (cache_folder().resolve() if self._is_cached else self._scratch, code_version())
        self.folder, self.code = resources.borrowed or own
        if resources.borrowed:
            # A worker ends by a kill, and its scratch folder would pass for a run whose text `trim` must spare.
            self._remove_scratch()
        is_shared = bool(resources.cluster or resources.borrowed)
        self.store = Store(self.folder / cache.STEPS, self._is_cached or is_shared, weakref.WeakMethod(self._table))
        self.files = DataFiles(data, self.store)
        self.threads = Threads(resources.jobs or usable_cores())
        self.cluster = Cluster(resources.cluster, [self.folder, data.resolve()]) if resources.cluster else None
        self._whole_shards: set[int] = set()

    def carry_out(self, work: Callable[[], T]) -> T:
        """Do a run's work so that Ctrl-C stops it at once, and then tidy up."""
        try:
            with one_blas_thread():
                return self.threads.interruptibly(work)
        except BaseException:
            self._remove_scratch()
            raise
        finally:
            if self._is_cached and self.store.has_written and not self.threads.stopped.is_set():
                cache.trim(self.folder, self._scratch)

    @cached_property
    def workspace(self) -> Workspace:
        from ..data.shards import SHARD_BYTES, Shelf
        from ..data.table import Workspace

        shelf = Shelf(self.folder / cache.SHARDS, self.resources.shard_bytes or SHARD_BYTES)
        return Workspace(shelf, (self.cluster or self.threads).map)

    def _table(self, frame: Any, text: str | None) -> Table:
        from ..data.shards import shards_of
        from ..data.table import Table

        shelf = self.workspace.shelf
        unchecked = sorted(shards_of(frame) - self._whole_shards)
        if not all(self.threads.map(shelf.is_whole, unchecked)):
            raise Missing
        for shard in unchecked:
            with suppress(OSError):
                os.utime(shelf.path(shard))
        self._whole_shards.update(unchecked)
        return Table(frame, self.workspace, text)


def _scratch_folder() -> tuple[Path, bool]:
    """The run's own folder, named by its start, and whether the cache can be written.

    It is in the cache if it can be, because the system's temporary folder may be held in memory.
    """
    prefix = f"{int(time.time())}-textspec-"
    try:
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        (cache_folder() / cache.SCRATCH).mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=prefix, dir=cache_folder().resolve() / cache.SCRATCH)), True
    except OSError:
        return Path(tempfile.mkdtemp(prefix=prefix)), False
