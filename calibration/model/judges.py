"""What makes a judge the same judge."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from calibration.model.identity import digest

# These say how a judge is reached or read, not what it answers. They are never stored: some are secret.
_OUTSIDE_FINGERPRINT = re.compile(
    r"(.*_)?(api_?key(_env)?|key|secret|password|token|authorization|headers|url|endpoint|api_base)"
    r"|threshold|family"
)


@dataclass(frozen=True, slots=True)
class Judge:
    """A name, and all that changes the output. `model` is None where it is unknown."""

    name: str
    model: str | None = None
    config: str = "{}"

    @property
    def settings(self) -> dict[str, object]:
        return dict(json.loads(self.config))

    @property
    def fingerprint(self) -> str:
        return digest("judge/1", self.model, self.settings)[:16]


def canonical_config(config: Mapping[str, object]) -> str:
    """A judge's settings as canonical JSON, less keys, addresses, threshold and family."""
    return json.dumps(_inside_fingerprint(config), ensure_ascii=False, sort_keys=True)


def _inside_fingerprint(value: object) -> object:
    if isinstance(value, Mapping):
        return {
            key: _inside_fingerprint(inner)
            for key, inner in value.items()
            if inner is not None and not _OUTSIDE_FINGERPRINT.fullmatch(key.lower().replace("-", "_"))
        }
    if isinstance(value, list):
        return [_inside_fingerprint(inner) for inner in value]
    # A temperature of 0 and one of 0.0 are one setting.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def selects(wanted: str, name: str) -> bool:
    """`NAME` selects all of a judge's metrics, and `NAME/metric` one."""
    return name == wanted or name.startswith(wanted + "/")
