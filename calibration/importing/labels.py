"""Turns reviewers' rows into labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from calibration.causes.catalogue import all_causes
from calibration.core.clock import timestamp
from calibration.core.criteria import UNNAMED, Criterion, mirrored
from calibration.core.errors import CellError
from calibration.core.identity import textless_item_id
from calibration.core.records import Batch, Label
from calibration.core.score_mapping import score_mapping
from calibration.core.shell import shell_word
from calibration.core.wording import counted, listed
from calibration.formats.options import Flags
from calibration.formats.values import UnknownValueError, label_value, number_on
from calibration.importing.criteria import criteria_judged_on
from calibration.importing.items import Match
from calibration.importing.meanings import is_typed
from calibration.importing.questions import UnclearValuesError, unknown_values
from calibration.labelling import reveals, routed, team
from calibration.labelling.results import person_key
from calibration.ratings.labels import time_of
from calibration.store import labels as stored_labels
from calibration.store.verdicts import judged_content_keys
from calibration.store.workspace import Workspace

# By criterion and content key: the word or number of each plain row that only a flag says is a person's.
UnnamedLabels = dict[str, dict[int, tuple[str | None, float | None]]]


@dataclass
class LabelImporter:
    """Adds to the batch the labels that the project lacks. `total` counts all those in the files."""

    workspace: Workspace
    batch: Batch
    flags: Flags
    total: int = 0
    new: int = 0
    unnamed: UnnamedLabels = field(default_factory=dict)
    # One time for all that have none, so that row order says nothing of who was first.
    _now: str = field(default_factory=timestamp)
    _names: dict[str, str] = field(default_factory=dict)

    def learn_names(self, matches: Sequence[Match]) -> None:
        """A person keeps one spelling: the project's, or else one from the files that row order does not choose."""
        given = {match.rating.rater for match in matches if match.rating.role == "reviewer"}
        given.update(name for match in matches for name in match.rating.design.seen_by)
        with self.workspace.store.reading() as db:
            known = team.spellings(db)
        self._names = {name: known.setdefault(person_key(name), name) for name in sorted(given)}

    def add_reveals(self, criterion: Criterion, matches: Sequence[Match]) -> None:
        self.batch.reveals.update(
            (criterion.name, match.item.content_key(criterion.shows), self._names[name])
            for match in matches
            for name in match.rating.design.seen_by
        )

    def add(self, criterion: Criterion, rows: Sequence[Match], queued: set[int]) -> None:
        """`rows` has judges' rows too, so that a refusal can name the unknown words of both."""
        matches = [row for row in rows if row.rating.role == "reviewer"]
        check_unambiguous(self.workspace, self.batch, criterion, matches, self.flags)
        read = [(match, label) for match in matches if (label := self._label(criterion, match, queued, rows))]
        # A draw made elsewhere meets the queue only by chance. A returned sheet lies wholly in it.
        with self.workspace.store.reading() as db:
            waiting = queued | routed.content_keys(db, criterion.name)
        is_sheet = all(label.content_key in waiting for _, label in read if label.drawn is None)
        for match, label in read:
            from_queue = label.content_key in queued and (is_sheet or match.rating.item == label.item)
            label.drawn = label.drawn or ("queue" if from_queue else "picked" if is_sheet else "random")
        by_flag = {*self.flags.reviewer_columns, self.flags.reviewer}
        self.unnamed[criterion.name] = {
            label.content_key: (
                label.value,
                number_on(rating.value, rating.value_scale or self.flags.scale or criterion.scale),
            )
            for (rating, *_), label in read
            if rating.rater in by_flag and rating.item != label.item and label.value
        }
        distinct = {
            (label.key, label.version, label.blind, label.drawn, label.created_at): (
                label,
                bool(match.rating.design.rubric),
            )
            for match, label in read
        }
        rated = [label for label, _ in distinct.values() if label.value is not None]
        self.total += len(rated)
        self.batch.label_keys.update(key for label, _ in distinct.values() for key in (label.key, label.blind_key))
        earlier: dict[tuple[int, str], list[Label]] = defaultdict(list)
        with self.workspace.store.reading() as db:
            for label in stored_labels.labels(db, criterion.name):
                earlier[label.content_key, label.reviewer].append(label)
            seen_at = reveals.verdicts_seen_at(db, criterion.name)
            judged = judged_content_keys(db, criterion.name, (label.content_key for label in rated))
        self._warn(criterion, rated, judged)

        outdated = changed = 0
        in_files = {(label.content_key, label.reviewer, label.created_at) for label, _ in distinct.values()}
        for label, states_rubric in distinct.values():
            own = earlier[label.content_key, label.reviewer]
            if _is_edited_under_its_date(label, own):
                label.created_at = None
            if twins := [other for other in own if _is_stored_as(label, other, states_rubric)]:
                last = max(other.created_at or "" for other in own)
                stands = any(twin.created_at == last and _is_current(twin, criterion) for twin in twins)
                # An export has the later word too, and says which rubric each label is of.
                is_whole = label.created_at and (states_rubric or (label.content_key, label.reviewer, last) in in_files)
                if stands or is_whole or label.stored_at or not _is_changed_back(label, own, criterion):
                    outdated += not stands and not is_whole
                    continue
                label.created_at = None
            if (
                own
                and label.created_at is None
                and not states_rubric
                and not any(_is_current(each, criterion) for each in own)
            ):
                # An old sheet that was edited. Its edited rows alone must not pass for labels under the new rubric.
                label.version, outdated = own[-1].version, outdated + 1
            if label.created_at is None and (criterion.name, label.content_key, label.reviewer) in self.batch.reveals:
                label.blind = False
            label.created_at = label.created_at or _after(own, self._now)
            if seen_at.get((label.content_key, label.reviewer), label.created_at) < label.created_at:
                label.blind = False
            self.batch.labels.append(label)
            self.new += label.value is not None
            given = [other for other in own if other.value and _is_current(other, criterion)]
            changed += bool(label.value and given and label.value != max(given, key=time_of).value)
        if changed:
            self.batch.warnings.append(
                f"This import changes {counted(changed, 'label')} that the same reviewer gave before. Reports use the "
                "new values, but only the first values count towards trust."
            )
        if outdated:
            self.batch.warnings.append(
                f"Skipped {counted(outdated, 'label')} imported before, whose value or rubric has changed since. If "
                "people labelled these items again, give them a new created_at and import again."
            )

    def follow_texts(self) -> None:
        """Move labels that waited under an id to the text that this import gives that id."""
        claims: dict[str, set[tuple[str, bool]]] = defaultdict(set)
        for alias in self.batch.aliases:
            if self.batch.items[alias.item].content is not None:
                claims[textless_item_id(alias.run, alias.own_id)].add((alias.item, alias.swapped))
        with self.workspace.store.reading() as db:
            waiting = stored_labels.unjudged_labels(db, [item for item, texts in claims.items() if len(texts) == 1])
        criteria = self.workspace.criteria() if waiting else {}
        for label_id, label in waiting.items():
            [(item_id, swapped)] = claims[label.item]
            content_key = self.batch.items[item_id].content_key(criteria[label.criterion].shows)
            value = mirrored(label.value) if swapped and label.value else label.value
            moved = replace(label, item=item_id, content_key=content_key, value=value, swapped=swapped)
            self.batch.labels.append(moved)
            self.batch.moved_labels[label_id] = label, moved

    def _label(self, criterion: Criterion, match: Match, queued: set[int], rows: Sequence[Match]) -> Label | None:
        rating, content_key = match.rating, match.item.content_key(criterion.shows)
        scale = rating.value_scale or self.flags.scale
        try:
            value = label_value(rating.value, criterion, scale, self.flags.pass_at)
        except UnknownValueError as error:
            raise unknown_values(str(error), rating, [row.rating for row in rows], criterion) from None
        except CellError as error:
            raise rating.place.error(error) from None
        if value is None and not rating.design.skipped:
            return None
        if rating.design.drawn == "queue" and content_key not in queued:
            raise rating.place.error(
                "this label belongs to a sample that is in neither the file nor the project. Import the whole export."
            )
        was_converted = scale is not None and criterion.kind == "choice" and rating.value.number is not None
        return Label(
            criterion.name,
            rating.design.rubric or criterion.version,
            match.item.id,
            content_key,
            self._names[rating.rater],
            mirrored(value) if value and match.swapped else value,
            causes=rating.causes,
            claims=rating.claims,
            note=rating.reason or "",
            blind=rating.blind if rating.blind is not None else self.flags.blind or None,
            drawn=rating.design.drawn,
            swapped=match.swapped,
            grade=rating.value.number if was_converted else rating.design.grade,
            flags=rating.design.flags,
            seconds=rating.design.seconds,
            adjudicated=rating.design.adjudicated,
            judge_seen=rating.design.judge_seen,
            created_at=rating.created_at,
            metadata=rating.metadata,
            stored_at=rating.design.stored_at and min(rating.design.stored_at, self.batch.created_at),
            language=match.item.language,
        )

    def _warn(self, criterion: Criterion, labels: list[Label], judged: set[int]) -> None:
        judged |= {verdict.content_key for verdict in self.batch.verdicts if verdict.criterion == criterion.name}
        if unmatched := [label for label in labels if label.content_key not in judged]:
            self.batch.warnings.append(
                f"No verdict on {criterion.name} matches {counted(len(unmatched), 'label')} yet. "
                + self._why_unmatched(criterion, unmatched)
            )
        if unblinded := sum(label.blind is False for label in labels) * self.workspace.config.policy.blind_only:
            self.batch.warnings.append(
                f"miyar does not count {counted(unblinded, 'label')} on {criterion.name}, since the reviewer could "
                "see the judge's verdict."
            )
        if unknown := {cause for label in labels for cause in label.causes} - all_causes(self.workspace.config).keys():
            self.batch.warnings.append(
                f"These causes are kept, though miyar.toml does not declare them: {', '.join(sorted(unknown)[:10])}."
            )

    def _why_unmatched(self, criterion: Criterion, labels: list[Label]) -> str:
        items = [self.batch.items[label.item] for label in labels]
        if others := [name for name in criteria_judged_on(self.workspace, items) if name != criterion.name]:
            return (
                f"Their items were judged on {listed(others)}. If that is what people rated, "
                f"import them with --criterion {shell_word(others[0])}."
            )
        if criterion.name == UNNAMED and not self.batch.scorings and not self.workspace.scorings(UNNAMED):
            return (
                f"They name no criterion, so they are stored under {UNNAMED}. If people rated something else, name it "
                "with --criterion."
            )
        return f"A match needs the same question and {' and '.join(criterion.shows)}, or the same id in the same --run."


