"""One judge, from its first verdicts to the end of its trust."""

from tests.certification.daily import clone_of, is_good, judged, label_the_queue, trust

BOTH = ("he", "fa")


def test_a_judges_life(project, jsonl, exported, days_pass, miyar, tmp_path):
    def gate(rows, exits):
        clone = clone_of(project, tmp_path / "clone")
        command = ("gate", jsonl(rows), "--judge", "j", "--model", "m", "--fail-under", "0.7", "--project", clone)
        printed = miyar(*command, exits=exits).stdout
        assert {path.name for path in clone.iterdir()} <= {"miyar.toml", "miyar-decisions.json"}
        return " ".join(printed.split())

    def audit_a_new_run(start, person):
        project.import_(jsonl(judged(start, languages=BOTH)), run=f"from-{start}", model="m")
        assert all(row.added for row in project.audit().audits)
        label_the_queue(project, jsonl, exported, person)
        return {row.language: row.outcome for row in project.audit().audits}

    tonight = judged(1000, languages=BOTH)
    assert "no decision" in gate(tonight, exits=4)

    trust(project, jsonl, BOTH)
    assert "The run passes." in gate(tonight, exits=0)
    assert "50%, under the bound of 70%" in gate(judged(1000, languages=BOTH, judge=lambda n: is_good(n, 2)), exits=5)
    assert "There is no decision on this judge" in gate(tonight + judged(1000, languages=["ar"]), exits=4)
    assert "changed its prompt" in gate(judged(1000, languages=BOTH, judge_config={"prompt": "Be kind."}), exits=4)

    days_pass(31)
    assert "Trust expired" in gate(tonight, exits=4)
    assert audit_a_new_run(2000, lambda n, _: is_good(n)) == {"he": "renewed", "fa": "renewed"}
    gate(tonight, exits=0)

    days_pass(7)
    worse_in_persian = audit_a_new_run(3000, lambda n, language: is_good(n, 4 if language == "he" else 2))
    assert worse_in_persian == {"he": "renewed", "fa": "ended"}
    assert "The judge is not trusted." in gate(tonight, exits=3)
    gate(judged(1000), exits=0)
