"""The first page: where the project stands, and the one next step."""

from collections.abc import Iterator

import streamlit as st

from annotator.speaking import Words
from annotator.views import blocks
from annotator.views.acting import show_done
from annotator.views.answers import answers
from annotator.views.blocks import Block
from annotator.views.keeping import kept
from annotator.views.reports import current_report
from annotator.views.site import Site
from annotator.views.steps import name_of, offer
from calibration import Report, Status
from calibration.agreement.phrases import judges_by_criterion
from calibration.core.languages import ALL
from calibration.core.names import title_of
from calibration.reports.next_step import for_lead

_JOBS = {
    "import": "import",
    "judge": "import",
    "sample": "label",
    "serve": "label",
    "decide": "decide",
    "report": "decide",
    "improve": "improve",
}


def show_home(site: Site) -> None:
    project, words, t = site.project, site.words, site.words.t
    report, status = current_report(project), kept(project, "status", project.status)
    command = for_lead(status, report)
    name = name_of(command) if command else ""
    blocks.show("standing", *_standing(words, report), words=words)
    show_done("home")
    with st.container(border=True, horizontal_alignment="right" if words.direction == "rtl" else "left"):
        blocks.show(
            "next",
            blocks.heading(t("The next step")),
            blocks.line(_why(words, "new-run" if name == "import" and status.verdicts else name)),
            words=words,
        )
        if command:
            offer(site, "home", command)
        elif st.button(t("Watch the daily runs"), type="primary"):
            st.switch_page(site.pages["trends"])
    jobs = _jobs(words, status, report, _JOBS.get(name, "watch"))
    blocks.show("jobs", jobs, blocks.notes(status.warnings), words=words)


def _standing(words: Words, report: Report) -> Iterator[Block]:
    yield blocks.title(words.t("Can you rely on your judge?"))
    by_criterion = judges_by_criterion(report.agreement)
    if not by_criterion:
        yield blocks.line(words.t("Nothing is known yet, since the project has no verdicts."), "insufficient_evidence")
    for criterion, judges in by_criterion.items():
        if len(by_criterion) > 1:
            yield blocks.heading(words.t(title_of(criterion)))
        yield from (blocks.line(each.sentence, each.kind) for each in answers(words, report, judges))
    yield blocks.quiet(
        words.t(
            "A judge is a model that grades your system's answers. miyar compares its verdicts with people's labels."
        )
    )


def _why(words: Words, command: str) -> str:
    t = words.t
    return {
        "import": t("miyar needs answers that a judge has graded. Upload the file that your evaluation tool wrote."),
        "new-run": t("The judge can be tested only on newer answers. Import a new run of your system."),
        "judge": t("The answers are here, and the judge has not graded them yet."),
        "sample": t("People must label a random sample of the answers, so that the judge can be compared with them."),
        "serve": t("Items are waiting for people's labels."),
        "decide": t("The labels give an answer. Record it, so that the daily runs go by it."),
        "improve": t(
            "The judge is not good enough everywhere. A better one, or a split of the work, may be within reach."
        ),
        "audit": t("Judges change over time. An audit checks a few new answers, and renews trust or ends it."),
        "route": t(
            "New answers or labels are in. The judge settles the answers that it is sure of, and people get the rest."
        ),
    }.get(command, t("Nothing is waiting for you. Import each new run, and keep an eye on its pass rate."))


def _jobs(words: Words, status: Status, report: Report, next_job: str) -> Block:
    t, rows = words.t, [row for row in report.agreement if row.language != ALL]
    trusted = {(row.criterion, row.language) for row in rows if row.outcome == "trusted"}
    split = {(each.criterion, each.language) for each in report.splits if each.state == "holds"}
    cells, waiting = {(row.criterion, row.language) for row in rows}, sum(each.open for each in status.queue)
    jobs = {
        "import": [t("Import"), t("Answers: {count}", count=f"{status.items:,}")],
        "label": [
            t("Label"),
            t("Labels: {count}", count=f"{status.labels:,}"),
            t("Waiting: {count}", count=f"{waiting:,}"),
        ],
        "decide": [t("Decide"), t("Languages with a trusted judge: {count}", count=len(trusted))],
        "improve": [t("Improve"), t("Languages with no usable judge: {count}", count=len(cells - trusted - split))],
        "watch": [t("Watch"), t("Runs: {count}", count=len(status.runs))],
    }
    listed = [{"title": title, "facts": facts, "isNext": job == next_job} for job, (title, *facts) in jobs.items()]
    return {"kind": "jobs", "jobs": listed}
