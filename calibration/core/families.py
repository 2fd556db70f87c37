"""Families of models. The user declares them: a deployment, an alias or a fine-tune can have any name."""

import re
from functools import lru_cache

from calibration.core.names import key_of

# A maker's name, and the names of its models.
_SPELLINGS = {
    "gpt": r"gpt|open[-_ ]?ai|chatgpt|o[134]",
    "claude": r"claude|anthropic",
    "gemini": r"gemini|gemma|google|palm",
    "llama": r"(?:code)?llama|meta",
    "mistral": r"mistral|mixtral|mistralai",
    "qwen": r"qwen|alibaba",
    "command": r"command|cohere|aya",
    "deepseek": r"deep[-_ ]?seek",
    "grok": r"grok|xai",
    "phi": r"phi",
}
_UNKNOWN = ("unknown", "other", "none", "n/a", "?")


@lru_cache(maxsize=256)
def family_key(declared: str | None) -> str:
    """One spelling of a declared family, or "" where it is unknown.

    `OpenAI` and `gpt-4` are not two families, nor are `claude` and `claude-sonnet`: a judge would pass for a stranger.
    """
    key = key_of(declared or "")
    return "" if key in _UNKNOWN else suggested_family(key) or key


def suggested_family(model: str) -> str | None:
    """The last that a name mentions, since a provider stands before its model."""
    found = [
        (match.start(), name)
        for name, spellings in _SPELLINGS.items()
        for match in re.finditer(rf"(?<![a-z])(?:{spellings})(?![a-z])", model.lower())
    ]
    return max(found)[1] if found else None
