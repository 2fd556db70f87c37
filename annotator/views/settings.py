"""The Settings page: what trust demands of a judge, and what the gate demands of a run."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import refuse, show_done, turn
from annotator.views.reports import current_report
from annotator.views.settings_form import save_settings
from annotator.views.site import Site
from calibration.core.config import Bounds, Config
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of

_Changes = dict[tuple[str, ...], Any]
_LIKELY_A_FRACTION = 0.01
_POLICY_SHARES = {
    "max_missed_failures": "Of the answers that people fail, the judge may pass at most (%)",
    "max_unscored": "Of all answers, the judge may leave unscored at most (%)",
    "max_skipped": "Of the sample, reviewers may skip at most (%)",
}
_GATE_SHARES = {
    "fail_under": "People would pass at least this share of the answers (%)",
    "max_refusals": "The system may decline at most this share of the questions (%)",
}
_GATE = "The gate is the check in CI that stops a bad run of your system from shipping."
_VERDICTS = {"after": "After they have labelled", "never": "Never", "first": "At once; such labels earn no trust"}


def show_settings(site: Site) -> None:
    config = site.project.workspace.config
    said = "They are saved in the project's file miyar.toml, which CI reads too. Its comments are kept."
    blocks.show("title", blocks.title("The policy and the gate"), blocks.quiet(said))
    blocks.show("policy-title", blocks.heading("What a judge must show to be trusted"))
    with st.form(turn("policy")):
        changes = _policy(config)
        is_saved = st.form_submit_button("Save the policy", type="primary")
    save_settings(site, "policy", changes if is_saved else None)
    show_done("policy")

    blocks.show("gate-title", blocks.heading("What a run must show to pass the gate"), blocks.quiet(_GATE))
    table, now = _choose_table(site, config)
    with st.form(f"{turn('gate')}-{table}"):
        changes = _gate(table, now, sorted({each.judge.name for each in site.project.workspace.scorings()}))
        is_saved = st.form_submit_button("Save the gate", type="primary")
    if is_saved and 0 < (bound := changes.get((*table, "fail_under")) or 0) <= _LIKELY_A_FRACTION:
        refuse("gate", f"A bound of {bound * 100:g}% would pass almost any run. It is in percent: type 80 for 80%.")
        is_saved = False
    save_settings(site, "gate", changes if is_saved else None)
    show_done("gate")


def _changed(table: tuple[str, ...], before: object, typed: Mapping[str, object]) -> _Changes:
    """Only these are written, so that the file keeps its defaults, and another lead's changes."""
    return {(*table, key): value for key, value in typed.items() if value != getattr(before, key)}


def _share(label: str, now: float | None, if_empty: str = "") -> float | None:
    shown = None if now is None else round(100 * now, 1)
    typed = st.number_input(label, 0.0, 100.0, shown, 1.0, "%g", placeholder=if_empty)
    return now if typed == shown else None if typed is None else round(typed / 100, 4)


def _policy(config: Config) -> _Changes:
    policy = config.policy
    kappa = "Kappa must reach (0 is no better than chance, 1 is perfect agreement with people)"
    typed: dict[str, object] = {"kappa": st.number_input(kappa, 0.0, 1.0, float(policy.kappa), 0.05)}
    typed |= {key: _share(label, getattr(policy, key), "The default") for key, label in _POLICY_SHARES.items()}
    typed["days"] = st.number_input("Trust lasts this many days, unless an audit renews it", 1, 3650, policy.days)
    known = sorted({*config.languages, *policy.languages})
    label = "Languages in which a judge must be trusted"
    required = st.multiselect(
        label, known, policy.languages, format_func=language_name, placeholder="No language is required"
    )
    typed["languages"] = tuple(required)
    shown = list(_VERDICTS)
    label, index = "Reviewers see the judge's verdict", shown.index(config.review.verdicts)
    verdicts = st.radio(label, shown, index, format_func=_VERDICTS.__getitem__)
    return _changed(("policy",), policy, typed) | _changed(("review",), config.review, {"verdicts": verdicts})


def _choose_table(site: Site, config: Config) -> tuple[tuple[str, ...], Bounds]:
    """The path of the table in miyar.toml, and what it sets by itself."""
    criteria = {ALL: "Every criterion"} | {name: title_of(name) for name in site.project.workspace.criteria()}
    rated = {row.language for row in current_report(site.project).agreement}
    languages = [ALL, *sorted({*rated, *config.languages, *config.gate.languages} - {ALL})]
    with st.container(horizontal=True):
        criterion = st.selectbox("Criterion", criteria, format_func=criteria.__getitem__)
        language = st.selectbox("Language", languages, format_func=language_name)
    path = ("gate", *(("criteria", criterion) * (criterion != ALL)), *(("languages", language) * (language != ALL)))
    table = config.gate.model_dump()
    for key in path[1:]:
        table = table.get(key, {})
    return path, Bounds.model_validate({key: table.get(key) for key in Bounds.model_fields})


def _gate(table: tuple[str, ...], now: Bounds, judges: list[str]) -> _Changes:
    wider = "Not set" if table == ("gate",) else "As for the whole project"
    typed: dict[str, object] = {key: _share(label, getattr(now, key), wider) for key, label in _GATE_SHARES.items()}
    names: list[str | None] = [None, *dict.fromkeys([*judges, *filter(None, [now.judge])])]
    typed["judge"] = st.selectbox("Go by the judge", names, names.index(now.judge), format_func=lambda e: e or wider)
    if "languages" in table[-2:]:
        blocks_run = st.checkbox("This language can fail the run, and must be in it", now.blocks is not False)
        typed["blocks"] = now.blocks if blocks_run == (now.blocks is not False) else blocks_run
    return _changed(table, now, typed)
