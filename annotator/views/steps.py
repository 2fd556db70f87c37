"""A command that miyar suggests, as a button that takes it or a link to the page for it."""

import shlex
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import Done, attempt, turn
from annotator.views.settings_form import save_settings
from annotator.views.site import Site
from calibration.certification.audits.terminal import audit_lines
from calibration.certification.terminal import decision_lines
from calibration.cli.main import command_named
from calibration.core.config_editing import key_path, typed_value
from calibration.core.results import Result
from calibration.labelling.terminal import sample_lines
from calibration.panels.terminal import panel_lines
from calibration.reports import after_improving, next_step
from calibration.routing.terminal import route_lines

# The commands that have a page of their own.
_PAGES = {
    "import": "import",
    "serve": "review",
    "report": "decision",
    "decide": "decision",
    "improve": "improve",
    "judge": "judges",
    "errors": "judges",
    "tune": "judges",
    "causes": "causes",
    "status": "home",
    "add": "data",
}
_CHOICES = ("--judge", "--criterion", "--language", "--run")


def name_of(command: str) -> str:
    return shlex.split(command)[1]


def title_of_step(site: Site, command: str) -> str:
    t = site.words.t
    titles = {
        "import": t("Import a file"),
        "serve": t("Label the queued items"),
        "sample": t("Queue items to label"),
        "report": t("See how far the judge agrees with people"),
        "decide": t("Record the decision"),
        "audit": t("Audit the judge"),
        "route": t("Split the newest run"),
        "improve": t("See the ways to a usable judge"),
        "judge": t("Run the judge"),
        "add": t("Download the files for CI"),
    }
    return titles.get(name_of(command), t("Go on"))


def offer(
    site: Site,
    place: str,
    command: str,
    title: str | None = None,
    *,
    is_main: bool = True,
    unique: str = "",
    on_leaving: Callable[[], object] = lambda: None,
) -> None:
    """`command` is always miyar's own advice, and never comes from the browser. `title` holds no text of a user's."""
    steps, title = _steps(command), title or title_of_step(site, command)
    (name, *given), key = steps[0], f"{turn(place)}-{unique}-{command}"
    is_clicked = st.button(title, key=key, type="primary" if is_main else "secondary")
    if len(steps) == 1 and name in _PAGES:
        if is_clicked:
            on_leaving()
            st.switch_page(site.pages[_PAGES[name]], query_params=_address_of(name, given))
    elif name == "set":
        save_settings(site, place, _changes(given) if is_clicked else None, asked_as=key)
    elif is_clicked:
        attempt(place, lambda: _take(site, steps))


def _steps(command: str) -> list[list[str]]:
    """Each command of `a && b`, less the program's name."""
    steps: list[list[str]] = [[]]
    for word in shlex.split(command):
        steps.append([]) if word == "&&" else steps[-1].append(word)
    return [each[1:] for each in steps]


def _address_of(name: str, given: list[str]) -> dict[str, str]:
    """What the command's page opens on."""
    chosen = {flag[2:]: value for flag, value in pairwise(given) if flag in _CHOICES}
    chosen |= {"judge": given[0]} if name == "judge" else {}
    chosen |= {"labelled": "yes"} if "--labelled" in given else {}
    return chosen | ({"to": name} if _PAGES[name] == "judges" else {})


def _changes(given: list[str]) -> dict[tuple[str, ...], object]:
    return {key_path(given[0]): typed_value(given[1])}


def _take(site: Site, steps: list[list[str]]) -> Done:
    done = [_take_one(site, name, given) for name, *given in steps]
    return Done([block for each in done for block in each.said], next((e.then for e in done[::-1] if e.then), None))


def _take_one(site: Site, name: str, given: list[str]) -> Done:
    options: dict[str, Any] = command_named(name).make_context(name, list(given)).params
    del options["as_json"]
    project = site.project
    signed: dict[str, Any] = {**options, "author": site.viewer}
    result: Result
    if name == "sample":
        result = drawn = project.sample(**options)
        for_gate = options["for_gate"]
        lines, then = sample_lines(drawn, for_gate=for_gate), next_step.after_sample(drawn, for_gate=for_gate)
    elif name == "audit":
        result = audited = project.audit(**signed)
        lines, then = audit_lines(audited), next_step.after_audit(audited)
    elif name == "decide":
        result = decided = project.decide(**signed)
        lines, then = decision_lines(decided), next_step.after_decide(decided, options["judge"])
    elif name == "panel":
        result = made = project.panel(**options)
        lines, then = panel_lines(made), after_improving.after_panel(made, options["criterion"])
    elif name == "route":
        result = routed = project.route(**signed)
        lines, then = route_lines(routed), after_improving.after_route(routed)
    else:
        changed = project.set(given[0], typed_value(given[1]))
        return Done([blocks.line(f"{changed.key} is now {changed.value} in miyar.toml.")])
    return Done([*blocks.as_printed(lines), blocks.notes(result.warnings)], then)
