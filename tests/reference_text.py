"""The tokenizer and the matcher as the manual describes them, in plain Python: the oracles for the kernels."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import NamedTuple

import regex
from hypothesis import strategies as st

PRESETS = {
    "words": r"(?V1)[\p{Script=Han}&&[\p{L}\p{N}]]|(?&base)(?:(?&base)|\p{M}|'(?=(?&base))"
    r"|(?<=\p{N})[.,](?=[\p{N}--\p{Script=Han}]))*(?(DEFINE)(?<base>[[\p{L}\p{N}]--\p{Script=Han}]))",
    "whitespace": r"[^\s\x1c-\x1f]+",
}
LINE_END = r"(?:\r\n|\r(?!\n)|\n)"
BREAK = regex.compile(rf"[.!?;:。।॥؟؛۔]|{LINE_END}[\s\x1c-\x1f]*?{LINE_END}")

# Pieces that have each gone wrong in some tokenizer.
PIECES = [
    *("the", "The", "RATE", "rates", "rated", "a", "I", "Fed's", "don’t", "DON'T", "x_y", "long-run", "'tis"),
    *("2", "2.5", "1,000", "3.", "½", "²", "２．５", "٣", "Ⅻ", "㎡", "™", "ﬁrst", "ŉ", "ǅ", "J\u030c", "Straße", "ẞ"),
    *("café", "cafe\u0301", "\u0301", "İ", "İstanbul", "ΟΔΟΣ", "Σ", "Α.Σ.", "οδός", "Москва", "K", "Ω", "Ⱥ", "ʼ"),
    *(
        "日本",
        "語",
        "です",
        "ｶﾞ",
        "⽇",
        "〇",
        "한국어",
        "\u1112\u1161\u11ab",
        "हिन्दी",
        "น้ำ",
        "العربية",
        "ﷺ",
        "𝐀𝐁",
        "❤\ufe0f",
    ),
    *("pneumonoultramicroscopic", "pneumonoultramicroscopics", "pneumonoultramicroscopicx", "достопримечательность"),
    *(".", ",", "'", "’", "´", "!", "…", "。", ";", "-", "=\u0338", "\x00", "\x01", "\x1f", "\xa0", "\u200b", "\xad"),
    *("\n", "\r\n", "\r", "\n\n", "\t"),
    *[" "] * 25,
]
awkward_texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
# The libraries know different versions of Unicode, so the characters are those that every version has.
old_characters = st.characters(codec="utf-8").filter(
    lambda c: unicodedata.ucd_3_2_0.category(c) == unicodedata.category(c) != "Cn"
)


class Token(NamedTuple):
    word: str
    after_break: bool


def fold(text, rules):
    if not rules.normalizes:
        return text.lower() if rules.lower else text
    text = unicodedata.normalize("NFKC", text)
    return regex.sub("[’‘ʼ‛]", "'", unicodedata.normalize("NFKC", text.lower()) if rules.lower else text)


def tokens_of(text, rules):
    text, tokens, end = fold(text, rules), [], None
    pattern = rules.pattern or PRESETS.get(rules.preset)
    for match in regex.finditer(pattern, text) if pattern else re.finditer(r"\b\w\w+\b", text):
        if match[0]:
            tokens.append(Token(match[0], end is not None and bool(BREAK.search(text[end : match.start()]))))
            end = match.end()
    return tokens


@cache
def stem_of(word, stem):
    if stem == "porter":
        from nltk.stem import PorterStemmer

        return PorterStemmer().stem(word, to_lowercase=False)
    if stem == "snowball":
        import snowballstemmer

        return snowballstemmer.stemmer("english").stemWord(word) or word
    return word


def terms_of(text, rules):
    runs, stopwords = [[]], {fold(word, rules) for word in rules.stopwords}
    for word, after_break in tokens_of(text, rules):
        is_number = regex.search(r"\p{N}", word) and not regex.search(r"\p{L}", word)
        dropped = word in stopwords or len(word) < rules.min_chars or (is_number and not rules.numbers)
        if (dropped or after_break) and rules.preset != "sklearn":
            runs.append([])
        if not dropped:
            runs[-1].append(stem_of(word, rules.stem))
    return Counter(" ".join(run[at : at + n]) for run in runs for n in rules.ngrams for at in range(len(run) - n + 1))


def entry_words(term, rules):
    """For terms in small ASCII letters, whose wildcards are spelled Q and Z while they are split."""
    spelled = tokens_of(term.replace("*", "q").replace("?", "z"), rules)
    return [Token(word.replace("q", "*").replace("z", "?"), after_break) for word, after_break in spelled]


def fit(words, tokens, rules):
    """None if the words don't match these tokens. Else how loosely they do: by a wildcard, by a stem."""
    if len(tokens) < len(words):
        return None
    by_stem = False
    for place, (entry, token) in enumerate(zip(words, tokens, strict=False)):
        if place and token.after_break and not entry.after_break:
            return None
        forms = [token.word]
        if place == len(words) - 1 and token.word.endswith(("'s", "’s")):
            forms.append(token.word[:-2])
        glob = regex.escape(entry.word).replace(r"\*", ".*").replace(r"\?", ".")
        if not any(regex.fullmatch(glob, form) for form in forms):
            stems = [stem_of(form, rules.stem) for form in forms]
            if is_wild(entry.word) or stem_of(entry.word, rules.stem) not in stems:
                return None
            by_stem = True
    return any(is_wild(word) for word, _ in words), by_stem


def is_wild(word):
    return "*" in word or "?" in word


def matches_of(tokens, entries, exceptions, rules):
    """(start, length, entry) for each match. `entries` are (term, key, weight)."""
    terms = [(entry_words(term, rules), key) for term, key, _ in entries]
    terms += [(entry_words(term, rules), None) for term in exceptions]
    found, at = [], 0
    while at < len(tokens):
        fits = [(entry, fit(words, tokens[at:], rules)) for entry, (words, _) in enumerate(terms) if words]
        fits = [(entry, looseness) for entry, looseness in fits if looseness is not None]
        length = max((len(terms[entry][0]) for entry, _ in fits), default=1)
        by_key = {}
        for entry, looseness in fits:
            words, key = terms[entry]
            if len(words) == length:
                letters = sum(len(word.replace("*", "")) for word, _ in words)
                by_key.setdefault(key, []).append((looseness, -letters, entry))
        if None not in by_key:
            found += [(at, length, min(candidates)[-1]) for candidates in by_key.values()]
        at += length
    return found
