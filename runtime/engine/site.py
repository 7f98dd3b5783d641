"""Where a run happens: its data folder, its cache and its threads. No result depends on any of it but the data."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..folders import cache_folder
from .inputs import DataFiles
from .store import Missing, Store
from .workers import Threads, usable_cores

if TYPE_CHECKING:
    from ..data.table import Table, Workspace


@dataclass(frozen=True)
class Resources:
    """`shard_bytes` is for tests of the rule that no result depends on it."""

    jobs: int | None = None
    cache: bool = True
    cluster: str | None = None
    shard_bytes: int | None = None


class Site:
    def __init__(self, data: Path, resources: Resources) -> None:
        self.resources = resources
        lasting = resources.cache and _is_writable(cache_folder())
        # It is removed when the site is.
        self._scratch = None if lasting else tempfile.TemporaryDirectory(prefix="textspec-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name) if self._scratch else cache_folder()
        self.store = Store(self.folder / "steps", lasting, self._table)
        self.files = DataFiles(data, self.store)
        self.threads = Threads(resources.jobs or usable_cores())
        self._whole_shards: set[int] = set()

    @cached_property
    def workspace(self) -> Workspace:
        from ..data.shards import SHARD_BYTES, Shelf
        from ..data.table import Workspace

        return Workspace(Shelf(self.folder / "shards", self.resources.shard_bytes or SHARD_BYTES), self.threads.map)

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


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
