import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

from textspec.runtime.validate.pretext import cosine_distances, option_effects, pretext_scores


def test_distances_equal_scipys():
    features = np.random.default_rng(0).poisson(2, (9, 12)).astype(float)
    assert cosine_distances(csr_array(features)) == pytest.approx(pdist(features, "cosine"))


def test_scores_follow_the_definition_and_pass_over_a_cell_that_moved_nothing():
    primary, *cells = np.random.default_rng(1).random((4, 45))
    ranks = [rankdata(-abs(cell - primary)) for cell in cells]
    expected = [np.mean([abs(own - other)[own <= 5] for other in ranks if other is not own]) / 100 for own in ranks]
    assert pretext_scores(primary, [cell.copy for cell in (*cells, primary)], 10, [5] * 4) == pytest.approx(
        [*expected, 0]
    )
    assert np.isnan(pretext_scores(primary, [cells[0].copy], 10, [5])).all()


def test_effects_are_those_of_a_regression_on_the_options():
    cells = [{"stem": "yes"}, {"stop": "yes"}, {"stem": "yes", "stop": "yes"}]
    assert option_effects(np.array([3.0, 5, 7]), cells) == pytest.approx({("stem", "yes"): 2, ("stop", "yes"): 4})
    assert option_effects(np.array([3.0, 5]), cells[:2]) == pytest.approx({("stem", "yes"): 3, ("stop", "yes"): 5})
    assert np.isnan(list(option_effects(np.array([7.0]), cells[2:]).values())).all()
