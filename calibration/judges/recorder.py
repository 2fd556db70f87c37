"""Stores each reply of a run, and keeps its count of verdicts and money."""

from collections import Counter

from calibration.core.clock import timestamp
from calibration.core.criteria import NO_CLAIMS, mirrored
from calibration.core.errors import MiyarError
from calibration.core.records import Verdict, is_retried
from calibration.judges import calls
from calibration.judges.declared import RunnableJudge
from calibration.judges.planning import Call, repeat_name
from calibration.judges.rater import Reply, cause_of
from calibration.store import judges
from calibration.store.batches import ImportContents, start_batch
from calibration.store.database import Database
from calibration.store.project import remember_criteria
from calibration.store.workspace import Workspace

# Until a call has a price, no more than this many may pass the deadline under a budget.
_ABANDONED_UNPRICED = 3


class CallRecorder:
    """Stores each reply as it arrives, and counts the run's verdicts and cost."""

    def __init__(self, workspace: Workspace, runnable: RunnableJudge) -> None:
        self._workspace, self._runnable = workspace, runnable
        self._items: set[str] = set()
        self._runs: set[str] = set()
        self.batch: int | None = None
        self.calls = self.scored = self.no_claims = 0
        self.unscored: Counter[str] = Counter()
        self.first_errors: dict[str, str] = {}
        # The calls that need no second try.
        self.settled: set[Call] = set()
        self.cost, self.priced, self._dearest = 0.0, 0, 0.0
        # Replies whose tokens were not counted, and calls that may be billed though they gave no reply.
        self.uncounted = self.abandoned = 0

    def add(self, call: Call, reply: Reply) -> None:
        price = self._runnable.table.price
        cost = price.of(reply.input_tokens, reply.output_tokens) if price else None
        self._items.add(call.target.item)
        self._runs.add(call.target.run)
        verdict = self._verdict(call, reply)
        with self._workspace.store.writing() as db:
            batch = self.batch or self._start(db)
            if not calls.stands(db, batch, verdict):
                raise MiyarError("This run, or the import of its items, has been withdrawn.")
            if call.replaces is not None:
                calls.replace_failure(db, verdict, call.replaces)
            calls.add_call(db, batch, verdict, reply, cost, self._holdings())
        self.batch = batch
        self._count(call, reply, cost)

    def _verdict(self, call: Call, reply: Reply) -> Verdict:
        criterion, target = self._runnable.criterion, call.target
        swapped = call.other_order and criterion.kind == "preference"
        return Verdict(
            self._runnable.judge,
            criterion.name,
            target.run,
            target.item,
            target.content_key,
            value=mirrored(reply.value) if reply.value and swapped else reply.value,
            score=None if reply.score is None else round(reply.score, 6),
            error=reply.error,
            reason=reply.reason or None,
            claims=reply.claims,
            repeat=repeat_name(call.number),
            swapped=swapped,
            reversed=call.other_order and not swapped,
            created_at=timestamp(),
        )

    def _start(self, db: Database) -> int:
        """Done with the first verdict, so that a wrong key or address leaves no trace."""
        scoring = self._runnable.scoring
        if not any((each.judge, each.criterion) == (scoring.judge, scoring.criterion) for each in judges.scorings(db)):
            judges.save_scoring(db, scoring)
        remember_criteria(db, [self._runnable.criterion])
        return start_batch(db, self._holdings())

    def _holdings(self) -> ImportContents:
        name = self._runnable.judge.name
        return ImportContents(
            files=[f"miyar judge {name}"],
            runs=sorted(self._runs),
            judges=[name],
            items=len(self._items),
            verdicts=self.calls + 1,
            labels=0,
        )

    def _count(self, call: Call, reply: Reply, cost: float | None) -> None:
        self.calls += 1
        if reply.error:
            self.unscored[cause_of(reply.error)] += 1
            self.first_errors.setdefault(cause_of(reply.error), reply.error)
        elif reply.value == NO_CLAIMS:
            self.no_claims += 1
        else:
            self.scored += 1
        if not is_retried(reply.error):
            self.settled.add(call)
        if cost is not None:
            self.cost, self.priced = self.cost + cost, self.priced + 1
            self._dearest = max(self._dearest, cost)
        elif reply.seconds is not None:
            self.uncounted += 1
        elif reply.error and cause_of(reply.error) == "deadline":
            self.abandoned += 1

    def can_afford(self, more_calls: int, budget: float) -> bool:
        """A past call of unknown cost is taken to have cost the mean, and each new one as much as the dearest."""
        if not self.priced:
            return not self.uncounted and self.abandoned < _ABANDONED_UNPRICED
        spent = self.cost / self.priced * (self.priced + self.uncounted + self.abandoned)
        return spent + more_calls * self._dearest <= budget * (1 + 1e-9)
