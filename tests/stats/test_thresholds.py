import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from calibration.stats.thresholds import area_under_curve, folds_of


@pytest.mark.parametrize("seed", range(5))
def test_folds_and_the_area_under_the_curve_are_scikit_learn_s(seed):
    rng = np.random.default_rng(seed)
    cases = np.unique(rng.integers(40, size=90), return_inverse=True)[1]
    for fold, (_, rows) in enumerate(GroupKFold(5).split(cases, groups=cases)):
        assert np.flatnonzero(folds_of(cases) == fold).tolist() == rows.tolist()
    passes, scores, weights = rng.random(90) < 0.6, rng.integers(6, size=90) / 5, rng.random(90)
    assert area_under_curve(passes, scores, weights) == pytest.approx(
        roc_auc_score(passes, scores, sample_weight=weights)
    )
