"""What the verbs on words have in common: dictionaries as steps, and the kinds of their arguments."""

from .diagnostics import did_you_mean
from .kinds import Mismatch, Several, Text, Texts, ValueKind, Whole
from .languages import LANGUAGES
from .shape import Shapes
from .spec import Node
from .values import Named, Value, Vector

LONGEST_NGRAM = 10
UNNAMED_KEY = "score"


class DictionaryNode(Node):
    """A verb that makes a dictionary."""

    noun = "a dictionary"
    tidy_columns = ("term", "key", "weight")

    def key_names(self, shapes: Shapes) -> tuple[str, ...] | None:
        """Its keys, or None if only a run can tell."""
        raise NotImplementedError


class Words(Texts):
    """Strings that are not blank. A vector that `setdiff()` has emptied is fine."""

    def convert(self, value: Value) -> tuple[str, ...]:
        words = super().convert(value)
        if not all(word.strip() for word in words):
            raise Mismatch("one of them is blank")
        return words


class Entries(ValueKind[tuple[str, ...] | tuple[Named[float], ...]]):
    expects = "a vector of words and phrases, or of numbers named by them"

    def convert(self, value: Value) -> tuple[str, ...] | tuple[Named[float], ...]:
        if not isinstance(value, Vector) or not value.values:
            raise Mismatch("keys do not nest: write `economy.tax = c(...)`" if value else "")
        if value.holds(str) and not any(value.names):
            return tuple(dict.fromkeys(Words().convert(value)))
        weights: dict[str, float] = {}
        for item in value.items:
            if not (item.name.strip() and isinstance(item.value, float) and abs(item.value) < float("inf")):
                raise Mismatch('write `c("good", "fine")`, or give every entry a weight: `c(good = 3, fine = 1)`')
            if weights.setdefault(item.name, item.value) != item.value:
                raise Mismatch(f"`{item.name}` has two weights")
        return tuple(Named(term, weight) for term, weight in weights.items())


class StopWords(ValueKind[frozenset[str]]):
    expects = "a vector of words"

    def convert(self, value: Value) -> frozenset[str]:
        words = Texts().convert(value)
        if len(words) == 1 and words[0] in (*LANGUAGES, "en", "nltk", "sklearn", "iso"):
            raise Mismatch('that would drop this one word; for a published list, write `stopwords("nltk")`')
        return frozenset(words)


class LanguageName(Text):
    """A language by its English name or its code. It resolves to the name."""

    expects = 'a language, such as "english" or "de"'

    def convert(self, value: Value) -> str:
        written = super().convert(value).lower()
        for name, language in LANGUAGES.items():
            if written in (name, language.code):
                return name
        raise Mismatch(did_you_mean(written, LANGUAGES))


class NgramLengths(ValueKind[tuple[int, ...]]):
    expects = f"one or more whole numbers from 1 to {LONGEST_NGRAM}"

    def convert(self, value: Value) -> tuple[int, ...]:
        return tuple(sorted(set(Several(Whole(least=1, most=LONGEST_NGRAM)).convert(value))))