def _is_current(label: Label, criterion: Criterion) -> bool:
    return criterion.accepts_version(label.version, label.language)


def _is_changed_back(label: Label, stored: Sequence[Label], criterion: Criterion) -> bool:
    """A sheet cannot take back a correction that was made in the app: it has not seen that."""
    last = max(stored, key=lambda each: each.created_at or "")
    return label.value not in (None, last.value) and last.is_imported and _is_current(last, criterion)


def _after(stored: Sequence[Label], now: str) -> str:
    """A sheet in local time can date a label ahead of the clock, and its correction must still follow it."""
    last = max((each.created_at or "" for each in stored), default="")
    return now if last < now else timestamp(datetime.fromisoformat(last) + timedelta(microseconds=1))


def _is_edited_under_its_date(label: Label, stored: Sequence[Label]) -> bool:
    """Whoever corrects a value in a sheet leaves its date, which is then not that of the correction."""
    values = {other.value for other in stored if other.created_at == label.created_at}
    return bool(values) and label.value not in values


def _is_stored_as(label: Label, stored: Label, states_rubric: bool) -> bool:
    """Whether a row adds nothing to a stored label. What the row leaves out, it does not change."""
    return (
        label.key == stored.key
        and label.created_at in (None, stored.created_at)
        and (label.blind in (None, stored.blind) or (label.blind, stored.blind) == (True, False))
        and (label.drawn != "picked" or stored.drawn == "picked")
        and (label.version == stored.version or not states_rubric)
    )


