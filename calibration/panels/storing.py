"""The SQL of panels. Their verdicts are stored like any judge's, and can always be worked out again."""

import json
from collections.abc import Iterable, Sequence

from calibration.core.development import Fit
from calibration.core.judges import Judge
from calibration.core.records import Scoring, Verdict
from calibration.store import judges
from calibration.store.batches import ImportContents, start_batch
from calibration.store.database import Database
from calibration.store.rows import column, insert, to_json
from calibration.store.verdicts import AS_GIVEN

_IDS = "IN (SELECT value FROM json_each(?))"


def add_panel(db: Database, panel: Scoring, items: int) -> int:
    """Store a panel as an import of its own, and give that import's number."""
    name = panel.judge.name
    held = ImportContents(files=[f"miyar panel {name}"], runs=[], judges=[name], items=0, verdicts=items, labels=0)
    row = {"batch": start_batch(db, held), "judge": judges.add_judge(db, panel.judge), "criterion": panel.criterion}
    insert(db, "panels", [row | {"fit": to_json(panel.fit)}])
    return int(str(row["batch"]))


def made_here(db: Database) -> list[tuple[Scoring, int, bool]]:
    """Each panel that this project made, with its import's number and whether that is still in use."""
    sql = """SELECT name, model, config, criterion, fit, batch, batch IN committed
             FROM panels JOIN judges ON judges.id = judge ORDER BY batch"""
    return [
        (Scoring(Judge(*judge), criterion, fit=Fit(*json.loads(fit))), batch, bool(is_active))
        for *judge, criterion, fit, batch, is_active in db.execute(sql)
    ]


def unrated(db: Database, criterion: str, members: Sequence[Sequence[Judge]], panel: Sequence[Judge]) -> list[int]:
    """The content keys that some version of every member has rated, and no version of the panel since the last did."""
    of_judges = f"FROM verdicts WHERE judge {_IDS} AND criterion = ? AND batch IN committed"
    newest = f"SELECT content_key, max(batch) {of_judges} GROUP BY content_key"
    rated_in = dict(db.execute(newest, [_ids(db, panel), criterion]).fetchall())
    by_member = [dict(db.execute(newest, [_ids(db, versions), criterion]).fetchall()) for versions in members]
    shared = set(by_member[0]).intersection(*by_member[1:])
    return sorted(key for key in shared if max(each[key] for each in by_member) > rated_in.get(key, -1))


def add_verdicts(db: Database, verdicts: Sequence[Verdict]) -> None:
    """They join the newest import, in place of any that rested on older calls. One that was hidden comes back."""
    [batch] = column(db, "SELECT max(id) FROM committed")
    ids = {judge: judges.add_judge(db, judge) for judge in {each.judge for each in verdicts}}
    rows = [
        {"judge": ids[each.judge], "batch": batch, **{name: getattr(each, name) for name in AS_GIVEN}}
        for each in verdicts
    ]
    stale = """DELETE FROM verdicts WHERE (judge, criterion, content_key) = (:judge, :criterion, :content_key)
               AND key != :key AND batch IN committed"""
    db.executemany(stale, rows)
    insert(
        db, "verdicts", rows, on_conflict="(judge, criterion, content_key, key) DO UPDATE SET batch = excluded.batch"
    )
    db.execute("UPDATE project SET content = random()")


def hide_verdicts(db: Database, criterion: str, panel: Sequence[Judge], batch: int, members: Iterable[Judge]) -> None:
    """Put into `batch`, which is about to be withdrawn, the panel's verdicts that rest on its members' there."""
    sql = f"""UPDATE verdicts SET batch = ?, also = NULL WHERE judge {_IDS} AND criterion = ? AND content_key IN (
                  SELECT content_key FROM verdicts WHERE judge {_IDS} AND criterion = ? AND batch = ?
              )"""
    db.execute(sql, [batch, _ids(db, panel), criterion, _ids(db, members), criterion, batch])


def hide_all_verdicts(db: Database, criterion: str, panel: Sequence[Judge], batch: int) -> None:
    sql = f"UPDATE verdicts SET batch = ?, also = NULL WHERE judge {_IDS} AND criterion = ?"
    db.execute(sql, [batch, _ids(db, panel), criterion])


def _ids(db: Database, chosen: Iterable[Judge]) -> str:
    return to_json([judges.judge_id(db, each) for each in chosen])
