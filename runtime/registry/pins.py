"""The data that a registration pins: a SHA-256 for each file of each path."""

from collections.abc import Iterator
from pathlib import Path

from ...dsl.plan import Plan
from ...dsl.source import Source
from ...dsl.values import DataPath
from ...dsl.written import sha256_of
from ..engine.inputs import AbsentFile, DataFiles, as_recorded, as_typed
from ..engine.run import Run
from ..engine.site import Resources, Site
from ..report.prose.words import codes

# Each path as the study writes it, with its files' hashes by name. An absent one has none.
Pins = dict[str, dict[str, str]]

PENDING = "pending"


def paths_of(plan: Plan) -> dict[str, DataPath]:
    return {str(path): path for node in plan.nodes for path in node.files()}


def fresh_site(source: Source, data: Path | None) -> Site:
    """It has no cache, so every file is hashed again and every step computed."""
    return Site(data or source.path.parent, Resources(cache=False))


def required_pins(plan: Plan, site: Site) -> Pins:
    """Only pending data may be absent. Any other file raises, with its place in the study."""
    _ = Run(plan, site, sealed=True).waiting
    return pins_of(plan, site.files)


def pins_of(plan: Plan, files: DataFiles) -> Pins:
    return {name: pins_of_path(path, files) for name, path in paths_of(plan).items()}


def pins_of_path(path: DataPath, files: DataFiles) -> dict[str, str]:
    try:
        digests = files.digests(path)
    except AbsentFile:
        return {}
    return {as_recorded(name): digest for name, digest in digests.items()}


def summary_of(pins: Pins) -> dict[str, str]:
    """One hash for each path: a single file's own, else that of its files' names and hashes."""
    return {path: _hash_of(path, files) for path, files in pins.items()}


def is_one_file(path: str, files: dict[str, str]) -> bool:
    return len(files) == 1 and as_typed(path).replace("\\", "/").endswith(next(iter(files)))


def how_changed(path: str, old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    if not new:
        yield "is missing"
    elif is_one_file(path, new) or not old:
        yield "has changed"
    else:
        changed = [name for name in new if name in old and old[name] != new[name]]
        kinds = {"changed": changed, "added": new.keys() - old.keys(), "removed": old.keys() - new.keys()}
        yield from (f"{codes(sorted(names))} {verb}" for verb, names in kinds.items() if names)


def _hash_of(path: str, files: dict[str, str]) -> str:
    if not files:
        return PENDING
    return next(iter(files.values())) if is_one_file(path, files) else sha256_of(files)
