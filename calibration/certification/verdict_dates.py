"""How old a judge's verdicts are, and whether they are another judge's under a new name."""

from collections.abc import Iterable
from functools import cached_property

from calibration.analysis.study import Judged, Study
from calibration.model.judges import Judge
from calibration.store import runs, verdicts
from calibration.workspace import Workspace

# Beside the labelled ones. Two real judges part long before that.
_MOST_COMPARED = 2000
_LEAST_SHARED = 10


class VerdictHistory:
    """It sees withdrawn verdicts too: taking one back and importing it again makes it no newer."""

    def __init__(self, workspace: Workspace, study: Study) -> None:
        self._workspace, self._study, self._criterion = workspace, study, study.criterion.name

    @cached_property
    def _judges(self) -> dict[tuple[str, str], Judge]:
        gone = [each.judge for each in self._workspace.withdrawn_scorings(self._criterion)]
        return {(each.name, each.fingerprint): each for each in (*gone, *(each.judge for each in self._study.judges))}

    def made_after(
        self, moment: str, judged: Judged, subjects: Iterable[int] | None = None, twin_of: str | None = None
    ) -> set[int]:
        """The subjects, among these or all, that neither the judge nor its twin had rated until then."""
        return {
            subject for subject, moment_made in self.dates(judged, subjects, twin_of).items() if moment_made > moment
        }

    def dates(self, judged: Judged, subjects: Iterable[int] | None, twin_of: str | None = None) -> dict[int, str]:
        judges = [judged.judge, *(each for each in self._judges.values() if each.exact_name == twin_of)]
        with self._workspace.store.reading() as db:
            return runs.first_arrivals(db, self._criterion, judges, subjects)

    def is_same_as(self, judged: Judged, language: str, name: str, fingerprint: str) -> bool:
        """Whether this is that judge, or gave just its verdicts wherever both have rated."""
        if any((each.name, each.fingerprint) == (name, fingerprint) for each in (judged.judge, *judged.names)):
            return True
        if (other := self._judges.get((name, fingerprint))) is None:
            return False
        subjects = judged.verdicts["subject"][judged.verdicts["language"] == language]
        compared = {*subjects[subjects.isin(list(self._study.people.counted))], *subjects[:_MOST_COMPARED]}
        with self._workspace.store.reading() as db:
            own, theirs = (verdicts.calls_on(db, self._criterion, each, compared) for each in (judged.judge, other))
        shared = {subject for subject, *_ in own} & {subject for subject, *_ in theirs}
        return len(shared) >= _LEAST_SHARED and shared == {subject for subject, *_ in own & theirs}
