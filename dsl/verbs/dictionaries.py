"""Dictionaries, and what they find in a corpus."""

from collections import Counter
from collections.abc import Sequence

from ..column_kinds import OneColumn
from ..diagnostics import Span
from ..expression import Column
from ..kinds import Choice, Instance, Paths, Text, Whole
from ..selection import HIDDEN, HOLDOUT
from ..shape import ColumnError, Shape, Shapes
from ..spec import TableNode, arg, dots, optional, verb
from ..values import DataPath, Named
from ..word_lists import UNNAMED_KEY, DictionaryNode, Entries, Words
from .cleaning import PART
from .represent import Tokenizer
from .sources import check_encoding

TOKENS_COLUMN = "n_tokens"
# The columns that tell which row a match is in, where the corpus has them.
PLACE_COLUMNS = (PART, HOLDOUT)

_DICTIONARY = Instance(DictionaryNode, 'write `dictionary(key = c("word"))`, or use `as_dictionary()` on a table')
_EXCEPT = "Words and phrases that use up their tokens and count for no key."
_REACH = Whole(least=0, most=1_000_000)


@verb("dictionary")
class WrittenDictionary(DictionaryNode):
    """A dictionary written in place: `dictionary(risk = c("risk", "uncertain*", "tail event"), mood = c(good = 3))`.

    In an entry, `*` stands for any characters within a word and `?` for one, unless a backslash comes first.
    """

    keys: tuple[Named[tuple[str, ...] | tuple[Named[float], ...]], ...] = dots(
        Entries(), "Each key's entries. Named numbers are weights.", names="required"
    )
    exceptions: tuple[str, ...] | None = optional(Words(), _EXCEPT, name="except")

    def check(self) -> None:
        names = [key.name for key in self.keys]
        if not names:
            self.fail("a dictionary needs a key", 'write `dictionary(good = c("strong", "gain*"))`')
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            self.fail(f"the key `{repeated[0]}` is given twice", "join its entries with `c()`")

    def key_names(self, shapes: Shapes) -> tuple[str, ...]:
        return tuple(key.name for key in self.keys)


@verb("read_dictionary")
class ReadDictionary(DictionaryNode):
    """A published dictionary, as its authors saved it.

    It reads LIWC `.dic`, WordStat `.cat`, YAML, the Loughran–McDonald master file, tables of words and weights, and
    plain word lists. Keys are lower-cased, and nested keys join with `.`. A file with one unnamed key calls it `score`.
    """

    path: tuple[Named[DataPath], ...] = arg(Paths(), "A file, or several. The names of word lists are their keys.")
    keys: tuple[str, ...] | None = optional(Words(), "The keys to keep. A parent takes in its children.")
    encoding: str = arg(Text(), 'The files\' encoding, such as "windows-1252".', '"utf-8"')
    exceptions: tuple[str, ...] | None = optional(Words(), _EXCEPT, name="except")

    def check(self) -> None:
        check_encoding(self, self.encoding)

    def key_names(self, shapes: Shapes) -> tuple[str, ...]:
        return shapes.peek(self)


@verb("as_dictionary")
class AsDictionary(DictionaryNode):
    """Any table as a dictionary, such as a learned one: `tidy(reader) |> as_dictionary(weight = weight)`.

    Held-out rows are left out. Terms that come from stemmed features are matched by that stemmer, and not stemmed
    again. A table made from `tidy()` of a dictionary keeps that dictionary's exceptions.
    """

    table: TableNode = arg(
        Instance(TableNode, "`tidy()` makes a table of a step"), "A table with a row for each entry."
    )
    term: Column = arg(OneColumn(), "The column of words and phrases.", "term")
    weight: Column | None = optional(OneColumn(), "The column of weights. Without it, each is 1.")
    key: Column | None = optional(
        OneColumn(), "The column of keys. By default `key`; with no such column, the one key is `score`."
    )
    exceptions: tuple[str, ...] | None = optional(Words(), _EXCEPT, name="except")

    def key_column(self, columns: Sequence[str]) -> str | None:
        return self.key.name if self.key else "key" if "key" in columns else None

    def key_names(self, shapes: Shapes) -> tuple[str, ...] | None:
        given = shapes.of(self.table)
        return None if given.open or self.key_column(given.columns) else (UNNAMED_KEY,)


