"""The limits on JSON, at their edges."""

import json

import pytest

from calibration.core.errors import CellError
from calibration.formats.json_text import parse_json
from calibration.formats.limits import DEEPEST_NESTING


@pytest.mark.parametrize(("opening", "closing"), [("[0, ", "]"), ('{"a": [], "b": ', "}")])
def test_nesting_is_allowed_up_to_the_limit(opening, closing):
    deepest = opening * (DEEPEST_NESTING - 1) + "[]" + closing * (DEEPEST_NESTING - 1)
    assert parse_json(deepest) == json.loads(deepest)
    with pytest.raises(CellError, match="nested too deeply"):
        parse_json(opening + deepest + closing)


def test_half_an_emoji_is_found_after_other_escapes():
    assert parse_json(r'["a\n", "\ud83d\ude00"]') == ["a\n", "😀"]
    with pytest.raises(CellError, match="half of an emoji"):
        parse_json(r'["a\n", "\ud83d"]')
