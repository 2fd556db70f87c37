"""What people have said of answers, from the project and from the decisions file. The gate needs no judge for those."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from calibration.certification.decisions import labelled_sets
from calibration.certification.decisions.labelled_sets import MOST_FILED
from calibration.certification.decisions.records import FiledSample, LabelledAnswers, as_hashes, from_hashes
from calibration.certification.rounds.candidates import known_passing
from calibration.core.criteria import FAIL, NO_CLAIMS, PASS, Criterion
from calibration.core.identity import digest
from calibration.core.records import Label
from calibration.ratings.labels import counted_labels
from calibration.store import labels, pools
from calibration.store.workspace import Workspace


class LabelSample(NamedTuple):
    """The labelled subjects that were `drawn` at random from one stratum, and those that they stand for."""

    id: str
    language: str
    drawn: set[int]
    unlabelled: set[int]


@dataclass
class KnownLabels:
    """`classes` has each labelled subject's. Those that reviewers `passed_over` may be the hard ones, and no sample
    stands for them. `undeclared` labels did not say that they were blind, and do not count.
    """

    classes: dict[int, str] = field(default_factory=dict)
    languages: dict[int, str] = field(default_factory=dict)
    samples: list[LabelSample] = field(default_factory=list)
    passed_over: set[int] = field(default_factory=set)
    undeclared: set[int] = field(default_factory=set)
    # Those that have had a label here. An older word on them, from the file, no longer holds.
    seen: set[int] = field(default_factory=set)

    def said_of(self, subjects: Iterable[int]) -> Counter[str]:
        return Counter(self.classes[subject] for subject in subjects if subject in self.classes)

    def over(self, other: "KnownLabels") -> "KnownLabels":
        """These, and what the other knows of further answers."""
        kept = other.classes.keys() - self.seen
        classes = {subject: other.classes[subject] for subject in kept} | self.classes
        own = {sample.id for sample in self.samples}
        covered = set(classes).union(self.passed_over, *(sample.unlabelled for sample in self.samples))
        further = [each._replace(unlabelled=each.unlabelled - covered) for each in other.samples if each.id not in own]
        return KnownLabels(
            classes,
            other.languages | self.languages,
            [*self.samples, *further],
            self.passed_over | other.passed_over,
            (self.undeclared | other.undeclared) - classes.keys(),
            self.seen | other.seen,
        )


def own_labels(
    workspace: Workspace, criterion: Criterion, items: Collection[str] | None = None, *, with_textless: bool
) -> KnownLabels:
    """Its samples stand for these `items`, or for all. An item with no text is only an id, which other files reuse."""
    with workspace.store.reading() as db:
        given = labels.labels(db, criterion.name)
        withdrawn = labels.retracted_labels(db, criterion.name, withdrawn=True)
    chosen = counted_labels(given, criterion, workspace.config).counted
    declared = {(label.subject, label.value) for label in given if label.blind is not None}
    undeclared = {subject for subject, label in chosen.items() if (subject, label.value) not in declared}
    usable = {
        subject: label
        for subject, label in chosen.items()
        if subject not in undeclared and (with_textless or label.question_key)
    }
    known = KnownLabels(
        {subject: criterion.class_of(label.value or "") for subject, label in usable.items()},
        {subject: label.language for subject, label in usable.items()},
        undeclared=undeclared,
        seen={label.subject for label in (*given, *withdrawn) if label.value is not None},
    )
    _add_samples(known, workspace, criterion, usable, items)
    return known


def _add_samples(
    known: KnownLabels,
    workspace: Workspace,
    criterion: Criterion,
    usable: dict[int, Label],
    items: Collection[str] | None,
) -> None:
    with workspace.store.reading() as db:
        strata = pools.strata(db, criterion.name, items)
    for stratum, members in sorted(strata.items()):
        queue = [subject for subject, is_queued in members if is_queued]
        drawn = [subject for subject in queue if subject in usable and usable[subject].drawn == "queue"]
        reached = queue[: queue.index(drawn[-1])] if drawn else []
        passed_over = {subject for subject in reached if subject not in usable}
        is_fair = len(passed_over) <= workspace.config.policy.max_skipped * (len(drawn) + len(passed_over))
        unlabelled = {subject for subject, _ in members} - usable.keys() - passed_over
        known.samples.append(
            LabelSample(digest("stratum/1", *stratum)[:12], stratum[1], set(drawn if is_fair else ()), unlabelled)
        )
        known.passed_over |= passed_over


def filed_labels(filed: Iterable[LabelledAnswers], workspace: Workspace, criterion: Criterion) -> KnownLabels:
    """Those that were made under this rubric, and read by this rule."""
    known = KnownLabels()
    for each in filed:
        passing = known_passing(workspace.config, each.passing, criterion, has_labels=False)
        is_read_alike = each.rule == criterion.rule and (passing is None or {*passing} == {*each.passing})
        if each.criterion == criterion.name and is_read_alike and criterion.accepts_version(each.rubric, each.language):
            for name, hashes in ((PASS, each.passed), (FAIL, each.failed), (NO_CLAIMS, each.no_claims)):
                known.classes |= dict.fromkeys(subjects := from_hashes(hashes), name)
                known.languages |= dict.fromkeys(subjects, each.language)
            for sample in each.samples:
                known.samples.append(
                    LabelSample(sample.id, each.language, *map(from_hashes, (sample.drawn, sample.unlabelled)))
                )
    return known


def to_file(
    workspace: Workspace, criterion: Criterion, filed: Sequence[LabelledAnswers], *, retire: bool
) -> Iterator[LabelledAnswers]:
    """The criterion's part of the file. What another clone's labels have put there stays."""
    known = own_labels(workspace, criterion, with_textless=False).over(filed_labels(filed, workspace, criterion))
    sets = labelled_sets.to_file(workspace, criterion.name, filed, retire=retire)
    for language in sorted({known.languages[subject] for subject in known.classes}):
        own = {subject: name for subject, name in known.classes.items() if known.languages[subject] == language}
        passed, failed, no_claims = (
            as_hashes(subject for subject in own if own[subject] == name) for name in (PASS, FAIL, NO_CLAIMS)
        )
        small = [
            FiledSample(id=name, drawn=as_hashes(drawn), unlabelled=as_hashes(rest))
            for name, tag, drawn, rest in sorted(known.samples, key=lambda sample: sample.id)
            if tag == language and drawn and 0 < len(rest) <= MOST_FILED
        ]
        yield LabelledAnswers(
            criterion=criterion.name,
            language=language,
            rubric=criterion.version,
            rule=criterion.rule,
            passing=list(criterion.passing),
            passed=passed,
            failed=failed,
            no_claims=no_claims,
            samples=small,
            sets=list(map(as_hashes, sets.get(language, []))),
        )
