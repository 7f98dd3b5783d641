"""A bad day: kills, Ctrl-C, a full disk, damaged machine code, runs at once, and data that change during a run."""

import errno
import os
import random
import signal
import subprocess
import sys
import threading

import pytest

from support import data_error, run
from textspec.runtime.engine.functions import peeks, runs
from textspec.runtime.folders import cache_folder
from textspec.runtime.report import folder
from textspec.runtime.turns import taking_turn

TINY = 'study("Tiny", seed = 3)\nrows <- read("notes.csv") |> holdout(share = 0.3)\nexport(rows, "rows.csv")\n'
RUN = "run tone.study --no-report"
KILL = """
changes = []
def hook(event, given):
    if event in ("os.rename", "os.remove") and "tone" in str(given[0]):
        changes.append(event)
        if len(changes) == {}:
            os._exit(9)
sys.addaudithook(hook)
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def start(project, line, prelude=""):
    code = f"import os, signal, sys\n{prelude}\nfrom textspec.runtime.cli.main import main\nmain()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.Popen([sys.executable, "-c", code, *line.split()], cwd=project.folder, **pipes)


def finish(process):
    said = process.communicate(timeout=120)[0]
    assert "Traceback" not in said, said
    return process.returncode, said


def outputs(project):
    return {path.name: path.read_bytes() for path in (project / "results/tone").glob("*")}


def leftovers(project):
    hidden = [*project.folder.glob(".tone*"), *project.folder.glob("results/.*"), *project.folder.glob("*.ledger/.*")]
    return [*hidden, *cache_folder().glob("scratch/*")]


@pytest.fixture
def tiny(project):
    project.write("tone.study", TINY)
    project("run")
    return project


@pytest.mark.parametrize("moment", random.Random(1).sample(range(1, 8), 1))
def test_after_kills_the_next_command_is_right(tiny, moment):
    old = outputs(tiny)
    assert finish(start(tiny, "register tone.study", KILL.format(moment % 2 + 1)))[0] == 9
    tiny("register")
    tiny.edit("seed = 3", "seed = 4")
    assert finish(start(tiny, "amend tone.study --reason why", KILL.format(2 - moment % 2)))[0] == 9
    assert "agree" in tiny("verify")
    assert finish(start(tiny, RUN, KILL.format(moment)))[0] in (0, 9)
    killed = outputs(tiny)
    tiny("run")
    assert (killed in (old, outputs(tiny)) or "results.csv" not in killed) and outputs(tiny)["rows.csv"].count(
        b"\n"
    ) == 61
    tiny("verify --rerun")
    assert all(path.parent.name == "scratch" for path in leftovers(tiny))


@posix
def test_ctrl_c_in_work_that_never_ends_leaves_at_once_and_leaves_nothing(tiny):
    old = outputs(tiny)
    stuck = """
import threading
from textspec.runtime import runner
signal.signal(signal.SIGINT, signal.default_int_handler)
runner.publish = lambda *_: (os.kill(os.getpid(), signal.SIGINT), threading.Event().wait())
"""
    before = leftovers(tiny)
    assert finish(start(tiny, RUN + " --unblind", stuck)) == (130, "Interrupted.\n")
    assert outputs(tiny) == old and set(leftovers(tiny)) <= set(before)


@posix
def test_ctrl_c_on_the_way_out_shows_no_traceback(tiny):
    late = """
import atexit, time
signal.signal(signal.SIGINT, signal.default_int_handler)
atexit.register(lambda: (os.kill(os.getpid(), signal.SIGINT), time.sleep(600)))
"""
    assert finish(start(tiny, "log tone.study", late))[0] == 128 + signal.SIGINT


@posix
@pytest.mark.parametrize("line", [RUN, "register tone.study"])
def test_a_full_disk_changes_nothing(tiny, line):
    old, entries = outputs(tiny), tiny.entries()
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)); sys.dont_write_bytecode = True"
    status, said = finish(start(tiny, line, full))
    assert status == 1 and "too large" in said and "fault in textspec" not in said
    assert (outputs(tiny), tiny.entries()) == (old, entries) and not (tiny / "tone.lock").exists()
    assert all(path.parent.name == "scratch" for path in leftovers(tiny))


def test_runs_at_once_log_one_entry_and_leave_one_output(tiny):
    tiny("register")
    assert [finish(process)[0] for process in [start(tiny, RUN) for _ in range(2)]] == [0, 0]
    assert len(tiny.entries("run")) == 2 and outputs(tiny)["rows.csv"].count(b"\n") == 61
    tiny("verify")


def test_a_turn_is_one_commands_and_leaves_no_file(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")

    def add():
        for _ in range(25):
            with taking_turn(tmp_path / "turn"):
                count.write_text(str(int(count.read_text()) + 1))

    threads = [threading.Thread(target=add) for _ in range(4)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert count.read_text() == "100" and os.listdir(tmp_path) == ["count"]


@posix
def test_a_file_system_without_locks_is_no_obstacle(tiny, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", refuse)
    tiny("register")
    tiny("run")
    assert "agree" in tiny("verify") and all(path.parent.name == "scratch" for path in leftovers(tiny))


@posix
def test_ctrl_c_while_waiting_leaves_the_other_its_turn(tiny):
    waiting = """
import filelock, time
signal.signal(signal.SIGINT, signal.default_int_handler)
sleep = time.sleep
time.sleep = lambda seconds: (os.kill(os.getpid(), signal.SIGINT), sleep(seconds))
"""
    with taking_turn(marker := tiny / ".tone.ledger.textspec-turn"):
        assert finish(start(tiny, "register tone.study", waiting)) == (130, "Interrupted.\n")
        assert marker.exists()


def test_an_output_folder_that_is_a_volume_is_written_from_within(tiny, monkeypatch):
    out = (tiny / "results/tone").resolve()
    monkeypatch.setattr(os.path, "ismount", lambda path: path == out)
    names = outputs(tiny).keys()
    with folder.staging(out) as staged:
        assert staged.parent == out
    tiny("run --unblind")
    assert outputs(tiny).keys() == names and outputs(tiny)["rows.csv"].count(b"\n") == 61


@pytest.mark.parametrize("functions", [peeks, runs], ids=["header", "rows"])
@pytest.mark.parametrize("saved", ["y\n22\n", 'x\n"cut'])
def test_a_file_that_changes_during_a_run_leaves_nothing_in_the_cache(tmp_path, monkeypatch, functions, saved):
    study, data, real = 'a <- read("a.csv") |> summarise(x = sum(x))', tmp_path / "a.csv", type(functions).of
    data.write_text("x\n1\n")

    def saving(self, node):
        if self is functions and node.verb == "read":
            data.write_text(saved)
        return real(self, node)

    with monkeypatch.context() as patch:
        patch.setattr(type(functions), "of", saving)
        assert "changed while the study was running" in data_error(study, tmp_path, cache=True)
    data.write_text("x\n1\n")
    assert run(study, tmp_path, cache=True).frame("a")["x"].to_list() == [1]
