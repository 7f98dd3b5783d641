"""What each character is to a tokenizer.

Folding (NFKC, apostrophes, case) costs far more than splitting. So a character gets the class of what it would fold
to, the text is split as written, and only its distinct tokens are folded. That is exact except for the few characters
that fold to a mixture, such as `½`, or by their context, as `Σ` can: a document with one of those is folded first.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..data.patterns import detect
from .rules import TokenRules

# The scanning kernels have these compiled in.
LETTER, DIGIT, MARK, ALONE, APOSTROPHE, POINT, BREAK, SPACE = (1 << bit for bit in range(8))
CODE_POINTS = 0x110000

CURLY_APOSTROPHES = "’‘ʼ‛"
# With the stops of Chinese and Japanese, Indic scripts, and Arabic script.
_BREAKS = ".!?;:。।॥؟؛۔"
# Σ becomes ς at a word's end, which Unicode tells by looking past points, apostrophes and marks, and so past a token's
# end. Between these neighbours, or before a sentence's stop, the token alone decides.
_BESIDE_SIGMA = r"""Α-Ωά-ώΆΈΉΊΌΎΏΪΫA-Za-z0-9 \t\r\n,;!?()"«»/\-"""
_SIGMA_IN_DOUBT = rf"[^{_BESIDE_SIGMA}]Σ|Σ(?:[^{_BESIDE_SIGMA}.:]|[.:][^ \t\r\n])"
_CLASS = r"\\[wdS]|\\p\{[\w=]+\}|\[(?:[^\[\]\\]|\\.|\[:[a-z]+:\])+\]"
_RUN_OF_ONE_CLASS = re.compile(
    rf"(?:\(\?u\))?(?P<opening>\\b)?(?P<class>{_CLASS})(?P<again>(?P=class)*)"
    r"(?:\+|\{(?P<least>[1-9]\d{0,3}),\})(?P<closing>\\b)?"
)


class Run(NamedTuple):
    """A token as a run of characters: their class, if a pattern gives it, and the fewest of them."""

    pattern: str
    shortest: int


def fold(texts: pl.Series, rules: TokenRules) -> pl.Series:
    """The texts as the tokenizer sees them. Folding twice changes nothing more."""
    if not rules.normalizes:
        return texts.str.to_lowercase() if rules.lower else texts
    beyond_ascii = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    normal = texts.gather(beyond_ascii).str.normalize("NFKC")
    if rules.lower:
        # A small letter may have a composed form that its capital lacks.
        normal = normal.str.to_lowercase().str.normalize("NFKC")
    normal = normal.str.replace_all(f"[{CURLY_APOSTROPHES}]", "'")
    return (texts.str.to_lowercase() if rules.lower else texts.clone()).scatter(beyond_ascii, normal)


def run_of(rules: TokenRules) -> Run | None:
    """Patterns as simple as `[a-z]+` need no engine. None for any other."""
    if rules.pattern is None:
        return Run("", 2 if rules.preset == "sklearn" else 1)
    run = _RUN_OF_ONE_CLASS.fullmatch(rules.pattern)
    if run is None or ((run["opening"] or run["closing"]) and run["class"] != r"\w"):
        return None
    return Run(run["class"], len(run["again"]) // len(run["class"]) + int(run["least"] or 1))


def classify(points: NDArray[np.intp], rules: TokenRules) -> tuple[NDArray[np.uint8], list[str]]:
    """A table of classes by code point, right for `points`, and a pattern for each case that no class fits."""
    written = [chr(point) for point in points]
    images = fold(pl.Series(written, dtype=pl.String), rules).to_list()
    plain = _plain_classes(sorted({character for image in images for character in image}), rules)
    classes, unfit = np.zeros(CODE_POINTS, np.uint8), []
    for character, image in zip(written, images, strict=True):
        found = plain[image] if len(image) == 1 else _joint_class([plain[part] for part in image], rules)
        classes[ord(character)] = found or 0
        if character == "Σ" and rules.lower and rules.pattern is None:
            unfit.append(_SIGMA_IN_DOUBT)
        elif found is None or (image == "σ" and character.isupper()):
            unfit.append(rf"\x{{{ord(character):x}}}")
    return classes, unfit


def _joint_class(parts: list[int], rules: TokenRules) -> int | None:
    if not rules.normalizes:
        return None
    if set(parts) in ({DIGIT}, {MARK}) or (parts[0] == LETTER and set(parts) <= {LETTER, MARK}):
        return parts[0]
    if all(part & BREAK for part in parts):
        return BREAK
    return None


def _plain_classes(characters: list[str], rules: TokenRules) -> dict[str, int]:
    """The classes of characters that are folded already."""
    series = pl.Series(characters, dtype=pl.String)
    if rules.pattern is not None:
        run = run_of(rules)
        within = [LETTER * bool(found) for found in (detect(series, run.pattern) if run else [False] * len(series))]
    elif rules.preset == "sklearn":
        within = [LETTER * (character.isalnum() or character == "_") for character in characters]
    elif rules.preset == "whitespace":
        within = [LETTER * (not character.isspace()) for character in characters]
    else:
        within = list(map(_class_in_words, characters, series.str.contains(r"\p{Script=Han}")))
    return {
        character: inside | BREAK * (character in _BREAKS) | SPACE * character.isspace()
        for character, inside in zip(characters, within, strict=True)
    }


def _class_in_words(character: str, is_han: bool) -> int:
    category = unicodedata.category(character)[0]
    if is_han and category in "LN":
        return ALONE
    by_character = {"'": APOSTROPHE, ".": POINT, ",": POINT}
    return {"L": LETTER, "N": DIGIT, "M": MARK}.get(category) or by_character.get(character, 0)
