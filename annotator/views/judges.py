"""The Judges page: add a judge, see its cost, run it, read its errors, and change its prompt."""

import tempfile
from pathlib import Path

import streamlit as st

from annotator.views import blocks, judge_jobs
from annotator.views.acting import Done, attempt, show_done, turn
from annotator.views.choices import choose
from annotator.views.judge_errors import show_errors
from annotator.views.keeping import kept
from annotator.views.site import Site
from calibration import Project
from calibration.core.judge_table import JudgeTable, Price
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of
from calibration.core.progress import OnProgress
from calibration.improving.criteria import criterion_names
from calibration.improving.new_judges import add_judge, free_name, listed_addresses, prompt_of
from calibration.judges.terminal import run_lines
from calibration.reports.after_improving import after_tune
from calibration.reports.next_step import after_judging
from calibration.tuning.terminal import change_lines, outcome_lines

_TRIAL = 3
# By project, viewer, judge and the prompt that was edited. A reload starts a new session, which has none of its own.
_DRAFTS: dict[tuple[Path, str | None, str, str], str] = {}
# By the command that leads there.
_TABS = {"judge": "Run it", "errors": "Its errors", "tune": "Its prompt"}
_NO_ADDRESS = (
    "No judge can be added here yet, since miyar.toml lists no address that answers may be sent to. Ask whoever runs "
    "miyar to add these lines to that file, with your provider's address and the variable that holds its key."
)
_EXAMPLE = '[judges.my-provider]\nbase_url = "https://provider.example/v1"\napi_key_env = "MY_PROVIDER_KEY"'


def show_judges(site: Site) -> None:
    workspace = site.project.workspace
    config = workspace.config
    runnable = [name for name in config.judges if config.judge(name).can_run]
    names = dict.fromkeys([*runnable, *(each.judge.name for each in workspace.scorings())])
    blocks.show("title", blocks.title("Judges"))
    show_done("judges")
    judge_jobs.show_last(site)
    if names:
        named = st.query_params.get("judge", "")
        name = choose(
            "Judge", "judge", {each: each for each in names}, named if named in names else named.split("@")[0]
        )
        _show_judge(site, name, config.judge(name))
    with st.expander("Add a judge", expanded=not names, key=f"adding-{turn('judges')}"):
        _offer_new(site)


def _show_judge(site: Site, name: str, table: JudgeTable) -> None:
    if not table.can_run:
        said = f"miyar does not call {name} itself, so its model and prompt cannot be changed here."
        blocks.show("judge", blocks.heading(name), blocks.quiet(said))
        show_errors(site, name)
        return
    where = "on this server" if table.kind == "nli" else f"at {table.base_url}"
    blocks.show("judge", blocks.heading(name), blocks.quiet(f"It calls the model {table.model}, {where}."))
    running, errors, prompt = st.tabs(list(_TABS.values()), default=_TABS.get(st.query_params.get("to", "")))
    with running:
        _offer_run(site, name, table)
    with errors:
        show_errors(site, name)
    with prompt:
        if table.kind == "chat":
            _offer_prompt(site, name, table)
        else:
            st.write("This kind of judge has no prompt.")


def _budget(table: JudgeTable, label: str) -> float | None:
    hint = "No limit" if table.price else "The judge has no price, so no budget can be kept"
    return st.number_input(label, 0.0, value=None, format="%g", placeholder=hint, disabled=not table.price)


