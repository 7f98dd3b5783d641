import csv
import os
import random
import shlex
import shutil
import subprocess
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from textspec.runtime.cli.commands import app

STUDY = """\
study("Does tone move the outcome?", authors = c("Ada", "Bo"), seed = 3)

notes <- corpus("notes.csv") |>
  filter(year >= 2000) |>
  holdout(share = 0.3)

words <- tokenizer(stem = "none")
mood <- dictionary(good = c("good", "fine"), bad = c("bad", "ugly"))
scored <- notes |> score(mood, words)
fit <- regress(y ~ good, data = scored)
helps <- hypothesis("Good words raise the outcome", fit$good > 0)
"""


def notes(rows=60, seed=1):
    draw = random.Random(seed)
    lines = ["text,y,year"]
    for row in range(rows):
        words = draw.choices(["good", "fine", "bad", "ugly", "so", "the", "rate", "rose"], k=8)
        lines.append(
            f"{' '.join(words)},{words.count('good') + words.count('fine') + draw.random():.4f},{2000 + row % 9}"
        )
    return "\n".join(lines) + "\n"


@dataclass
class Project:
    """A git repository with the study `tone.study`. Calling it runs a command there."""

    folder: Path

    def __call__(self, line, status=0):
        verb, *options = shlex.split(line)
        named = [] if any(option.endswith(".study") for option in options) else ["tone.study"]
        with chdir(self.folder):
            arguments = [verb, *named, *options, *["--no-report"] * (verb == "run")]
            done = CliRunner().invoke(app, arguments, catch_exceptions=False, env={"COLUMNS": "5000"})
        assert done.exit_code == status, done.output
        return done.output

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(text.encode())

    def read(self, name):
        return (self / name).read_text(encoding="utf-8")

    def edit(self, old, new, name="tone.study"):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def add(self, statements):
        self.write("tone.study", f"{self.read('tone.study')}{statements}\n")

    def write_notes(self, name, **options):
        self.write(name, notes(**options))

    def git(self, *arguments):
        identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.org")
        done = subprocess.run(["git", *identity, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Work")

    def clone(self, name, *options):
        self.git("clone", *options, ".", f"../{name}")
        return Project(self.folder.parent / name)

    def entries(self, event=""):
        return sorted((self / "tone.ledger").glob(f"2*-{event}*.yaml"))

    def entry(self, event):
        (path,) = self.entries(event)
        return yaml.safe_load(path.read_bytes())

    def figures(self):
        with (self / "results/tone/results.csv").open(encoding="utf-8") as file:
            return {(r["cell"], r["step"], r["group"], r["metric"]): r["value"] for r in csv.DictReader(file)}

    def is_sealed(self):
        return not any(step in ("fit", "helps") for _, step, _, _ in self.figures())


@pytest.fixture
def project(tmp_path, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    made = Project(tmp_path / "project")
    made.write("tone.study", STUDY)
    made.write(".gitignore", "results/\n")
    made.write_notes("notes.csv")
    made.git("init", "--initial-branch", "main")
    return made


@pytest.fixture
def registered(project):
    """Registered, run and committed."""
    project("register")
    project("run")
    project.commit()
    return project
