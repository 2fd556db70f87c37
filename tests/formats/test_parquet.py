import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.core.errors import MiyarError
from calibration.formats.containers import parquet
from tests.formats.damaging import damage
from tests.formats.test_xlsx import ANY_TEXT


def written(rows):
    stream = io.BytesIO()
    parquet.CONTAINER.write(stream, list(dict.fromkeys(column for row in rows for column in row)), rows)
    return stream.getvalue()


def by_arrow(columns, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **options)
    return stream.getvalue()


def read(content):
    return [cells for _, cells in parquet._rows(io.BytesIO(content), "run.parquet")]


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), times), [text])


@given(ANY_TEXT, st.lists(st.tuples(ANY_TEXT | st.none(), st.lists(ANY_TEXT, max_size=3)), min_size=1, max_size=4))
def test_any_text_comes_back(column, cells):
    rows = [{column + "?": text, "contexts": passages} for text, passages in cells]
    assert read(written(rows)) == rows


def test_a_column_is_native_unless_it_is_mixed():
    first = {"contexts": ("a",), "repeat": 1, "threshold": 1, "blind": True, "value": 0.1 + 0.2, "id": 2**70}
    second = {"contexts": (), "threshold": 0.5, "value": "pass", "design": {"drawn": "אקראי"}}
    content = written([first, second])
    kinds = [pa.list_(pa.string()), pa.int64(), pa.float64(), pa.bool_(), *[pa.string()] * 3]
    assert pq.read_schema(io.BytesIO(content)).types == kinds
    one, two = read(content)
    assert (float(one["value"]), two["value"], int(one["id"]), two["repeat"]) == (0.1 + 0.2, "pass", 2**70, None)
    assert json.loads(two["design"]) == second["design"]


def test_no_rows_and_half_an_emoji():
    stream = io.BytesIO()
    parquet.CONTAINER.write(stream, ["item"], [])
    assert read(stream.getvalue()) == []
    with pytest.raises(MiyarError, match="half of an emoji"):
        written([{"a": "\ud83d"}])


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (date(2026, 1, 31), None, "2026-01-31"),
        (datetime(2026, 1, 31, 14, 5, tzinfo=UTC), pa.timestamp("ns", "UTC"), "2026-01-31T14:05:00+00:00"),
        (Decimal("0.80"), None, 0.8),
        (Decimal(10**20 + 1), None, 10**20 + 1),
        (float("nan"), None, None),
        ("שלום".encode(), None, "שלום"),
        (b"\xff\0", pa.binary(2), "\\xff\0"),
        ("a", pa.string_view(), "a"),
        ("a", pa.dictionary(pa.int8(), pa.string()), "a"),
        ('{"a": 1}', pa.json_(), '{"a": 1}'),
        ([1, 2], pa.list_(pa.int8(), 2), [1, 2]),
        ([["a"], None], pa.large_list(pa.list_(pa.large_string())), [["a"], None]),
        ([{"on": date(2026, 1, 31)}], None, [{"on": "2026-01-31"}]),
        ([(1, "a")], pa.map_(pa.int8(), pa.string()), {"1": "a"}),
        (None, pa.null(), None),
    ],
)
def test_cells_are_plain(value, kind, expected):
    assert repr(read(by_arrow({"a": pa.array([value, value], kind)}))) == repr([{"a": expected}] * 2)


def test_only_an_unnamed_index_is_dropped():
    frame = pd.DataFrame({"value": [1, 0, 1]}, index=[7, 3, 9])
    assert read(frame.to_parquet())[0] == {"value": 1}
    assert read(frame.rename_axis("id").to_parquet())[0] == {"value": 1, "id": 7}


@pytest.mark.parametrize(
    "options",
    [
        {"dictionary_pagesize_limit": 20_000, "data_page_size": 10_000},
        {"data_page_version": "2.0", "compression": "zstd"},
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
    ],
)
def test_rows_are_numbered_across_pages_and_groups(options):
    passages = [[f"passage {number}" * 9, "b"] for number in range(5000)]
    content = by_arrow({"contexts": passages}, row_group_size=3000, **options)
    found = [(place.number, cells["contexts"]) for place, cells in parquet._rows(io.BytesIO(content), "run")]
    assert found == list(enumerate(passages, 1))


@pytest.mark.parametrize("column", [repeated("a" * 10**6, 100_000), pa.nulls(70_000_000)], ids=["text", "rows"])
def test_a_tiny_file_that_blows_up_is_refused_before_its_first_row(column):
    content = by_arrow({"a": column}, store_schema=False)
    assert len(content) < 500_000
    with pytest.raises(MiyarError, match="unpacks to over 1,000 MB"):
        next(parquet._rows(io.BytesIO(content), "run.parquet"))


def test_the_categories_of_a_column_count_once(monkeypatch):
    monkeypatch.setattr(parquet, "LARGEST_TABLE", 1_000_000)
    texts = [f"{number:0100}" for number in range(3000)]
    assert len(read(by_arrow({"a": pa.array(texts).dictionary_encode()}))) == 3000


SAMPLE_ROWS = [{"question": "מה?", "contexts": ["a", "b"], "value": 0.5}, {"question": "q", "contexts": [], "value": 1}]
SAMPLE = written(SAMPLE_ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read as Parquet"),
        (b"question,answer\n", "cannot be read as Parquet"),
        (b"PARE" + bytes(50) + b"PARE", "password"),
        (SAMPLE[:-9], "cut off"),
        (by_arrow(pa.table([[1], [2]], ["a", "a"])), "two columns are named 'a'"),
    ],
    ids=["empty", "csv", "encrypted", "cut", "names"],
)
def test_a_foreign_or_broken_file_is_refused(content, message):
    with pytest.raises(MiyarError, match=message):
        read(content)


def test_no_changed_byte_of_the_footer_ends_the_process():
    """pyarrow's own view of a column chunk aborts on some of these."""
    footer = range(len(SAMPLE) - 8 - int.from_bytes(SAMPLE[-8:-4], "little"), SAMPLE.index(b"ARROW:schema"))
    outcomes = [outcome_of(SAMPLE[:at] + bytes([SAMPLE[at] ^ 2]) + SAMPLE[at + 1 :]) for at in footer]
    assert {"run.parquet" if isinstance(outcome, str) else len(outcome) for outcome in outcomes} == {"run.parquet", 2}


def outcome_of(content):
    try:
        return [list(row.values()) for row in read(content)]
    except MiyarError as error:
        return str(error)[:11]


@settings(max_examples=300)
@given(damage(SAMPLE))
def test_damage_gives_an_error_or_the_right_cells(content):
    """The footer has no checksum, so a column's name, and rarely its type, can change unnoticed."""
    assert outcome_of(content) in ([list(row.values()) for row in SAMPLE_ROWS], "run.parquet")
