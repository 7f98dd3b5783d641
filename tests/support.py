"""Runs studies for the tests, in this process or through the real command."""

import csv
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from textspec.dsl.diagnostics import StudyError
from textspec.dsl.resolver import compile_study
from textspec.dsl.source import Source
from textspec.runtime.engine.site import Resources
from textspec.runtime.errors import DataError
from textspec.runtime.runner import Completed, Options, run_study

ROOT = Path(__file__).parent.parent
COMMAND = shutil.which("textspec", path=Path(sys.executable).parent)


@dataclass
class Ran:
    completed: Completed

    @property
    def rows(self):
        with (self.completed.out / "results.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def row(self, step, metric, *, cell="primary", sample="", group=""):
        """The one row of results.csv with these keys, or None."""
        wanted = {"step": step, "metric": metric, "cell": cell, "sample": sample, "group": group}
        found = [row for row in self.rows if wanted.items() <= row.items()]
        assert len(found) <= 1, found
        return found[0] if found else None

    def figure(self, step, metric, field="value", **keys):
        row = self.row(step, metric, **keys)
        assert row, f"no {metric} of {step} with {keys}"
        return None if row[field] in ("", "NA") else float(row[field])

    def value(self, step, cell="primary"):
        nodes = self.completed.run.plan.steps[step].nodes
        return self.completed.run.value(next(node for at, node in nodes.items() if at.label == cell))

    def frame(self, step, cell="primary"):
        return self.value(step, cell).select()

    def result(self, step, cell="primary"):
        return next(r for r in self.completed.findings.results if (r.step, r.cell.label) == (step, cell))

    def notes(self, step):
        return "\n".join(note.text for note in self.result(step).notes)


def run(text, folder, *, data=None, unblind=True, report=False, cache=False, **resources):
    """Run a study in `folder`. `resources` are `jobs` and `shard_bytes`."""
    path = Path(folder) / "case.study"
    path.write_text(text, encoding="utf-8")
    options = Options(data, Path(folder) / "out", unblind, report, Resources(cache=cache, **resources))
    return Ran(run_study(Source.read(path), options))


def data_error(text, folder, **options):
    """The message of a study that must exit 1."""
    with pytest.raises(DataError) as raised:
        run(text, folder, **options)
    return str(raised.value)


def study_error(text):
    """The messages of a study that must exit 2, each as `line:column: cause hint`."""
    with pytest.raises(StudyError) as raised:
        compile_study(text)
    return str(raised.value)


def command(*arguments, cwd, **environment):
    """Run the real command."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], cwd=cwd, capture_output=True, encoding="utf-8", env=os.environ | environment
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def real_data():
    if not os.environ.get("TEXTSPEC_DATA"):
        pytest.skip("TEXTSPEC_DATA does not name the folder of real corpora")
    return Path(os.environ["TEXTSPEC_DATA"]).resolve()


def rscript(code, *arguments, packages=()):
    """What R prints. Skips the test where R or one of the packages is absent."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    needs = "".join(f'if (!requireNamespace("{name}", quietly = TRUE)) quit(status = 77)\n' for name in packages)
    done = subprocess.run(
        ["Rscript", "-", *map(str, arguments)],
        input=needs + code,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    if done.returncode == 77:
        pytest.skip(f"R lacks one of {', '.join(packages)}")
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_corpus(folder, documents=150):
    """`docs.csv`: made-up documents whose words say something about their `label` and `size`."""
    rng = random.Random(0)
    words = ["rates", "prices", "output", "wages", "credit", "jobs", "trade", "café", "naïve", "経済", "цены"]
    with (Path(folder) / "docs.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "year", "size", "text"])
        for _ in range(documents):
            ups = [rng.random() < 0.5 for _ in range(3)]
            text = " ".join(f"The {' '.join(rng.choices(words, k=6))} {'rose' if up else 'fell'}." for up in ups)
            size = sum(ups) + rng.gauss(0, 1)
            writer.writerow(["high" if size > 1.5 else "low", rng.randrange(2000, 2010), size, text])


def study_of_everything():
    """One step of each kind, over a grid, on `write_corpus()`'s file."""
    return """
        grid <- robustness(ngrams = vary(one = 1, two = 1:2), since = vary(2000, 2002, 2004))
        docs <- corpus("docs.csv") |> holdout(share = 0.3) |> arrange(year) |>
          mutate(text = tolower(text)) |> filter(year >= grid$since, str_detect(text, "e"))
        words <- tfidf(tokenizer(ngrams = grid$ngrams), min_docs = 2)
        bag <- dtm(sentences(docs), words)
        scored <- docs |> score(dictionary(up = "rose", down = "fel*"))
        means <- scored |> summarise(up = mean(up), .by = label)
        reader <- model(label ~ words, data = docs)
        agreement <- validate(reader)
        fit <- regress(size ~ up | year, data = predict(scored, reader))
        rises <- hypothesis("More rises go with size", fit$up > 0)
        """
