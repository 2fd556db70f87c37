"""Gathers what a project knows of its reviewed questions, as cases of the golden set."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from calibration.causes.catalogue import judge_causes
from calibration.causes.retrieval import with_passage_ids
from calibration.core.criteria import FAIL
from calibration.core.identity import Content, normalised
from calibration.core.languages import split_slice
from calibration.core.names import key_of
from calibration.core.records import Label, has_item_fault
from calibration.core.refusals import CATEGORY_COLUMNS
from calibration.core.score_mapping import score_mapping
from calibration.exporting.golden_file import HISTORY, KEY, QUESTION, question_hash
from calibration.formats.table import Cells
from calibration.ratings.attributes import as_text
from calibration.ratings.labels import counted_labels
from calibration.ratings.runs import run_items, run_names, run_verdicts
from calibration.store import items, labels
from calibration.store.workspace import Workspace


class _Asking(NamedTuple):
    """One item in one run."""

    run: str
    item: str
    case: str
    language: str
    metadata: str
    context_ids: list[str] | None
    gold_ids: list[str] | None


@dataclass
class GoldenCases:
    """A project's cases for the golden set. `bad_references` has those called wrong, by question hash."""

    cases: list[Cells] = field(default_factory=list)
    bad_references: dict[str, set[str]] = field(default_factory=dict)
    without_text: int = 0


def gather(workspace: Workspace, run: str | None, *, failures: bool, judge: str | None) -> GoldenCases:
    """The run and the failures choose the questions. What is known of each comes from every run, the newest first."""
    placed = with_passage_ids(workspace, run_items(workspace))
    age = {name: index for index, name in enumerate(run_names(workspace))}
    askings = [_Asking(*row) for row in placed[list(_Asking._fields)].itertuples(index=False)]
    askings.sort(key=lambda each: (-age.get(each.run, -1), each.case, each.item))
    with workspace.store.reading() as db:
        asked = {
            item: _last_question(each)
            for item, each in items.questions_with_history(db, placed["item"].unique()).items()
        }
    hashes = {each: question_hash(each) for each in set(asked.values()) if each.question.strip()}
    by_question: dict[str, list[_Asking]] = defaultdict(list)
    for each in askings:
        if key := hashes.get(asked.get(each.item, Content())):
            by_question[key].append(each)

    reviews = _Reviews(workspace, by_question, {item: hashes.get(question) for item, question in asked.items()})
    in_run = placed if run is None else placed[placed["run"] == run]
    chosen = (reviews.failed | reviews.failed_by(judge, in_run) if failures else set(reviews.said)) - reviews.broken
    chosen &= set(in_run["item"].tolist())
    keys = {hashes[asked[item]] for item in chosen if asked.get(item) in hashes}
    own = {key: by_question[key] for key in sorted(keys)}
    with workspace.store.reading() as db:
        found = items.items(db, (each.item for group in own.values() for each in group))
    contents = {item_id: item.content for item_id, item in found.items() if item.content}
    result = GoldenCases(without_text=sum(asked.get(item) not in hashes for item in chosen))
    passages, notice = _Passages(workspace, askings), " ".join(workspace.notices())
    for key, group in own.items():
        said = [(each.item, label) for each in group for label in reviews.said.get(each.item, ())]
        bad = _bad_references(said, contents)
        result.bad_references[key] = bad
        causes = {cause for _, label in said for cause in label.causes} - judge_causes(workspace.config)
        case = _case(group, contents, bad, passages) | {"causes": sorted(causes), "reviewed": bool(said), KEY: key}
        result.cases.append(case | ({"data_notice": notice} if notice else {}))
    return result


def _last_question(content: Content) -> Content:
    """A golden case is something to ask again, so a whole conversation is cut at its user's last turn."""
    asked = [number for number, turn in enumerate(content.history) if turn.role == "user"]
    if not content.is_whole_conversation or not asked:
        return content
    return Content(content.history[asked[-1]].content, history=content.history[: asked[-1]])


def _bad_references(said: Iterable[tuple[str, Label]], contents: Mapping[str, Content]) -> set[str]:
    """A label may hold for a later item whose reference is corrected. It speaks of the one that its reviewer had."""

    def reference(item: str) -> str:
        return normalised(contents[item].reference) if item in contents else ""

    return {reference(label.item) or reference(item) for item, label in said if "bad_reference" in label.causes} - {""}


