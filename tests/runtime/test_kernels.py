"""The machine code that is kept on disk."""

import numba
import pytest

from textspec.runtime import kernels


def double(x):
    return 2 * x


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "_kernel_folder", lambda package: tmp_path / "kernels")
    return tmp_path / "kernels"


def is_loaded():
    compiled = kernels.kernel()(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:500], lambda code: code[:-900] + bytes(900)])
def test_damaged_machine_code_is_compiled_again(folder, damage):
    assert [is_loaded(), is_loaded()] == [False, True]
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_a_kernel_runs_where_it_cannot_be_kept(folder):
    folder.write_text("in the way")
    assert not is_loaded()


def test_no_code_comes_from_a_cache_that_may_be_someone_elses(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTSPEC_CACHE", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    assert not kernels._kernel_folder(tmp_path).is_relative_to(tmp_path)
