"""How old a judge's verdicts are, and whether they are another judge's under a new name."""

from collections.abc import Iterable
from functools import cached_property

from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.judges import Judge
from calibration.ratings.verdicts import VerdictRule, class_of_call
from calibration.store import runs, verdicts
from calibration.store.workspace import Workspace

# Beside the labelled ones. Two real judges part long before that.
_MOST_COMPARED = 2000
_LEAST_SHARED = 10
_NOISE_OF_A_RERUN = 0.03


class VerdictHistory:
    """When verdicts were first made. Withdrawn ones count, so importing a verdict again makes it no newer."""

    def __init__(self, workspace: Workspace, study: Study) -> None:
        self._workspace, self._study, self._criterion = workspace, study, study.criterion.name

    @cached_property
    def _judges(self) -> dict[tuple[str, str], Judge]:
        gone = [each.judge for each in self._workspace.withdrawn_scorings(self._criterion)]
        return {(each.name, each.fingerprint): each for each in (*gone, *(each.judge for each in self._study.judges))}

    def made_after(
        self, moment: str, judged: JudgeVerdicts, content_keys: Iterable[int] | None = None, twin_of: str | None = None
    ) -> set[int]:
        """The content keys, among these or all, that neither the judge nor its twin had rated until then."""
        return {
            content_key
            for content_key, moment_made in self.dates(judged, content_keys, twin_of).items()
            if moment_made > moment
        }

    def dates(
        self, judged: JudgeVerdicts, content_keys: Iterable[int] | None, twin_of: str | None = None
    ) -> dict[int, str]:
        judges = [judged.judge, *(each for each in self._judges.values() if each.exact_name == twin_of)]
        with self._workspace.store.reading() as db:
            return runs.first_arrivals(db, self._criterion, judges, content_keys)

    def is_same_as(self, judged: JudgeVerdicts, language: str, name: str, fingerprint: str, found_at: str) -> bool:
        """Whether this is that judge, or gave its verdicts wherever both have rated.

        One that came after a finding at `found_at` may differ on a few, as any rerun of a model does.
        """
        if any((each.name, each.fingerprint) == (name, fingerprint) for each in (judged.judge, *judged.names)):
            return True
        if (other := self._judges.get((name, fingerprint))) is None:
            return False
        content_keys = judged.verdicts["content_key"][judged.verdicts["language"] == language]
        compared = {*content_keys[content_keys.isin(list(self._study.people.counted))], *content_keys[:_MOST_COMPARED]}
        verdict_rule = VerdictRule(judged.judge, self._study.criterion, judged.mapping, self._study.config.seed)
        is_later = judged.made_at > found_at

        def calls_of(judge: Judge) -> set[tuple[int, object, bool]]:
            with self._workspace.store.reading() as db:
                calls = verdicts.calls_on(db, self._criterion, judge, compared)
            return {
                (
                    content_key,
                    class_of_call(value, score, language, verdict_rule) if is_later else (value, score),
                    swapped,
                )
                for content_key, value, score, swapped in calls
            }

        own, theirs = calls_of(judged.judge), calls_of(other)
        shared = {content_key for content_key, *_ in own} & {content_key for content_key, *_ in theirs}
        differing = shared - {content_key for content_key, *_ in own & theirs}
        return len(shared) >= _LEAST_SHARED and len(differing) <= is_later * _NOISE_OF_A_RERUN * len(shared)
