"""An error names the file, the row, the cause and the remedy. It exits 1 and stores nothing."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import EXPORTS, item, label, verdict, write_jsonl

HEADER = "item,language,judge,reviewer,value\n"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def export(name):
    return (EXPORTS / name).read_bytes()


BAD_FILES = {
    "no-value.csv": ("item,judge,points\na,j,1\n", "row 2", "no value column", "--judge-column"),
    "no-item.csv": ("judge,value\nj,1\n", "row 2", "no question, answer or item column", "Add"),
    "no-header.csv": ("a,he,j,,1\n", "is a header", "It starts 'a,he", "Name the columns"),
    "no-id.csv": (HEADER + "a,he,j,,1\n,he,j,,1\n", "row 3", "no text and no id", "Fill in"),
    "no-rater.csv": (HEADER + "a,he,,,1\n", "row 2", "does not say who gave it", "--judge NAME"),
    "two-raters.csv": (HEADER + "a,he,j,r1,1\n", "row 2", "both a judge and a reviewer", "row of its own"),
    "unknown-value.csv": (HEADER + "a,he,j,,1\n\na,he,,r1,maybe\n", "row 4", "'maybe'", "pass, fail"),
    "a-ratio.jsonl": (lines(label(1, 0.5)), "line 1", "'0.5'", "supported, unsupported"),
    "off-scale.csv": (HEADER + "a,he,j,,4\nb,he,j,,5\nc,he,j,,1\n", "row 2", "outside the scale 0..1", "--scale"),
    "unknown-words.csv": (HEADER + "a,he,j,,good\nb,he,j,,bad\n", "row 2", "'good'", "pass, fail"),
    "language.csv": (HEADER + "a,xx,j,,1\n", "row 2", "'xx' is not a language", "he, ar, fa"),
    "two-languages.csv": (HEADER + "a,Hebrew and Arabic,j,,1\n", "row 2", "not a language", "one tag"),
    "whose-failure.jsonl": (
        lines(verdict(1, 1, judge_model="a"), verdict(2, 1, judge_model="b"), verdict(3, None)),
        *("line 3", "any of 2 judges", "judge_model"),
    ),
    "shared-id.csv": (HEADER + "a,he,j,,1\na,fa,j,,1\n", "row 3", "row 2", "id of its own"),
    "extra-cell.csv": (HEADER + "a,he,j,,0,5\n", "row 2", "6 cells", "quotes"),
    "open-quote.csv": (HEADER + 'a,he,j,,1\nb,he,j,,"1\n', "row 3", "broken", "Save it again"),
    "twin-columns.csv": ("item,judge,value,Value\na,j,1,0\n", "row 1", "two columns", "Rename"),
    "python-list.csv": ("question,contexts\nq,['a' + 'b']\n", "row 2", "contexts", '["one", "two"]'),
    "foreign-item.csv": (HEADER + f"mi_{'0' * 24},he,,r1,pass\n", "row 2", "not in this project", "Import into"),
    "broken.jsonl": (lines(verdict(1, 1)) + '{"question": "cut', "line 2", "JSON is broken", "Mend it"),
    "not-an-object.jsonl": (lines(verdict(1, 1), 7), "line 2", "not a JSON object", "Write each"),
    "deep.jsonl": ('{"a":' + "[" * 100_000, "line 1", "nested too deeply", "Simplify"),
    "half-emoji.jsonl": (lines(verdict(1, 1, answer="\ud83d")), "line 1", "half of an emoji", "Remove"),
    "object-passage.jsonl": (lines(item(1, contexts=[{"url": "a"}])), "line 1", "contexts", "one string"),
    "object-rater.jsonl": (lines(verdict(1, 1, judge={"name": "j"})), "line 1", "judge", "one string"),
    "pair.jsonl": (lines(verdict(1, 1, answer_b="b")), "line 1", "two answers", "preference"),
    "half-pair.jsonl": (lines(verdict(1, "a", criterion="preference")), "line 1", "two answers", "answer_b"),
    "empty.jsonl": ("", "no rows", "Give a file"),
    "empty.csv": ("\n\n", "no rows", "Give a file"),
    "header-only.csv": (HEADER, "no rows", "Give a file"),
    "results.yaml": ("a: 1", ".csv", "Save it as"),
    "cut-off.csv": (HEADER + "a,he,j,,1\nb,he,j", "row 3", "cut off", "Save it again"),
    "cut-off.json": (export("deepeval-3.9.9_results-folder.json")[:9000], "JSON is broken", "cut off"),
    "cut-off.eval": (export("inspect-ai-0.3.298_log.eval")[:9000], "cut off"),
    "cut-off.xlsx": (export("ragas-0.4.3_evaluate_to_excel.xlsx")[:4000], "cut off"),
    "cut-off.parquet": (export("ragas-0.4.3_evaluate_to_parquet.parquet")[:4000], "cut off"),
    "workbook.csv": (export("ragas-0.4.3_evaluate_to_excel.xlsx"), "is a workbook", ".xlsx"),
    "workbook.eval": (export("ragas-0.4.3_evaluate_to_excel.xlsx"), "not an Inspect log"),
    "parquet.json": (export("ragas-0.4.3_evaluate_to_parquet.parquet"), "or .parquet"),
    "json.csv": (export("promptfoo-0.126.0_eval-o.jsonl"), "not CSV", ".jsonl"),
    "csv.json": (HEADER + "a,he,j,,1\n", "not JSON", ".csv"),
    "csv.xlsx": (HEADER + "a,he,j,,1\n", ".csv"),
    "half-letter.csv": ((HEADER + "א").encode()[:-1], "cut off"),
    "cp1255.csv": ((HEADER + "א,he,j,,1\n").encode("cp1255"), "not UTF-8", "--encoding"),
    "averages.json": ('{"faithfulness": 0.8, "answer_relevancy": 0.9}', "only averages", "to_pandas()"),
    "averages.csv": ("metric,mean\nfaithfulness,0.8\n", "only averages"),
    "long-averages.csv": ("metric,score\nfaithfulness,0.8\n", "only averages"),
    "link.json": ('{"testRunLink": "https://app.example/run/1"}', "only a link", "DEEPEVAL_RESULTS_FOLDER"),
    "run-averages.json": ('{"testCases": [], "metricsScores": [{"metric": "Faithfulness"}]}', "averages"),
    "shared.json": ('{"evalId": "e", "shareableUrl": "https://app.example/e"}', "only a link", "--output"),
    "promptfoo.csv": ("query,[echo] {{answer}}\nq,[PASS] a\n", "--output results.json"),
    "no-samples.json": ('{"eval": {"task": "t"}, "results": {}}', "only averages", "--no-log-samples"),
    "odd-score.json": (
        '{"testCases": [{"input": "q", "metricsData": [{"name": "F", "score": []}]}]}',
        *("test case 1", "metricsData.0.score", "the form that DeepEval writes"),
    ),
    "two-values.csv": ("item,judge,score,grade\na,j,1,0\n", "score and grade", "--map score=value"),
    "which-criterion.csv": (
        "question,answer,faithfulness,answer_relevancy,human\nq,a,1,0.5,pass\n",
        *("row 2", "answer_relevance and faithfulness", "--criterion"),
    ),
    "101-deep.jsonl": ('{"item": "a", "x":' + "[" * 100 + "]" * 100 + "}", "line 1", "100 levels"),
}


def dump():
    with closing(sqlite3.connect("miyar.db")) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_explained_and_nothing_is_stored(miyar, name):
    content, *expected = BAD_FILES[name]
    miyar("init")
    before = dump()
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    good = write_jsonl(Path("good.jsonl"), [verdict(9, 1, judge="another")])
    for command in ("import", "report"):
        result = miyar(command, good, name, "--json", exits=1)
        assert result.stdout == ""
        assert [words for words in (name, *expected) if words not in result.stderr] == []
    assert dump() == before


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("[policy\n", "line 1"),
        ("[policy]\nkapa = 0.7", "policy.kapa is not a setting. Remove it, or use one of: measure, kappa,"),
        ("[policy]\nkappa = 60", "policy.kappa is 60, and should be less than 1"),
        ("[policy]\nkappa = nan", "policy.kappa"),
        ('[judges.j]\nscale = "5"', "as in 1..5"),
        ('[judges.j]\nthreshold = "high"', "judges.j.threshold"),
        ('[criteria.tone]\nvalues = ["a", "b"]', "[criteria.tone]: values must list"),
        ('[criteria.tone]\nkind = "ordinal"', 'scale = "1..5"'),
        ('[criteria.faithfulness]\nrule = "lax"', "supported, not_contradicted"),
        ('[criteria.faithfulness]\nshows = ["answer"]', "a built-in criterion takes only"),
        ("[causes.late]\n", "causes.late.stage"),
    ],
)
def test_bad_settings_are_explained(miyar, settings, expected):
    Path("miyar.toml").write_text(settings)
    message = miyar("status", exits=1).stderr
    assert "miyar.toml" in message
    assert expected in message
    assert not Path("miyar.db").exists()


@pytest.mark.parametrize("command", ["status", "report", "sample", "serve", "import x.csv", "export --out x.csv"])
def test_a_folder_that_is_no_project(miyar, command):
    assert "miyar init" in miyar(*command.split(), exits=1).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("import missing.csv", "missing.csv cannot be read"),
        ("import .", "cannot be read"),
        ("import good.jsonl --scale 5", "as in 1..5"),
        ("import good.jsonl --pass-at 4", "--scale"),
        ("import good.jsonl --encoding klingon", "--encoding 'klingon'"),
        ("import good.jsonl --judge-column Score", "no column 'score'"),
        ("sample --fraction 20", "as in --fraction 0.2"),
        ("sample --quota topic", "COLUMN=VALUE:COUNT"),
        ("sample --quota topic=billing:5", "Use one of: cross_language"),
        ("sample --language he", "--more N or --next"),
        ("sample --more 5 --language fa", "Choose one of: he"),
        ("report --by topic", "Slice by one of"),
        ("compare j j", "the same judge"),
        ("compare j other", "Choose one of: j"),
        ("decide --judge j", "--model"),
        ("sample --judge other", "Choose one of: j"),
        ("report --criterion tone", "Choose one of: faithfulness"),
        ("report --language fa", "Choose one of: he"),
        ("export --out out.ods", ".csv, .xlsx, .jsonl and .parquet"),
        ("import good.jsonl --map a=b", "HEADER=COLUMN"),
        ("withdraw 7", "no import 7"),
        ("export --out missing/out.csv", "cannot be written"),
        ("demo . --no-serve", "a project of your own"),
    ],
)
def test_bad_flags_are_explained(miyar, command, expected):
    miyar("init")
    miyar("import", write_jsonl(Path("good.jsonl"), [verdict(1, 1)]))
    before = dump()
    assert expected in miyar(*command.split(), exits=1).stderr
    assert dump() == before