def _offer_run(site: Site, name: str, table: JudgeTable) -> None:
    project = site.project
    runs, asked = [None, *kept(project, "status", project.status).runs[::-1]], st.query_params.get("run")
    with st.form(f"run-{name}", border=False):
        run = st.selectbox(
            "Answers of", runs, runs.index(asked) if asked in runs else 0, format_func=lambda each: each or "Every run"
        )
        language = st.selectbox("Language", [ALL, *project.workspace.config.languages], format_func=language_name)
        labelled = st.checkbox("Only the answers that are labelled or queued", "labelled" in st.query_params)
        budget = _budget(table, "Stop before it costs more than")
        with st.container(horizontal=True):
            is_trial = st.form_submit_button(f"Try {_TRIAL} answers a language, to see the cost")
            is_run = st.form_submit_button("Run the judge", type="primary")

    def work(on_progress: OnProgress) -> Done:
        tag, trial = None if language == ALL else language, _TRIAL if is_trial else None
        result = project.judge(
            name, run=run, language=tag, labelled=labelled, budget=budget, trial=trial, on_progress=on_progress
        )
        then = None if result.remaining else after_judging(result, "", project.status)
        return Done([*blocks.as_printed(run_lines(result)), blocks.notes(result.warnings)], then)

    if is_trial or is_run:
        judge_jobs.start(site, name, work)


def _offer_prompt(site: Site, name: str, table: JudgeTable) -> None:
    project = site.project
    st.write("A changed prompt makes a new judge. It is tried on a part of your labels, and this one stays as it is.")
    prompt = _edited_prompt(site, name)
    new = st.text_input("The new judge's name", free_name(project.workspace, name))
    budget = _budget(table, "Spend at most")
    with st.container(horizontal=True):
        is_own = st.button("Try my prompt", type="primary")
        is_rewritten = st.button("Have a model rewrite it")
    if is_own or is_rewritten:
        judge_jobs.start(site, name, lambda told: _tune(project, new, name, prompt if is_own else None, budget, told))


def _edited_prompt(site: Site, name: str) -> str:
    """The box is in no form, so that the server gets the draft whenever the box loses focus."""
    project = site.project
    stored, key = prompt_of(project.workspace, project.folder, name), f"draft-{name}"
    whose = project.folder, site.viewer, name, stored
    st.session_state.setdefault(key, _DRAFTS.get(whose, stored))
    # It is always there, or it would move the other buttons from under the click that takes the focus.
    if st.button("Discard my changes", disabled=st.session_state[key] == stored):
        st.session_state[key] = stored
    _DRAFTS[whose] = st.text_area("The prompt", key=key, height="content") or ""
    return _DRAFTS[whose]


def _tune(project: Project, name: str, source: str, prompt: str | None, budget: float | None, told: OnProgress) -> Done:
    """The browser gives the prompt's text, and never the name of a file."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "prompt.txt").write_text(prompt or "", encoding="utf-8")
        result = project.tune(name, source, prompt=None if prompt is None else path, budget=budget, on_progress=told)
    said = list(blocks.as_printed(outcome_lines(result)))
    if result.prompt_file:
        said += [blocks.diff(result.diff), *blocks.as_printed(change_lines(result))]
    return Done([*said, blocks.notes(result.warnings)], after_tune(result, "") if result.prompt_file else None)


def _offer_new(site: Site) -> None:
    project, workspace = site.project, site.project.workspace
    if not (addresses := listed_addresses(workspace.config)):
        st.write(_NO_ADDRESS)
        st.code(_EXAMPLE, language=None)
        return
    criteria = criterion_names(workspace)
    with st.form(f"new-judge-{turn('judges')}", border=False):
        name = st.text_input("Its name", placeholder="my-judge")
        like = st.selectbox("The address that answers are sent to", addresses, format_func=addresses.__getitem__)
        model = st.text_input("The model, as the provider names it")
        criterion = st.selectbox("What it rates", criteria, format_func=title_of)
        with st.container(horizontal=True):
            sent = st.number_input("Price of a million tokens sent", 0.0, value=None, format="%g")
            received = st.number_input("Price of a million tokens received", 0.0, value=None, format="%g")
        is_added = st.form_submit_button("Add the judge", type="primary")

    def add() -> Done:
        price = None if sent is None and received is None else Price(input=sent or 0, output=received or 0)
        added = add_judge(workspace, project.folder, name, like, model, criterion, price)
        st.query_params["judge"] = added
        return Done([blocks.line(f"Added {added} to miyar.toml. Try it on a few answers, to see its cost.", "strong")])

    if is_added:
        attempt("judges", add)
