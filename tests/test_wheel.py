"""The wheel has every file, and works outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from support import ROOT

FOLDERS = {"api": "textspec", "dsl": "textspec/dsl", "grammar": "textspec/grammar", "runtime": "textspec/runtime"}


def test_the_wheel_is_whole_and_runs_a_starter_study(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()

    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / Path(sysconfig.get_path("scripts")).name
    python = shutil.which("python", path=scripts)
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", wheel], check=True)
    # This lends the libraries, but not the checkout: an editable install is found only through a site folder.
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    for arguments in (["init", "new"], ["run", "new/dictionary.study"]):
        subprocess.run([shutil.which("textspec", path=scripts), *arguments], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "results/dictionary/report.html").exists()
