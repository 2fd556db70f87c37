"""`miyar golden`: adds a project's reviewed questions to the golden set. What the file already says always stands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast, get_args

from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import normalised
from calibration.core.wording import counted
from calibration.exporting import golden_file
from calibration.exporting.golden_cases import GoldenCases, gather
from calibration.exporting.golden_file import KEY
from calibration.exporting.results import Columns, GoldenResult
from calibration.formats.table import Cells
from calibration.ratings.runs import known_run
from calibration.store.workspace import Workspace

_NAMED = 5
_GOLD = ("reference_contexts", "reference_context_ids")


def golden(
    workspace: Workspace, path: Path, *, run: str | None, failures: bool, judge: str | None, columns: Columns | None
) -> GoldenResult:
    if judge is not None and not failures:
        raise MiyarError("--judge adds the cases that a judge failed, so it needs --failures.")
    if columns not in (None, *get_args(Columns)):
        raise MiyarError(f"--columns is {quoted(columns)}. Choose ragas or deepeval.")
    kept, columns_in_file = golden_file.read(path)
    gathered = gather(workspace, None if run is None else known_run(workspace, run), failures=failures, judge=judge)
    known = {case[KEY]: case for case in gathered.cases}
    merged = [_filled_in(case, known[case[KEY]]) if case[KEY] in known else case for case in kept]
    in_file = {case[KEY] for case in kept}
    cases = [*merged, *(case for key, case in known.items() if key not in in_file)]
    columns = columns or columns_in_file or "ragas"
    if not cases:
        what = "No case that failed has" if failures else "No reviewed case has"
        remedy = "With --judge NAME, those that a judge failed are added too." if failures and not judge else ""
        raise MiyarError(
            f"{what} a question{f' in {quoted(run)}' if run else ''}, so nothing was written. "
            f"{remedy or 'Label some first: run `miyar sample`, and then `miyar serve`.'}"
        )
    golden_file.write(path, cases, columns)
    return GoldenResult(
        path=str(path),
        columns=columns,
        cases=len(cases),
        added=len(cases) - len(kept),
        updated=sum(before != after for before, after in zip(kept, merged, strict=True)),
        unreviewed=sum(case.get("reviewed") is False for case in cases),
        without_reference=sum(not case.get("reference") for case in cases),
        warnings=[*workspace.notices(), *workspace.about_labels(beside_verdicts=False), *_warnings(cases, gathered)],
    )


def _filled_in(kept: Cells, known: Cells) -> Cells:
    filled = kept | {name: cell for name, cell in known.items() if kept.get(name) in (None, "", [])}
    # The passages and their ids come from one source, or they would not match.
    if any(kept.get(name) and kept[name] != known[name] for name in _GOLD):
        filled |= {name: kept.get(name) for name in _GOLD}
    causes = {cause for case in (kept, known) for cause in cast(list[str], case.get("causes") or [])}
    return filled | {"causes": sorted(causes), "reviewed": bool(kept.get("reviewed") or known["reviewed"])}


def _warnings(cases: Sequence[Cells], gathered: GoldenCases) -> Iterator[str]:
    known = {case[KEY]: case for case in gathered.cases}
    found: dict[str, list[str]] = defaultdict(list)
    for case in (each for each in cases if each[KEY] in known):
        name, own = str(case["case"]), known[case[KEY]]
        reference, bad = normalised(str(case["reference"] or "")), gathered.bad_references[str(case[KEY])]
        if bad and reference in {"", *bad}:
            found["A reviewer called the reference wrong, so write a new one"].append(name)
        elif own["reference"] and reference != normalised(str(own["reference"])):
            found["The file's reference answer differs from the project's, and is kept"].append(name)
        if own["reference_context_ids"] not in (None, case["reference_context_ids"]):
            found["The file's gold passages differ from the project's, and are kept"].append(name)
        if case["reference_context_ids"] and not case["reference_contexts"]:
            found["Only the ids of the gold passages are known, since not all were ever retrieved"].append(name)
    for words, names in found.items():
        more = f", and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        yield f"{words}: {', '.join(sorted(names)[:_NAMED])}{more}."
    if gathered.without_text:
        yield f"Left out {counted(gathered.without_text, 'item')} imported without a question."
