"""A line of explanation for each term that a reader with no statistics may meet."""

import re
from typing import NamedTuple

from calibration.agreement import phrases
from calibration.agreement.results import AgreementRow, ReviewersRow
from calibration.core.config import Policy
from calibration.core.criteria import PASS
from calibration.core.names import title_of


class Term(NamedTuple):
    """A term, and its meaning for a reader with no statistics."""

    name: str
    meaning: str
    # How it shows in a sentence.
    pattern: str


TERMS = {
    term.name: term
    for term in (
        Term("Label", "A person's rating of an item. The judge's verdicts are compared with these.", r"label"),
        Term("Kappa", "Agreement with people beyond what luck would give: 0 is none, and 1 is perfect.", r"kappa"),
        Term("Bar", "The kappa that a judge must be shown to reach. The policy sets it.", r"\bbar\b"),
        Term(
            "Range",
            "Labels are a sample, so each figure has a range that holds the true value 95 times in 100.",
            r"interval",
        ),
        Term(
            "The first labels",
            "The outcome is settled only at fixed counts (30, 50, 70, 100 and so on) or when the questions run out, "
            "so that a lucky streak cannot earn trust.",
            r"On the first \d",
        ),
        Term("Agreement", "How often the judge and people say the same.", r"\bagreement\b"),
        Term("Missed failures", "Of what people fail, the share that the judge passes.", r"miss(ed|es)\b"),
        Term("False alarms", "Of what people pass, the share that the judge fails.", r"false alarm"),
        Term("Unscored", "The judge's call failed, or gave nothing that could be read.", r"unscored"),
        Term("Pooled", "With all the languages taken together. That can hide a weak one.", r"pooled"),
        Term("Threshold", "The score at which a judge's number counts as a pass.", r"threshold|passing at"),
        Term("Held-out", "Measured on labels that took no part in choosing the setting.", r"held-out"),
        Term("Rubric", "The instructions by which people label.", r"rubric"),
        Term("Points", "Percentage points: from 70% to 75% is 5 points.", r"\d points?\b"),
        Term(
            "Control",
            "A second judge, from another maker, used to check whether the first favours its own maker's answers.",
            r"\bcontrol\b",
        ),
        Term("Audit", "A few labels on new runs, to check that a trusted judge errs no more than it did.", r"audit"),
        Term(
            "Fingerprint",
            "A code for a judge's model, prompt and settings. If they change, it is another judge, with no trust.",
            r"fingerprint",
        ),
    )
}


class Figure(NamedTuple):
    """A figure of the report, with its meaning."""

    name: str
    value: str
    meaning: str


def terms_in(*sentences: str) -> list[Term]:
    text = " ".join(sentences)
    return [term for term in TERMS.values() if re.search(term.pattern, text, re.IGNORECASE)]


def kappa_bar(policy: Policy, row: AgreementRow) -> float | None:
    """The kappa that the judge must reach. None if the policy holds it to its error rates."""
    return policy.kappa if policy.measure == "kappa" or PASS not in row.table else None


def _what_trust_takes(policy: Policy, row: AgreementRow) -> str:
    if kappa_bar(policy, row) is None:
        return (
            f"A judge is trusted once it is shown to pass at most {policy.max_missed_failures:.0%} of what people "
            f"fail, and to fail at most {policy.max_false_alarms:.0%} of what they pass"
        )
    return f"A judge is trusted once its kappa is shown to reach the bar of {policy.kappa:g}"


def grid_legend(policy: Policy, row: AgreementRow, *, is_drawn: bool = True) -> str:
    opening = "The number is kappa: agreement with people beyond luck, from 0 (none) to 1 (perfect)"
    span = f"{opening}, with the range that decided the outcome. {_what_trust_takes(policy, row)}"
    tick = ", the upright tick" if is_drawn and kappa_bar(policy, row) else ""
    return f"{span}{tick}. “All languages” counts the languages in which it is trusted."


def figures(row: AgreementRow, people: ReviewersRow | None) -> list[Figure]:
    values = {"Kappa": phrases.kappa_text(row.kappa), "Agreement": phrases.share_text(row.agreement)}
    if PASS in row.table:
        values["Missed failures"] = phrases.share_text(row.missed_failures)
        values["False alarms"] = phrases.share_text(row.false_alarms)
    found = [Figure(name, value, TERMS[name].meaning) for name, value in values.items()]
    for rule, other in row.other_rules.items():
        name = f"Kappa if “{title_of(rule).lower()}” passes"
        found.append(
            Figure(
                name,
                phrases.kappa_text(other.kappa),
                "The same labels, with another choice of which ones count as a pass.",
            )
        )
    if row.grades:
        value = phrases.kappa_text(row.grades.quadratic_kappa)
        found.append(
            Figure(
                "Quadratic kappa",
                value,
                "Agreement on the grades themselves, where a near miss counts as nearly right.",
            )
        )
    if people:
        meaning = f"Their own kappa, on {people.n:,} items labelled twice."
        found.append(Figure("People with each other", phrases.kappa_text(people.kappa), meaning))
    return found
