"""Changes `miyar.toml`, and keeps its comments and order."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from calibration.core.config import CONFIG_FILE, Config, parse_config, read_config
from calibration.core.errors import MiyarError, quoted
from calibration.core.files import replacing

# By the path of keys to each setting. None removes it.
Changes = Mapping[tuple[str, ...], object]


class Edit:
    """The file as it would be after some changes. It is checked at once, and stored only by `save`."""

    def __init__(self, folder: Path, changes: Changes) -> None:
        self._path = folder / CONFIG_FILE
        read_config(self._path)
        document = tomlkit.parse(self._path.read_text(encoding="utf-8-sig"))
        for (*tables, key), value in changes.items():
            table: Any = document
            for depth, name in enumerate(tables, 1):
                table = table.setdefault(name, tomlkit.table(is_super_table=depth < len(tables)))
                if not isinstance(table, dict):
                    raise MiyarError(f"{'.'.join(tables[:depth])} is a single setting, and has no settings under it.")
            if value is None:
                table.pop(key, None)
            else:
                table[key] = inline(value)
        self._text = tomlkit.dumps(document)
        self.config: Config = parse_config(self._text, "That cannot be set")

    def save(self) -> None:
        with replacing(self._path) as stream:
            stream.write(self._text.encode())


def inline(value: object) -> object:
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.inline_table()
    table.update({key: inline(inner) for key, inner in value.items()})
    return table


def key_path(key: str) -> tuple[str, ...]:
    """
    >>> key_path('judges."ragas/faithfulness".threshold')
    ('judges', 'ragas/faithfulness', 'threshold')
    """
    try:
        table: object = tomllib.loads(f"{key} = 0")
    except tomllib.TOMLDecodeError:
        raise MiyarError(
            f"{quoted(key)} is not a key of {CONFIG_FILE}. Join its names with dots, as in policy.kappa, and put a "
            'name that has spaces or other signs in "quotes".'
        ) from None
    path: list[str] = []
    while isinstance(table, dict):
        name, table = next(iter(table.items()))
        path.append(name)
    return tuple(path)


def typed_value(text: str) -> Any:
    """A value as TOML spells it. Anything else is text.

    >>> typed_value("0.7"), typed_value('["he", "ar"]'), typed_value("my-judge")
    (0.7, ['he', 'ar'], 'my-judge')
    """
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
