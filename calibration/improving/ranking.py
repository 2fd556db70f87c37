"""`miyar improve`: ranks the ways to a usable judge in each language."""

from calibration.agreement.phrases import OUTCOME_WORDS, kappa_number
from calibration.agreement.results import AgreementRow
from calibration.agreement.study import JudgeVerdicts
from calibration.certification import current
from calibration.certification.assessment import Assessment
from calibration.certification.decisions.history import recorded_splits
from calibration.certification.status import Certification
from calibration.core.errors import MiyarError, quoted
from calibration.core.languages import ALL, UNKNOWN, language_name
from calibration.core.shell import shell_word
from calibration.core.wording import counted
from calibration.improving.options import Ways
from calibration.improving.results import Improvements, LanguageNow, Option
from calibration.labelling.sampling.request import default_criterion, one_judge
from calibration.store.workspace import Workspace

# Trust that takes more labels than this is a worse bet than a split that works now.
_LABELS_WITHIN_REACH = 300


def improve(workspace: Workspace, judge: str | None, criterion_name: str | None, language: str | None) -> Improvements:
    named = one_judge(workspace, judge, criterion_name) if judge else None
    criterion = workspace.criterion(named.criterion if named else criterion_name or default_criterion(workspace, None))
    certification, has_others = current.certify(workspace, criterion), len(workspace.criteria()) > 1
    judges = [each for each in certification.study.judges if named is None or each.judge == named.judge]
    if not judges:
        raise MiyarError(f"No judge has rated {criterion.name}. Import its verdicts with `miyar import FILE`.")
    judged, assessment = _in_use(certification, judges), Assessment(certification, name_criterion=has_others)
    found = assessment.of(judged)
    rows = [row for row in found.rows if row.language not in (ALL, UNKNOWN) and language in (None, row.language)]
    if language and not rows:
        raise MiyarError(f"{judged.judge.name} has no verdict in {quoted(language)}. Leave out --language.")
    splits = [each for each in recorded_splits(workspace) if each.criterion == criterion.name]
    ways = Ways(assessment, judged, splits, f" --criterion {shell_word(criterion.name)}" * has_others)
    languages, options = [], []
    for row in rows:
        of_people = next((each for each in assessment.reviewers if each.language == row.language), None)
        threshold = next((each for each in found.thresholds if each.language == row.language), None)
        ranked = [] if row.outcome == "trusted" else sorted(ways.of(row, threshold, of_people), key=_worth)
        options += [each.model_copy(update={"rank": rank}) for rank, each in enumerate(ranked, 1)]
        # A judge that miyar fitted would flatter itself on the labels that it has seen.
        running = certification.rounds.running.get((judged, row.language)) if judged.fit else None
        kappa, labels = (
            (running.whole.kappa.estimate, running.whole.compared) if running else (row.kappa.estimate, row.n)
        )
        languages.append(
            LanguageNow(
                language=row.language,
                outcome=row.outcome,
                labels=labels,
                kappa=kappa,
                people_kappa=of_people.kappa.estimate if of_people else None,
                summary=_summary(row, kappa, labels),
            )
        )
    return Improvements(
        judge=judged.judge.name,
        criterion=criterion.name,
        fingerprint=judged.judge.fingerprint,
        languages=languages,
        options=options,
        warnings=workspace.notes(),
    )


def _in_use(certification: Certification, judges: list[JudgeVerdicts]) -> JudgeVerdicts:
    """The judge that was last decided on or, with none, the best of those that miyar did not fit."""
    decided = {each.judge: each.decided_at for each in certification.rounds.history.every}

    def merit(each: JudgeVerdicts) -> tuple[str, bool, float]:
        kappa = certification.cells(each)[ALL].kappa.estimate
        return decided.get(each.judge.name, ""), each.fit is None, -1 if kappa is None else kappa

    return max({each.judge.name: each for each in judges}.values(), key=merit)


def _worth(option: Option) -> tuple[int, float, int]:
    """The rubric; trust within reach; a split that works now; one that needs labels; and then what is less sure."""
    needed, calls = option.labels_needed, option.calls or 0
    if option.way == "rubric":
        return 0, 0, 0
    if option.way == "route":
        return (3, needed, calls) if needed else (2, -(option.settled or 0), calls)
    if needed is not None:
        return 1 if needed <= _LABELS_WITHIN_REACH else 3, needed, calls
    return {"tune": 4, "prompt": 6, "gate_on_labels": 7}.get(option.way, 5), -(option.kappa or 0), calls


def _summary(row: AgreementRow, kappa: float | None, labels: int) -> str:
    status = "not trusted yet" if row.outcome == "insufficient_evidence" else OUTCOME_WORDS[row.outcome]
    figures = (
        ""
        if kappa is None
        else f" Its agreement with people (kappa) is {kappa_number(kappa)} out of 1, on {counted(labels, 'label')}."
    )
    return f"In {language_name(row.language)}, {row.judge} is {status}.{figures}"
