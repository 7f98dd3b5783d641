"""Kills, full disks, commands at once, and files from someone else."""

import errno
import hashlib
import itertools
import os
import subprocess
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support import COMMAND
from textspec.runtime.registry import documents
from textspec.runtime.registry.documents import Block, Document, dump
from textspec.runtime.registry.ledger import Ledger

BOMB = "[&a [x, x, x], &b [*a, *a, *a], &c [*b, *b, *b], [*c, *c, *c]]"
HOSTILE = [BOMB, "!!python/object/apply:os.mkdir [made]", "[" * 100_000, "7", "{a: [1]}", "9" * 400, "{2020-01-01: a}"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "disk"])
@pytest.mark.parametrize("amending", [False, True])
def test_a_failure_at_any_write_leaves_the_old_or_the_new(project, monkeypatch, failure, amending):
    if amending:
        project("register")
        project.edit("seed = 3", "seed = 4")
    project.commit()
    line = "amend --reason why" if amending else "register"
    for last in itertools.count():
        calls = itertools.count()

        def failing(real, calls=calls, last=last):
            def call(*arguments):
                if next(calls) >= last:
                    raise failure
                return real(*arguments)

            return call

        with monkeypatch.context() as patch, suppress(Killed, AssertionError):
            patch.setattr(os, "fsync", failing(os.fsync))
            patch.setattr(os, "replace", failing(os.replace))
            project(line)
        assert "Warning" not in project("log")
        assert not list((project / "tone.ledger").glob(".*"))
        if len(project.entries()) == amending:
            project(line)
        assert "agree" in project("verify")
        if next(calls) <= last:
            break
        project.git("clean", "-d", "--force")
        project.git("checkout", ".")
    assert last >= 4


def test_half_an_entry_is_dropped(registered):
    (entry,) = registered.entries("run")
    staged = entry.with_name(f".{entry.name.replace('-run-', '-unblind-')}.new")
    staged.write_bytes(entry.read_bytes()[:300])
    registered("verify")
    assert not staged.exists() and len(registered.entries()) == 2


def test_commands_at_once_take_turns(project):
    lines = [["register"], ["register"]]
    running = [subprocess.Popen([COMMAND, *line, "tone.study"], cwd=project.folder) for line in lines]
    assert [process.wait() for process in running] == [0, 0]
    assert len(project.entries()) == 1
    project("verify")


def forge_lock(project, key, value):
    """With a right checksum, and no ledger to contradict it."""
    fields = Document("", project.read("tone.lock"))._sections | {key: f"{key}: {value}\n", "checksum": ""}
    body = "".join(fields.values())
    project.write("tone.lock", f"{body}checksum: {hashlib.sha256(body.encode()).hexdigest()}\n")
    for entry in project.entries():
        entry.unlink()


@pytest.mark.parametrize("key", ["steps", "defaults", "data"])
def test_a_hostile_lock_is_refused(project, key):
    project("register")
    project.edit("seed = 3", "seed = 4")
    for value in HOSTILE:
        forge_lock(project, key, value)
        assert "tone.lock" in project("verify", 3)
        assert "tone.lock" in project("run", 1)
    assert not (project / "made").exists()


@pytest.mark.parametrize(
    "defaults",
    [
        "{score: {near: 'read_dictionary(\"../secret.txt\")'}}",
        "{tokenizer: {stopwords: tokenizer()}}",
        "{tokenizer: {lower: ''}}",
        "{tokenizer: {lower: '(('}}",
    ],
)
def test_a_locks_defaults_bring_in_nothing(project, defaults):
    project("register")
    forge_lock(project, "defaults", defaults)
    assert "a default that no release had" in project("run", 1)


def test_a_later_format_asks_for_a_later_release(project):
    project("register")
    forge_lock(project, "format", 2)
    assert "upgrade textspec" in project("run", 1)


@pytest.mark.parametrize("key", ["showed", "after", "results"])
def test_a_hostile_entry_is_reported(registered, key):
    (entry,) = registered.entries("run")
    sections = Document("", entry.read_text("utf-8"))._sections
    for value in HOSTILE:
        text = "".join((sections | {key: f"{key}: {value}\n"}).values())
        forged = f"tone.ledger/20270101T000000Z-run-{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
        registered.write(forged, text)
        registered("log")
        assert "cannot be read" in registered("prereg") or key != "showed"
        assert "is damaged" in registered("verify --rerun", 3)
        (registered / forged).unlink()
    assert not (registered / "made").exists()


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_nothing_is_written_through_a_link(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project / "tone.ledger").symlink_to(tmp_path / "elsewhere")
    assert "is a link" in project("run", 1)
    (project / "tone.ledger").unlink()
    (project / "tone.lock").symlink_to(tmp_path / "elsewhere/file")
    project("register", 1)
    assert not os.listdir(tmp_path / "elsewhere")


TEXTS = st.text() | st.sampled_from(
    ["no", "off", "1e3", "007", "a\nlock: b", "\x85", "a\u2028b", "=", "<<", "2020-01-01"]
)
TREES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers(-(2**53), 2**53),
    lambda parts: st.lists(parts) | st.dictionaries(TEXTS, parts),
    max_leaves=8,
)


@given(TREES, TEXTS)
def test_any_value_is_read_back_from_its_own_field(tree, text):
    written = dump({"first": tree, "lock": Block(text), "last": tree})
    assert yaml.safe_load(written) == {"first": tree, "lock": text, "last": tree}
    document = Document("", written.encode().decode().replace("\r", "\n"))
    assert [document.field(key, object) for key in ("first", "lock", "last")] == [tree, text, tree]


def test_a_rerun_parses_no_more_for_a_long_ledger(registered, monkeypatch):
    def parsed_by_a_rerun():
        documents._parsed.cache_clear()
        sizes, load = [], yaml.load
        with monkeypatch.context() as patch:
            patch.setattr(yaml, "load", lambda text, **options: sizes.append(text) or load(text, **options))
            assert "reproduces" in registered("run")
        assert not any(text.startswith(("results:", "steps:", "lock:")) for text in sizes)
        return sum(map(len, sizes))

    few, fields = parsed_by_a_rerun(), registered.entry("run")
    monkeypatch.setattr("textspec.runtime.registry.ledger.commit_of", lambda folder: None)
    for number in range(40):
        kept = {key: fields[key] for key in list(fields)[6:]}
        Ledger(registered / "tone.ledger").append("run", kept | {"plan_sha256": f"{number:064x}"})
    assert parsed_by_a_rerun() < few + 40 * 100
