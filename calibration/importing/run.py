"""The import itself: read everything, check everything, and only then store.

Whatever needs pandas is loaded once the files' text has been let go, or only if there are labels. The two together
would take an eighth more memory.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import PurePath
from typing import Any

from calibration.certification import current
from calibration.certification import untuned as untuned_claims
from calibration.certification.decisions.history import decision_history
from calibration.certification.rounds.exporting import ImportedRounds, unpacked
from calibration.certification.untuned import fix_thresholds
from calibration.core.errors import MiyarError
from calibration.core.languages import UNKNOWN, language_name
from calibration.core.names import visible
from calibration.core.progress import OnProgress, unwatched
from calibration.core.records import DEFAULT_RUN, Batch
from calibration.core.wording import counted
from calibration.formats.layouts import Layout
from calibration.formats.options import Flags
from calibration.formats.reading import Reading
from calibration.formats.sources import Source, read_ratings
from calibration.importing.criteria import group_by_criterion
from calibration.importing.items import ItemFinder, Match
from calibration.importing.labels import LabelImporter
from calibration.importing.languages import settle_languages
from calibration.importing.layouts import layouts_of, store_layouts, stored_layouts
from calibration.importing.meanings import check_raters_named, settle_meanings
from calibration.importing.mistakes import ImportChecks
from calibration.importing.origins import add_origins, count_answers
from calibration.importing.outlooks import count_questions, outlooks
from calibration.importing.results import ImportResult
from calibration.importing.samples import restore_samples
from calibration.importing.storing import write_batch
from calibration.importing.summaries import judge_summaries, metric_summaries
from calibration.importing.verdicts import VerdictImporter
from calibration.store import judges
from calibration.store.batches import ImportContents
from calibration.store.database import Database
from calibration.store.workspace import Workspace


def import_ratings(
    workspace: Workspace,
    sources: Sequence[Source],
    run: str | None,
    flags: Flags,
    *,
    dry_run: bool = False,
    untuned: bool = False,
    as_is: bool = False,
    to_keep: bool = True,
    layouts: Mapping[str, Layout] | None = None,
    on_progress: OnProgress = unwatched,
) -> ImportResult:
    """Read files or DataFrames, check them against the project, and store them as one batch.

    Without `to_keep`, the workspace is a throwaway one for a report or the gate, and likely mistakes stop nothing.
    `layouts` are then those of the project, if there is one.
    """
    known = stored_layouts(workspace) if layouts is None else layouts
    ratings, readings = read_ratings(sources, flags, workspace.config, on_progress, known)
    check_raters_named(ratings, flags)
    with nullcontext() if dry_run else workspace.store.job_lock():
        if not dry_run:
            fix_thresholds(workspace)
            current.store_rounds(workspace)
        batch = Batch(notices={rating.data_notice for rating in ratings if rating.data_notice})
        carried = unpacked((part for rating in ratings for part in rating.design.rounds), workspace.project_id())
        on_progress("Matching items", 0)
        matches = ItemFinder(workspace.store, batch, visible(run or "") or DEFAULT_RUN).match(ratings)
        stored_items = settle_languages(workspace, batch, matches, flags.language, on_progress)
        on_progress("Checking ratings", 0)
        add_origins(batch, matches, stored_items)
        count_answers(batch, matches)
        verdicts, labels = _add_ratings(workspace, batch, matches, flags)
        # Storing needs memory of its own.
        del ratings, matches
        if carried.is_partial and labels.new:
            raise MiyarError(
                "This export cannot be imported, since some of its rows are missing. They hold the record of how its "
                "labels were used to test a judge. Import the whole export, or whole languages of it."
            )
        if untuned:
            _claim_untuned(workspace, batch, verdicts)
        found = _checked(workspace, batch, verdicts, labels, as_is=as_is) if to_keep else {}
        questions = list(count_questions(workspace, batch, verdicts.tallies)) if to_keep else []
        result = _result(batch, len(batch.items) - len(stored_items), verdicts, labels, readings, found)
        if dry_run:
            return result.model_copy(update={"outlook": outlooks(questions, workspace.config)})
        trusted = _trust_in_force(workspace) if to_keep else set()
        number = _store(workspace, batch, verdicts, carried, layouts_of(readings), result, on_progress)
        del batch, verdicts, labels
        from calibration.panels.voting import rate_with_panels

        # The import stands whatever happens here, and the next command makes up for it.
        with suppress(MiyarError):
            result.warnings.extend(rate_with_panels(workspace))
            current.store_rounds(workspace, None if to_keep else ())
            for judge, language in sorted(trusted and trusted - _trust_in_force(workspace)):
                result.warnings.append(
                    f"After this import, the decision to trust {judge} in {language_name(language)} no longer holds. "
                    f"`miyar report` says why. If the import is a mistake, run `miyar withdraw {number} --labels`."
                )
        return result.model_copy(update={"id": number, "outlook": outlooks(questions, workspace.config)})


def _result(
    batch: Batch,
    new_items: int,
    verdicts: VerdictImporter,
    labels: LabelImporter,
    readings: Sequence[Reading],
    found: dict[str, Any],
) -> ImportResult:
    """Apart from the import itself: a record's first use makes pydantic hold its caller's variables, deleted or not."""
    languages = Counter(item.language for item in batch.items.values())
    return ImportResult(
        id=None,
        items=len(batch.items),
        new_items=new_items,
        verdicts=len(batch.verdicts),
        new_verdicts=verdicts.new,
        labels=labels.total,
        new_labels=labels.new,
        languages=dict(sorted(languages.items())),
        detected=sum(item.detected for item in batch.items.values()),
        metrics=metric_summaries(verdicts.tallies),
        judges=judge_summaries(verdicts.tallies),
        criteria=sorted(batch.criteria),
        files=[reading.summary for reading in readings],
        warnings=_warnings(batch, readings, languages[UNKNOWN]),
        **found,
    )


def _trust_in_force(workspace: Workspace) -> set[tuple[str, str]]:
    statuses = current.statuses(workspace) if decision_history(workspace) else []
    return {(each.judge, each.language) for each in statuses if each.outcome == "trusted" and each.recorded}


def _claim_untuned(workspace: Workspace, batch: Batch, verdicts: VerdictImporter) -> None:
    if not verdicts.tallies:
        raise MiyarError("--untuned is a claim about a judge, and these files have no verdicts. Leave it out.")
    for each in verdicts.tallies:
        untuned_claims.check_prompt(workspace, each.criterion, each.judge, untuned_claims.texts_in(each.judge.settings))
        untuned_claims.check_verdicts(workspace, each.criterion, each.judge, each.verdicts)
    for scoring in batch.scorings:
        scoring.untuned_at = batch.created_at


def _checked(
    workspace: Workspace, batch: Batch, verdicts: VerdictImporter, labels: LabelImporter, *, as_is: bool
) -> dict[str, Any]:
    checks = ImportChecks(workspace, batch, workspace.scorings())
    if not as_is:
        checks.stop_likely_mistakes(labels.unnamed, verdicts.doubts)
    return {"differing_verdicts": checks.differing_verdicts(), "agreement": checks.agreement()}


def _add_ratings(
    workspace: Workspace, batch: Batch, matches: Sequence[Match], flags: Flags
) -> tuple[VerdictImporter, LabelImporter]:
    verdicts = VerdictImporter(workspace, batch, flags)
    labels = LabelImporter(workspace, batch, flags)
    labels.learn_names(matches)
    labels.follow_texts()
    for name, rows in group_by_criterion(workspace, batch, matches, flags).items():
        criterion = batch.criteria[name]
        settle_meanings(workspace, criterion, [row.rating for row in rows], flags)
        verdicts.add(criterion, rows)
        labels.add_reveals(criterion, rows)
        if any(row.rating.role == "reviewer" or row.rating.design.pool for row in rows):
            queued = restore_samples(workspace.store, batch, criterion, rows)
            labels.add(criterion, rows, queued)
    return verdicts, labels


def _store(
    workspace: Workspace,
    batch: Batch,
    verdicts: VerdictImporter,
    carried: ImportedRounds,
    layouts: dict[str, Layout],
    result: ImportResult,
    on_progress: OnProgress,
) -> int:
    def at_commit(db: Database, number: int) -> None:
        store_layouts(db, number, layouts)
        carried.store(db)
        for each in verdicts.redeclared:
            judges.declare_model(db, each.judge, each.model, each.keys)

    holdings = ImportContents(
        files=[PurePath(each.file).name for each in result.files],
        runs=sorted({run for run, _ in batch.origins}),
        judges=sorted({each.judge for each in result.judges}),
        items=result.items,
        verdicts=result.verdicts,
        labels=result.labels,
    )
    return write_batch(workspace.store, batch, holdings, at_commit, on_progress)


def _warnings(batch: Batch, readings: Sequence[Reading], without_language: int) -> list[str]:
    warnings = [*sorted(batch.notices), *(note for reading in readings for note in reading.notes), *batch.warnings]
    if without_language:
        warnings.append(
            f"The language of {counted(without_language, 'item')} is unknown, and a judge can be trusted only in a "
            "known language. Import again with a language column or --language, or add their language to `languages` "
            "in miyar.toml."
        )
    return warnings + [_about_no_rating(reading) for reading in readings if not reading.has_ratings]


def _about_no_rating(reading: Reading) -> str:
    said = f"{reading.source} has no rating: no row has a judge's verdict or a person's label."
    others = [name for header in reading.metadata for name in reading.nested.get(header) or [header]]
    if not others:
        return said
    return (
        f"{said} These columns are only metadata: {', '.join(others[:10])}. "
        "If one holds ratings, name it with --judge-column HEADER or --reviewer-column HEADER."
    )
