"""Agreement and outcomes in words, for the terminal and the app alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from calibration.agreement.results import AgreementRow
from calibration.core.judges import exact_name
from calibration.core.languages import ALL, language_name
from calibration.core.results import Estimate, Outcome, Record
from calibration.core.shell import shell_command
from calibration.core.wording import counted, listed

Row = TypeVar("Row")
OUTCOME_WORDS: dict[Outcome, str] = {
    "trusted": "trusted",
    "not_trusted": "not trusted",
    "insufficient_evidence": "not yet",
}
OUTCOME_SYMBOLS: dict[Outcome, str] = {"trusted": "✓", "not_trusted": "✗", "insufficient_evidence": "…"}


@dataclass(frozen=True)
class JudgeRows:
    """One judge's rows on one criterion, by language. `title` tells it from others of its name."""

    title: str
    rows: dict[str, AgreementRow]
    # A later judge has taken its name, so it is no longer the one that runs.
    is_replaced: bool

    @property
    def first(self) -> AgreementRow:
        return next(iter(self.rows.values()))

    @property
    def overall(self) -> AgreementRow:
        return self.rows.get(ALL, self.first)

    @property
    def thresholds(self) -> str:
        """One number, or one for each language where they differ. Empty for a judge that gives no numbers."""
        if self.overall.threshold is not None:
            return f"{self.overall.threshold:g}"
        return ", ".join(f"{row.threshold:g} ({tag})" for tag, row in self.rows.items() if row.threshold is not None)

    def owns(self, row: Record) -> bool:
        """Whether a row of any part of the report is about this judge and criterion."""
        return all(getattr(row, name) == getattr(self.first, name) for name in ("criterion", "judge", "fingerprint"))

    def languages(self, outcome: Outcome) -> list[str]:
        return [language for language, row in self.rows.items() if language != ALL and row.outcome == outcome]


def judge_title(judge: str, fingerprint: str, among: Iterable[tuple[str, str]]) -> str:
    """A judge's name, with its fingerprint if another judge `among` those has the same name."""
    has_namesake = any(name == judge and other != fingerprint for name, other in among)
    return exact_name(judge, fingerprint) if has_namesake else judge


def judges_by_criterion(rows: Sequence[AgreementRow]) -> dict[str, list[JudgeRows]]:
    """Criteria with labels come first. Of each one's judges, those nearest to trust do, and replaced ones last."""
    grouped: dict[tuple[str, str, str], dict[str, AgreementRow]] = defaultdict(dict)
    for row in rows:
        grouped[row.criterion, row.judge, row.fingerprint][row.language] = row
    newest = {(criterion, judge): fingerprint for criterion, judge, fingerprint in grouped}
    result: dict[str, list[JudgeRows]] = defaultdict(list)
    for (criterion, judge, fingerprint), by_language in grouped.items():
        title = judge_title(judge, fingerprint, (key[1:] for key in grouped if key[0] == criterion))
        result[criterion].append(JudgeRows(title, by_language, newest[criterion, judge] != fingerprint))
    ordered = sorted(result, key=lambda criterion: not has_labels(result[criterion]))
    return {criterion: sorted(result[criterion], key=_distance_from_trust) for criterion in ordered}


def has_labels(judges: Sequence[JudgeRows]) -> bool:
    return any(row.n for judge in judges for row in judge.rows.values())


def every_judge(rows: Sequence[AgreementRow]) -> list[JudgeRows]:
    return [judge for own in judges_by_criterion(rows).values() for judge in own]


def _distance_from_trust(judge: JudgeRows) -> tuple[bool, int, bool, float]:
    kappa = judge.overall.kappa.estimate
    return (
        judge.is_replaced,
        -len(judge.languages("trusted")),
        judge.overall.outcome == "not_trusted",
        1 if kappa is None else -kappa,
    )


def distinct_rows(rows: list[Row]) -> list[Row]:
    """The rows to show. With a single language, the pooled row only repeats it, and is dropped."""
    return rows[:1] if len(rows) == 2 else rows


def distinct_languages(languages: Iterable[str]) -> list[str]:
    """The languages to show, in order."""
    ordered = sorted(set(languages), key=lambda each: (each == ALL, each))
    return distinct_rows(ordered) if ALL in ordered else ordered


def languages_of(judges: Sequence[JudgeRows]) -> list[str]:
    return distinct_languages(language for judge in judges for language in judge.rows)


def language_in_sentence(language: str) -> str:
    return "all languages" if language == ALL else language_name(language)


