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
    """The labelled content keys that were `drawn` at random from one stratum, and those that they stand for."""

    id: str
    language: str
    drawn: set[int]
    unlabelled: set[int]


@dataclass
class KnownLabels:
    """The labels that the gate can use. `classes` has each labelled content key's pass or fail.

    No sample stands for the items that reviewers `passed_over`, since they may be the hard ones. `undeclared` labels
    did not say that they were blind, and do not count.
    """

    classes: dict[int, str] = field(default_factory=dict)
    languages: dict[int, str] = field(default_factory=dict)
    samples: list[LabelSample] = field(default_factory=list)
    passed_over: set[int] = field(default_factory=set)
    undeclared: set[int] = field(default_factory=set)
    # Those that have had a label here. An older word on them, from the file, no longer holds.
    seen: set[int] = field(default_factory=set)

    def said_of(self, content_keys: Iterable[int]) -> Counter[str]:
        return Counter(self.classes[content_key] for content_key in content_keys if content_key in self.classes)

    def over(self, other: "KnownLabels") -> "KnownLabels":
        """These, and what the other knows of further answers."""
        kept = other.classes.keys() - self.seen
        classes = {content_key: other.classes[content_key] for content_key in kept} | self.classes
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
    """The project's own labels, with samples that stand for these `items`, or for all.

    An item with no text is only an id, which other files may reuse, so it counts only `with_textless`.
    """
    with workspace.store.reading() as db:
        given = labels.labels(db, criterion.name)
        withdrawn = labels.retracted_labels(db, criterion.name, withdrawn=True)
    chosen = counted_labels(given, criterion, workspace.config).counted
    declared = {(label.content_key, label.value) for label in given if label.blind is not None}
    undeclared = {content_key for content_key, label in chosen.items() if (content_key, label.value) not in declared}
    usable = {
        content_key: label
        for content_key, label in chosen.items()
        if content_key not in undeclared and (with_textless or label.question_key)
    }
    known = KnownLabels(
        {content_key: criterion.class_of(label.value or "") for content_key, label in usable.items()},
        {content_key: label.language for content_key, label in usable.items()},
        undeclared=undeclared,
        seen={label.content_key for label in (*given, *withdrawn) if label.value is not None},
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
        queue = [content_key for content_key, is_queued in members if is_queued]
        drawn = [content_key for content_key in queue if content_key in usable and usable[content_key].drawn == "queue"]
        reached = queue[: queue.index(drawn[-1])] if drawn else []
        passed_over = {content_key for content_key in reached if content_key not in usable}
        is_fair = len(passed_over) <= workspace.config.policy.max_skipped * (len(drawn) + len(passed_over))
        unlabelled = {content_key for content_key, _ in members} - usable.keys() - passed_over
        known.samples.append(
            LabelSample(digest("stratum/1", *stratum)[:12], stratum[1], set(drawn if is_fair else ()), unlabelled)
        )
        known.passed_over |= passed_over


def filed_labels(filed: Iterable[LabelledAnswers], workspace: Workspace, criterion: Criterion) -> KnownLabels:
    """The labels in the decisions file that were made under the criterion's current rubric and rule."""
    known = KnownLabels()
    for each in filed:
        passing = known_passing(workspace.config, each.passing, criterion, has_labels=False)
        is_read_alike = each.rule == criterion.rule and (passing is None or {*passing} == {*each.passing})
        if each.criterion == criterion.name and is_read_alike and criterion.accepts_version(each.rubric, each.language):
            for name, hashes in ((PASS, each.passed), (FAIL, each.failed), (NO_CLAIMS, each.no_claims)):
                known.classes |= dict.fromkeys(content_keys := from_hashes(hashes), name)
                known.languages |= dict.fromkeys(content_keys, each.language)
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
    for language in sorted({known.languages[content_key] for content_key in known.classes}):
        own = {
            content_key: name for content_key, name in known.classes.items() if known.languages[content_key] == language
        }
        passed, failed, no_claims = (
            as_hashes(content_key for content_key in own if own[content_key] == name)
            for name in (PASS, FAIL, NO_CLAIMS)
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