@verb("score")
class Score(TableNode):
    """Adds a column for each key of a dictionary, and `n_tokens`, which scores in a row share if they agree on it.

    Entries match whole tokens and their possessives, under the tokenizer's case and stem rules; wildcards match the
    unstemmed token. No token is dropped. Left to right, the longest match wins and uses up its tokens, and adds its
    weight once to each key that lists it. A phrase crosses no break, unless the entry has one there.
    """

    data: TableNode = arg(Instance(TableNode), "A corpus.")
    dictionary: DictionaryNode = arg(_DICTIONARY, "What to count.")
    tokenizer: Tokenizer = arg(Instance(Tokenizer), "How to split, lower and stem.", "tokenizer()")
    unit: str = arg(
        Choice("count", "share", "percent", "any", "tfidf"),
        'The sum of weights; that over `n_tokens`, which is NA with no tokens; TRUE for any match; or "tfidf", '
        "Loughran and McDonald's weights.",
        '"share"',
    )
    negation: int | None = optional(
        _REACH, "A match up to this many tokens after a negator, with no break between, moves to `not_<key>`."
    )
    negators: tuple[str, ...] | None = optional(
        Words(), 'In place of not, no, never, nor, without, cannot and "n\'t", which is any word that ends so.'
    )
    near: DictionaryNode | None = optional(_DICTIONARY, "A match counts only if one of these starts within `window`.")
    window: int = arg(_REACH, "Tokens between the two starts, on either side and across breaks.", "10")
    prefix: str | None = optional(Text(), "Goes before the name of every new column, `n_tokens` too.")

    def check(self) -> None:
        if self.negators is not None and self.negation is None and "negation" not in self.origin.written:
            self.fail("`negators` does nothing without `negation`", "add `negation = 3`", at="negators")
        if "window" in self.origin.written and "near" not in self.origin.written and self.window != 10:
            self.fail("`window` does nothing without `near`", "the reach of a negator is `negation`", at="window")

    def shape(self, shapes: Shapes) -> Shape:
        given, keys = shapes.of(self.data), self.dictionary.key_names(shapes)
        given.require_text()
        added = self.new_columns(keys or (), given.columns)
        return Shape(given.adding(*added).columns, given.text, given.open or keys is None)

    def new_columns(self, keys: Sequence[str], present: Sequence[str]) -> list[str]:
        """The last is `n_tokens`, which an earlier score may have made: only its values can tell if that is a clash."""
        negated = [f"not_{key}" for key in keys if self.negation is not None]
        names = [(self.prefix or "") + name for name in (*keys, *negated, TOKENS_COLUMN)]
        seen: set[str] = set()
        for name in names:
            if name in present and name != names[-1]:
                raise self.name_is_taken(name)
            if name in seen or name.startswith((HOLDOUT, HIDDEN)):
                raise ColumnError(f"`{name}` cannot be the name of a score", "rename the key", self.span_of())
            seen.add(name)
        return names

    def name_is_taken(self, name: str) -> ColumnError:
        hint = 'give the new columns a `prefix`, as in `prefix = "dict_"`'
        return ColumnError(f"`score()` would overwrite the column `{name}`", hint, self.span_of())

    def pools_rows(self) -> Span | None:
        return self.span_of("unit") if self.unit == "tfidf" else None


@verb("kwic")
class Kwic(TableNode):
    """A row for each match of a dictionary: `doc_id`, `key`, and `before`, `match` and `after` as they were written.

    It matches as `score()` does. The corpus's `part` and `.holdout`, if it has them, come along.
    """

    data: TableNode = arg(Instance(TableNode), "A corpus.")
    dictionary: DictionaryNode = arg(_DICTIONARY, "What to find.")
    tokenizer: Tokenizer = arg(Instance(Tokenizer), "How to split, lower and stem.", "tokenizer()")
    window: int = arg(Whole(least=0, most=1000), "Tokens of context on each side.", "5")

    def shape(self, shapes: Shapes) -> Shape:
        given = shapes.of(self.data)
        given.require_text()
        return Shape(("doc_id", "key", "before", "match", "after", *(n for n in PLACE_COLUMNS if n in given.columns)))
