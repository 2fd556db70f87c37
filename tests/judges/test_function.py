"""A Python function as a judge."""

import numpy as np
import pytest

from calibration import MiyarError
from tests.helpers import cell, item, label, number_of


@pytest.fixture
def items(project, jsonl):
    project.import_(jsonl([item(number, reference="secret") for number in range(8)]))


def number(shown):
    return number_of({"question": shown.question})


def test_what_a_function_may_return(project, items, exported):
    returned = [True, np.False_, (0.25, "Why."), np.float32(1), "Contradicted", None, 7, {"a": 1}]
    seen = []
    result = project.judge(lambda shown: seen.append(shown) or returned[number(shown)], name="f", version="1")
    rows = sorted(exported(project), key=number_of)
    assert [row["value"] for row in rows] == ["pass", "fail", 0.25, 1, "contradicted", None, None, None]
    assert (rows[2]["reason"], rows[2]["judge_model"], result.unscored) == ("Why.", "1", {"unreadable": 2, "empty": 1})
    assert {(each.language, each.reference, len(each.contexts)) for each in seen} == {("he", "", 1)}


def test_a_version_is_a_judge_and_one_that_came_after_the_labels_has_learnt_from_them(project, items, jsonl):
    first = project.judge(lambda _: True, name="f", version="1")
    project.import_(jsonl([label(n, "supported", reference="secret") for n in range(8)]), blind=True)
    assert project.judge(lambda _: True, name="f", version="1").calls == 0
    second = project.judge(lambda shown: number(shown) > 2, name="f", version="2")
    learnt = [cell(project.report(judge=f"f@{each.fingerprint}")).development_labels for each in (first, second)]
    assert learnt == [0, 8]


def test_an_exception_loses_nothing_and_the_next_call_tries_again(project, items):
    assert project.judge(lambda shown: 1 / (number(shown) != 3), name="f", version="1").unscored == {"raised": 1}
    assert project.judge(lambda _: 1, name="f", version="1").calls == 1
    with pytest.raises(MiyarError, match=r"Mend the function\. The last error: “raised: AttributeError"):
        project.judge(lambda shown: shown.nope, name="g", version="1")
    with pytest.raises(MiyarError, match="needs a name and a version"):
        project.judge(lambda _: True, name="g")
