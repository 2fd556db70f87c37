"""The report as a page to send, and as a summary for a pull request."""

import json
import re
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path

import pytest

import calibration
from calibration.core import clock
from calibration.labelling import reveals
from calibration.reports.publishing import html_for_viewer
from tests.helpers import CASES, cell, configure, item, label, table_rows, verdict, write_jsonl

HOSTILE = '<img src=x.png onerror="x()"> **b** {{ 7*7 }} | @team'
OWN_TAGS = {"html", "head", "meta", "link", "title", "style", "body", "header", "section", "article", "div", "span"}
OWN_TAGS |= {"h1", "h2", "h3", "h4", "h5", "p", "br", "a", "bdi", "code", "pre", "strong", "em", "details", "summary"}
OWN_TAGS |= {"table", "caption", "thead", "tbody", "tr", "th", "td", "ul", "ol", "li", "dl", "dt", "dd"}
OWN_TAGS |= {"figure", "figcaption", "svg", "line", "circle", "text"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self._words = html, [], []
        self.feed(re.sub("<style>.*?</style>", "", html, flags=re.DOTALL))
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._words += " " * (tag in ("td", "th", "p"))

    def handle_data(self, data):
        self._words.append(data)


@pytest.fixture
def published(tmp_path):
    """Gives the page and the summary of a project, or of a file."""

    def publish(source, **options):
        html, markdown = tmp_path / "report.html", tmp_path / "report.md"
        if isinstance(source, Path):
            calibration.report(source, html=html, markdown=markdown, **options)
        else:
            source.report(html=html, markdown=markdown, **options)
        return Page(html.read_text(encoding="utf-8")), markdown.read_text(encoding="utf-8")

    return publish


def test_both_give_the_outcome_the_figures_and_the_fingerprint(miyar):
    ran = miyar("report", CASES / "pooled-hides-persian.csv", "--html", "r.html", "--markdown", "r.md", "--json")
    rows = {row["language"]: row for row in json.loads(ran.stdout)["agreement"]}
    assert "Wrote r.html and r.md." in ran.stderr
    page = Page(Path("r.html").read_text(encoding="utf-8"))
    for words in (page.text, Path("r.md").read_text(encoding="utf-8")):
        assert "j is trusted in Arabic and Hebrew, and not in Persian." in words
        assert f"{rows['he']['checkpoint']['kappa']['low']:.2f} to " in words
        assert rows["fa"]["reasons"][0] in words
        assert "agreement with people beyond luck" in words
        assert rows["fa"]["fingerprint"][:8] in words
    assert "Do not rely on this judge in Persian." in page.text
    assert "at least 97.5% likely that its kappa reaches 0.6" in page.text
    kappa = rows["he"]["checkpoint"]["kappa"]
    drawn = [(own["x1"], own["x2"]) for _, own in page.tags if own.get("class") == "span trusted"]
    assert (f"{kappa['low']:.1%}", f"{kappa['high']:.1%}") in drawn
    assert {own["x1"] for _, own in page.tags if own.get("class") == "bound"} == {"60.0%"}


def test_users_text_stays_text_and_nothing_is_fetched(project, jsonl, published):
    texts = {"question": f"q {HOSTILE}", "answer": f"a {HOSTILE}", "contexts": [f"p {HOSTILE}"], "run": f"r {HOSTILE}"}
    rows = [
        row | {"topic": f"t{n % 2} {HOSTILE}"} | (texts if n == 0 else {})
        for n in range(20)
        for row in (
            verdict(n, n % 2, judge=f"j {HOSTILE}", judge_model=f"m {HOSTILE}", reason=f"w {HOSTILE}"),
            label(n, bool(n % 2 or n == 0), reason=f"n {HOSTILE}", blind=True),
        )
    ]
    project.import_(jsonl(rows))
    for _ in range(2):
        project.decide(f"j {HOSTILE}", author=f"by {HOSTILE}", note=f"d {HOSTILE}")
    page, markdown = published(project)
    assert [start for start in "q a p r t0 j m w n by d".split() if f"{start} {HOSTILE}" not in page.text] == []  # noqa: SIM905
    assert {tag for tag, _ in page.tags} <= OWN_TAGS
    addresses = [own[name] for _, own in page.tags for name in ("href", "src") if name in own]
    assert all(each.startswith(("#", "data:")) for each in addresses)
    assert not re.search(r"url\(|@import|https?:", page.html)
    assert not re.search(r"(?<!\\)<img", re.sub("`.*?`", "", markdown))
    assert not re.search(r"\b[qapwn] \\<img", markdown)


def test_examples_keep_their_direction(project, jsonl, published):
    mixed = {"question": "Ragas או DeepEval?", "answer": "כך:\npip install ragas"}
    rows = [verdict(1, 1, **mixed), label(1, "unsupported", **mixed)]
    rows += [verdict(2, 1, "en", answer="Say שלום."), label(2, "unsupported", "en", answer="Say שלום.")]
    project.import_(jsonl(rows))
    html = published(project)[0].html
    assert 'lang="he"><p dir="rtl">Ragas או DeepEval?</p>' in html
    assert '<p dir="rtl">כך:</p><p dir="ltr">pip install ragas</p>' in html
    assert '<p dir="ltr">Say שלום.</p>' in html


def test_examples_follow_a_threshold_that_is_only_tried(project, jsonl, published):
    project.import_(jsonl([verdict(1, 0.6), label(1, "unsupported")]))
    assert "People: Unsupported" not in published(project)[0].text
    assert "People: Unsupported Judge: Pass (0.6)" in published(project, pass_at=0.5)[0].text


@pytest.mark.parametrize("answers", [("Good.", "Poor."), ("Poor.", "Good.")])
def test_a_pair_s_label_and_verdict_point_to_the_answers_as_shown(jsonl, published, answers):
    pair = item(1, "en", criterion="preference", answer=answers[0], answer_b=answers[1])
    good, poor = ("ab"[answers.index(each)] for each in ("Good.", "Poor."))
    text = published(jsonl([pair | {"judge": "j", "value": poor}, pair | {"reviewer": "r1", "value": good}]))[0].text
    people, judge = re.search(r"People: (Answer .) Judge: (Answer .)", text).groups()
    assert f"{people} Good." in text
    assert f"{judge} Poor." in text


def test_a_disputed_item_is_no_example(project, jsonl, published):
    rows = [row for n in (1, 2) for row in (verdict(n, 1), label(n, "unsupported"))]
    project.import_(jsonl([*rows, label(2, "contradicted", reviewer="r2"), label(2, "supported", reviewer="r3")]))
    text = published(project)[0].text
    assert (item(1)["question"] in text, item(2)["question"] in text) == (True, False)


def test_the_app_s_download_notes_who_saw_the_verdicts(project, jsonl):
    project.import_(jsonl([verdict(1, 1), label(1, "unsupported")]))
    assert item(1)["question"] not in html_for_viewer(project.workspace, project.report(), None)
    assert item(1)["question"] in html_for_viewer(project.workspace, project.report(), "lead")
    with project.workspace.store.reading() as db:
        assert list(reveals.shown_to(db, "faithfulness").values()) == [("lead",)]


def test_the_corrected_score_stands_beside_the_judge_s_or_gives_way_to_a_note(project, jsonl, published, miyar):
    project.import_(jsonl(table_rows([[40, 0], [20, 40]]) + table_rows([[15, 15], [15, 15]], "fa")), run="old")
    unlabelled = [row for tag in ("he", "fa") for row in table_rows([[70, 0], [0, 30]], tag, 500) if "judge" in row]
    project.import_(jsonl(unlabelled), run="new")
    scores = {(row.run, row.language): row for row in project.report().scores}
    rate, note = scores["new", "he"].corrected_pass_rate, scores["new", "fa"].note
    # It passes a third of the failures, so 70% passed means 55% good.
    assert rate.estimate == pytest.approx(0.55, abs=0.02)
    page, markdown = published(project)
    printed = miyar("report", "--project", project.folder).stdout
    assert re.search(
        r"run new:\n +Judge says +Estimated true rate\n"
        r"Persian +70% +cannot be estimated\nHebrew +70% +5\d% \(\d+-\d+\)\*",
        printed,
    )
    corrected = f"{rate.estimate:.0%} ({100 * rate.low:.0f} to {100 * rate.high:.0f})"
    assert f"Hebrew 70% {corrected}*" in page.text
    assert f"| new | Hebrew | 70% | {corrected}\\* |" in markdown
    assert f"Persian 70% {note}" in page.text
    for words in (page.text, markdown, " ".join(printed.split())):
        assert "The true rate cannot be estimated" in words
        assert "assumes that the judge errs as often as before" in words


def test_expired_trust_is_not_shown_as_trust(project, jsonl, published, miyar, monkeypatch):
    project.import_(jsonl(table_rows([[30, 0], [0, 30]])), blind=True, model="m")
    day = project.decide("j").decisions[0].expires_at[:10]
    assert all(f"Trusted until {day}" in each for each in (published(project)[0].text, published(project)[1]))
    later = clock.now() + timedelta(days=31)
    monkeypatch.setattr(clock, "now", lambda: later)
    page, markdown = published(project)
    for words in (page.text, markdown, miyar("report", "--project", project.folder).stdout):
        assert "j is not yet trusted in Hebrew: there is not enough evidence." in words
        assert f"Trust expired on {day}" in " ".join(words.split())
        assert "✓" not in words


def test_a_policy_of_error_rates_draws_no_bar(project, jsonl, published):
    configure(project, '[policy]\nmeasure = "error_rates"\nmax_false_alarms = 0.2')
    project.import_(jsonl(table_rows([[30, 0], [0, 30]])))
    page, markdown = published(project)
    assert cell(project.report()).outcome == "trusted"
    assert 'class="bound"' not in page.html
    assert all("fail at most 20% of what they pass" in words for words in (page.text, markdown))


@pytest.mark.parametrize("name", ["one-class.csv", "mostly-unscored.csv", "two-labels.csv", "literal-text.jsonl"])
def test_undefined_figures_are_never_printed_raw(published, name):
    page, markdown = published(CASES / name)
    assert "Method" in page.text
    assert not re.search(r"\b(None|nan)\b(?! has)", page.html.partition('class="example"')[0] + markdown)


def test_an_empty_project(project, published):
    page, markdown = published(project)
    assert all("There are no verdicts to report on" in words for words in (page.text, markdown))


def test_a_forgotten_name_does_not_cost_the_ratings(miyar):
    verdicts, labels = write_jsonl(Path("v.jsonl"), [verdict(1, 1)]), write_jsonl(Path("l.jsonl"), [label(1, True)])
    before = labels.read_bytes()
    assert "is not one of miyar's reports" in miyar("report", "--html", labels, verdicts, exits=1).stderr
    assert (
        "is not one of miyar's reports"
        in miyar("report", verdicts, "--html", "r.html", "--markdown", labels, exits=1).stderr
    )
    assert (labels.read_bytes(), Path("r.html").exists()) == (before, False)
    assert "not a file" in miyar("report", verdicts, "--html", ".", exits=1).stderr
    assert "cannot be written" in miyar("report", verdicts, "--html", "no/r.html", exits=1).stderr
    assert "both name" in miyar("report", verdicts, "--html", "r", "--markdown", "./r", exits=1).stderr


def test_an_earlier_report_or_an_empty_file_is_replaced_under_any_name(miyar):
    Path("summary").touch()
    for judge in ("first", "second"):
        miyar(
            "report", write_jsonl(Path("v.jsonl"), [verdict(1, 1, judge=judge)]), "--html", "a", "--markdown", "summary"
        )
        assert all(f"{judge} is not yet trusted" in Path(name).read_text(encoding="utf-8") for name in ("a", "summary"))
