"""A run's pass rate in the report, from a split's verdicts and people's labels of the rest."""

import numpy as np
import pandas as pd

from calibration.agreement.pass_rates import PassRate, seed_in
from calibration.agreement.run_parts import VerdictCounts
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.certification.decisions.splits import Split
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS
from calibration.routing import routes
from calibration.routing.results import PEOPLE
from calibration.stats import posterior, run_rate
from calibration.stats.correction import Rate

# The share of a run that may still wait for people.
_NEGLIGIBLE = 0.05


def by_split(
    study: Study, judged: JudgeVerdicts, split: Split, verdicts: pd.DataFrame, tally: VerdictCounts
) -> PassRate | None:
    """None unless people have labelled what the split left to them."""
    if not tally.size:
        return None
    criterion, seed = study.criterion, seed_in(split.language, study.config.seed)
    verdicts = verdicts.assign(is_refusal=verdicts["is_refusal"] & (NO_CLAIMS in criterion.values))
    classes = {key: criterion.class_of(label.value or "") for key, label in study.people.counted.items()}
    said, routed = verdicts["content_key"].map(classes).to_numpy(), routes.routes_of(verdicts, judged.mapping, split)
    is_open = pd.isna(said) & ~verdicts["is_refusal"].to_numpy()
    passed, failed, waiting = (int((is_open & (routed == name)).sum()) for name in (PASS, FAIL, PEOPLE))
    is_sound = routes.can_settle_so_many(float(np.mean(routed == PASS)), tally.size, split, seed)
    if waiting > _NEGLIGIBLE * len(verdicts) or not passed + failed or not is_sound:
        return None
    parts = [run_rate.labelled(int((said == PASS).sum()), int((said == FAIL).sum())), run_rate.unscored(waiting)]
    parts.append(routes.settled_part(parts, passed, failed, tally.scored / tally.size, split, seed))
    total = run_rate.total_of(parts)
    least, most = (np.sort(each / total.drawn_answers) for each in (total.drawn_least, total.drawn_most))
    # The interval's lower end comes from the worst case, and its upper end from the best.
    half = posterior.DRAWS // 2
    draws = np.random.default_rng(seed).permutation(np.concatenate([least[:half], most[half:]]))
    return PassRate(tally, Rate(total.least / total.answers, draws), "split", int(pd.notna(said).sum()))
