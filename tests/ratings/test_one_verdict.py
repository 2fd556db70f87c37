"""The card shows the very verdict that the report counts."""

import random

import pytest

from calibration.core.score_mapping import score_mapping
from calibration.ratings.verdicts import VerdictRule, daily_verdict, daily_verdicts, verdict_classes
from calibration.store.rating_frames import RatingFrames
from calibration.store.verdicts import verdicts
from calibration.store.workspace import Workspace
from tests.helpers import configure, item, verdict

VALUES = {
    "faithfulness": ["supported", "unsupported", "contradicted", "no_claims", "pass", None, 0, 0.4, 0.5, 0.8, 1],
    "preference": ["a", "b", "tie", None],
}


@pytest.mark.parametrize("criterion", VALUES)
@pytest.mark.parametrize("averaging", ["", "both_orders = true", "mean_of = 2"])
def test_one_item_s_verdict_is_chosen_and_read_as_in_a_frame(project, jsonl, criterion, averaging):
    configure(project, f"[judges.j]\n{averaging}")
    chance, rows = random.Random(0), []
    for number in range(150):
        tag, threshold = chance.choice([("he", 0.5), ("fa", 0.8)])
        for repeat in range(chance.randint(1, 3)):
            call = {"criterion": criterion, "repeat": repeat, "reversed": chance.random() < 0.3}
            answers = chance.sample([item(number, tag)["answer"], "another"], 2)
            call |= {"answer": answers[0], "answer_b": answers[1]} if criterion == "preference" else {}
            call |= {"threshold": threshold} if criterion == "faithfulness" else {}
            rows.append(verdict(number, chance.choice(VALUES[criterion]), tag, **call))
    project.import_(jsonl(rows))
    workspace = Workspace.open(project.folder)
    [scoring], rated = workspace.scorings(), workspace.criterion(criterion)
    mapping = score_mapping(scoring, rated, workspace.config)
    verdict_rule = VerdictRule(scoring.judge, rated, mapping, 7)
    with workspace.store.reading() as db:
        frame = daily_verdicts(RatingFrames(db, None).verdicts(db, scoring), verdict_rule)
        one_by_one = [
            daily_verdict(verdicts(db, scoring, [row.content_key]), row.language, verdict_rule)
            for row in frame.itertuples()
        ]
    together = list(
        zip(frame["swapped"], frame["score"].fillna(-1), verdict_classes(frame, rated, mapping), strict=True)
    )
    assert [(call.swapped, -1 if call.score is None else call.score, named) for call, named in one_by_one] == together
    assert len({named for *_, named in together}) >= 3
