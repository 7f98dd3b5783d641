"""The reference, written from the declarations. `python -m textspec.dsl.reference` prints `docs/reference.md`."""

import inspect
from collections.abc import Iterator

from .functions import FUNCTIONS_BY_TOPIC
from .spec import Spec, parameters, signature
from .verbs import all_verbs

# The modules of `verbs/`, in the order of a study.
_SECTIONS = {
    "The study and its grid": ("study",),
    "Files": ("sources",),
    "Tables": ("tables", "joins", "slices", "cleaning", "holdout"),
    "Represent": ("represent", "sensitivity"),
    "Measure": ("dictionaries", "indexes", "models"),
    "Validate": ("validation",),
    "Use": ("regression", "hypotheses"),
    "Results": ("results", "plots", "exports"),
    "Constants": ("vectors",),
}


def sections() -> dict[str, list[type[Spec]]]:
    by_module: dict[str, list[type[Spec]]] = {}
    for cls in all_verbs().values():
        by_module.setdefault(cls.__module__.rpartition(".")[2], []).append(cls)
    listed = {title: [cls for name in names for cls in by_module.pop(name, [])] for title, names in _SECTIONS.items()}
    return listed | {name.capitalize(): verbs for name, verbs in by_module.items()}


def description(cls: type[Spec]) -> str:
    return inspect.cleandoc(cls.__doc__ or "")


def argument_docs(cls: type[Spec]) -> Iterator[tuple[str, str, str]]:
    """Each argument's name, what it must be, and what it means."""
    return ((parameter.name, parameter.kind.expects, parameter.doc) for parameter in parameters(cls))


def markdown() -> str:
    lines = [
        "# Reference",
        "",
        "Written from the verbs' declarations by `make reference`. `textspec help VERB` prints one entry.",
        "",
    ]
    for title, verbs in sections().items():
        lines.append(f"- {title}: " + ", ".join(f"[{cls.verb}](#{cls.verb.replace('.', '')})" for cls in verbs))
    lines.append("- [Column functions](#column-functions)")
    for title, verbs in sections().items():
        lines += ["", f"## {title}"]
        for cls in verbs:
            lines += ["", f"### {cls.verb}", "", f"`{signature(cls)}`", "", description(cls), ""]
            lines += ["| argument | is | meaning |", "|---|---|---|"]
            lines += [_row(f"`{name}`", expects, doc) for name, expects, doc in argument_docs(cls)]
    lines += ["", "## Column functions"]
    works_on = {"row": "each row", "aggregate": "a group, to one value", "window": "a group, row by row"}
    for topic, functions in FUNCTIONS_BY_TOPIC.items():
        lines += ["", f"### {topic}", "", "| function | works on | meaning |", "|---|---|---|"]
        lines += [_row(f"`{function.signature}`", works_on[function.reach], function.doc) for function in functions]
    return "\n".join(lines) + "\n"


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(markdown(), end="")
