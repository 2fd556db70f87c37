"""The Trends page: over the runs and by language, the pass rate, the judge's errors in audits, and the causes."""

from annotator.views import blocks
from annotator.views.choices import choose_judge
from annotator.views.keeping import kept
from annotator.views.reports import current_report, offer_report, show_no_verdicts
from annotator.views.site import Site
from calibration.certification.decisions.history import decision_history
from calibration.core.languages import language_name
from calibration.reports.trends import AUDITS, NO_AUDIT, language_trends


def show_trends(site: Site) -> None:
    project, report = site.project, current_report(site.project)
    if not report.agreement:
        show_no_verdicts(site.pages["import"])
        return
    blocks.show("title", blocks.title("How the runs are going"))
    judge, workspace = choose_judge(report), project.workspace
    causes = kept(project, ("causes", None), project.causes)
    trends = list(language_trends(report, judge, decision_history(workspace), causes, workspace.config))
    if not trends:
        blocks.show("none", blocks.line("This judge compares two answers, so its runs have no pass rate to follow."))
    for each in trends:
        blocks.show(
            f"trend-{each.language}",
            blocks.heading(language_name(each.language)),
            blocks.line(each.summary),
            blocks.charts([each.pass_rate, *each.errors]),
            blocks.table(each.cause_columns, each.cause_rows),
            blocks.notes([AUDITS if each.errors else NO_AUDIT]),
        )
    blocks.show("notes", blocks.notes(workspace.notes()))
    offer_report(project, site.viewer)
