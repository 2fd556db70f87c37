"""Gives each panel its verdict on every item that all its members have rated."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from calibration.certification.decisions.history import filed_panels
from calibration.core.criteria import NO_CLAIMS, Criterion
from calibration.core.judges import Judge
from calibration.core.records import Scoring, Verdict, is_retried
from calibration.core.scale import UNIT
from calibration.core.wording import counted, listed
from calibration.panels import storing
from calibration.panels.formula import PASS_AT, Formula, Member
from calibration.ratings.verdicts import VerdictRule, averaging_of, daily_verdict
from calibration.store import items, judges, verdicts
from calibration.store.database import Database
from calibration.store.workspace import Workspace

_ITEMS_AT_ONCE = 2000


def current_panels(workspace: Workspace) -> list[Scoring]:
    """The newest panel of each name: made here, or brought by an export or the decisions file."""
    with workspace.store.reading() as db:
        made = storing.made_here(db)
    brought = [each for each in (*workspace.scorings(), *filed_panels(workspace)) if each.judge.is_panel and each.fit]
    own = [panel for panel, _, is_active in made if is_active]
    # The decisions file may still hold one that was withdrawn here.
    own += (each for each in brought if not any(_is_version(each, panel) for panel, *_ in made))
    newest: dict[tuple[str, str], Scoring] = {}
    for each in sorted(own, key=lambda each: each.fit or (), reverse=True):
        newest.setdefault((each.criterion, each.judge.name), each)
    return list(newest.values())


def rate_with_panels(workspace: Workspace, panels: Iterable[Scoring] | None = None) -> list[str]:
    """Store the verdicts that the project's panels, or these, lack. Returns warnings. The caller holds the lock."""
    warnings = []
    for panel in current_panels(workspace) if panels is None else panels:
        if panel.criterion in workspace.criteria():
            warnings += _Voting(workspace, panel).rate()
    return warnings


def before_withdrawal(db: Database, batches: Collection[int]) -> None:
    """Have the panels' verdicts that rest on these imports go with them, or all of them with the panel's own."""
    stored, made = judges.scorings(db), storing.made_here(db)
    for panel in (each for each in stored if each.judge.is_panel):
        homes = [batch for each, batch, is_active in made if is_active and _is_version(each, panel)]
        names = {name for name, _ in panel.judge.members}
        members = [each.judge for each in stored if each.judge.name in names]
        for batch in batches:
            if homes == [batch]:
                storing.hide_all_verdicts(db, panel.criterion, [panel.judge], batch)
            else:
                storing.hide_verdicts(db, panel.criterion, [panel.judge], batch, members)


def _is_version(one: Scoring, other: Scoring) -> bool:
    is_namesake = (one.criterion, one.judge.name) == (other.criterion, other.judge.name)
    return is_namesake and one.judge.is_panel and Formula.of(one.judge).is_version_of(Formula.of(other.judge))


