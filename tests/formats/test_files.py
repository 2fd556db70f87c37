"""Files as people really save them give the clean file's result."""

import json

import pytest

import calibration
from calibration.core.errors import CellError
from calibration.formats import cells, lists
from tests.helpers import label, verdict, write_csv

CLEAN = "item,language,judge,reviewer,value\na,he,j,,0.75\na,he,,r1,pass\nb,he,j,,0.25\nb,he,,r1,fail\nc,he,j,,\n"
VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.", "0,"),
    "tabs": CLEAN.replace(",", "\t"),
    "a title and empty rows": "Judge check, December\n,,,,\n\n" + CLEAN.replace("\nb", "\n,,,,\n\nb"),
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "letter case": CLEAN.upper().replace(",J,", ",j,"),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",he,", ', "he",'),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "percentages": CLEAN.replace("0.75", "75%").replace("0.25", "٢٥٪"),
    "persian digits": CLEAN.replace("0.75", "۰٫۷۵").replace("0.25", "۰/۲۵"),
    "direction marks": CLEAN.replace("pass", "\u200fכן").replace("fail", "خیر\u200e").replace("he", "\u202bhe\u202c"),
    "full stops and wide letters": CLEAN.replace("pass", "Pass.")
    .replace("fail", "ｆａｉｌ")
    .replace("0.75", "０．７５"),
    "ones and zeros": CLEAN.replace("pass", "1").replace("fail", "0.0"),
    "r's missing values": CLEAN.replace("j,,", "j,NA,").replace(",,r1", ",NA,r1").replace("NA,\n", "NA,NA\n"),
    "an index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "two files joined": CLEAN + CLEAN,
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_result(tmp_path, name):
    (tmp_path / "clean.csv").write_bytes(CLEAN.encode())
    (tmp_path / "VARIANT.CSV").write_bytes(VARIANTS[name].encode())
    clean = calibration.report(tmp_path / "clean.csv")
    assert (clean.agreement[0].n, clean.agreement[0].unscored) == (2, 1)
    assert calibration.report(tmp_path / "VARIANT.CSV") == clean


@pytest.mark.parametrize("encoding", ["utf-16", "cp1255"])
def test_another_encoding_is_read_when_named(project, tmp_path, jsonl, encoding):
    rows = [verdict(1, 1), label(1, "supported")]
    path = write_csv(tmp_path / "ratings.csv", rows)
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    with pytest.raises(calibration.MiyarError, match="--encoding"):
        project.import_(path)
    project.import_(path, encoding=encoding)
    assert project.import_(jsonl(rows)).new_items == 0


def test_a_json_list_is_read_like_json_lines(tmp_path, jsonl):
    rows = [verdict(1, 1), label(1, "supported")]
    (tmp_path / "ratings.json").write_text(json.dumps(rows, indent=2))
    assert calibration.report(tmp_path / "ratings.json") == calibration.report(jsonl(rows))


@pytest.mark.parametrize(
    "written",
    [
        "2026-01-31T12:00:00Z",
        "2026-01-31 15:30+03:30",
        "31/01/2026 12:00",
        "Jan 31, 2026 12:00 PM",
        "۲۰۲۶/۰۱/۳۱ ۱۲:۰۰",
        1769860800,
        1769860800000,
        "46053.5",
    ],
)
def test_date_spellings(written):
    assert cells.moment(written) == "2026-01-31T12:00:00.000000+00:00"


@pytest.mark.parametrize("written", ["01/02/2026", "1404/11/11", "12:00", "soon", "7"])
def test_a_doubtful_date_is_refused(written):
    with pytest.raises(CellError, match="2026-01-31"):
        cells.moment(written)


@pytest.mark.parametrize(
    ("written", "passages"),
    [('["a", "b"]', ("a", "b")), ("[]", ()), ("one passage", ("one passage",)), ("[1] cited", ("[1] cited",))],
)
def test_passage_cells(written, passages):
    assert lists.passages(written) == passages
