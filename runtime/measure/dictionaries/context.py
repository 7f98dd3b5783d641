"""What the words around a match do to it: negation, and nearness to a second dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...represent.characters import CURLY_APOSTROPHES
from ...represent.rules import TokenRules
from ...represent.tokens import Tokens
from .dictionary import Dictionary
from .matcher import Matcher
from .matching import Matches, find_matches

_CONTRACTION = "n't"
NEGATORS = ("not", "no", "never", "nor", "without", "cannot", _CONTRACTION)
_SMALL_LETTER_BIT = 0x20


@dataclass(frozen=True, eq=False)
class Negation:
    """A match is negated if it starts up to `reach` tokens after a negator, with no break between."""

    reach: int
    listed: Dictionary
    negators: Matcher
    contractions: bool

    @classmethod
    def of(cls, reach: int, negators: Sequence[str], rules: TokenRules) -> "Negation":
        """A negator is matched unstemmed, and also with capitals. `n't` stands for every word that ends so."""
        words = [word for word in negators if word.lower().replace("’", "'") != _CONTRACTION]
        cases = (str,) if rules.lower else (str, str.capitalize, str.upper)
        listed = Dictionary.of((case(word), "not", 1.0) for word in words for case in cases)
        return cls(reach, listed, Matcher.of(listed, replace(rules, stem="none")), len(words) < len(negators))

    def applies(self, tokens: Tokens, matches: Matches) -> NDArray[np.bool_]:
        if self.reach == 0:
            return np.zeros(len(matches.starts), np.bool_)
        found = find_matches(tokens, self.negators)
        negators = found.starts + found.lengths - 1
        if self.contractions:
            negators = np.union1d(negators, _contractions(tokens))
        negator = _last_before(negators, matches.starts)
        clause_start = _last_before(np.flatnonzero(tokens.breaks()), matches.starts + 1)
        earliest = np.maximum(np.maximum(clause_start, tokens.row_starts[matches.rows]), matches.starts - self.reach)
        return np.asarray(negator >= earliest)


@dataclass(frozen=True, eq=False)
class Nearness:
    """A match counts only if a match of `others` starts within `window` tokens of its start."""

    window: int
    others: Matcher

    def applies(self, tokens: Tokens, matches: Matches) -> NDArray[np.bool_]:
        starts = matches.starts.astype(np.int64)
        earliest = np.maximum(starts - self.window, tokens.row_starts[matches.rows])
        too_late = np.minimum(starts + self.window + 1, tokens.row_starts[matches.rows + 1])
        return np.asarray(_last_before(find_matches(tokens, self.others).starts, too_late) >= earliest)


def _last_before(places: NDArray[np.integer], bounds: NDArray[np.integer]) -> NDArray[np.int64]:
    """The last of the sorted `places` that is less than each bound, or -1."""
    return np.append(-1, places)[np.searchsorted(places, bounds)]


def _contractions(tokens: Tokens) -> NDArray[np.int64]:
    """The last token of each word that ends in "n't". Read from the text, since some tokenizers cut "isn't" in two."""
    data, offsets = tokens.buffer.data, tokens.buffer.offsets
    last_tokens = []
    for apostrophe in "'" + CURLY_APOSTROPHES:
        spelled = apostrophe.encode()
        at = np.flatnonzero(data[1 : offsets[-1]] == spelled[0])
        for place, byte in enumerate(spelled[1:], 2):
            at = at[data[at + place] == byte]
        end = at + len(spelled) + 2
        fits = (data[at] | _SMALL_LETTER_BIT == ord("n")) & (data[end - 1] | _SMALL_LETTER_BIT == ord("t"))
        at, end = at[fits], end[fits]
        text_end, following = offsets[np.searchsorted(offsets, at, side="right")], data[end] | _SMALL_LETTER_BIT
        ends_word = (end == text_end) | ((end < text_end) & ((following < ord("a")) | (following > ord("z"))))
        token = np.searchsorted(tokens.starts, end[ends_word].astype(np.uint32)) - 1
        at, token = at[ends_word][token >= 0], token[token >= 0]
        last_tokens.append(token[tokens.ends[token] > at])
    return np.concatenate(last_tokens)
