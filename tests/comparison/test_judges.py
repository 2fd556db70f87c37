import pytest
from sklearn.metrics import cohen_kappa_score

from calibration import MiyarError
from tests.helpers import label, verdict

TRUTH = [n % 2 for n in range(120)]
CAREFUL = [1 - value if n % 20 == 0 else value for n, value in enumerate(TRUTH)]
SLOPPY = [1 - value if n % 20 == 0 or n % 7 == 1 else value for n, value in enumerate(TRUTH)]


@pytest.fixture
def judged(project, jsonl):
    rows = [label(n, bool(value)) for n, value in enumerate(TRUTH)] + [label(0, True, "fa")]
    for name, values in {"careful": CAREFUL, "sloppy": SLOPPY, "twin": CAREFUL}.items():
        rows += [verdict(n, value, judge=name) for n, value in enumerate(values)] + [verdict(0, 1, "fa", judge=name)]
    project.import_(
        jsonl([*rows, verdict(200, 1, judge="careful"), verdict(200, None, judge="sloppy"), label(200, False)])
    )
    return project


def test_the_difference_and_the_items_where_they_part(judged):
    result = judged.compare("careful", "sloppy")
    persian, hebrew, _ = result.differences
    kappas = [cohen_kappa_score(TRUTH, values) for values in (CAREFUL, SLOPPY)]
    assert (hebrew.kappa_a.estimate, hebrew.kappa_b.estimate) == pytest.approx(kappas)
    assert hebrew.kappa_difference.estimate == pytest.approx(kappas[0] - kappas[1])
    assert (hebrew.n, hebrew.only_a_right, hebrew.only_b_right, hebrew.better) == (120, 17, 0, "careful")
    assert (persian.n, persian.kappa_difference.estimate, persian.better) == (1, None, None)
    assert len(result.items) == 17
    assert all(each.label == each.a != each.b and each.question for each in result.items)
    assert judged.compare("sloppy", "careful").differences[1].better == "careful"


def test_pairing_makes_the_interval_of_two_like_judges_narrow(judged):
    row = judged.compare("careful", "twin").differences[1]
    assert (row.kappa_difference.estimate, row.better) == (0, None)
    assert row.kappa_difference.high - row.kappa_difference.low < (row.kappa_a.high - row.kappa_a.low) * 0.7


def test_two_versions_of_one_judge_are_named_by_fingerprint(judged, jsonl, miyar):
    judged.import_(jsonl([verdict(n, 1, judge="careful", judge_config={"mode": "lax"}) for n in range(120)]))
    with pytest.raises(MiyarError, match="Name one, such as") as refusal:
        judged.compare("careful", "sloppy")
    old, new = str(refusal.value).removesuffix(".").split("such as ")[1].split(" or ")
    assert miyar("compare", old, new, "--project", judged.folder).stdout.startswith(f"On faithfulness, {old} agrees")


def test_pairs_seen_in_different_orders(project, jsonl):
    pairs = [{"question": f"q{n}", "answer": "good", "answer_b": "bad", "language": "en"} for n in range(30)]
    turned = {"answer": "bad", "answer_b": "good"}
    rows = [{"reviewer": "r1", "value": "a"}, {"judge": "one", "value": "a"}, turned | {"judge": "other", "value": "b"}]
    project.import_(jsonl([pair | row for pair in pairs for row in rows]))
    result = project.compare("one", "other")
    assert (result.items, result.differences[0].n, result.differences[0].agreement_difference.estimate) == ([], 30, 0)
