"""Slips that people make with a trusted judge, and where miyar's advice then leads."""

import pytest

from calibration import MiyarError
from tests.certification.daily import is_good, judged, trust
from tests.helpers import label


def test_a_run_with_the_model_left_out_is_stopped_and_the_gate_does_not_advise_importing_it(project, jsonl):
    trust(project, jsonl)
    tonight = jsonl(judged(1000))
    gated = project.gate(tonight, judge="j", fail_under=0.7)
    assert ("model_not_named" in gated.reason_codes, gated.next) == (True, None)
    with pytest.raises(MiyarError, match=r"If the model is the same, add --model m\. Nothing has been stored"):
        project.import_(tonight, run="second")
    assert project.import_(tonight, run="second", as_is=True).new_verdicts == 200
    assert project.import_(tonight, run="second", model="m").warnings == []
    assert project.gate(tonight, judge="j", model="m", fail_under=0.7).passed


def test_an_audit_that_only_records_trust_again_does_not_call_it_renewed(project, jsonl, miyar, days_pass):
    [earned] = trust(project, jsonl)
    days_pass(3)
    wrong = project.import_(jsonl([label(n, not is_good(n)) for n in range(60)]), as_is=True, blind=True)
    assert project.decide("j").decisions[0].outcome != "trusted"
    project.withdraw(wrong.id, labels=True)
    project.import_(jsonl(judged(1000)), run="second", model="m")
    printed = " ".join(miyar("audit", "--project", project.folder).stdout.split())
    assert f"it still ends on {earned.expires_at[:10]}. Renewing it takes fresh labels." in printed
    assert "&& miyar serve" in printed


def test_withdrawing_a_sheet_without_its_labels_leads_to_withdrawing_them(project, jsonl, miyar):
    project.import_(jsonl(judged(0, 40)))
    sheet = project.import_(jsonl([label(n, is_good(n)) for n in range(40)]), blind=True).id
    here = ("--project", project.folder)
    assert f"still count: miyar withdraw {sheet} --labels" in miyar("withdraw", sheet, *here).stdout
    assert "miyar withdraw" not in miyar("withdraw", sheet, "--labels", *here).stdout


def test_an_audit_under_a_new_policy_leads_to_deciding(project, jsonl, miyar):
    trust(project, jsonl)
    project.set("policy.kappa", 0.5, force=True)
    assert "Next: miyar decide --judge j" in miyar("audit", "--project", project.folder).stdout
