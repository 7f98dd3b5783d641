import hashlib

import pytest

from support import command
from textspec.dsl.values import DataPath
from textspec.runtime.engine.inputs import AbsentFile, file_digest
from textspec.runtime.engine.site import Resources, Site
from textspec.runtime.errors import DataError


@pytest.fixture
def files(tmp_path):
    for name in ("docs [1]/b.txt", "docs [1]/a.txt", "docs [1]/.hidden", "docs [1]/inner.txt/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    return Site(tmp_path, Resources()).files


def test_folders_and_globs(files, tmp_path):
    assert files.find(DataPath("docs [1]")).names == ("docs [1]/a.txt", "docs [1]/b.txt", "docs [1]/inner.txt/c.txt")
    assert files.find(DataPath("*\\*.txt")).names == ("docs [1]/a.txt", "docs [1]/b.txt")
    absolute = tmp_path / "docs [1]/a.txt"
    assert list(files.digests(DataPath(str(absolute))).values()) == [hashlib.sha256(b"docs [1]/a.txt").hexdigest()]
    with pytest.raises(AbsentFile, match=r"did you mean `a\.txt`"):
        files.find(DataPath("docs [1]/a.text"))


def test_a_broken_link_is_not_passed_over(files, tmp_path):
    (tmp_path / "docs [1]/gone.txt").symlink_to(tmp_path / "nowhere")
    with pytest.raises(FileNotFoundError, match="gone"):
        files.find(DataPath("*/*.txt"))


def test_a_change_during_a_run_is_found(files, tmp_path):
    path = DataPath("docs [1]")
    files.digests(path)
    files.check_unchanged(path)
    (tmp_path / "docs [1]/a.txt").write_text("edited")
    with pytest.raises(DataError, match="changed while"):
        files.check_unchanged(path)


def test_line_ends_change_the_digest_of_no_text_file(tmp_path):
    # With lines of three bytes, some CRLF straddles two reads.
    for name in ("a.csv", "a.parquet"):
        (tmp_path / name).write_bytes(b"a\r\n" * 100_000 + b"\r")
    assert file_digest(str(tmp_path / "a.csv")) == hashlib.sha256(b"a\n" * 100_000 + b"\r").hexdigest()
    assert file_digest(str(tmp_path / "a.parquet")) == hashlib.sha256(b"a\r\n" * 100_000 + b"\r").hexdigest()


def test_globs_find_the_same_data_on_every_system(files, tmp_path):
    for name in ("LOUD.TXT", "~$a.txt", "Thumbs.db", "desktop.ini"):
        (tmp_path / "docs [1]" / name).touch()
    found = ("docs [1]/LOUD.TXT", "docs [1]/a.txt", "docs [1]/b.txt")
    assert files.find(DataPath("docs [1]/*.txt")).names == found
    assert files.find(DataPath("docs [1]/")).names == (*found, "docs [1]/inner.txt/c.txt")
    assert len(files.find(DataPath(f"{tmp_path}/docs [1]/*.txt")).names) == 3


def test_accents_match_however_they_are_composed(files, tmp_path):
    (tmp_path / "donne\u0301es.csv").touch()
    assert len(files.find(DataPath("donn\u00e9es.csv")).names) == len(files.find(DataPath("*\u00e9es.csv")).names) == 1


@pytest.mark.parametrize(("path", "hint"), [("https://example.org/a.csv", "download"), ("data\new.csv", "with `/`")])
def test_hints_for_what_is_no_path(files, path, hint):
    with pytest.raises(AbsentFile, match=hint):
        files.find(DataPath(path))


def test_a_registration_holds_where_the_locale_is_plain_c(tmp_path):
    (tmp_path / "docs").mkdir()
    for name in ("café.txt", "cafz.txt"):
        (tmp_path / "docs" / name).write_bytes(b"words")
    study = 'study("Accents")\na <- corpus("docs/café.txt")\nété <- corpus("docs/*.txt") |> count(doc_id)'
    (tmp_path / "a.study").write_bytes(study.encode())
    for line in ("register a.study", "run a.study"):
        assert command(*line.split(), cwd=tmp_path).returncode == 0
    for line in ("verify a.study --rerun", "run a.study"):
        done = command(*line.split(), cwd=tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
        assert done.returncode == 0, done.stdout + done.stderr
    assert list(tmp_path.glob("results/a/tables/été-*.tex"))
