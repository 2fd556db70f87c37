"""The gate's ruling on a whole run, from the rows of each judge and language."""

from collections.abc import Iterator, Sequence
from itertools import product

import pandas as pd

from calibration.certification.decisions.labelled_sets import leans_on
from calibration.core.config import CONFIG_FILE
from calibration.core.errors import MiyarError
from calibration.core.judges import Judge
from calibration.core.languages import ALL, language_name, split_slice
from calibration.core.results import Reason
from calibration.core.wording import listed
from calibration.formats.options import Flags
from calibration.gating import warnings as gating_warnings
from calibration.gating.answers import NONE, Run
from calibration.gating.bounds import STRAY, bounds_in, judge_in, required_languages, with_blocks
from calibration.gating.evidence import GateContext
from calibration.gating.results import EXIT_CODES, Flipped, GateResult, GateRow, first_of
from calibration.gating.rows import CheckedRow, GatedJudge
from calibration.ratings.runs import questions


class Gate:
    """Checks a run when it is made. `checked` has each judge's rows, with the labels that they need."""

    def __init__(self, context: GateContext, flags: Flags, fail_under: float | None, warnings: Sequence[str]) -> None:
        self.context, self.flags, self.fail_under, self._warnings = context, flags, fail_under, warnings
        self.run, *earlier = context.runs
        self._baseline, self._config = next(iter(earlier), None), self.run.workspace.config
        self._judges = self._judges_of(self.run)
        self._earlier_judges = self._judges_of(self._baseline) if self._baseline else []
        self._answers = {each: each.by_language(_of_its_name(each, self._judges)) for each in self._judges}
        self.checked = [
            (judge, each)
            for judge, answers in self._answers.items()
            for each in judge.checked(answers, fail_under, self._before(judge))
        ]
        self._required = self._required_languages()
        marked = with_blocks([each.row for _, each in self.checked], self._required, self._config)
        for (_, each), row in zip(self.checked, marked, strict=True):
            each.row = row

    def result(self) -> GateResult:
        rows, missing = [each.row for _, each in self.checked], list(self._missing())
        blocking = [row for row in rows if row.blocks]
        if not missing and not blocking and not any(row.ruling == "passed" and row.language != ALL for row in rows):
            missing.append(
                Reason(
                    "no_language_passes",
                    f"The run passes in no language. At least one must pass, even though {CONFIG_FILE} lets each of "
                    "them fail.",
                )
            )
        ruling = first_of(["no_evidence" if missing else "passed", *(row.ruling for row in blocking)])
        pairs = {each.criterion.name for each in self._judges if each.is_pair}
        about_labels = (
            said
            for each in self._judges
            for said in gating_warnings.about_labels(self.context, each.criterion, self._answers[each])
        )
        warnings = [
            *self._warnings,
            *about_labels,
            *gating_warnings.warnings(rows, self._config, pairs, self.context),
        ]
        return GateResult(
            run=", ".join(self.run.names),
            passed=ruling == "passed",
            exit_code=EXIT_CODES[ruling],
            reason_codes=list(
                dict.fromkeys(
                    [*(each.code for each in missing), *(code for row in blocking for code in row.reason_codes)]
                )
            ),
            reasons=[
                *(each.text for each in missing),
                *(f"{_about(row)}: {' '.join(row.reasons)}" for row in blocking),
            ],
            next=None,
            rows=rows,
            flipped=[flip for _, each in self.checked for flip in self._flipped(each)],
            warnings=list(dict.fromkeys(warnings)),
        )

    @property
    def needs_undeclared_labels(self) -> bool:
        """Whether it asks for labels that exist already, and were not imported with --blind."""
        requests = (need for _, each in self.checked for need in each.needs)
        needed = {content_key for need in requests for wanted in need.wanted for content_key in wanted.content_keys}
        return any(needed & self.context.labels(each.criterion).undeclared for each in self._judges)

    def _judges_of(self, run: Run) -> list[GatedJudge]:
        workspace, flags = run.workspace, self.flags
        criterion = workspace.criterion(flags.criterion).name if flags.criterion else None
        if flags.judge and not any(each.judge.is_selected_by(flags.judge) for each in self.context.panels):
            workspace.scorings(criterion, flags.judge)
        judges, languages = [], run.placed["language"].unique().tolist()
        for each in workspace.scorings(criterion):
            if own := [tag for tag in languages if self._is_judge_in(each.judge, each.criterion, tag)]:
                judges.append(GatedJudge(run, each, self.context, own))
        return [each for each in judges if each.verdicts["language"].isin(each.languages).any()]

    def _judge_in(self, criterion: str, language: str) -> str | None:
        return judge_in(self._config, criterion, language, self.flags.judge)

    def _is_judge_in(self, judge: Judge, criterion: str, language: str) -> bool:
        return judge.is_selected_by(self._judge_in(criterion, language) or "")

    def _before(self, judge: GatedJudge) -> dict[str, pd.DataFrame] | None:
        """The baseline's answers, by the judge of that name that rated most of them."""
        if self._baseline is None:
            return None
        own = (judge.judge.name, judge.criterion.name)
        namesakes = [each for each in self._earlier_judges if (each.judge.name, each.criterion.name) == own]
        if not namesakes:
            raise MiyarError(
                f"The baseline has no verdict of {own[0]} on {own[1]}. Give one that this judge has rated."
            )
        widest = max(namesakes, key=lambda each: (each.judge == judge.judge, len(each.verdicts)))
        found = {}
        for language, answers in widest.by_language(widest.verdicts).items():
            found[language] = widest.worth(language, self._baseline.of_latest_import(answers))
        return found

    def _required_languages(self) -> dict[str, list[str]]:
        """By criterion: the languages that miyar.toml names, and all those of a labelled set that the run leans on."""
        found: dict[str, list[str]] = {}
        for judge, answers in self._answers.items():
            name = judge.criterion.name
            labelled = {
                tag: own for tag, own in answers.items() if (own["label"] != NONE).any() and not self.flags.language
            }
            sets = self.context.sets(name) if labelled else {}
            leans = any(leans_on(set(own["question_key"].tolist()), sets.get(tag, [])) for tag, own in labelled.items())
            found[name] = [*found.get(name, ()), *required_languages(self._config, name, sets if leans else ())]
        return found

    def _flipped(self, checked: CheckedRow) -> Iterator[Flipped]:
        if checked.change is None:
            return
        flipped, about = checked.change.flipped, checked.row.model_dump(include={"criterion", "judge", "language"})
        asked = questions(self.run.workspace, flipped["item"].tolist())
        for case, item, before, after in flipped.itertuples(index=False):
            yield Flipped(**about, case=case, question=asked.get(item), before=before, after=after)

    def _missing(self) -> Iterator[Reason]:
        """A run must not pass because its judge, a criterion or a language silently dropped out."""
        wanted, present = self.flags.judge or "its judge", {each.criterion.name for each in self._judges}
        if not present:
            yield Reason(
                "no_verdicts", f"{self._without_verdicts(self.flags.judge)} in the run {listed(self.run.names)}."
            )
            return
        yield from self._languages_without_a_judge(present)
        if not self.flags.criterion:
            of_others = self._decided_criteria(own=False) - self._decided_criteria(own=True)
            for name in sorted(self._config.gate.criteria.keys() - present - of_others):
                yield Reason(
                    "criterion_missing",
                    f"{CONFIG_FILE} sets a limit on {name}, but the run has no verdict of {wanted} on it.",
                )
            for name in sorted(self._decided_criteria(own=True) - present - self._config.gate.criteria.keys()):
                yield Reason(
                    "criterion_missing",
                    f"{wanted} has a decision on {name}, but no verdict in this run. --criterion checks just one.",
                )
        tags = {tag for each in self.run.placed["language"].unique() for tag in (each, split_slice(each)[0])}
        required = dict.fromkeys(tag for own in self._required.values() for tag in own)
        if absent := listed([language_name(tag) for tag in required if tag not in tags]):
            yield Reason(
                "language_missing",
                f"The run has no answer in {absent}, which {CONFIG_FILE} or the recorded labels require.",
            )
        earlier = self._baseline.placed["language"].value_counts(normalize=True).to_dict() if self._baseline else {}
        if absent := listed(
            [language_name(tag) for tag, share in earlier.items() if share > STRAY and tag not in tags]
        ):
            yield Reason("language_missing", f"The baseline has {absent}, and the run has no answer there.")

    def _languages_without_a_judge(self, criteria: set[str]) -> Iterator[Reason]:
        """Where each language has its own judge, one of them may have dropped out."""
        for criterion, language in product(sorted(criteria), sorted(self.run.placed["language"].unique())):
            is_checked = any(each.criterion.name == criterion and language in each.languages for each in self._judges)
            if is_checked or not bounds_in(self._config, criterion, language).blocks:
                continue
            where = f"on {criterion} in {language_name(language)}"
            if name := self._judge_in(criterion, language):
                yield Reason("no_verdicts", f"{self._without_verdicts(name)} {where}.")
            else:
                yield Reason("no_judge", f"No judge is named {where}. Give --judge, or a judge under [gate].")

    def _without_verdicts(self, name: str | None) -> str:
        """The start of a sentence. A panel has no verdict where any of its members has none."""
        for panel in (each for each in self.context.panels if name and each.judge.is_selected_by(name)):
            rated = self.run.judges_of(panel.criterion)
            if lacking := [member for member, _ in panel.judge.members if member not in rated]:
                return f"The panel {panel.judge.name} needs all its members, and {listed(lacking)} has no verdict"
        return f"{name or 'The judge that miyar.toml names'} has no verdict"

    def _decided_criteria(self, *, own: bool) -> set[str]:
        recorded = [*self.context.decisions, *self.context.splits]
        return {
            criterion
            for judge, criterion, _, language in recorded
            if self._is_judge_in(Judge(judge), criterion, language) == own
        }


def _of_its_name(gated: GatedJudge, rated: Sequence[GatedJudge]) -> pd.DataFrame:
    """The items that any version of this judge has rated on its criterion."""
    own = (gated.judge.name, gated.criterion.name)
    verdicts = [each.verdicts for each in rated if (each.judge.name, each.criterion.name) == own]
    return pd.concat(verdicts).drop_duplicates("item_row")


def _about(row: GateRow) -> str:
    return f"{row.judge} on {row.criterion} in {language_name(row.language)}"
