"""Times textspec and its peers side by side, and prints the ratios."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textspec.dsl.source import Source
from textspec.runtime.engine.site import Resources
from textspec.runtime.engine.workers import usable_cores
from textspec.runtime.runner import Completed, Options, run_study

# Below 1, each benchmark uses that share of its data: enough to see that it works.
SCALE = float(os.environ.get("TEXTSPEC_BENCH_SCALE", "1"))
COMMAND = shutil.which("textspec", path=Path(sys.executable).parent) or "textspec"
_REPEATS = 3
_SECONDS_NOT_WORTH_REPEATING = 8
_IN_R = f"""
cores <- {usable_cores()}
timed <- function(work) {{
  work <- substitute(work)
  seconds <- c()
  while (length(seconds) < {_REPEATS} && sum(seconds) < {_SECONDS_NOT_WORTH_REPEATING}) {{
    seconds <- c(seconds, system.time(eval(work, globalenv()))[["elapsed"]])
  }}
  min(seconds)
}}
"""


@dataclass(frozen=True)
class Timed:
    seconds: float
    result: Any
    peak_megabytes: float | None = None
    # What each run of a process printed.
    printed: tuple[str, ...] = ()


def data_folder() -> Path:
    if not os.environ.get("TEXTSPEC_DATA"):
        sys.exit("Set TEXTSPEC_DATA to the folder of corpora that docs/performance.md describes.")
    return Path(os.environ["TEXTSPEC_DATA"]).resolve()


def timed(work: Callable[[], Any], warm_up: bool = False) -> Timed:
    """The best of three runs, or of one if it is long. `warm_up` leaves compiling and importing out."""
    if warm_up:
        work()
    seconds: list[float] = []
    while len(seconds) < _REPEATS and sum(seconds) < _SECONDS_NOT_WORTH_REPEATING:
        # The last run's memory and files are let go first.
        result = None
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return Timed(min(seconds), result)


def timed_process(*arguments: str | Path, cwd: Path | None = None, warm_up: bool = False) -> Timed:
    """A whole process. The result is what it printed, and the peak is the highest of the timed runs."""
    peaks: list[float] = []
    outputs: list[str] = []

    def work() -> str:
        # A process inherits its parent's peak, so a small launcher stands between.
        launcher = (
            "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]);"
            "print('\\n', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end=''); sys.exit(code)"
        )
        done = subprocess.run(
            [sys.executable, "-S", "-c", launcher, *arguments], cwd=cwd, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        printed, _, peak = done.stdout.rpartition("\n")
        peaks.append(int(peak) / (1e6 if sys.platform == "darwin" else 1e3))
        outputs.append(printed)
        return printed

    best = timed(work, warm_up)
    return Timed(best.seconds, best.result, max(peaks[warm_up:]), tuple(outputs[warm_up:]))


def run_in_process(study: str, data: Path | None = None) -> Completed:
    """A whole study, unblinded, with the cache off and no report."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bench.study"
        path.write_text(study, encoding="utf-8")
        options = Options(data or data_folder(), Path(folder) / "out", True, False, Resources(cache=False))
        return run_study(Source.read(path), options)


def timed_command(
    study: str, data: Path | None = None, flags: tuple[str, ...] = ("--no-cache", "--no-report")
) -> Timed:
    """A whole study through the command, unblinded. The result is the text of its results.csv."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.study").write_text(study, encoding="utf-8")
        arguments = ("run", "bench.study", "--data", data or data_folder(), "--out", "out", "--unblind", *flags)
        best = timed_process(COMMAND, *arguments, cwd=folder, warm_up=True)
        return Timed(best.seconds, (folder / "out/results.csv").read_text(encoding="utf-8"), best.peak_megabytes)


def rscript(code: str, *arguments: str | Path, packages: tuple[str, ...]) -> str | None:
    """What R prints, or None without R or the packages. The code times itself with `timed()`, as Python's does."""
    if not shutil.which("Rscript"):
        print("R is not installed: its peers are left out.")
        return None
    needs = "".join(f'if (!requireNamespace("{name}", quietly = TRUE)) quit()\n' for name in packages)
    printed = subprocess.run(
        ["Rscript", "-", *arguments], input=needs + _IN_R + code, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    if not printed:
        print(f"R lacks {' or '.join(packages)}: that peer is left out.")
    return printed or None


def compare(job: str, ours: float, peer: str, theirs: float, target: float | None = None, unit: str = "s") -> None:
    """Print one row of the table. Check first that the results are equal."""
    ratio = theirs / ours
    verdict = "" if target is None else f"{target:g}x" + ("" if ratio >= target else ", missed")
    print(
        f"| {job} | {_shown(ours)} {unit} | {peer} | {_shown(theirs)} {unit} | {ratio:.1f}x | {verdict} |", flush=True
    )


def _shown(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
