"""`textspec help`."""

import textwrap
from typing import Annotated

import typer

from .app import STUDY_IS_WRONG, app, fail


@app.command("help")
def show_help(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="[VERB]", help="A verb, a column function or a command.")] = "",
) -> None:
    """Print a verb's reference, or list the verbs."""
    from ...dsl import reference, slips
    from ...dsl.functions import FUNCTIONS
    from ...dsl.spec import signature
    from ...dsl.verbs import all_verbs

    name = name.removesuffix("()")
    commands = getattr(context.find_root().command, "commands", {})
    if not name:
        _list_all()
    elif name not in FUNCTIONS and name not in all_verbs():
        if name in commands:
            commands[name].main(["--help"], f"textspec {name}")
        hint = slips.unknown_function(name, [*all_verbs(), *FUNCTIONS])
        fail(f"there is no verb `{name}`\n  hint: {hint}", STUDY_IS_WRONG)
    if cls := all_verbs().get(name):
        # An argument stays on one line with its default.
        _say(signature(cls).replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"))
        for paragraph in reference.description(cls).split("\n\n"):
            print()
            if "\n " in f"\n{paragraph}" or "\n- " in f"\n{paragraph}":
                print(paragraph)
            else:
                _say(paragraph, indent="")
        print()
        for argument, expects, doc in reference.argument_docs(cls):
            _say(f"  {argument} ({expects}): {doc}")
    if function := FUNCTIONS.get(name):
        print("\nOn columns: " * bool(cls) + function.signature + "\n")
        _say(function.doc, indent="")


def _list_all() -> None:
    from ...dsl.functions import FUNCTIONS_BY_TOPIC
    from ...dsl.reference import sections

    print("Verbs")
    for title, verbs in sections().items():
        _say(f"  {title}: {', '.join(cls.verb for cls in verbs)}")
    print("\nColumn functions, for mutate(), filter() and summarise()")
    for topic, functions in FUNCTIONS_BY_TOPIC.items():
        _say(f"  {topic}: {', '.join(function.name for function in functions)}")
    print("\n`textspec help VERB` describes one. `textspec --help` lists the commands.")


def _say(text: str, indent: str = "    ") -> None:
    from ..report.terminal import line_width

    lines = textwrap.fill(text, line_width(), subsequent_indent=indent, break_on_hyphens=False)
    print(lines.replace("\N{NO-BREAK SPACE}", " "))
