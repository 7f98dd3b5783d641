"""Porter's stemmer with NLTK's amendments.

NLTK's own takes several times as long for a word, and importing it imports scikit-learn. The tests hold the two equal.
"""

_IRREGULAR = {
    **{word: word for word in ("sky", "news", "inning", "outing", "canning", "howe", "proceed", "exceed", "succeed")},
    **{word + "s": word for word in ("inning", "outing", "canning")},
    **{"skies": "sky", "dying": "die", "lying": "lie", "tying": "tie"},  # noqa: PIE800
}

# In each table the first ending that fits decides, even if the stem before it is too short to change.
_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble", "alli": "al",
    "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate", "ator": "ate", "alism": "al",
    "iveness": "ive", "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
    "fulli": "ful",
}  # fmt: skip
_DERIVING_SUFFIXES = {"icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": ""}
_LAST_SUFFIXES = dict.fromkeys((
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ou", "ism", "ate", "iti", "ous",
    "ive", "ize",
), "")  # fmt: skip
_DOUBLE_ENDINGS, _DERIVING_ENDINGS, _LAST_ENDINGS = map(tuple, (_DOUBLE_SUFFIXES, _DERIVING_SUFFIXES, _LAST_SUFFIXES))

_SHAPES = bytes(b"v"[0] if byte in b"aeiou" else byte if byte in b"y" else b"c"[0] for byte in range(256))


def porter_stem(word: str) -> str:
    """The stem of a word. Capitals count as consonants, and are kept."""
    if len(word) <= 2 or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    if word[-1] == "s":
        word = _without_plural(word)
    if word.endswith(("ed", "ing")):
        word = _without_tense(word)
    if word[-1] == "y" and len(word) > 2 and _shape(word)[-2:-1] == b"c":
        word = word[:-1] + "i"

    if word.endswith("alli") and _measure(word[:-4]) > 0:
        word = word[:-2]
    if word.endswith(_DOUBLE_ENDINGS):
        word = _replace_suffix(word, _DOUBLE_SUFFIXES, 1)
    elif word.endswith("logi") and _measure(word[:-3]) > 0:
        word = word[:-1]
    if word.endswith(_DERIVING_ENDINGS):
        word = _replace_suffix(word, _DERIVING_SUFFIXES, 1)
    if word.endswith(_LAST_ENDINGS):
        word = _replace_suffix(word, _LAST_SUFFIXES, 2)
    elif word.endswith(("sion", "tion")) and _measure(word[:-3]) > 1:
        word = word[:-3]

    if word[-1] == "e" and _measure(word[:-1]) > _ends_in_short_syllable(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _without_plural(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word[:-1]


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) > 0 else word
    stem = word[:-2] if word[-1] == "d" else word[:-3]
    shape = _shape(stem)
    if b"v" not in shape:
        return word
    if stem.endswith(("at", "bl", "iz")):
        return stem + "e"
    if stem[-1] == stem[-2:-1] and shape.endswith(b"c"):
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if shape.count(b"vc") == 1 and _ends_in_short_syllable(stem) else stem


def _replace_suffix(word: str, suffixes: dict[str, str], least_measure: int) -> str:
    suffix = next(filter(word.endswith, suffixes))
    stem = word[: -len(suffix)]
    return stem + suffixes[suffix] if _measure(stem) >= least_measure else word


def _shape(word: str) -> bytes:
    """`c` for each consonant and `v` for each vowel. A `y` is a vowel after a consonant."""
    shape = word.encode("ascii", "replace").translate(_SHAPES)
    if b"y" not in shape:
        return shape
    settled = bytearray(b"v" + shape)
    for at in range(1, len(settled)):
        if settled[at] == ord("y"):
            settled[at] = ord("v" if settled[at - 1] == ord("c") else "c")
    return bytes(settled[1:])


def _measure(stem: str) -> int:
    return _shape(stem).count(b"vc")


def _ends_in_short_syllable(stem: str) -> bool:
    shape = _shape(stem)
    return shape == b"vc" or (shape.endswith(b"cvc") and stem[-1] not in "wxy")
