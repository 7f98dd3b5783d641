import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_text import awkward_texts

from textspec.runtime.measure.dictionaries.concordance import concordance
from textspec.runtime.measure.dictionaries.dictionary import Dictionary
from textspec.runtime.measure.dictionaries.matcher import Matcher
from textspec.runtime.measure.dictionaries.scores import Scoring
from textspec.runtime.represent.rules import TokenRules

RULES = [TokenRules(), TokenRules("sklearn"), TokenRules(pattern=r"\p{L}+(?:-\p{L}+)?")]


def lines(texts, term, rules, window):
    scoring = Scoring(Matcher.of(Dictionary.of([(term, "key", 1.0)]), rules))
    return concordance(pl.Series(texts), scoring, window).select("row", "before", "match", "after").rows()


@pytest.mark.parametrize("rules", RULES)
def test_context_is_as_written_and_stays_in_its_text(rules):
    texts = ["Growth was strong, but Crude oil prices fell.", "CRUDE", "½ İİ GROẞE ΟΔΟΣ (crude)\noﬃce Ⱥs hours"]
    assert lines(texts, "crude", rules, 2) == [
        (0, "strong, but", "Crude", "oil prices"),
        (1, "", "CRUDE", ""),
        (2, "GROẞE ΟΔΟΣ (", "crude", ")\noﬃce Ⱥs"),
    ]


@settings(max_examples=80)
@given(st.lists(st.tuples(awkward_texts, awkward_texts), min_size=1, max_size=3), st.sampled_from(RULES))
def test_a_match_is_found_again_in_any_text(halves, rules):
    found = lines([f"{before} Needle {after}" for before, after in halves], "needle", rules, 3)
    assert [(row, match) for row, _, match, _ in found] == [(row, "Needle") for row in range(len(halves))]
    for (before, after), (_, left, _, right) in zip(halves, found, strict=True):
        assert left in before
        assert right in after
