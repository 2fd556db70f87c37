"""The import itself: read everything, check everything, and only then store."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from calibration.formats.sources import Source, read_ratings, source_name
from calibration.model.languages import UNKNOWN
from calibration.model.names import visible
from calibration.model.options import Flags
from calibration.model.records import DEFAULT_RUN, Batch
from calibration.model.results import ImportResult
from calibration.model.wording import counted
from calibration.store import judges, settings
from calibration.store.batches import write_batch
from calibration.workflows.importing.criteria import group_by_criterion
from calibration.workflows.importing.items import ItemFinder, Match
from calibration.workflows.importing.labels import LabelImporter
from calibration.workflows.importing.origins import add_origins
from calibration.workflows.importing.samples import restore_samples
from calibration.workflows.importing.verdicts import VerdictImporter
from calibration.workflows.thresholds import fix_thresholds
from calibration.workflows.workspace import Workspace

if TYPE_CHECKING:
    from calibration.store.database import Database


def import_ratings(workspace: Workspace, sources: Sequence[Source], run: str | None, flags: Flags) -> ImportResult:
    ratings = read_ratings(sources, flags)
    batch = Batch(sources=[source_name(source) for source in sources])
    batch.notices = {rating.data_notice for rating in ratings if rating.data_notice}
    with workspace.store.one_long_job():
        fix_thresholds(workspace)
        finder = ItemFinder(workspace.store, batch, visible(run or "") or DEFAULT_RUN, flags.language)
        matches = finder.match(ratings)
        add_origins(batch, matches, finder.new_items)
        verdicts = VerdictImporter(workspace, batch, flags)
        labels = LabelImporter(workspace, batch, flags)
        labels.learn_names(matches)
        labels.follow_texts()
        for name, rows in group_by_criterion(workspace, batch, matches, flags).items():
            criterion = batch.criteria[name]
            verdicts.add(criterion, [row for row in rows if row.rating.role == "judge"])
            labels.add_reveals(criterion, rows)
            if any(row.rating.role == "reviewer" or row.rating.design.pool for row in rows):
                queued = restore_samples(workspace.store, batch, criterion, rows)
                labels.add(criterion, [row for row in rows if row.rating.role == "reviewer"], queued)

        def at_commit(db: "Database") -> None:
            settings.remember_config(db, workspace.config.model_dump_json())
            for each in verdicts.redeclared:
                judges.declare_model(db, each.judge, each.model, each.keys)

        added = write_batch(workspace.store, batch, at_commit)
    languages = Counter(item.language for item in batch.items.values())
    return ImportResult(
        items=len(batch.items),
        new_items=len(finder.new_items),
        verdicts=len(batch.verdicts),
        new_verdicts=max(added["verdicts"] - sum(len(each.keys) for each in verdicts.redeclared), 0),
        labels=labels.total,
        new_labels=labels.new,
        languages=dict(sorted(languages.items())),
        metrics=verdicts.metrics(),
        warnings=[*sorted(batch.notices), *batch.warnings, *_warnings(matches, languages[UNKNOWN])],
    )


def _warnings(matches: Sequence[Match], without_language: int) -> list[str]:
    warnings = []
    if without_language:
        warnings.append(
            f"The language of {counted(without_language, 'item')} is unknown, and no judge is trusted there. "
            "Import again with a language column or --language."
        )
    others = dict.fromkeys(column for match in matches for column in match.rating.metadata)
    if others and not any(match.rating.role for match in matches):
        warnings.append(
            f"No row has a judge or a reviewer, so these columns are only metadata: {', '.join(list(others)[:10])}. "
            "If one holds ratings, name it with --judge-column or --reviewer-column."
        )
    return warnings
