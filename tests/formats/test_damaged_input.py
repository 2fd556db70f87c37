"""Whatever is done to a file, the result is a clear error or a right reading."""

import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration import MiyarError
from calibration.core.config import Config
from calibration.core.errors import CellError
from calibration.formats import limits, lists
from calibration.formats.containers.json_document import check_size
from calibration.formats.options import Flags
from calibration.formats.sources import read_ratings
from calibration.formats.tools.deepeval import _read_log
from calibration.project import preview
from tests.helpers import EXPORTS

DOCUMENTS = [
    "deepeval-4.3.1_results-folder_strict-mode_and_no-threshold.json",
    "deepeval-4.3.1_evaluate-result_model_dump_json.json",
    "promptfoo-0.126.0_eval-o.json",
    "inspect-ai-0.3.298_log.json",
    "ragas-0.4.3_evaluate_to_json_default-columns.json",
    "ragas-0.4.3_evaluate_to_json_records.json",
]
OTHERS = [
    "inspect-ai-0.3.298_log.eval",
    "promptfoo-0.126.0_eval-o.jsonl",
    "ragas-0.1.21_evaluate_to_csv_numpy-repr.csv",
    "ragas-0.4.3_experiment_local-csv_metricresult-repr.csv",
]
ODD_VALUES = [None, "", "x", -1, 1e308, 10**30, True, [], {}, [None], [[1]], {"a": {}}, ["a", "b"]]
texts = st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from("'\"\\,[] \n\u200c")))


def upload(name, content):
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def ratings_of(name, content):
    ratings, _ = read_ratings([upload(name, content)], Flags.checked(), Config())
    return [(each.content, each.rater, each.value.number, each.error) for each in ratings]


@given(st.lists(texts, max_size=5))
def test_any_passages_come_back_from_each_way_of_printing_a_list(passages):
    array = np.array(passages, dtype=object)
    for written in (json.dumps(passages), repr(passages), str(array), repr(array)):
        assert lists.passages(written) == tuple(passages)


@given(st.lists(texts, min_size=1, max_size=3), st.data())
def test_a_list_that_is_cut_short_is_never_read_as_whole(passages, data):
    written = repr(passages)
    with pytest.raises(CellError):
        lists.passages(written[: data.draw(st.integers(2, len(written) - 1))])


@pytest.mark.parametrize(
    "cell", ["['a', __import__('os').getcwd()]", "['a' * 10**9]", "['a', f'{1}']", "['a', ..., 'z']"]
)
def test_a_cell_is_never_run(cell):
    with pytest.raises(CellError, match="plain strings"):
        lists.passages(cell)


@given(st.lists(st.tuples(texts, st.sampled_from(["yes", "no", "idk"])), min_size=1, max_size=4), st.data())
def test_a_log_gives_its_own_verdicts_or_none(judged, data):
    claims = ",\n    ".join(f'"{claim}"' for claim, _ in judged)
    verdicts = [verdict for _, verdict in judged]
    log = f"Claims:\n[\n    {claims}\n] \n \nVerdicts:\n{json.dumps([{'verdict': each} for each in verdicts])}"
    assert _read_log(log).doubted_claims == tuple(claim for claim, verdict in judged if verdict != "yes")
    assert _read_log(log[: data.draw(st.integers(0, len(log)))]).verdicts in (None, verdicts)


@pytest.mark.parametrize("name", DOCUMENTS + OTHERS)
@given(data=st.data())
def test_a_file_that_is_cut_off(name, data):
    content = (EXPORTS / name).read_bytes()
    with suppress(MiyarError):
        found, whole = ratings_of(name, content[: data.draw(st.integers(0, len(content)))]), ratings_of(name, content)
        # Nothing can show that CSV was cut between rows, or inside its very last cell.
        sure = max(len(found) - 1, 0) if name.endswith(".csv") else len(found)
        assert found[:sure] == whole[:sure]


@pytest.mark.parametrize("name", DOCUMENTS + OTHERS)
@settings(max_examples=25)
@given(data=st.data())
def test_a_file_with_changed_bytes(name, data):
    content = (EXPORTS / name).read_bytes()
    start = data.draw(st.integers(0, len(content)))
    changed = content[:start] + data.draw(st.binary(max_size=3)) + content[start + data.draw(st.integers(0, 3)) :]
    with suppress(MiyarError):
        found, whole = ratings_of(name, changed), ratings_of(name, content)
        # One case may differ, or else a header has changed for all.
        assert len({each[0] for each in found}) <= 9
        assert found == whole or not name.endswith(".eval")


def places(node, path=()):
    yield path
    inside = node.items() if isinstance(node, dict) else enumerate(node[:2]) if isinstance(node, list) else ()
    for key, each in inside:
        if key not in ("events", "events_data", "reductions", "tokenUsage", "tokensUsed"):
            yield from places(each, (*path, key))


@pytest.mark.parametrize("name", DOCUMENTS)
@given(data=st.data())
def test_a_document_with_any_value_of_another_kind(name, data):
    document = json.loads((EXPORTS / name).read_bytes())
    *path, last = data.draw(st.sampled_from(list(places(document))[1:]))
    node = document
    for key in path:
        node = node[key]
    node[last] = data.draw(st.sampled_from(ODD_VALUES))
    with suppress(MiyarError):
        result = preview(upload(name, json.dumps(document).encode()), run=None, on_progress=lambda *_: None)
        # A DeepEval case whose `context` no longer equals its `retrieval_context` is two items.
        assert 1 <= result.items <= 9
        assert json.loads(result.to_json())["verdicts"] == result.verdicts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("line.jsonl", lambda: b'{"question": "' + b"a" * limits.LONGEST_RECORD + b'"}'),
        ("line.csv", lambda: b"question\n" + b"a" * (limits.LONGEST_RECORD + 1)),
        ("row.csv", lambda: b"question\n" + (b'"' + b"a" * 999 + b'\n",') * (limits.LONGEST_RECORD // 1000)),
        ("columns.csv", lambda: b"question" + b"," * limits.MOST_COLUMNS + b"\nq\n"),
        ("values.json", lambda: b"[" + b"[]," * (limits.MOST_BRACKETS) + b"[]]"),
    ],
)
def test_input_past_a_limit_is_refused(name, content):
    with pytest.raises(MiyarError, match=f"{name}.* over the limit"):
        ratings_of(name, content())


def test_a_document_past_the_limit_is_refused_before_it_is_all_read():
    endless = iter(lambda: b" " * 10_000_000, None)
    with pytest.raises(MiyarError, match="250 MB"):
        check_size(endless, "results.json")
