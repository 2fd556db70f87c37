"""What a reader of a report must know beside its figures."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from calibration.agreement.cells import Cell
from calibration.agreement.results import AgreementRow
from calibration.agreement.reviewers import outlier_reviewers
from calibration.agreement.study import JudgeVerdicts, Study
from calibration.core.config import CONFIG_FILE
from calibration.core.languages import ALL
from calibration.core.records import has_item_fault
from calibration.core.shell import shell_command
from calibration.core.wording import counted, listed
from calibration.stats.checkpoints import FIRST_TRUSTING


def about_labels(study: Study) -> Iterator[str]:
    people = study.people
    if any(label.drawn == "random" for label in people.counted.values()):
        yield "miyar assumes that the imported labels are on items chosen at random."
    if any(label.blind is None for label in people.counted.values()):
        yield (
            "miyar assumes that the imported labels were made without seeing the judge's verdict, unless they "
            "say otherwise."
        )
    yield from about_unblinded_labels(study)
    if picked := sum(label.drawn == "picked" for label in people.counted.values()):
        yield (
            "The figures leave out labels on items that were not chosen at random, until a sample draws those "
            f"items. This project has {counted(picked, 'label')} of that kind."
        )
    if people.disputed:
        yield (
            f"Reviewers disagree on {counted(len(people.disputed), 'item')}. The first label made without seeing "
            "the verdict counts until a lead rules on the app's Disputes page."
        )
    if flagged := sum(has_item_fault(label.flags) for label in people.counted.values()):
        yield (
            f"The figures include {counted(flagged, 'labelled item')} that reviewers flagged as broken or in "
            "another language."
        )


def about_unblinded_labels(study: Study) -> Iterator[str]:
    if unblinded := sum(label.blind is False for label in study.people.counted.values()):
        yield (
            f"These figures flatter the judge: the policy counts {counted(unblinded, 'label')} made with the "
            "verdict in sight, and people tend to follow a verdict that they see."
        )


def about_coverage(judged: JudgeVerdicts, cells: Mapping[str, Cell], rows: Sequence[AgreementRow]) -> Iterator[str]:
    """What the figures of a judge that may be trusted leave out."""
    if not cells[ALL].compared or all(row.outcome == "not_trusted" for row in rows):
        return
    name = judged.judge.name
    if judged.unrated:
        yield f"{name} has no verdict on {counted(len(judged.unrated), 'labelled item')}, which count as unscored."
    labelled = [cell.evidence for language, cell in cells.items() if language != ALL and cell.evidence.labels]
    if unweighted := sum(each.verdicts - sum(size.rated for size in each.pool.values()) for each in labelled):
        yield f"The figures leave out {counted(unweighted, 'verdict')} of {name}, from runs or samples with no label."
    if any(row.checkpoint and row.checkpoint.tried > 1 and row.checkpoint.labels >= FIRST_TRUSTING for row in rows):
        yield "Trust takes more labels here: several judges or settings were tried, and one could do well by luck."


def about_judges(study: Study) -> Iterator[str]:
    for earlier, later in pairwise(each.judge for each in study.judges):
        if earlier.name == later.name:
            yield (
                f"{earlier.exact_name} and {later.exact_name} are different judges, and share no trust. "
                f"What changed: {listed(later.changes_from(earlier))}."
            )
    for name, judge in {each.judge.name: each.judge for each in study.judges}.items():
        if not study.config.judge(name).averaging.items() <= judge.settings.items():
            yield f"{CONFIG_FILE} says that {name} takes a mean. That is another judge: run or import it again."
    for key in study.config.thresholds.get(study.criterion.name, {}):
        if not any(name.is_called(key) for each in study.judges for name in each.names):
            yield (
                f"The thresholds for {key} in {CONFIG_FILE} are not in use: no judge has that name and version. "
                "The version is the code after the @, and `miyar report` shows each judge's."
            )


def about_reviewers(study: Study) -> Iterator[str]:
    for each in outlier_reviewers(study):
        yield (
            f"{each.reviewer} stands apart: they differ from {each.judge} on {each.share:.0%} of their labels, and the "
            f"other reviewers on {each.others:.0%}. If they misread the rubric, set their labels aside with "
            f"`{shell_command(['miyar', 'withdraw', '--reviewer', each.reviewer])}`."
        )
