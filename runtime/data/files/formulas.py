"""Keeps a spreadsheet from running the text of a CSV cell as a formula."""

import re

FORMULA_START = r"^\s*[=+\-@]"
_SIGNED_NUMBER = re.compile(r"\s*[+-](?:[0-9.][0-9.,]*(?:[eE][+-]?[0-9]+)?|Inf)\s*")


def defuse_formula(text: str) -> str:
    """Puts an apostrophe before text that starts as a formula does. A number such as -5 is left alone."""
    return f"'{text}" if re.match(FORMULA_START, text) and not _SIGNED_NUMBER.fullmatch(text) else text
