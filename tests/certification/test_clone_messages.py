"""A clone has the decisions and no labels, and its messages say where the labels are."""

from tests.certification.daily import clone_of, judged, trust


def test_status_audit_and_the_gate_point_to_the_project(miyar, project, jsonl, tmp_path):
    [made] = trust(project, jsonl)
    clone = clone_of(project, tmp_path / "clone")
    gate = ("gate", jsonl(judged(1000, languages=("fa",))), "--judge", "j", "--model", "m", "--project")
    elsewhere = "Next, in the project that holds this judge's labels: miyar report --judge j\n"
    assert miyar(*gate, clone, exits=4).stdout.endswith(elsewhere)
    assert not (clone / "miyar.db").exists()

    for command, exits in (("status",), 0), (("audit",), 0), (("audit", "--judge", "j"), 1):
        said = " ".join(miyar(*command, "--project", clone, exits=exits).stderr.split())
        assert "were made in another project" in said
        assert f"j on faithfulness in Hebrew: trusted until {made.expires_at[:10]}" in said
    assert miyar(*gate, clone, exits=4).stdout.endswith(elsewhere)

    assert "Next: miyar report --judge j" in miyar(*gate, project.folder, exits=4).stdout
    assert project.status().warnings == []
