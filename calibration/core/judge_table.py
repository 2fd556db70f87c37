"""A `[judges.NAME]` table of `miyar.toml`."""

import json
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from calibration.core.config_values import Key, Name, Number, ScaleText, Switch, Table
from calibration.core.judges import is_secret
from calibration.core.languages import language_tag

PROMPT_LANGUAGES = ("en", "he", "ar", "fa")
# As a prompt's language: that of each item.
OF_ITEM = "item"
# Where a judge's calls go, and with which secrets. These are only ever copied together.
CONNECTION = ("base_url", "api_key_env", "headers_env", "proxy_env")
_SET_BY_MIYAR = ("model", "messages", "response_format", "stream", "n")
_HEADERS_SET_BY_MIYAR = ("host", "content-type", "content-length", "transfer-encoding", "connection")


# miyar.toml is kept in git and copied into the database, so these checks refuse a key, and never quote their input.
def _address(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or re.search(r"[\s\x00-\x1f\x7f]", text):
        raise ValueError("it must be an address such as http://127.0.0.1:8080/v1")
    # A key can go by any name in a query, so only the one that is known to be harmless is let in.
    if "@" in parts.netloc or "#" in text or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
        raise ValueError(
            "it cannot hold a password, or any query but ?api-version=. A key belongs in the variable that api_key_env "
            "or headers_env names"
        )
    path = text.partition("?")[0].rstrip("/").removesuffix("/chat/completions")
    return f"{path}?{parts.query}" if parts.query else path


def _variable(text: str) -> str:
    if not re.fullmatch("[A-Z_][A-Z0-9_]*", text):
        raise ValueError("it must be the name of an environment variable, in capitals, and never the key itself")
    return text


def _header_variables(given: object) -> object:
    if not isinstance(given, dict) or not all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name) for name in given):
        raise ValueError('it must name a variable for each header, as in { api-key = "AZURE_KEY" }')
    for name, variable in given.items():
        if name.lower() in _HEADERS_SET_BY_MIYAR:
            raise ValueError(f"miyar sets the header {name} itself")
        _variable(variable if isinstance(variable, str) else "")
    return given


def _proxy_variable(text: str) -> str:
    if not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", text):
        raise ValueError("it must be the name of an environment variable, such as HTTPS_PROXY, and not the address")
    return text


def _parameters(given: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := [name for name in _SET_BY_MIYAR if name in given]:
        raise ValueError(f"miyar sets {taken[0]} itself")
    names = re.findall(r'"([\w-]+)":', json.dumps(given, allow_nan=False))
    if any(is_secret(name) or name.lower() in ("key", "token", "auth") for name in names):
        raise ValueError("a key belongs in the variable that api_key_env names")
    return given


def _prompt_language(text: str) -> str:
    if text != OF_ITEM and (text := language_tag(text)) not in PROMPT_LANGUAGES:
        raise ValueError(f"it must be one of: {', '.join(PROMPT_LANGUAGES)}, {OF_ITEM}")
    return text


class Price(Table):
    """The price of a million tokens, in any one currency."""

    input: Annotated[Number, Field(ge=0)]
    output: Annotated[Number, Field(ge=0)]

    def of(self, input_tokens: int | None, output_tokens: int | None) -> float | None:
        if input_tokens is None or output_tokens is None:
            return None if self.input or self.output else 0.0
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class JudgeTable(Table):
    """What the user declares of a judge: how its scores are read and, if miyar runs it, how it is called."""

    criterion: Key | None = None
    model: Name | None = None
    family: Name | None = None
    scale: ScaleText | None = None
    threshold: Number | None = None
    lower_is_better: Switch | None = None
    # The judge of another family that its self-preference is measured against.
    control: Name | None = None
    # Daily use takes the mean of both orders, or of this many calls.
    both_orders: Switch = False
    mean_of: Annotated[int, Field(strict=True, ge=1, le=20)] = 1

    # The rest is for a judge that `miyar judge` runs.
    kind: Literal["chat", "nli"] = "chat"
    base_url: Annotated[Name, AfterValidator(_address)] | None = None
    api_key_env: Annotated[Name, AfterValidator(_variable)] | None = None
    # For each header, the variable that holds its value.
    headers_env: Annotated[dict[str, str], BeforeValidator(_header_variables)] | None = None
    proxy_env: Annotated[Name, AfterValidator(_proxy_variable)] | None = None
    # A template, or the name of its file.
    prompt: Name | None = None
    prompt_language: Annotated[Name, AfterValidator(_prompt_language)] = "en"
    output: Literal["json_schema", "json_object", "text"] = "json_schema"
    # Sent as they stand. Providers differ in which they take, and dropping one would change the judge.
    parameters: Annotated[dict[str, JsonValue], AfterValidator(_parameters)] = {"temperature": 0, "max_tokens": 2048}
    timeout: Annotated[Number, Field(gt=0, le=3600)] = 120
    price: Price | None = None

    @property
    def averaging(self) -> dict[str, object]:
        """What the fingerprint holds of how daily use averages calls."""
        return self.model_dump(include={"both_orders", "mean_of"}, exclude_defaults=True)

    @property
    def header_variables(self) -> list[str]:
        """The environment variables whose values are sent to the endpoint."""
        return [each for each in (self.api_key_env, *(self.headers_env or {}).values()) if each]

    @property
    def deployment(self) -> str | None:
        """The deployment in an address of Azure's. It chooses the model, whatever `model` says."""
        found = re.search(r"/deployments/([^/?]+)\?", self.base_url or "")
        return found[1] if found else None

    @property
    def known_family(self) -> str | None:
        return self.family or ("nli" if self.kind == "nli" else None)

    @property
    def can_run(self) -> bool:
        """Whether `miyar judge` can make this judge's verdicts."""
        return self.model is not None and (self.kind == "nli" or self.base_url is not None)
