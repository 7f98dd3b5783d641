"""The machine code that is kept on disk."""

import ast

import numba
import pytest

from support import ROOT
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


def test_all_that_a_kernel_compiles_in_is_in_its_version():
    """That covers its own package. An edit elsewhere would go unseen."""
    imported = []
    for path in (ROOT / "runtime").rglob("*.py"):
        tree = ast.parse(path.read_bytes()).body
        functions = [node for node in tree if isinstance(node, ast.FunctionDef)]
        bodies = [
            line for f in functions if "kernel" in str(list(map(ast.unparse, f.decorator_list))) for line in f.body
        ]
        used = {node.id for line in bodies for node in ast.walk(line) if isinstance(node, ast.Name)}
        imports = (node for node in tree if isinstance(node, ast.ImportFrom) and node.level)
        imported += [(path, node) for node in imports if used & {name.name for name in node.names}]
    assert imported
    assert [(path.name, node.module) for path, node in imported if node.level > 1 or "." in node.module] == []


def test_an_edit_to_a_constant_gives_kernels_another_version(tmp_path):
    versions = set()
    for value in (1, 2):
        (tmp_path / "constants.py").write_text(f"LIMIT = {value}")
        versions.add(kernels._kernel_folder.__wrapped__(tmp_path))
    assert len(versions) == 2
