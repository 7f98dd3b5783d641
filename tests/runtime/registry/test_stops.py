"""A command that is stopped at each of its operations on files in turn, and a move that the system refuses."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest

from textspec.runtime.atomic import exchange
from textspec.runtime.report import folder

STUDY = 'study("Tiny")\ngrid <- robustness(x = vary({0}, 9))\na <- tibble(x = grid$x)\nexport(a, "a.csv")\n'
OLD = STUDY.format(1) + 'export(a, "old/b.csv")\n'
NEW = STUDY.format(2) + 'b <- tibble(y = 1)\nexport(a, "new/b.csv")\n'
# A kill leaves what is on the disk at that moment, so one process that copies each state gives every case.
COPYING = """
import shutil, sys, threading
from pathlib import Path
from textspec.runtime.cli.main import main

copies, seen, copying = Path(sys.argv.pop()), [], threading.Lock()

def copy(event, given):
    may_write = given[2] & 3 if event == "open" else event.startswith(("os.", "shutil.", "ctypes."))
    if may_write and event not in ("os.listdir", "os.scandir") and copying.acquire(blocking=False):
        state = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if "-turn" not in path.name}
        if state not in seen[-1:]:
            seen.append(state)
            shutil.copytree(".", copies / f"{len(seen):03}", ignore=shutil.ignore_patterns("*-turn"))
        copying.release()

sys.addaudithook(copy)
main()
"""


@pytest.fixture
def changed(project):
    """It has run as OLD, and is now NEW."""
    shutil.rmtree(project / ".git", ignore_errors=True)
    project.write("tone.study", OLD)
    project("run")
    project.write("tone.study", NEW)
    return project


def stopped(project, line):
    copies = project.folder.with_name("copies")
    subprocess.run([sys.executable, "-c", COPYING, *line.split(), copies], cwd=project.folder, check=True)
    found = [replace(project, folder=copy) for copy in sorted(copies.iterdir())]
    assert len(found) > 3
    return found


def files(project):
    out = project / "results/tone"
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def hidden(project):
    return [path for path in project.folder.rglob(".*") if "textspec-" in path.name or path.suffix == ".new"]


def test_a_folder_of_results_alone_is_always_the_old_or_the_new(changed, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    if not exchange(tmp_path / "a", tmp_path / "b"):
        pytest.skip("this file system cannot swap two folders")
    old, copies = files(changed), stopped(changed, "run tone.study --no-report")
    new = files(changed)
    assert new != old
    for copy in copies:
        assert files(copy) in (old, new)
        copy("run")
        copy("verify")
        assert files(copy) == new and [path.name for path in hidden(copy)] == [folder.MANIFEST]


def test_among_the_users_files_two_runs_never_mix(changed):
    changed.write("results/tone/mine.txt", "precious")
    old, copies = files(changed), stopped(changed, "run tone.study --no-report")
    new = files(changed)
    assert [name for name in new if old.get(name) == new[name]] == ["mine.txt"]
    for copy in copies:
        found = files(copy)
        assert found["mine.txt"] == b"precious"
        assert found.items() <= old.items() or found.items() <= new.items()
        assert "results.csv" not in found or found in (old, new)
        copy("run")
        assert files(copy) == new and [path.name for path in hidden(copy)] == [folder.MANIFEST]
    assert not (changed / "results/tone/old").exists()


@pytest.mark.parametrize("command", ["register", "amend"])
def test_a_registration_is_always_the_old_or_the_new(changed, command):
    if command == "amend":
        changed("register")
        changed.edit("vary(2", "vary(3")
    line = f"{command} tone.study" + " --reason why" * (command == "amend")
    old = changed.read("tone.lock") if command == "amend" else None
    for copy in stopped(changed, line):
        assert (copy.read("tone.lock") if (copy / "tone.lock").exists() else None) in (old, changed.read("tone.lock"))
        copy("log")
        if not copy.entries(command):
            copy(line)
        assert "agree" in copy("verify")
        assert copy.read("tone.lock") == changed.read("tone.lock") and len(copy.entries(command)) == 1


def test_a_move_that_is_refused_leaves_the_old_results(changed, monkeypatch):
    """As on Windows, which swaps no folders, and moves no file that a spreadsheet has open."""
    old, real = files(changed), os.replace
    monkeypatch.setattr(folder, "exchange", lambda *folders: False)
    # Five files leave, and five come.
    for refused in range(10):
        moves = count()

        def moving(source, target, moves=moves, refused=refused):
            if "textspec-new" in f"{source}{target}" and next(moves) == refused:
                raise PermissionError(13, "Permission denied", str(source))
            real(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", moving)
            assert "no other program has it open" in changed("run", 1)
        assert files(changed) == old and not (changed / "results/tone/new").exists()
    changed("run")
    assert files(changed)["new/b.csv"].split() == [b"x", b"2"]


def test_an_export_may_change_its_case_where_names_ignore_it(changed):
    out = changed / "results/tone"
    if not (out / "A.csv").exists():
        os.link(out / "a.csv", out / "A.csv")
    changed.edit('"a.csv"', '"A.csv"')
    changed("run")
    assert files(changed)["A.csv"].split() == [b"x", b"2"] and "a.csv" not in files(changed)
