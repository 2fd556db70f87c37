"""The criteria that need no declaring. Each is a TOML file of its name, and is found by being in this folder."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from calibration.core.criteria import Criterion


class BuiltIn(NamedTuple):
    """A built-in criterion, with a chat judge's `prompts` by language, and the review form's `translations`."""

    criterion: Criterion
    prompts: dict[str, str]
    translations: dict[str, dict[str, str]]


def read_built_ins() -> dict[str, BuiltIn]:
    return {path.stem: _read(path) for folder in __path__ for path in sorted(Path(folder).glob("*.toml"))}


def _read(path: Path) -> BuiltIn:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    prompts, translations = table.pop("prompts", {}), table.pop("translations", {})
    # A misspelt `shows` would match labels on other text, in silence.
    if unknown := table.keys() - Criterion.model_fields.keys():
        raise ValueError(f"{path}: {min(unknown)} is no field of a criterion")
    return BuiltIn(Criterion(name=path.stem, **table), prompts, translations)


BUILT_INS = read_built_ins()
BUILT_IN_CRITERIA = {name: each.criterion for name, each in BUILT_INS.items()}
