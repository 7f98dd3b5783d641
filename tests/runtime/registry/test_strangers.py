"""An output folder, a cache or a repository that came from someone else."""

import json
import os

import pytest
import xxhash

from textspec.runtime.engine import cache
from textspec.runtime.engine.inputs import file_digest
from textspec.runtime.folders import cache_folder


@pytest.fixture
def home(project, tmp_path):
    """A folder of the user's, which must stay as it is."""
    project.write("tone.study", 'a <- tibble(x = 1)\nexport(a, "sub/mine.csv")\n')
    (folder := tmp_path / "home").mkdir()
    (folder / "mine.csv").write_text("precious")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"mine.csv": "precious"}


@pytest.mark.parametrize(
    ("link", "target", "status"),
    [
        ("results", "", 1),
        ("results/tone", "", 1),
        ("results/tone/sub", "", 1),
        ("results/tone/results.csv", "mine.csv", 1),
        ("results/tone/other", "", 0),
        ("results/tone/.textspec-files", "mine.csv", 0),
        ("results/.tone.textspec-new", "", 0),
        ("results/.tone.textspec-turn", "mine.csv", 0),
        (".tone.ledger.textspec-turn", "absent", 0),
        ("tone.ledger/.lock.new", "mine.csv", 0),
    ],
)
def test_no_link_is_written_through(project, home, link, target, status):
    if link.startswith("results/tone/") and not link.endswith("files"):
        digest = file_digest(str(home / "mine.csv"))
        names = ("sub", "sub/mine.csv", "other/mine.csv", "results.csv", "../../../home/mine.csv", home / "mine.csv")
        project.write("results/tone/.textspec-files", "".join(f"{digest} {name}\n" for name in names))
    (project / link).parent.mkdir(parents=True, exist_ok=True)
    (project / link).symlink_to(home / target)
    project("run", status)


@pytest.mark.parametrize("name", ["results", "results/tone"])
def test_a_file_in_the_place_of_the_output_folder_is_kept(project, home, name):
    project.write(name, "precious")
    assert "is no folder" in project("run", 1)
    assert project.read(name) == "precious" and not project.entries()


def test_an_empty_folder_of_the_users_is_kept(project, home):
    project("run")
    (project / "results/tone/drafts").mkdir()
    project("run")
    assert (project / "results/tone/drafts").is_dir()


def test_a_list_of_files_gives_away_none_of_the_users(project, home):
    project.write(".textspec-files", f"notes.csv\n{'0' * 64} notes.csv\n{'0' * 64} sub/mine.csv\n\0 \0\n")
    project.write("sub/mine.csv", "precious")
    assert "would be overwritten" in project("run --out .", 1)
    project.edit("sub/mine", "other")
    project("run --out .")
    assert (project / "notes.csv").exists() and project.read("sub/mine.csv") == "precious"


def test_an_export_that_the_user_has_filled_in_is_kept(project, home):
    project("run")
    project.write("results/tone/results.csv", "saved by a spreadsheet")
    project("run")
    project.write("results/tone/sub/mine.csv", "x,label\n1,good\n")
    assert "was changed since" in project("run", 1)
    project.edit("sub/mine", "other")
    project("run")
    assert "good" in project.read("results/tone/sub/mine.csv")


def test_an_export_that_the_study_now_reads_is_kept(project, home):
    project("run")
    project.write("tone.study", 'a <- read("results/../results/tone/sub/*.csv")\nexport(a, "sub/mine.csv")\n')
    assert "the study reads" in project("run", 1)
    project.edit("sub/mine", "other")
    for _ in range(2):
        project("run")
        assert project.read("results/tone/sub/mine.csv").split() == ["x", "1"]


def test_a_read_only_folder_among_the_results_stays(project, home, monkeypatch):
    project("run")
    project.edit("x = 1", "x = 2")
    monkeypatch.setattr(os, "access", lambda path, mode: os.path.basename(path) != "sub")
    assert "is read-only" in project("run", 1)
    assert project.read("results/tone/sub/mine.csv").split() == ["x", "1"]


def test_a_document_cannot_reverse_the_figures_on_a_terminal(project):
    project.write("tone.study", 'a <- tibble(text = "up\\u202edown", x = 12)\n')
    assert "up�down" in project("run")


def test_a_shared_folder_keeps_its_group(project, home):
    project("run")
    out = project / "results/tone"
    try:
        os.chown(out, -1, group := out.stat().st_gid + 1)
    except (AttributeError, OSError):
        pytest.skip("this user cannot give a folder to another group")
    project("run")
    assert out.stat().st_gid == group


@pytest.mark.parametrize("name", cache.FOLDERS)
def test_a_cache_deletes_only_its_own(home, monkeypatch, name):
    (cache_folder() / name).symlink_to(home)
    os.utime(home / "mine.csv", (0, 0))
    other = cache_folder() / ("steps" if name == "scratch" else "scratch") / "2020-fieldwork"
    other.mkdir(parents=True)
    monkeypatch.setenv("TEXTSPEC_CACHE_GB", "0")
    cache.trim(cache_folder(), cache_folder())
    cache.clear(cache_folder())
    assert other.exists()


def test_a_forged_cache_entry_is_computed_again(project, home):
    project("run")
    header = json.dumps([[], {"record": ["os", "mkdir", {"path": str(home / "made")}]}]).encode()
    entry = len(header).to_bytes(8, "little") + header
    for path in (cache_folder() / cache.STEPS).iterdir():
        path.write_bytes(entry + xxhash.xxh3_128_digest(path.name.encode() + entry))
    project("run")
    assert project.read("results/tone/sub/mine.csv").split() == ["x", "1"]


def test_a_repositorys_settings_start_no_program(registered, tmp_path):
    program = f"touch '{(tmp_path / 'ran').as_posix()}'; cat"
    registered.write(".gitattributes", "* filter=a=b diff=c\n")
    for name in ("filter.a=b.clean", "diff.c.textconv", "diff.external", "core.fsmonitor", "core.pager"):
        registered.git("config", name, program)
    registered.git("config", "filter.a=b.required", "true")
    registered.write(".git/hooks/post-index-change", f"#!/bin/sh\n{program}")
    (registered / ".git/hooks/post-index-change").chmod(0o755)
    os.utime(registered / "tone.study", (0, 0))
    registered.edit("good", "fine", "notes.csv")
    assert "has changed" in registered("diff --rev HEAD", 1)
    registered("verify", 3)
    assert not (tmp_path / "ran").exists()
