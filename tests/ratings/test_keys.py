from hypothesis import given
from hypothesis import strategies as st

from calibration.ratings.keys import KeyIndex, is_repeated

keys = st.lists(st.integers(0, 9), max_size=12)


@given(keys, keys)
def test_rows_are_found_as_a_loop_finds_them(stored, wanted):
    index = KeyIndex(stored)
    pairs = [(place, row) for place, key in enumerate(wanted) for row, own in enumerate(stored) if own == key]
    assert list(zip(*index.matches(wanted), strict=True)) == pairs
    assert index.among(wanted).tolist() == [key in wanted for key in stored]
    found = [stored[row] if row >= 0 else None for row in index.rows_of(wanted)]
    assert found == [key if key in stored else None for key in wanted]
    assert is_repeated(stored).tolist() == [stored.count(key) > 1 for key in stored]
