"""What git knows of a study's folder. Nothing here needs git to be installed."""

import os
import shutil
import subprocess
from pathlib import Path

# A repository's own settings must not make a look at it start a program.
_OPTIONS = ("--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false")
_SETTINGS = {"core.hooksPath": os.devnull, "safe.bareRepository": "explicit"}
_MOST_COMMITS = 50


def commit_of(folder: Path, revision: str = "HEAD") -> str | None:
    """The only place where a user's revision reaches git. All else is given the commit's hash."""
    if revision.startswith("-"):
        return None
    # `:/text` would take the suffix for a part of its text.
    found = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
    name = found.decode().strip() if found else ""
    commit = _git(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") if name.isalnum() else None
    return commit.decode().strip() if commit else None


def commits_of(path: Path) -> list[str]:
    """The latest that changed this file, newest first."""
    listed = _git(path.parent, "rev-list", f"--max-count={_MOST_COMMITS}", "HEAD", "--", path.name)
    return (listed or b"").decode().split()


def content_at(commit: str, path: Path) -> bytes | None:
    return _git(path.parent, "cat-file", "blob", f"{commit}:./{path.name}")


def text_at(commit: str, path: Path) -> str | None:
    content = content_at(commit, path)
    return None if content is None else content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def prefix_of(folder: Path) -> str:
    """The way to the folder from the top of its checkout, where the names of the next two functions start."""
    return os.fsdecode(_git(folder, "rev-parse", "--show-prefix") or b"").removesuffix("\n")


def tracked_at(commit: str, folder: Path) -> set[str]:
    return set(_names(_git(folder, "ls-tree", "-r", "-z", "--full-tree", "--name-only", commit)))


def changed_since(commit: str, folder: Path) -> set[str]:
    """The files that differ from the commit's, and those under the folder that git has yet to be given."""
    options = ("--name-only", "-z", "--no-relative", "--no-renames", "--no-ext-diff", "--no-textconv")
    new = _git(folder, "ls-files", "-z", "--others", "--exclude-standard", "--full-name")
    changed = _git(folder, "diff", *options, "--ignore-submodules", commit, "--", settings=_without_filters(folder))
    return {*_names(changed), *_names(new)}


def _without_filters(folder: Path) -> dict[str, str]:
    """Turns off the filters that the repository itself defines. The user's own, such as Git LFS, stay."""
    listed = _names(_git(folder, "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\."))
    pairs = zip(listed[::2], listed[1::2], strict=False)
    filters = {name.rpartition(".")[0] for scope, name in pairs if scope not in ("system", "global")}
    return {f"{name}.{setting}": "" for name in filters for setting in ("clean", "smudge", "process", "required")}


def ever_committed(folder: Path) -> set[str]:
    """The name of each file that any commit up to HEAD has had in this folder."""
    options = ("--format=", "--name-only", "-z", "--no-renames", "--full-history", "--no-show-signature")
    return {name.rpartition("/")[2] for name in _names(_git(folder.parent, "log", *options, "--", folder.name))}


def _names(listed: bytes | None) -> list[str]:
    return [os.fsdecode(name) for name in (listed or b"").split(b"\0") if name]


def _git(folder: Path, *arguments: str, settings: dict[str, str] | None = None) -> bytes | None:
    # On a Mac without the developer's tools, each call of `git` opens a window that offers to install them.
    if not any(os.path.exists(above / ".git") for above in (folder, *folder.resolve().parents)):
        return None
    # Windows looks in the current folder first, where a `git.exe` may have come with the study.
    if not (program := shutil.which("git")) or not os.path.isabs(program):
        return None
    # Within a hook, these are relative to the top of the checkout, and not to the study's folder.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    # A partial clone would fetch what it lacks, by any command that its settings name.
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    # Unlike `-c`, these take a name with `=` in it.
    for name, value in (_SETTINGS | (settings or {})).items():
        count = int(environment.get("GIT_CONFIG_COUNT") or 0)
        environment |= {f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}
        environment["GIT_CONFIG_COUNT"] = str(count + 1)
    try:
        done = subprocess.run(
            [program, *_OPTIONS, *arguments], cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except (OSError, ValueError):
        return None
    return done.stdout if done.returncode == 0 else None