def check_unambiguous(
    workspace: Workspace, batch: Batch, criterion: Criterion, matches: Sequence[Match], flags: Flags
) -> None:
    typed = [each.rating for each in matches if is_typed(each.rating) and not each.rating.is_explained]
    numbers = {each.value.number for each in typed if not each.value_scale} - {None}
    if flags.scale and flags.scale.high > 1 and numbers == {0, 1}:
        raise next(each for each in typed if each.value.number is not None).place.error(
            f"people's values are only 0 and 1, and --scale is {flags.scale}. If they mean fail and pass, "
            "add --value reviewer:0=fail --value reviewer:1=pass."
        )
    scorings = [
        *workspace.scorings(criterion.name),
        *(each for each in batch.scorings if each.criterion == criterion.name),
    ]
    is_turned = flags.lower_is_better or any(
        score_mapping(each, criterion, workspace.config).lower_is_better for each in scorings
    )
    doubtful = (each for each in typed if each.value.number is not None or each.value.is_yes_or_no)
    if is_turned and not criterion.rubric and (first := next(doubtful, None)):
        top = "yes" if first.value.is_yes_or_no else f"{(first.value_scale or flags.scale or criterion.scale).high:g}"
        raise UnclearValuesError(
            f"{first.place}: lower is better for the judge of {criterion.name}, so a person's {top} could mean either "
            f"that the answer fails or that it passes. If it fails, add --value reviewer:{top}=fail. "
            "If it passes, write pass in place of fail.",
            [f"reviewer:{top}"],
            criterion.classes,
        )