class _Voting:
    def __init__(self, workspace: Workspace, panel: Scoring) -> None:
        self._workspace, self._panel, self._formula = workspace, panel, Formula.of(panel.judge)
        self._criterion: Criterion = workspace.criterion(panel.criterion)
        stored = workspace.scorings(panel.criterion)
        self._known = [each.judge for each in stored if _is_version(each, panel)]
        self._members = [_versions(member, stored) for member in self._formula.members]

    def rate(self) -> list[str]:
        store, earlier = self._workspace.store, set(self._known)
        with store.reading() as db:
            versions = [[each.judge for each in own] for own in self._members]
            missing = storing.unrated(db, self._criterion.name, versions, self._known)
        changed: dict[Judge, int] = defaultdict(int)
        for start in range(0, len(missing), _ITEMS_AT_ONCE):
            with store.reading() as db:
                made = list(self._verdicts(db, missing[start : start + _ITEMS_AT_ONCE]))
            with store.writing() as db:
                for judge in dict.fromkeys(each.judge for each in made if each.judge not in self._known):
                    judges.save_scoring(
                        db,
                        replace(self._panel, judge=judge, scale=UNIT, file_threshold=PASS_AT, first_threshold=PASS_AT),
                    )
                    self._known.append(judge)
                storing.add_verdicts(db, made)
            for each in made:
                changed[each.judge] += each.judge != self._panel.judge and each.judge not in earlier
        return [self._about_new_version(judge, count) for judge, count in changed.items() if count]

    def _about_new_version(self, judge: Judge, count: int) -> str:
        changed = listed([name for name, _ in sorted({*judge.members} - {*self._panel.judge.members})])
        return (
            f"The panel {judge.name} is a new judge on {counted(count, 'item')}, with no trust and no split, "
            f"since its member {changed} has changed. To test it on new labels, run `miyar sample --judge "
            f"{judge.exact_name}`."
        )

    def _verdicts(self, db: Database, content_keys: Sequence[int]) -> Iterator[Verdict]:
        by_member = [_calls(db, versions, content_keys) for versions in self._members]
        rated = [key for key in content_keys if all(key in calls for calls in by_member)]
        languages = items.item_languages(db, (call.item for key in rated for call in by_member[0][key]))
        panels: dict[tuple[Judge, ...], Judge] = {}
        for content_key in rated:
            language = languages[by_member[0][content_key][0].item]
            said = [
                self._daily(member, calls[content_key], language)
                for member, calls in zip(self._formula.members, by_member, strict=True)
            ]
            if (versions := tuple(each.judge for each in said)) not in panels:
                panels[versions] = self._formula.as_judge(self._panel.judge.name, versions)
            yield self._verdict(panels[versions], said, language)

    def _daily(self, member: Member, calls: Sequence[Verdict], language: str) -> Verdict:
        rule = VerdictRule(calls[0].judge, self._criterion, member.mapping, self._workspace.config.seed)
        return replace(daily_verdict(calls, language, rule)[0], stored_at=min(each.stored_at or "" for each in calls))

    def _verdict(self, judge: Judge, said: Sequence[Verdict], language: str) -> Verdict:
        members = self._formula.members
        votes = [
            member.vote(each.value, each.score, language, self._criterion)
            for member, each in zip(members, said, strict=True)
        ]
        score, first = self._formula.score(votes, language), said[0]
        claims_nothing = score is None and any(each.value == NO_CLAIMS for each in said)
        return Verdict(
            judge,
            self._criterion.name,
            first.run,
            first.item,
            first.content_key,
            value=NO_CLAIMS if claims_nothing else None,
            score=score,
            error="most of its members gave no score" if score is None and not claims_nothing else None,
            reason="; ".join(f"{each.judge.name}: {_in_a_word(each)}" for each in said),
            # As old as what it is made of, so that making a panel again brings no fresh verdict to an audit.
            stored_at=max(each.stored_at or "" for each in said),
        )


def _in_a_word(verdict: Verdict) -> str:
    return verdict.value or ("unscored" if verdict.score is None else f"{verdict.score:g}")


def _versions(member: Member, stored: Sequence[Scoring]) -> list[Scoring]:
    """The version that the panel was made with, and then those that have taken its name since, the newest first."""
    own = [each for each in stored if each.judge.name == member.judge]
    start = next((index for index, each in enumerate(own) if each.judge.fingerprint == member.fingerprint), None)
    return own[::-1] if start is None else [own[start], *own[:start:-1]]


def _calls(db: Database, versions: Sequence[Scoring], content_keys: Sequence[int]) -> dict[int, list[Verdict]]:
    """A member's calls on each content key, by the first of its versions that has made them all."""
    found: dict[int, list[Verdict]] = {}
    for scoring in versions:
        calls = defaultdict(list)
        for each in verdicts.verdicts(db, scoring, content_keys):
            # `miyar judge` will make that call again.
            if not is_retried(each.error):
                calls[each.content_key].append(each)
        needed = averaging_of(scoring.judge).mean_of
        found = {key: own for key, own in calls.items() if len(own) >= needed} | found
    return found
