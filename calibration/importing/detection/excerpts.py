"""Reads a bounded part of a long text."""

from calibration.importing.detection.alphabets import LATIN, script_of_letter

# How many characters are read.
_GLANCE, _CLOSER_LOOK = 40, 300
_PARTS = 4
# Shares of the letters: less than a trace is a name or a quotation, and a body is what the text is written in.
_TRACE, _BODY = 0.1, 0.3


def _spread(text: str, count: int) -> list[str]:
    """The scripts of the letters among about `count` characters, evenly spaced."""
    return list(filter(None, map(script_of_letter, text[:: len(text) // count + 1])))


def main_script(text: str, expected: str) -> str:
    """The script that the text is written in. Latin names and code turn up in every language, so they count less."""
    letters = _spread(text, _GLANCE)
    if letters.count(expected) > (1 - _BODY if expected == LATIN else _BODY) * len(letters):
        return expected
    if len(letters) >= _GLANCE / 2 and letters.count(letters[0]) == len(letters):
        return letters[0]
    letters = _spread(text, _CLOSER_LOOK)
    shares = {script: letters.count(script) / len(letters) for script in dict.fromkeys(letters) if script != LATIN}
    if not letters or shares.get(expected, 0) >= _TRACE:
        return expected
    if sum(shares.values()) < _TRACE:
        return LATIN
    script = max(shares, key=shares.__getitem__)
    return script if shares[script] >= _BODY else expected


def excerpt_of(text: str, part_length: int) -> str:
    """A bounded amount of the text, from all along it."""
    if len(text) <= _PARTS * part_length:
        return text
    step = (len(text) - part_length) // (_PARTS - 1)
    return " ".join([text[part * step : part * step + part_length] for part in range(_PARTS)])
