"""What miyar.toml demands of a run, and which of its languages can fail it."""

from collections.abc import Iterable, Mapping, Sequence

from calibration.core.config import Bounds, Config
from calibration.core.languages import ALL, split_slice
from calibration.gating.results import GateRow, first_of

# A run that is this far under its bound must not pass. Nearer than that, no sample could tell.
MARGIN = 0.05
# Even with no bound set, a system that mostly refuses does not pass on the little that it answers.
_DEFAULTS = {"max_refusals": 0.5, "max_empty": 0.05, "max_missing": 0.05, "min_answers": 20}
# The share of a run that languages which nobody requires may make up together, and block nothing.
STRAY = 0.05


def bounds_in(config: Config, criterion: str, language: str) -> Bounds:
    """The narrowest table that sets a bound gives it. Those of he cover he/en."""
    gate, of_criterion = config.gate, config.gate.criteria.get(criterion)
    tags = (split_slice(language)[0], language)
    tables = [gate, of_criterion, *(each.languages.get(tag) for each in (gate, of_criterion) if each for tag in tags)]
    most = config.policy.max_unscored
    bounds = {**_DEFAULTS, "max_unscored": most, "max_unjudged": most, "blocks": True}
    for table in filter(None, tables):
        bounds |= table.model_dump(include=set(Bounds.model_fields), exclude_none=True)
    return Bounds.model_validate(bounds)


def judge_in(config: Config, criterion: str, language: str, flag: str | None) -> str | None:
    """The judge that is checked here: that of the language's own table, or else of --judge, or of a wider table."""
    gate, of_criterion = config.gate, config.gate.criteria.get(criterion)
    wide, tags = [each for each in (of_criterion, gate) if each], (language, split_slice(language)[0])
    own = (table.judge for each in wide for tag in tags if (table := each.languages.get(tag)))
    return next(filter(None, (*own, flag, *(each.judge for each in wide))), None)


def required_languages(config: Config, criterion: str, of_labelled_set: Iterable[str]) -> list[str]:
    of_criterion = config.gate.criteria.get(criterion)
    named = [*config.policy.languages, *config.gate.languages, *(of_criterion.languages if of_criterion else ())]
    named += (tag for tag in of_labelled_set if (bounds_in(config, criterion, tag).max_missing or 0) < 1)
    return [tag for tag in dict.fromkeys(named) if bounds_in(config, criterion, tag).blocks]


def with_blocks(rows: Sequence[GateRow], required: Mapping[str, Sequence[str]], config: Config) -> list[GateRow]:
    """Marks the rows that fail the run. The versions of one judge share the part of a run that is excused."""
    failing = {
        (row.judge, row.criterion, row.language): row.share
        for row in rows
        if row.ruling != "passed" and bounds_in(config, row.criterion, row.language).blocks
    }
    blocked = set()
    for own in {key[:2] for key in failing}:
        shares = {key[2]: share for key, share in failing.items() if key[:2] == own}
        blocked |= {(*own, tag) for tag in shares.keys() - _excused(required[own[1]], shares)}
    marked: list[GateRow] = []
    for row in rows:
        if row.language == ALL:
            version = (row.judge, row.criterion, row.fingerprint)
            parts = [each for each in marked if (each.judge, each.criterion, each.fingerprint) == version]
            marked.append(row.model_copy(update={"ruling": first_of([e.ruling for e in parts if e.blocks])}))
        else:
            blocks = row.ruling != "passed" and (row.judge, row.criterion, row.language) in blocked
            marked.append(row.model_copy(update={"blocks": blocks}))
    return marked


def _excused(required: Sequence[str], failing: Mapping[str, float]) -> set[str]:
    """Those of the failing languages, given with their shares of the run, that do not block."""
    others = {language: share for language, share in failing.items() if language not in required}
    return set(others) if round(sum(others.values()), 9) <= STRAY else set()
