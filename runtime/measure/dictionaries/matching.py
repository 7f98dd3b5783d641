"""Finding a dictionary's entries among tokens: left to right, the longest match wins and uses up its tokens."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Codes, Integers
from ...kernels import kernel
from ...represent.tokens import Tokens
from .matcher import NO_KEY, Matcher
from .tries import collect, slot_of


@dataclass(frozen=True, eq=False)
class Matches:
    """In the order of the text. A match that several keys list comes once for each. `starts` are tokens."""

    rows: Codes
    starts: Codes
    lengths: Codes
    entries: Codes

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        return Matches(self.rows[kept], self.starts[kept], self.lengths[kept], self.entries[kept])


def find_matches(tokens: Tokens, matcher: Matcher) -> Matches:
    """What a type matches alone is worked out once. Only where a phrase may start are tokens looked at together."""
    word_starts, words = matcher.words_of_types(tokens.types)
    types = len(tokens.types)

    def walk(text: tuple[Codes, Integers, NDArray[np.bool_]], known: Codes, entries: Codes) -> Matches:
        phrases = (matcher.phrases.slots, matcher.phrases.edges, matcher.accepted_starts, matcher.accepted)

        def fill(found: Codes) -> int:
            scratch = np.empty((2, len(matcher.phrases.edges)), np.int32), np.full((len(matcher.keys), 2), -1, np.int32)
            return _walk(text, (word_starts, words), phrases, (known, entries), scratch, found)

        return Matches(*collect(fill, 4, len(text[0]) * 3 // 2))

    # For each type: whether to try the trie, where its entries start, and how many it has.
    known = np.zeros((types, 3), np.int32)
    known[:, 0] = np.diff(word_starts) > 0
    each_alone = (np.arange(types, dtype=np.int32), np.arange(types + 1), np.zeros(types, np.bool_))
    alone = walk(each_alone, known, np.empty(0, np.int32))
    known[:, 0] = _starts_a_phrase(matcher, word_starts, words)
    known[:, 2] = np.bincount(alone.rows, minlength=types)
    known[:, 1] = np.cumsum(known[:, 2]) - known[:, 2]
    breaks = tokens.breaks() if known[:, 0].any() else np.empty(0, np.bool_)
    return walk((tokens.ids, tokens.row_starts, breaks), known, alone.entries.copy())


def _starts_a_phrase(matcher: Matcher, word_starts: Integers, words: Codes) -> NDArray[np.bool_]:
    parents, symbols = matcher.phrases.edges.T
    second_words = parents > 0
    second_words[second_words] = parents[parents[second_words]] == 0
    opens = np.isin(words, symbols[parents[second_words]])
    return np.diff(np.append(0, np.cumsum(opens))[word_starts]) > 0


# Without its runtime, numba does not count references to each array at each call, for which threads would queue.
@kernel(_nrt=False)
def _walk(
    text: tuple[Codes, Integers, NDArray[np.bool_]],
    words_of_types: tuple[Integers, Codes],
    phrases: tuple[Codes, Codes, Integers, Codes],
    alone: tuple[Codes, Codes],
    scratch: tuple[Codes, Codes],
    found: Codes,
) -> int:
    ids, row_starts, _ = text
    known, entries_alone = alone
    closest = scratch[1]
    filled = 0
    for row in range(len(row_starts) - 1):
        token, stop = row_starts[row], row_starts[row + 1]
        while token < stop:
            kind = np.uint32(ids[np.uint64(token)])
            length, matched = 0, np.int64(known[kind, 2])
            if known[kind, 0]:
                length, keys = _longest(text, token, stop, words_of_types, phrases, scratch)
                matched = np.int64(keys) if length else matched
            for each in range(matched):
                if filled < found.shape[1]:
                    entry = closest[each, 1] if length else entries_alone[known[kind, 1] + each]
                    at = np.uint64(filled)
                    found[0, at], found[1, at], found[2, at], found[3, at] = row, token, max(length, 1), entry
                filled += 1
            token += max(length, 1)
    return filled


@kernel(_nrt=False)
def _longest(
    text: tuple[Codes, Integers, NDArray[np.bool_]],
    first: int,
    stop: int,
    words_of_types: tuple[Integers, Codes],
    phrases: tuple[Codes, Codes, Integers, Codes],
    scratch: tuple[Codes, Codes],
) -> tuple[int, int]:
    """The length of the longest match from a token, and its number of keys, whose entries it leaves in the scratch."""
    ids, _, breaks = text
    word_starts, words = words_of_types
    slots, edges, accepted_starts, accepted = phrases
    active, closest = scratch
    side, live, length, keys, excepted = 0, 1, 0, np.int64(0), False
    active[0, 0] = 0
    for token in range(first, stop):
        reached = 0
        # An entry's break is optional in the text, but the text's break needs one in the entry.
        least, most = (np.int64(breaks[token]), 1) if token > first else (0, 0)
        for each in range(live):
            for at in range(word_starts[ids[token]], word_starts[ids[token] + 1]):
                for has_break in range(least, most + 1):
                    symbol = np.int64(words[at] & ~1) + has_break
                    node = slots[slot_of(slots, edges, np.int64(active[side, each]), symbol)]
                    # A possessive ends a phrase.
                    if node and not words[at] & 1:
                        active[1 - side, reached] = node
                        reached += 1
                    for candidate in range(accepted_starts[node], accepted_starts[node + 1]):
                        if length <= token - first:
                            length, keys, excepted = token - first + 1, np.int64(0), False
                        if accepted[candidate, 1] == NO_KEY:
                            excepted = True
                        else:
                            keys = _keep_closest(accepted, candidate, closest, keys)
        side, live = 1 - side, reached
        if live == 0:
            break
    return length, 0 if excepted else int(keys)


@kernel(_nrt=False)
def _keep_closest(accepted: Codes, candidate: int, closest: Codes, keys: np.int64) -> np.int64:
    """The first `keys` rows of `closest` have one candidate for each key, and its entry. Returns their new number."""
    place = 0
    while place < keys and accepted[closest[place, 0], 1] != accepted[candidate, 1]:
        place += 1
    if place == keys or accepted[candidate, 2] < accepted[closest[place, 0], 2]:
        closest[place, 0], closest[place, 1] = candidate, accepted[candidate, 0]
    return keys + np.int64(place == keys)
