"""`textspec help`."""

import shutil
import sys
import textwrap
from typing import Annotated

import typer

from ...dsl.diagnostics import printable
from .app import STUDY_IS_WRONG, app


@app.command("help")
def show_help(name: Annotated[str, typer.Argument(metavar="[VERB]", help="A verb or a column function.")] = "") -> None:
    """Print a verb's reference, or list the verbs."""
    from ...dsl import reference, slips
    from ...dsl.functions import FUNCTIONS
    from ...dsl.spec import signature
    from ...dsl.verbs import all_verbs

    name = name.removesuffix("()")
    if not name:
        for title, verbs in reference.sections().items():
            _say(f"{title}: {', '.join(cls.verb for cls in verbs)}")
        _say(f"Column functions: {', '.join(FUNCTIONS)}")
        print("\n`textspec help VERB` describes one. `textspec --help` lists the commands.")
    elif name not in FUNCTIONS and name not in all_verbs():
        hint = slips.unknown_function(name, [*all_verbs(), *FUNCTIONS])
        print(printable(f"error: there is no verb `{name}`\n  hint: {hint}"), file=sys.stderr)
        raise typer.Exit(STUDY_IS_WRONG)
    if cls := all_verbs().get(name):
        _say(signature(cls))
        print(f"\n{reference.description(cls)}\n")
        for argument, expects, doc in reference.argument_docs(cls):
            _say(f"  {argument} ({expects}): {doc}")
    if function := FUNCTIONS.get(name):
        print("\nOn columns: " * bool(cls) + function.signature + "\n")
        _say(function.doc)


def _say(text: str) -> None:
    print(textwrap.fill(text, max(40, min(120, shutil.get_terminal_size().columns - 1)), subsequent_indent="    "))
