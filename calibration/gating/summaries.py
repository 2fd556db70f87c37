"""The gate's result as Markdown for a pull request, and as JUnit XML. Neither holds an item's text."""

import re
from pathlib import Path
from xml.etree import ElementTree

from calibration.agreement.phrases import distinct_rows
from calibration.core.files import Output, write_outputs
from calibration.core.languages import ALL, language_name
from calibration.core.markdown import code, table, text
from calibration.gating import phrases
from calibration.gating.results import GateResult

_MARKDOWN_START, _XML_START = (
    "<!-- miyar gate -->",
    "<?xml version='1.0' encoding='utf-8'?>\n<testsuites name=\"miyar\"",
)
_FLIPS_SHOWN = 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_summaries(result: GateResult, markdown: Path | None, junit: Path | None) -> None:
    write_outputs(
        Output("--markdown", markdown, (".md", ".markdown"), _MARKDOWN_START, lambda: as_markdown(result)),
        Output("--junit", junit, (".xml",), _XML_START, lambda: as_junit(result)),
    )


def as_markdown(result: GateResult) -> str:
    blocks = [_MARKDOWN_START, f"## {phrases.headline(result)}", *map(text, phrases.reasons_of_no_row(result))]
    for title, rows in phrases.by_judge(result):
        figures = [[language_name(row.language), *phrases.cells(row)] for row in distinct_rows(rows)]
        remarks = [f"- **{text(where)}:** {text(said)}" for where, said in phrases.remarks_by_language(rows)]
        blocks += [f"### {text(title)}", table(["Language", *phrases.HEADERS], figures), "\n".join(remarks)]
    if flipped := result.flipped[:_FLIPS_SHOWN]:
        flips = [[each.case, language_name(each.language), phrases.flip(each)] for each in flipped]
        blocks += [
            f"### {len(flipped)} of the {len(result.flipped):,} cases that flipped",
            table(["Case", "Language", "Change"], flips),
        ]
    blocks += [
        "\n".join(f"- Note: {text(each)}" for each in result.warnings),
        _next_line(result.next) if result.next else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_junit(result: GateResult) -> str:
    """A test for each judge and language, and one for the run as a whole. A row that blocks nothing is skipped."""
    root = ElementTree.Element("testsuites", name="miyar")
    suite = ElementTree.SubElement(root, "testsuite", name="miyar gate")
    whole = ElementTree.SubElement(suite, "testcase", classname="run", name="is whole")
    if missing := phrases.reasons_of_no_row(result):
        ElementTree.SubElement(whole, "failure", type="no_evidence", message=" ".join(missing))
    for row in (each for each in result.rows if each.language != ALL):
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"{row.judge} on {row.criterion}", name=language_name(row.language)
        )
        if row.ruling != "passed":
            kind = {"type": str(row.ruling)} if row.blocks else {}
            ElementTree.SubElement(case, "failure" if row.blocks else "skipped", kind, message=" ".join(row.reasons))
        figures = ", ".join(f"{name}: {cell}" for name, cell in zip(phrases.HEADERS, phrases.cells(row), strict=True))
        ElementTree.SubElement(case, "system-out").text = f"{figures}. {phrases.remarks(row)}"
    for name, path in {
        "tests": "testcase",
        "failures": "*/failure",
        "skipped": "*/skipped",
        "errors": "*/error",
    }.items():
        suite.set(name, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return _NOT_IN_XML.sub("?", ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()) + "\n"


def _next_line(command: str) -> str:
    purpose = phrases.purpose_of(command)
    return f"**Next{purpose and ', to ' + purpose}:** {code(command)}"
