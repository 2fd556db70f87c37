"""Makes a release's small project, with something in every table: python -m tests.released.project VERSION

Run it once for each release. The folders of earlier ones are never edited.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from calibration import Project
from calibration.certification.decisions.history import decision_history
from calibration.labelling.messages import Attempt
from calibration.labelling.session import ReviewSession
from tests.bias.leaning import pair
from tests.certification.daily import DECLARED, is_good, judged, trust
from tests.certification.worlds import answers
from tests.helpers import configure, item, label, table_rows, verdict, write_jsonl
from tests.judges.endpoint import Endpoint, busy, completion, scored
from tests.labelling import sessions
from tests.released.surface import LISTED
from tests.routing.worlds import MEMBERS, of_members

NOTICE = "The text is model-written, and the verdicts and labels are simulated."


def fill(project, jsonl):
    # Before the decision, which a withdrawal would void.
    slip = project.import_(jsonl([*judged(100, 2), label(500, True)]), run="slip", model="m")
    project.withdraw(slip.id, labels=True)
    trust(project, jsonl, count=60, judge=is_good)
    about = {"case": "price", "generator": "g", "context_ids": ["p"], "gold_ids": ["p"], "data_notice": NOTICE}
    others = [verdict(n, n / 4, "fa", judge="k", reason="چون", topic="billing", **about) for n in range(4)]
    undetected = verdict(9, 1, judge="k", language="en", question="?", contexts=["1"], answer="2") | {"language": None}
    project.import_(jsonl([*others, undetected, pair(1, "a"), pair(1, "a", turned=True)]), run="second", model="m")
    project.import_(jsonl(table_rows([[1, 1], [0, 1]], "ar")), run="ids", criterion="correctness", **DECLARED)

    project.invite("r2", role="lead", languages=["fa", "und"])
    project.sample(judge="k", criterion="faithfulness", quotas=["topic=billing:2"], overlap=1)
    first, second = ReviewSession(project.workspace, "r2"), ReviewSession(project.workspace, "r3")
    disputed, undone, skipped, *_ = sessions.held(first, language="fa")
    mark = {"field": "answer", "start": 0, "end": 4, "text": disputed.answer[:4]}
    first.reveal(sessions.save(first, disputed, "contradicted", marks=[mark], causes=["contradiction"], note="نه"))
    first.undo(sessions.save(first, undone, "supported"))
    sessions.save(first, skipped, None)
    sessions.save(first, *sessions.held(first, language="und"), "supported", language="en")
    sessions.save(second, disputed, "supported", seconds=2.5)
    sessions.save(ReviewSession(project.workspace, "r4"), disputed, "contradicted", adjudicates=True)

    project.import_(jsonl([item(200, "en"), item(201, "en")]), run="third")
    with Endpoint() as endpoint:
        configure(project, endpoint.table("local"))
        endpoint.answer = lambda request: busy(503) if "201" in request.item else scored()
        project.judge("local", run="third")
        endpoint.answer = lambda request: scored()
        project.judge("local", run="third")
    project.import_(
        jsonl([verdict(n, 1, criterion="correctness", reference="r") for n in range(12)]), run="fourth", model="m"
    )
    project.sample(criterion="correctness")
    with Endpoint() as endpoint:
        _improve(project, jsonl, endpoint)


def _improve(project, jsonl, endpoint):
    """On a criterion of its own: a panel with a split, a tuned prompt, a draw for the gate, practice and a sheet."""
    made, about = answers(300, 200, good=0.5, language="ar"), {"criterion": "answer_relevance"}
    given = [label(each.number, each.is_good, "ar", **about) for each in made[:150]]
    project.import_(jsonl([*of_members(made, 1.2, **about), *given]), run="fifth", **DECLARED)
    project.panel("panel", list(MEMBERS), **about)
    project.route("panel", **about)
    project.sample(judge="a", for_gate=True, run="fifth", fail_under=0.6, **about)
    sheet = jsonl([]).with_name("sheet.csv")
    project.export(sheet, todo=True, reviewer="r6")
    newcomer = ReviewSession(project.workspace, "r7")
    [task, *_] = sessions.lease(newcomer, about["criterion"], practice=True).tasks
    newcomer.check(Attempt(item=task.item.id, value=project.workspace.criterion(about["criterion"]).values[0], **about))

    (project.folder / "miyar.toml").write_text(endpoint.table("local"), encoding="utf-8")
    rows = [item(n, "en") for n in range(600, 660)]
    project.import_(
        jsonl([{"prompt": row.pop("question"), **row} for row in rows]), run="sixth", map={"question": "prompt"}
    )
    project.judge("local", run="sixth")
    project.import_(jsonl([label(n, is_good(n), "en") for n in range(600, 660)]), run="sixth", blind=True)
    endpoint.answer = _right_when_strict
    project.tune("strict", "local")
    sessions.held(ReviewSession(project.workspace, "r8"))


def _right_when_strict(request):
    if len(request.body["messages"]) == 1:
        return completion("```\nBe strict.\n```")
    is_bad = any(not is_good(int(number)) for number in re.findall(r"plan (6\d\d)", request.item))
    return scored(1 if is_bad and "Be strict." in request.item else 5)


def stored(project, scratch):
    """What a later release must still find there."""
    project.export(scratch / "all.jsonl", force=True)
    return {
        "ratings": [json.loads(line) for line in (scratch / "all.jsonl").read_bytes().splitlines()],
        "imports": project.imports().model_dump(mode="json")["imports"],
        "people": project.team().model_dump(mode="json")["people"],
        "queue": project.status().model_dump(mode="json")["queue"],
        "decisions": [each.model_dump(mode="json") for each in decision_history(project.workspace)],
        "rounds": project.rounds().model_dump(mode="json")["rounds"],
        "splits": project.status().model_dump(mode="json")["splits"],
    }


def main(version):
    project = Project.init(Path(__file__).with_name(version))
    with tempfile.TemporaryDirectory() as folder:
        fill(project, lambda rows: write_jsonl(Path(folder, "ratings.jsonl"), rows))
        found = stored(project, Path(folder))
    (project.folder / "stored.json").write_text(json.dumps(found, ensure_ascii=False) + "\n", encoding="utf-8")
    shutil.copy(LISTED, project.folder)
    # This one database does belong in git.
    for each in (*project.folder.glob("*.lock"), project.folder / ".gitignore"):
        each.unlink()


if __name__ == "__main__":
    main(sys.argv[1])