def headline(judges: Sequence[JudgeRows]) -> str:
    """The answer in a sentence or two. `judges` is in the order of `judges_by_criterion`."""
    judges = [judge for judge in judges if not judge.is_replaced]
    has_caveat = any(row.outcome == "trusted" and row.advice for row in judges[0].rows.values())
    return _outcome_sentence(judges) + (" Read the warning below before you rely on it." if has_caveat else "")


def _outcome_sentence(judges: Sequence[JudgeRows]) -> str:
    best = judges[0]
    if len(judges) == 1:
        return f"{best.title} {_outcomes(best)}"
    if trusted := [judge.title for judge in judges if judge.overall.outcome == "trusted"]:
        where = "in every language" if len(languages_of(judges)) > 1 else f"in {language_name(best.first.language)}"
        return f"{listed(trusted)} {'is' if len(trusted) == 1 else 'are'} trusted {where}, out of {len(judges)} judges."
    if best.languages("trusted"):
        return f"{best.title} {_outcomes(best)} It is the best of {len(judges)} judges."
    yet = "" if all(judge.overall.outcome == "not_trusted" for judge in judges) else " yet"
    return f"No judge is trusted{yet}. The best of {len(judges)}, {best.title}, {_outcomes(best)}"


def _outcomes(judge: JudgeRows) -> str:
    """What follows the judge's name."""
    yes, no, waiting = (listed([language_name(tag) for tag in judge.languages(each)]) for each in OUTCOME_WORDS)
    if judge.overall.outcome == "not_trusted" and not no:
        opening = f"is trusted in {yes}, but" if yes else "is not trusted: it"
        return f"{opening} falls short with its languages taken together."
    if not yes and not no:
        return f"is not yet trusted in {waiting}: there is not enough evidence."
    said = f"is trusted in {yes}{f', and not in {no}' if no else ''}." if yes else f"is not trusted in {no}."
    if waiting:
        return f"{said} In {waiting} there is not enough evidence yet."
    if judge.overall.outcome == "insufficient_evidence":
        return f"{said} It is untested in a language that the policy requires."
    return said


def trusted_in(judge: JudgeRows) -> str:
    """What stands for all its languages together, in a grid."""
    return f"trusted in {len(judge.languages('trusted'))} of {len(judge.rows) - 1}"


def judge_facts(judge: JudgeRows) -> str:
    row = judge.first
    facts = [f"model {row.model or 'unknown'}", f"version (fingerprint) {row.fingerprint[:8]}"]
    if judge.thresholds:
        facts.append(f"passes a score of {judge.thresholds}{' or less' if row.lower_is_better else ' or more'}")
    if row.other_rules:
        facts.append(f"a label passes if {row.rule.replace('_', ' ')}")
    return ", ".join(facts)


def deciding_kappa(row: AgreementRow) -> tuple[Estimate, int]:
    """What stands beside an outcome: the kappa that decided it, and its labels. Development labels decide no trust."""
    if row.checkpoint:
        return row.checkpoint.kappa, row.checkpoint.labels
    if row.development_labels and row.language != ALL:
        return Estimate(), row.n - row.development_labels
    return row.kappa, row.n


def all_labels(row: AgreementRow) -> str:
    """Says what a row's own figures are of, since those did not decide its outcome."""
    development = f" ({row.development_labels:,} of which cannot earn trust)" if row.development_labels else ""
    return f"{'all ' if row.n > 1 else ''}{counted(row.n, 'label')}{development}"


def explanation(row: AgreementRow) -> list[str]:
    """The reasons, and what is needed next."""
    return [*row.reasons, *row.advice]


def settings_to_try(rows: Sequence[AgreementRow]) -> list[str]:
    """The commands that adopt the rows' suggested settings, each of which is a TOML table with one line."""
    commands = []
    for setting in dict.fromkeys(row.setting for row in rows if row.setting):
        table, line = setting.split("\n")
        key, value = line.rsplit(" = ", 1)
        commands.append(shell_command(["miyar", "set", f"{table[1:-1]}.{key}", value.strip('"')]))
    return commands


def kappa_number(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}"


def kappa_range(kappa: Estimate, joiner: str = " to ") -> str:
    if kappa.low is None or kappa.high is None:
        return ""
    # A dash beside a minus sign is hard to read.
    return (" to " if round(kappa.low, 2) < 0 else joiner).join(map(kappa_number, (kappa.low, kappa.high)))


def kappa_text(kappa: Estimate, joiner: str = " to ") -> str:
    return "-" if kappa.estimate is None else f"{kappa_number(kappa.estimate)} ({kappa_range(kappa, joiner)})"


def share_text(share: Estimate, joiner: str = " to ") -> str:
    if share.estimate is None or share.low is None or share.high is None:
        return "-"
    return f"{share.estimate:.0%} ({100 * share.low:.0f}{joiner}{100 * share.high:.0f})"
