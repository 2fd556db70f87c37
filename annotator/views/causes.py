"""The page that says what to mend first: causes by stage, retrieval, abstention, and why judges erred."""

from collections.abc import Sequence

import streamlit as st

from annotator import components
from annotator.views.keeping import kept
from annotator.views.links import link_to, offer_import
from calibration import Causes, Project
from calibration.causes.examples import cause_examples
from calibration.causes.phrases import (
    HOW_TO_LABEL,
    HOW_TO_SAY_WHY,
    MEASURES,
    NO_GOLD,
    NO_REASON,
    STAGES,
    Scope,
    abstention_sentence,
    criteria_of,
    errors_by_judge,
    remedy_words,
    retrieval_sentence,
    run_rows,
    share_range,
)
from calibration.causes.results import AbstentionRow, CauseRow, FaultRow, RetrievalRow
from calibration.core.languages import ALL, language_name
from calibration.core.names import title_of
from calibration.core.results import Estimate
from calibration.core.wording import counted, percent

_RUNS_SHOWN = 8


def show_causes(project: Project, import_page: st.Page, decision_page: st.Page) -> None:
    result = _causes(project)
    if not result.runs:
        st.info("There is nothing to mend yet. Upload a run of your system, or run `miyar import FILE` and reload.")
        offer_import(import_page)
        return
    choice = st.session_state.get("causes", {}).get("choice") or st.query_params.to_dict()
    criteria = criteria_of(result)
    criterion = choice["criterion"] if choice.get("criterion") in criteria else next(iter(criteria), "")
    run = choice["run"] if choice.get("run") in result.runs else None
    measured: list[FaultRow | RetrievalRow | AbstentionRow] = [*result.faults, *result.retrieval, *result.abstention]
    languages = sorted({row.language for row in measured if run in (None, row.run)} - {ALL})
    language = choice["language"] if choice.get("language") in languages else ALL
    faults = [row for row in result.faults if row.criterion == criterion]
    scope = next((Scope.of(result, row) for row in faults if (row.run, row.language) == (run, language)), None)
    causes = scope.causes if scope else []
    cause = next((row for row in causes if row.cause == choice.get("cause")), next(iter(causes), None))
    errors = _errors(result if run is None else _causes(project, run), criterion, language)
    components.causes()(
        key="causes",
        on_choice_change=lambda: None,
        data={
            "choice": {
                "criterion": criterion,
                "run": run or "",
                "language": language,
                "cause": cause.cause if cause else "",
            },
            "criteria": [(each, title_of(each)) for each in criteria],
            "runs": [("", "All runs"), *((each, each) for each in result.runs[::-1])],
            "languages": [(each, language_name(each)) for each in (ALL, *languages)],
            "headline": scope.headline if scope else "Nobody has labelled these items, so their causes are unknown.",
            "basis": scope.basis if scope else HOW_TO_LABEL,
            "caveats": scope.caveats if scope else [],
            "reach": max((row.share.high or 0 for row in causes), default=1),
            "stages": _stages(scope) if scope and causes else [],
            "detail": _detail(project, result, faults, cause) if cause else None,
            "retrieval": _retrieval(result, run, language),
            "abstention": _abstention(result, run, language),
            "errors": errors,
            "howToSayWhy": HOW_TO_SAY_WHY,
            "notes": result.warnings,
        },
    )
    if errors:
        link_to(decision_page, "Read the judges' errors on the Decision page")


def _causes(project: Project, run: str | None = None) -> Causes:
    return kept(project, ("causes", run), lambda: project.causes(run=run))


def _figure(share: Estimate) -> dict[str, object]:
    return {"size": share.model_dump(), "point": percent(share.estimate), "range": share_range(share)}


def _stages(scope: Scope) -> list[dict[str, object]]:
    return [
        {
            "title": STAGES[stage.stage][0],
            "meaning": STAGES[stage.stage][1],
            **_figure(stage.share),
            "causes": [
                {"key": row.cause, "title": title_of(row.cause), **_figure(row.share)}
                for row in scope.causes
                if row.stage == stage.stage
            ],
        }
        for stage in scope.stages
    ]


def _detail(project: Project, result: Causes, faults: Sequence[FaultRow], cause: CauseRow) -> dict[str, object]:
    shares = {
        (row.run, row.language): row
        for row in result.causes
        if (row.criterion, row.cause) == (cause.criterion, cause.cause)
    }

    def part(title: str, row: FaultRow) -> dict[str, object]:
        found = shares.get((row.run, row.language))
        seen = f"{found.labels if found else 0:,} of {counted(row.labels, 'label')}" if row.labels else "no labels"
        return {"title": title, "seen": seen, **_figure(found.share if found else Estimate())}

    by_language = [row for row in faults if row.run == cause.run and row.language != ALL]
    by_run = [row for row in faults if row.run is not None and row.language == cause.language][-_RUNS_SHOWN:]
    return {
        "title": title_of(cause.cause),
        "description": cause.description,
        "remedy": remedy_words(cause),
        "languages": [part(language_name(row.language), row) for row in by_language],
        "runs": [part(row.run or "", row) for row in by_run],
        "labels": cause.labels,
        "examples": [each.model_dump(mode="json") for each in cause_examples(project.workspace, cause)],
    }


def _retrieval(result: Causes, run: str | None, language: str) -> dict[str, object]:
    rows = run_rows(result.retrieval, run, language)
    return {
        "sentence": retrieval_sentence(rows) if rows else NO_GOLD,
        "columns": [(title, meaning.format(k=rows[0].k)) for title, meaning in MEASURES.values() if rows],
        "rows": [
            {
                "names": [row.run, language_name(row.language)],
                "figures": [_figure(getattr(row, measure)) for measure in MEASURES],
                "cases": f"{row.n:,}",
            }
            for row in rows
        ],
    }


def _abstention(result: Causes, run: str | None, language: str) -> dict[str, object] | None:
    rows = run_rows(result.abstention, run, language)
    if not rows:
        return None
    has_both = any(row.unanswerable for row in rows)
    both = [
        ("Declined, of questions with no answer", "Higher is better. The rest get a made-up answer."),
        ("Declined, of the other questions", "Lower is better."),
    ]
    return {
        "sentence": abstention_sentence(rows),
        "columns": both if has_both else [("Declined", "Answers such as “I could not find that”.")],
        "rows": [
            {
                "names": [row.run, language_name(row.language)],
                "figures": [*[_figure(row.on_unanswerable)] * has_both, _figure(row.on_answerable)],
                "cases": f"{row.unanswerable:,} and {row.answerable:,}" if has_both else f"{row.answerable:,}",
            }
            for row in rows
        ],
    }


def _errors(result: Causes, criterion: str, language: str) -> list[dict[str, object]]:
    return [
        {
            "judge": judge,
            "errors": counted(rows[0].errors, "labelled error"),
            "remedy": rows[0].remedy and f"{title_of(rows[0].cause or '')}: {rows[0].remedy}",
            "isExplained": rows[0].cause is not None,
            "reasons": [
                {
                    "title": title_of(row.cause) if row.cause else NO_REASON,
                    "seen": counted(row.labels, "label"),
                    **_figure(row.share),
                }
                for row in rows
            ],
        }
        for judge, rows in errors_by_judge(result, criterion, language).items()
    ]
