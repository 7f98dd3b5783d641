"""A grid of 1,000 regressions on 5,000 rows with its joint test, against a loop of pyfixest fits without one."""

import itertools
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyfixest

from .harness import SCALE, compare, run_in_process, timed

ROWS = 5_000
OPTIONS = max(2, round(10 * SCALE ** (1 / 3)))
# The fixed effects, and `vcov` as a study and as pyfixest write it.
JOBS = {
    "robust errors": ("", '"hetero"', {"vcov": "hetero"}),
    "two fixed effects, clusters": (" | firm + year", "~firm", {"vcov": {"CRV1": "firm"}}),
    "Newey-West": ("", "newey_west(4, day)", {"vcov": "NW", "vcov_kwargs": {"lag": 4, "time_id": "day"}}),
}
AXES = {axis: [f"{axis}{number}" for number in range(OPTIONS)] for axis in ("outcome", "measure", "control")}


def panel() -> pd.DataFrame:
    generator = np.random.default_rng(1)
    tone = generator.normal(size=ROWS)
    columns = {"firm": generator.integers(200, size=ROWS), "year": generator.integers(20, size=ROWS)}
    for axis, loading in (("outcome", 0.03), ("measure", 1), ("control", 0.3)):
        columns |= {name: loading * tone + generator.normal(size=ROWS) for name in AXES[axis]}
    return pd.DataFrame(columns | {"day": np.arange(ROWS)})


def study(effects: str, vcov: str) -> str:
    axes = ", ".join(f"{axis} = vary({', '.join(options)})" for axis, options in AXES.items())
    return f"""
        grid <- robustness({axes})
        panel <- read("panel.csv") |> mutate(tone = grid$measure)
        fit <- regress(grid$outcome ~ tone + grid$control{effects}, data = panel, vcov = {vcov})
        matters <- hypothesis("Tone matters", fit$tone > 0)
    """


def loop(path: Path, effects: str, errors: dict) -> list[tuple[float, float]]:
    data, found = pd.read_csv(path), []
    for outcome, measure, control in itertools.product(*AXES.values()):
        fit = pyfixest.feols(f"{outcome} ~ {measure} + {control}{effects}", data, **errors)
        found.append((fit.coef()[measure], fit.se()[measure]))
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "panel.csv"
        panel().to_csv(path, index=False)
        for job, (effects, vcov, errors) in JOBS.items():
            # The first fit compiles pyfixest's kernels.
            pyfixest.feols(f"outcome0 ~ measure0{effects}", panel(), **errors)
            ours = timed(partial(run_in_process, study(effects, vcov), path.parent))
            theirs = timed(partial(loop, path, effects, errors))
            figures = [figure for _, figure in ours.result.findings.figures()]
            tone = [f.value for f in figures if f.group_text == "term=tone" and f.metric in ("estimate", "se")]
            np.testing.assert_allclose(np.reshape(tone, (-1, 2)), theirs.result, rtol=1e-4, atol=1e-7)
            assert any(figure.metric == "joint_p" for figure in figures)
            compare(f"{OPTIONS**3:,} regressions and a joint test: {job}", ours.seconds, "pyfixest", theirs.seconds, 2)


if __name__ == "__main__":
    main()
