"""The report as one page, with no script and nothing to fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from calibration.model.criteria import Criterion
from calibration.model.decisions import Decision
from calibration.model.languages import ALL, language_name
from calibration.model.names import title_of
from calibration.model.report import Report
from calibration.model.review import Disagreement
from calibration.model.wording import counted, listed
from calibration.reporting import charts, check_phrases, glossary, html_text, phrases, score_phrases, standing
from calibration.reporting.briefing import briefings, people_in

FIRST_LINE = "<!doctype html>"


@dataclass(frozen=True)
class Background:
    """What the page shows beside the report. `examples` are of each criterion's best judge."""

    made_at: datetime
    criteria: Mapping[str, Criterion]
    history: Sequence[Decision]
    examples: Mapping[str, Sequence[Disagreement]]


def html_report(report: Report, background: Background) -> str:
    page = _templates().get_template("report.html")
    return page.render(report=report, by_criterion=phrases.judges_by_criterion(report.agreement), **vars(background))


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("calibration.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        prose=html_text.prose,
        paragraphs=html_text.paragraphs,
        language=language_name,
        title_of=title_of,
        counted=counted,
        listed=listed,
        kappa=phrases.kappa_text,
        share=phrases.share_text,
    )
    templates.globals.update(
        ALL=ALL,
        version=version("miyar"),
        briefings=briefings,
        people_in=people_in,
        line_direction=html_text.line_direction,
        charts=charts,
        checks=check_phrases,
        glossary=glossary,
        phrases=phrases,
        scores=score_phrases,
        standing=standing,
    )
    return templates
