"""A progress bar, on a terminal and for a run that lasts."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...dsl.diagnostics import printable

# A shorter run is over before the bar could be read.
_DELAY_SECONDS = 0.7


class Bar:
    def __init__(self) -> None:
        self._state: dict[str, Any] = {"description": "reading the files", "completed": 0, "total": None}
        self._done = threading.Event()

    def update(self, step: str, done: int, cells: int) -> None:
        # A step with one cell has no known length, so its bar pulses.
        self._state = {"description": printable(step), "completed": done, "total": cells if cells > 1 else None}

    def _draw(self) -> None:
        if self._done.wait(_DELAY_SECONDS):
            return
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn("{task.completed} of {task.total} cells"),
            progress.TimeElapsedColumn(),
        )
        with progress.Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as display:
            shown, task = None, display.add_task("", visible=False)
            while not self._done.is_set():
                state = self._state
                if state["description"] != shown:
                    display.remove_task(task)
                    shown, task = state["description"], display.add_task(**state)
                display.update(task, completed=state["completed"])
                self._done.wait(0.1)

    @contextmanager
    def showing(self) -> Iterator[None]:
        drawing = threading.Thread(target=self._draw if sys.stderr.isatty() else None, daemon=True)
        drawing.start()
        try:
            yield
        finally:
            self._done.set()
            drawing.join()
