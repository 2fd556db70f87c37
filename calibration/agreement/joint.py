"""Evidence on two judges at once, on the items that both have rated."""

from calibration.agreement.estimates import joint_verdict
from calibration.agreement.evidence import Evidence
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.ratings.categories import derived
from calibration.ratings.verdicts import mirrored_where


def joint_evidence(study: Study, first: JudgeVerdicts, second: JudgeVerdicts) -> dict[str, Evidence]:
    other = study.items(second)[["content_key", "verdict", "swapped", "first_verdict"]]
    both = study.items(first).merge(other, on="content_key", suffixes=("", "_b"))
    # Where the two saw a pair in different orders, both verdicts are read in its stored order.
    swapped = both["swapped"] & both["swapped_b"]
    verdicts = (mirrored_where(both["swapped" + side] != swapped, both["verdict" + side]) for side in ("", "_b"))
    within = derived("{} {}".format, both["first_verdict"], both["first_verdict_b"])
    joint = derived(joint_verdict, *verdicts)
    return study.evidence(study.with_reach(both.assign(verdict=joint, swapped=swapped, first_verdict=within)))
