"""The team, its invitations, and when the app asks for one."""

import hashlib
import json

import pytest

from calibration import MiyarError, Project
from calibration.cli import app_commands
from calibration.core import addresses as launching
from calibration.labelling.session import ReviewSession
from calibration.labelling.team import invited_with
from tests.helpers import label
from tests.labelling.sessions import held, queue_up, save


@pytest.fixture
def here(miyar):
    miyar("init")
    return Project()


def token_of(miyar, *arguments):
    return json.loads(miyar("invite", *arguments, "--json").stdout)["link"].rpartition("/join/")[2]


def test_only_a_hash_of_the_link_is_kept(miyar, here):
    token = token_of(miyar, "דנה", "--role", "lead")
    stored = b"".join(path.read_bytes() for path in here.folder.iterdir())
    digest = hashlib.sha256(token.encode()).hexdigest()
    assert (token.encode() in stored, digest.encode() in stored) == (False, True)
    assert token not in miyar("team", "--json").stdout
    assert (invited_with(here.folder, token).name, invited_with(here.folder, token).role) == ("דנה", "lead")
    assert [invited_with(here.folder, other) for other in (digest, token[:-1], "")] == [None] * 3


def test_a_new_link_ends_the_old_one_and_keeps_what_is_not_said(miyar, here):
    old = token_of(miyar, "Dana", "--role", "lead", "--languages", "he")
    again = miyar("invite", "dana", "--url", "https://miyar.example/")
    assert "Dana, a lead of he" in again.stdout
    assert "no longer works" in again.stderr
    new = again.stdout.partition("https://miyar.example/join/")[2].split()[0]
    assert (invited_with(here.folder, old), invited_with(here.folder, new).name) == (None, "Dana")
    miyar("team", "Dana", "--role", "reviewer")
    assert (invited_with(here.folder, new).role, invited_with(here.folder, new).languages) == ("reviewer", ("he",))


def test_revoking_ends_one_link_and_keeps_the_labels(miyar, here, jsonl):
    gone, kept = token_of(miyar, "r1"), token_of(miyar, "r2")
    here.import_(jsonl([label(1, "supported")]))
    miyar("revoke", "R1")
    assert (invited_with(here.folder, gone), invited_with(here.folder, kept).name, here.status().labels) == (
        None,
        "r2",
        1,
    )
    for name in ("r1", "stranger"):
        assert "has no invitation. Invited: r2." in miyar("revoke", name, exits=1).stderr


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("Hebrew, en-GB", ["en", "he"]),
        ("iw;Farsi", ["fa", "he"]),
        ("ar،fa", ["ar", "fa"]),
        ("he/en", ["en", "he"]),
        ("All", []),
    ],
)
def test_languages_are_read_as_people_type_them(miyar, here, typed, tags):
    miyar("team", "r1", "--languages", "de")
    [person] = json.loads(miyar("team", "r1", "--languages", typed, "--json").stdout)["people"]
    assert person == {"name": "r1", "role": "reviewer", "languages": tags, "invited": False, "revoked": False}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([" \u200f"], "1 to 80 characters"),
        (["\u200c"], "1 to 80 characters"),
        (["x" * 81], "1 to 80 characters"),
        (["r\udce9"], "UTF-8"),
        (["r1", "--languages", "he,elvish-ish"], "not a language"),
        (["r1", "--languages", "he en"], "commas"),
        (["r1", "--languages", "Hebrew Arabic"], "commas"),
        (["r1", "--languages", "he/en/ar"], "commas"),
        (["r1", "--languages", ","], "No language"),
        (["r1", "--url", "miyar.example"], "--url"),
        (["r1", "--url", "https://miyar.example/?app"], "--url"),
        (["r1", "--url", "http://[::1"], "--url"),
        (["r1", "--url", "http://miyar.example:port"], "--url"),
    ],
)
def test_a_bad_invitation_is_refused_and_changes_nothing(miyar, here, arguments, said):
    token = token_of(miyar, "r1")
    assert said in miyar("invite", *arguments, exits=1).stderr
    assert here.team().people == [invited_with(here.folder, token)]


def test_a_role_needs_a_name_and_must_be_known(miyar, here):
    assert "Say whose" in miyar("team", "--role", "lead", exits=1).stderr
    miyar("invite", "r1", "--role", "owner", exits=2)
    with pytest.raises(MiyarError, match="not a role"):
        here.invite("r1", role="owner")
    assert "Nobody is on the team" in miyar("team").stdout


@pytest.mark.parametrize(
    ("url", "warns"),
    [
        ("http://miyar.example", True),
        ("HTTP://miyar.example", True),
        ("http://[::1]:8501", False),
        ("https://miyar.example", False),
    ],
)
def test_a_link_that_can_be_read_on_the_way_comes_with_a_warning(project, url, warns):
    assert any("TLS" in each for each in project.invite("r1", url=url).warnings) == warns


@pytest.mark.parametrize(
    ("arguments", "access"),
    [
        ([], "open"),
        (["--host", "localhost"], "open"),
        (["--host", "::1"], "open"),
        (["--sign-in"], "sign-in"),
        *((["--host", host], "sign-in") for host in ("0.0.0.0", "::", "", "192.0.2.7", "localhost.example")),
    ],
)
def test_any_address_but_loopback_forces_sign_in(miyar, here, monkeypatch, arguments, access):
    started = []
    monkeypatch.setattr(launching, "_free_port", lambda _, port: port)
    monkeypatch.setattr(app_commands, "_become", started.extend)
    result = miyar("serve", *arguments)
    assert started[-1] == access
    assert ("nobody has one yet" in result.stderr) == (access == "sign-in")


@pytest.mark.parametrize(("one", "other"), [("Dana Levi", "dana  LEVI"), ("علی\u200cرضا", "علیرضا")])
def test_another_spelling_does_not_make_someone_their_own_second_reviewer(project, jsonl, exported, one, other):
    queue_up(project, jsonl, 3, overlap=1)
    project.import_(jsonl([label(0, "supported", reviewer=one)]))
    session = ReviewSession(project.workspace, other)
    first, _ = held(session)
    save(session, first, "supported")
    project.import_(jsonl([label(n, "supported", reviewer=other) for n in range(3)]))
    assert {row["reviewer"] for row in exported(project) if "reviewer" in row} == {one}
    assert project.report().reviewers == []


def test_a_sheet_under_another_spelling_can_be_written_over_once_imported(project, jsonl, exported):
    queue_up(project, jsonl, 2).team("Dana")
    sheet = jsonl([exported(project, todo=True)[0] | {"reviewer": "dana", "value": "supported"}])
    project.import_(sheet)
    assert project.export(sheet, todo=True).rows == 1
