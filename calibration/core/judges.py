"""What makes a judge the same judge."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from calibration.core.errors import MiyarError, quoted
from calibration.core.identity import digest
from calibration.core.names import key_of, visible

_SECRET = re.compile(
    r".*(apikey|secret|password|credential|authorization).*"
    r"|.*((access|auth|api|bearer|hf|session|refresh|ad)token|(access|private|subscription)key(id)?|headers)"
)
# These say how a judge is reached or read, not what it answers.
_OUTSIDE_FINGERPRINT = re.compile(
    r".*(baseurl|apibase|apiurl|endpoint(url)?)|key|token|auth|env|url|host|threshold|family"
)


@lru_cache(maxsize=1024)
def _fingerprint(model: str | None, config: str) -> str:
    return digest("judge/1", model, json.loads(config))[:16]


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
        return _fingerprint(self.model, self.config)

    @property
    def exact_name(self) -> str:
        return exact_name(self.name, self.fingerprint)

    @property
    def is_panel(self) -> bool:
        settings = self.settings
        members = settings.get("members") if settings.get("kind") == "panel" else None
        return isinstance(members, list) and all(isinstance(each, dict) and "fingerprint" in each for each in members)

    @property
    def members(self) -> list[tuple[str, str]]:
        """The name and fingerprint of each judge that a panel is made of. Any other judge has none."""
        listed = json.loads(self.config)["members"] if self.is_panel else []
        return [(each.get("judge"), each["fingerprint"]) for each in listed]

    def is_called(self, wanted: str) -> bool:
        """Whether `wanted` names this judge. `NAME` fits every judge of that name, and `NAME@fingerprint` one."""
        return _is_called(self.name, self.fingerprint, wanted)

    def is_selected_by(self, wanted: str) -> bool:
        return is_selected(self.name, self.fingerprint, wanted)

    def changes_from(self, earlier: "Judge") -> list[str]:
        """What differs, in words. Long values, such as prompts, are only named."""
        before, after = ({"model": each.model} | each.settings for each in (earlier, self))
        changes = []
        for key in dict.fromkeys([*before, *after]):
            if before.get(key) != after.get(key):
                old, new = ("unknown" if each.get(key) is None else str(each[key]) for each in (before, after))
                changes.append(key if max(len(old), len(new)) > 40 else f"{key} ({old} to {new})")
        return changes


def _is_called(name: str, fingerprint: str, wanted: str) -> bool:
    before, _, start = wanted.rpartition("@")
    own = judge_key(name)
    return judge_key(wanted) == own or (judge_key(before) == own and len(start) >= 4 and fingerprint.startswith(start))


def is_selected(name: str, fingerprint: str, wanted: str) -> bool:
    """Whether `wanted` selects this judge: by name, by fingerprint, or as the `NAME` of `NAME/metric`."""
    return _is_called(name, fingerprint, wanted) or name.startswith(wanted + "/")


def judge_key(name: str) -> str:
    """A judge's name in one spelling, so `deepeval/Answer Relevancy` can be typed `deepeval/answer_relevancy`."""
    own, slash, metric = name.partition("/")
    return own + slash + key_of(metric)


def exact_name(name: str, fingerprint: str) -> str:
    return f"{name}@{fingerprint[:8]}"


def new_judge_name(typed: str) -> str:
    """The name for a judge that miyar makes. It may become the name of a file."""
    if not re.fullmatch(r"\w[\w.-]{0,79}", name := visible(typed)):
        raise MiyarError(f"{quoted(typed)} cannot name a judge. Use letters, digits, '-' and '_', as in panel-1.")
    return name


def _letters(key: str) -> str:
    return re.sub("[-_ ]", "", key.lower())


def is_secret(key: str) -> bool:
    return _SECRET.fullmatch(_letters(key)) is not None


def without_secrets(name: str) -> str:
    """A model's name, which in some tools is an address, less any sign-in and query in it."""
    return re.sub(r"(?<=://)[^/@]*@|\?.*", "", name) if "://" in name else name


def canonical_config(config: Mapping[str, object]) -> str:
    """A judge's settings as canonical JSON, less keys, addresses, threshold and family."""
    return json.dumps(_inside_fingerprint(config), ensure_ascii=False, sort_keys=True)


def _inside_fingerprint(value: object) -> object:
    if isinstance(value, Mapping):
        return {
            key: _inside_fingerprint(inner)
            for key, inner in value.items()
            if inner is not None and not is_secret(key) and not _OUTSIDE_FINGERPRINT.fullmatch(_letters(key))
        }
    if isinstance(value, list):
        return [_inside_fingerprint(inner) for inner in value]
    # A temperature of 0 and one of 0.0 are one setting.
    return int(value) if isinstance(value, float) and value.is_integer() else value
