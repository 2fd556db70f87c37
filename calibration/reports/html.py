"""The report as one page, with no script and nothing to fetch. Users' text is escaped, and keeps its direction."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from calibration.agreement import phrases
from calibration.agreement import rate_phrases as score_phrases
from calibration.bias import phrases as check_phrases
from calibration.causes import phrases as cause_phrases
from calibration.certification import phrases as decision_phrases
from calibration.certification.decisions.records import Decision
from calibration.comparison import phrases as run_phrases
from calibration.core.criteria import Criterion
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of
from calibration.core.wording import counted, listed, percent
from calibration.reports import charts, glossary
from calibration.reports.briefing import briefings, people_in
from calibration.reports.results import Disagreement, Report
from calibration.reports.system import System
from calibration.routing.phrases import state_sentence

FIRST_LINE = "<!doctype html>"

_LONGEST_TEXT = 2000
_COMMAND = re.compile(r"`(miyar [^`]+)`")
_RIGHT_TO_LEFT_RUN = re.compile("([\u0590-\u08ff](?:[\u0590-\u08ff\u200c _-]*[\u0590-\u08ff])?)")
# In a name, one of these would turn the rest of its sentence around.
_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Background:
    """What the page shows beside the report. `examples` and `systems` are by each criterion's best judge."""

    made_at: datetime
    criteria: Mapping[str, Criterion]
    history: Sequence[Decision]
    examples: Mapping[str, Sequence[Disagreement]]
    systems: Mapping[str, System]


def html_report(report: Report, background: Background) -> str:
    page = _templates().get_template("report.html")
    return page.render(report=report, by_criterion=phrases.judges_by_criterion(report.agreement), **vars(background))


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("calibration.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        prose=prose,
        paragraphs=paragraphs,
        language=language_name,
        title_of=title_of,
        counted=counted,
        listed=listed,
        kappa=phrases.kappa_text,
        share=phrases.share_text,
        percent=percent,
    )
    templates.globals.update(
        ALL=ALL,
        version=version("miyar"),
        briefings=briefings,
        people_in=people_in,
        line_direction=line_direction,
        charts=charts,
        checks=check_phrases,
        glossary=glossary,
        phrases=phrases,
        scores=score_phrases,
        decision_phrases=decision_phrases,
        cause_phrases=cause_phrases,
        run_phrases=run_phrases,
        state_sentence=state_sentence,
    )
    return templates


def prose(sentences: str) -> Markup:
    """English that may hold names. Each right-to-left run stands apart, so that a list of them keeps its order."""
    parts = enumerate(_COMMAND.split(_OVERRIDES.sub("", sentences)))
    return Markup().join(Markup("<code>{}</code>" if n % 2 else "{}").format(_isolated(part)) for n, part in parts)


def _isolated(words: str) -> Markup:
    parts = enumerate(_RIGHT_TO_LEFT_RUN.split(words))
    return Markup().join(Markup("<bdi>{}</bdi>").format(part) if n % 2 else part for n, part in parts)


def line_direction(line: str, language_direction: str) -> str:
    """The item's language decides, as on the review card. A line with no right-to-left letter stays left to right."""
    sides = {unicodedata.bidirectional(letter) in ("R", "AL") for letter in line if letter.isalpha()}
    return "rtl" if True in sides and (language_direction != "ltr" or False not in sides) else "ltr"


def remark_direction(line: str) -> str:
    """A note or a judge's reason may be in any language, so it goes by its own letters."""
    sides = [unicodedata.bidirectional(letter) in ("R", "AL") for letter in line if letter.isalpha()]
    return "rtl" if 4 * sum(sides) > len(sides) else "ltr"


def paragraphs(text: str, language_direction: str | None = None) -> Markup:
    """A paragraph for each line. With no direction, it is a remark."""
    lines = [line for line in text[:_LONGEST_TEXT].splitlines() if line.strip()]
    blocks = [
        Markup('<p dir="{}">{}</p>').format(
            line_direction(line, language_direction) if language_direction else remark_direction(line), line
        )
        for line in lines
    ]
    if len(text) > _LONGEST_TEXT:
        blocks.append(Markup('<p class="quiet" dir="ltr" lang="en">Cut short here. The app has all of it.</p>'))
    return Markup().join(blocks)
