"""The bias checks in words, for the terminal and the app alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from calibration.agreement.phrases import JudgeRows, distinct_rows, kappa_text, share_text
from calibration.bias.results import FINDING_WORDS, CheckRow, Checks, FamilyRow, OrderAgreement, PositionRow
from calibration.core.languages import ALL, language_name
from calibration.core.results import Finding
from calibration.core.wording import listed

_UNSETTLED: tuple[Finding, ...] = ("not_checked", "inconclusive")
_FAULTS = {
    "position": "the order of the text sways the verdict",
    "family": "treating its own maker's answers differently",
    "verbosity": "an answer's length sways the verdict",
    "stability": "another verdict when asked again",
}


def _is_averaged_out(row: CheckRow) -> bool:
    return isinstance(row, PositionRow) and row.averaged and row.finding == "bias"


def finding_words(row: CheckRow) -> str:
    if _is_averaged_out(row):
        return "biased in one call, and averaged out"
    return row.finding_words[row.finding] if row.applies else "does not apply"


def rows_of(checks: Checks, judge: JudgeRows) -> dict[str, list[CheckRow]]:
    """The judge's rows of each check."""
    return {name: distinct_rows(list(filter(judge.owns, rows))) for name, rows in checks.items()}


def not_run(checks: Mapping[str, Finding]) -> list[str]:
    """The checks that were not run, and those that could not tell."""
    return [
        f"{listed(names).capitalize()} bias: {FINDING_WORDS[finding]}."
        for finding in _UNSETTLED
        if (names := [name for name in checks if checks[name] == finding])
    ]


def shared_family_warning(*rows: FamilyRow) -> str:
    judges = list(dict.fromkeys(row.judge for row in rows))
    family = f", {rows[0].family}" if rows[0].family else ""
    grade = f"grades answers from its own family{family}" if len(judges) == 1 else "grade answers from their own family"
    return f"{listed(judges)} {grade}. Judges tend to favour answers that their own maker's models wrote."


def about_shared_family(rows: Sequence[FamilyRow]) -> Iterator[str]:
    """And of a named control that could not measure it. `rows` ends with the one for all languages."""
    if rows and (row := rows[-1]).shared:
        yield shared_family_warning(row)
    yield from dict.fromkeys(row.unfit_control for row in rows if row.unfit_control)


def _where(rows: Sequence[CheckRow], among: Sequence[CheckRow]) -> str:
    languages = [language_name(row.language) for row in rows if row.language != ALL]
    return (
        "" if len(rows) == len(among) else f" in {listed(languages)}" if languages else " with its languages together"
    )


def biased(checks: Checks, judges: Sequence[JudgeRows]) -> Iterator[str]:
    """For each check, the judges that it finds against."""
    own = [(judge.title, rows_of(checks, judge)) for judge in judges]
    for name, every_row in checks.items():
        found = [
            title + _where(against, rows[name]) + " (averaged out)" * _is_averaged_out(against[0])
            for title, rows in own
            if (against := [row for row in rows[name] if row.finding == "bias"])
        ]
        if found:
            fault = every_row[0].fault or f"{name.capitalize()} bias"
            meaning = f" ({_FAULTS[name]})" if name in _FAULTS else ""
            yield f"{fault}{meaning} was found for {'; '.join(found)}."


def failed(checks: Checks, judge: JudgeRows) -> dict[str, str]:
    """The checks that find against one judge, each with where. A bias that is averaged out fails nothing."""
    return {
        name: _where(against, rows)
        for name, rows in rows_of(checks, judge).items()
        if (against := [row for row in rows if row.finding == "bias" and not _is_averaged_out(row)])
    }


def overview(checks: Checks, judges: Sequence[JudgeRows]) -> list[str]:
    """One judge's findings in a sentence or, for several judges, the checks that were not run."""
    if not judges:
        return []
    names_by_words: dict[str, list[str]] = defaultdict(list)
    for name in checks:
        rows = [row for judge in judges for row in rows_of(checks, judge)[name] if row.applies]
        for finding in FINDING_WORDS:
            own = [row for row in rows if row.finding == finding]
            if len(judges) > 1 and finding == "not_checked" and own:
                names_by_words["not checked" if len(own) == len(rows) else "only partly checked"].append(name)
            elif len(judges) == 1 and own and (finding == "bias" or own[0].language != ALL):
                names_by_words[finding_words(own[0]) + _where(own, rows)].append(name)
    sentences = [f"{listed(names).capitalize()}: {words}." for words, names in names_by_words.items()]
    return [*sentences, "--checks explains these bias checks."] if sentences else []


def figures(row: CheckRow) -> list[tuple[str, str]]:
    """What stands beside a finding, each with its title."""
    if isinstance(row, PositionRow) and row.one_call and row.both_orders:
        return [
            ("Agreement with people, one call", _of_order(row.one_call)),
            ("Agreement with people, mean of both orders", _of_order(row.both_orders)),
        ]
    if isinstance(row, FamilyRow):
        kinds = {"Kappa with people on answers by": row.by_generator_family, "Kappa with": row.with_other_judges}
        return [
            (f"{title} {name}", f"{kappa_text(each.kappa)} on {each.n:,}")
            for title, by_name in kinds.items()
            for name, each in by_name.items()
        ]
    return []


def _of_order(agreement: OrderAgreement) -> str:
    return f"{share_text(agreement.agreement)}; without ties {share_text(agreement.without_ties)}"
