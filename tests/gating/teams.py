"""A team that gates its runs."""

import calibration
from tests.certification.daily import clone_of
from tests.certification.worlds import Answer, Team, labels, verdicts


class GatingTeam(Team):
    def gate(self, *files, bound=None, **options):
        """Each of `files` is a list of rows. With none, the project's newest run is checked."""
        model = {"model": "m"} if files else {}
        return self.project.gate(*map(self.file, files), fail_under=bound, **{"judge": "j", **model, **options})

    def gate_in_a_clone(self, rows, bound=None, **options):
        clone = clone_of(self.project, self.project.folder / "clone")
        return calibration.gate(self.file(rows), project=clone, judge="j", model="m", fail_under=bound, **options)

    def golden_set(self, count=80, failures=8):
        """All labelled, with a judge that is wrong on a quarter."""
        made = [Answer(n, n >= failures, (n >= failures) != (n % 4 == 0)) for n in range(count)]
        self.add(verdicts(made), labels(made), run="golden")
        assert self.decided() != "trusted"
        return made


def reworded(made, changed, week=1):
    """The judge's rows, with new answers to the questions of those numbers."""
    rows = zip(made, verdicts(made), strict=True)
    return [row | {"answer": f"{row['answer']} {'!' * week}"} if each.number in changed else row for each, row in rows]