def _case(group: Sequence[_Asking], contents: Mapping[str, Content], bad: set[str], passages: "_Passages") -> Cells:
    references = (contents[each.item].reference for each in group)
    gold = next((each.gold_ids for each in group if each.gold_ids), None)
    # The oldest run names the case, so that a new one never moves its line.
    first = min((each for each in group if each.run == group[-1].run), key=lambda each: (each.case, each.item))
    asked = _last_question(contents[first.item])
    return {
        "case": first.case,
        "language": split_slice(first.language)[0],
        **({HISTORY: [each._asdict() for each in asked.history]} if asked.history else {}),
        QUESTION: asked.question,
        "reference": next((each for each in references if normalised(each) not in {"", *bad}), None),
        "reference_contexts": passages.texts([each for each in group if gold and each.gold_ids == gold]),
        "reference_context_ids": gold,
        "category": next(filter(None, (_category(each.metadata) for each in group)), None),
    }


def _category(metadata: str) -> str | None:
    columns = {key_of(name): cell for name, cell in json.loads(metadata or "{}").items()}
    return next((as_text(columns[name]) for name in CATEGORY_COLUMNS if name in columns), None)


class _Reviews:
    """Each item's labels. One that was made with the verdict in sight is a review too: nothing here earns trust."""

    def __init__(
        self, workspace: Workspace, by_question: Mapping[str, Sequence[_Asking]], keys: Mapping[str, str | None]
    ) -> None:
        self._workspace, config = workspace, workspace.config
        config = config.model_copy(update={"policy": config.policy.model_copy(update={"blind_only": False})})
        self.said: dict[str, list[Label]] = defaultdict(list)
        self.failed: set[str] = set()
        self.broken: set[str] = set()
        for criterion in workspace.criteria().values():
            with workspace.store.reading() as db:
                counted = counted_labels(labels.labels(db, criterion.name), criterion, config).counted
                # A label holds for every item that shows the same, and those all have its question.
                asked = {keys.get(label.item) or "" for label in counted.values()}
                alike = items.items(db, (each.item for key in asked for each in by_question.get(key, ())))
            content_keys = {label.item: content_key for content_key, label in counted.items()}
            content_keys |= {item.id: item.content_key(criterion.shows) for item in alike.values()}
            for item, label in (
                (item, counted[content_key]) for item, content_key in content_keys.items() if content_key in counted
            ):
                self.said[item].append(label)
                if criterion.class_of(label.value or "") == FAIL or set(label.causes) - judge_causes(config):
                    self.failed.add(item)
                if has_item_fault(label.flags):
                    self.broken.add(item)

    def failed_by(self, judge: str | None, placed: pd.DataFrame) -> set[str]:
        """The items that this judge failed, where no person has said otherwise."""
        workspace, failed = self._workspace, set()
        for scoring in workspace.scorings(judge=judge) if judge else ():
            criterion = workspace.criterion(scoring.criterion)
            mapping = score_mapping(scoring, criterion, workspace.config)
            rated = run_verdicts(workspace, scoring.judge, criterion, mapping, placed)
            for item in rated["item"][rated["verdict"] == FAIL].tolist():
                if all(label.criterion != criterion.name for label in self.said.get(item, ())):
                    failed.add(item)
        return failed


class _Passages:
    """Finds a gold passage's text wherever its run retrieved it. In another run, its id may name other text."""

    def __init__(self, workspace: Workspace, askings: Iterable[_Asking]) -> None:
        self._workspace = workspace
        self._holders: dict[tuple[str, str], _Asking] = {}
        for each in askings:
            for passage in each.context_ids or ():
                self._holders.setdefault((each.run, passage), each)

    def texts(self, group: Sequence[_Asking]) -> list[str] | None:
        """Those of the gold ids that the group shares: all of them, or None. A part would pass for the whole."""
        found = [self._text(passage, group) for passage in dict.fromkeys(group[0].gold_ids or ())] if group else []
        return [each for each in found if each] if found and all(found) else None

    def _text(self, passage: str, group: Collection[_Asking]) -> str | None:
        elsewhere = (self._holders.get((each.run, passage)) for each in group)
        for each in (*group, *filter(None, elsewhere)):
            if each.context_ids and passage in each.context_ids:
                with self._workspace.store.reading() as db:
                    content = items.items(db, [each.item])[each.item].content
                if content and len(content.contexts) == len(each.context_ids):
                    return content.contexts[each.context_ids.index(passage)]
        return None
