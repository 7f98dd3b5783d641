"""From text to terms, and from terms to a matrix."""

from ..column_kinds import Expression
from ..diagnostics import Span, listing
from ..expression import Expr
from ..kinds import Choice, Either, Flag, Instance, Number, Whole
from ..languages import LANGUAGES
from ..patterns import PatternText
from ..shape import Shape, Shapes
from ..spec import Constant, Node, Spec, TableNode, arg, lineage, optional, verb
from ..stopwords import languages_of, stop_list
from ..values import Value, Vector
from ..word_lists import DictionaryNode, LanguageName, NgramLengths, StopWords, Words
from .cleaning import PART, Split


@verb("stopwords")
class Stopwords(Constant):
    """A published list of stop words, as a vector: `setdiff(stopwords("nltk"), c("not", "no"))`.

    "nltk" has 179 English words, and lists in ten more languages. "sklearn" has 318 English words. "iso" has long lists
    in 58 languages. Read a list before you use it: scikit-learn's has "interest", "bill" and "system".
    """

    source: str = arg(Choice("nltk", "sklearn", "iso"), "Whose list.")
    language: str = arg(LanguageName(), "Its language.", '"english"')

    def value(self) -> Value:
        if self.language not in (languages := languages_of(self.source)):
            hint = f"it has {listing(languages)}" + ('; "iso" has the most' if self.source != "iso" else "")
            self.fail(f'"{self.source}" has no stop words in {self.language.title()}', hint, at="language")
        return Vector(stop_list(self.source, self.language))


@verb("tokenizer")
class Tokenizer(Spec):
    """How text becomes terms. The order is: lower, split, drop (numbers, short tokens, stop words), stem, n-grams.

    Under "words", a token is a run of letters, marks and digits, with inner apostrophes and the `.` and `,` inside
    numbers, after NFKC. Hyphens split, and each Han character stands alone. N-grams stop at a removed word and at a
    break: one of `. ! ? ; :` or a blank line. "sklearn" gives exactly what `CountVectorizer` does. Under "whitespace",
    a token is a run of anything else.
    """

    noun = "a tokenizer"

    preset: str = arg(Choice("words", "sklearn", "whitespace"), "The rules for tokens and n-grams.", '"words"')
    pattern: str | None = optional(
        PatternText(), "A token is a whole match of it, in place of the preset's rule. It sees the text with no NFKC."
    )
    lower: bool = arg(Flag(), "Whether to lower-case the text first.", "TRUE")
    numbers: bool = arg(Flag(), "Whether to keep tokens that have digits and no letter.", "TRUE")
    min_chars: int = arg(Whole(least=1, most=1000), "Shorter tokens are dropped.", "1")
    stopwords: frozenset[str] | None = optional(StopWords(), 'Tokens to drop, such as `stopwords("nltk")`.')
    stem: str = arg(
        Choice("none", "porter", "snowball", "lemma"),
        "Porter's stems (NLTK's variant), Snowball's stems, or simplemma's lemmas.",
        '"none"',
    )
    language: str = arg(LanguageName(), "The language of the stems or lemmas.", '"english"')
    ngrams: tuple[int, ...] = arg(
        NgramLengths(), "The lengths of terms: `1:2` is words and pairs, `2` only pairs.", "1"
    )

    def check(self) -> None:
        language = LANGUAGES[self.language]
        has = {"porter": self.language == "english", "snowball": language.has_snowball, "lemma": language.lemma_code}
        if not has.get(self.stem, True):
            usable = " or ".join(f'`stem = "{stem}"`' for stem in (*has, "none") if has.get(stem, True))
            self.fail(f'`stem = "{self.stem}"` does not cover {self.language.title()}', f"use {usable}", at="stem")


class Features(Spec):
    """Which terms are features, and how they are weighed."""

    noun = "features, made by `counts()` or `tfidf()`"

    tokenizer: Tokenizer = arg(Instance(Tokenizer), "How text becomes terms.", "tokenizer()")
    min_docs: int = arg(
        Whole(least=1, hint="`min_docs` is a count of documents, not a share; `max_share` is the share"),
        "A feature is in at least this many documents.",
        "1",
    )
    max_share: float = arg(
        Number(above=0, most=1, hint="`max_share` is a share of the documents, such as 0.9"),
        "A feature is in at most this share of the documents.",
        "1",
    )
    max_features: int | None = optional(
        Whole(least=1), "Keep only this many, the most used. A tie goes to the term that sorts first."
    )
    vocabulary: tuple[str, ...] | DictionaryNode | None = optional(
        Either(Words(), Instance(DictionaryNode)),
        "Keep only these terms. They may have wildcards, and pass through the tokenizer's case and stem rules. "
        "One that no document has makes no column.",
    )
    binary: bool = arg(Flag(), "Whether a term counts once in a document, however often it is used.", "FALSE")


@verb("counts")
class TermCounts(Features):
    """Features that are counts of terms. The vocabulary is learned on training rows only, and inside each fold."""


@verb("tfidf")
class Tfidf(Features):
    """Features that are count × (log((1 + n) / (1 + df)) + 1), where df of the n training documents have the term."""

    sublinear: bool = arg(Flag(), "Whether to take 1 + log(count) for the count.", "FALSE")
    normalize: bool = arg(Flag(), "Whether to scale each row to length one, after pruning.", "TRUE")


_FEATURES = Instance(Features, "wrap a tokenizer in `counts()` or `tfidf()`")


@verb("dtm")
class Dtm(Node):
    """The sparse matrix of documents by terms.

    It reports `documents`, `features`, `tokens` (the sum of its counts) and `sparsity`. After `holdout()`, the
    vocabulary and the idf come from the training rows, so a term that only held-out rows have is no feature.
    `tidy()` gives `doc_id`, `term` and `value`, and `part` too after `sentences()` or `paragraphs()`.
    """

    noun = "a matrix"

    data: TableNode = arg(Instance(TableNode), "A corpus.")
    features: Features = arg(_FEATURES, "`counts()` or `tfidf()`.", "counts()")

    @property
    def tidy_columns(self) -> tuple[str, ...]:  # type: ignore[override]
        steps = lineage(self.data, stop=lambda node: not isinstance(node, TableNode))
        return ("doc_id", *([PART] if any(isinstance(step, Split) for step in steps) else []), "term", "value")

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.data).require_text()


@verb("keyness")
class Keyness(TableNode):
    """The terms that mark the rows where `group` holds, the most marked first.

    A table of `term`, `n_target`, `n_reference` and `chi2`, which is Pearson's, uncorrected, for the term against all
    other features, and negative for a term of the other rows. Held-out rows are left out, as are those where `group`
    is NA.
    """

    keeps_rows = False

    data: TableNode = arg(Instance(TableNode), "A corpus.")
    features: Features = arg(_FEATURES, "The terms, as `counts()`.", "counts()")
    group: Expr = arg(Expression(), "A condition that holds in the target rows.")

    def check(self) -> None:
        if isinstance(self.features, Tfidf):
            self.fail("chi-squared is a test on counts, not on tf-idf weights", "use `counts()`", at="features")

    def shape(self, shapes: Shapes) -> Shape:
        shapes.of(self.data).require_text()
        return Shape(("term", "n_target", "n_reference", "chi2"))

    def pools_rows(self) -> Span:
        return self.span_of()
