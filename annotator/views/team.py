"""The Team page: invite people, change what they do, end their access, and set their labels aside."""

from collections.abc import Callable

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import Done, attempt, refuse, show_done, turn
from annotator.views.keeping import kept
from annotator.views.site import Site
from calibration.core.languages import ALL, language_name, split_slice
from calibration.core.wording import counted, listed
from calibration.importing.phrases import withdrawal
from calibration.improving.setting import trust_in_force
from calibration.labelling.results import LONGEST_NAME, Role, Teammate, person_key
from calibration.labelling.team import label_counts

_ROLES: dict[Role, str] = {"reviewer": "Reviewer: can only label", "lead": "Lead: sees and changes everything"}
_NO_SIGN_IN = (
    "This app was started without sign-in, so anyone on its machine can open it, and nobody elsewhere. To let others "
    "in by their links, whoever runs it starts it with `miyar serve --sign-in`."
)


def show_team(site: Site) -> None:
    people, counts = site.project.team().people, label_counts(site.project.workspace)
    rows = [
        [each.name, each.role, _reads(each), "works" if each.invited else "none", counts.get(each.name, (0, 0))[0]]
        for each in people
    ]
    listing = blocks.table(["Name", "Role", "Reads", "Link", "Labels"], rows, names=4)
    blocks.show(
        "people",
        blocks.title("The team"),
        listing if rows else blocks.line("Nobody is on the team yet."),
        blocks.notes([] if site.is_signed_in else [_NO_SIGN_IN]),
    )
    if show_done("invited"):
        st.code(st.session_state["invitation"], language=None, wrap_lines=True)
    show_done("team")
    inviting, changing, labels = st.tabs(["Invite someone", "Change or revoke", "Set labels aside"])
    with inviting:
        _offer_invitation(site, people)
    with changing:
        _offer_changes(site, people)
    with labels:
        _offer_setting_aside(site, counts)


def _reads(person: Teammate) -> str:
    return listed([language_name(each) for each in person.languages]) or "every language"


def _role_and_languages(site: Site, person: Teammate) -> tuple[Role, list[str]]:
    status = kept(site.project, "status", site.project.status)
    queued = (tag for each in status.queue for tag in split_slice(each.language))
    known = sorted({*site.project.workspace.config.languages, *queued, *person.languages})
    role = st.radio("Role", list(_ROLES), list(_ROLES).index(person.role), format_func=_ROLES.__getitem__)
    languages = st.multiselect(
        "Reads", known, person.languages, format_func=language_name, placeholder="Every language"
    )
    return role, languages or [ALL]


def _offer_invitation(site: Site, people: list[Teammate]) -> None:
    with st.form(turn("invited"), border=False):
        name = st.text_input("Name", max_chars=LONGEST_NAME)
        role, languages = _role_and_languages(site, Teammate(name=""))
        is_asked = st.form_submit_button("Make their link", type="primary")
    known = next((each for each in people if person_key(each.name) == person_key(name)), None)
    if is_asked and known:
        refuse("invited", f"{known.name} is already on the team. “Change or revoke” makes a new link for them.")
    elif is_asked:
        attempt("invited", lambda: _invite(site, name, role, languages))


def _invite(site: Site, name: str, role: Role, languages: list[str]) -> Done:
    address = (st.context.url or "").removesuffix("/team")
    invitation = site.project.invite(name, role=role, languages=languages, url=address)
    st.session_state["invitation"] = invitation.link
    said = f"Send this link to {invitation.person.name}. Whoever has it is let in as them, and it is shown only once."
    return Done([blocks.line(said, "strong"), blocks.notes(invitation.warnings)])


def _offer_changes(site: Site, people: list[Teammate]) -> None:
    if not people:
        st.write("Invite someone first.")
        return
    by_name = {each.name: each for each in people}
    person = by_name[st.selectbox("Person", by_name)]
    name, project = person.name, site.project
    with st.form(f"{turn('team')}-{name}", border=False):
        role, languages = _role_and_languages(site, person)
        with st.container(horizontal=True):
            is_saved = st.form_submit_button("Save", type="primary")
            is_renewed = st.form_submit_button("Make a new link")
            is_revoked = st.form_submit_button("Revoke their link", disabled=not person.invited)

    def save() -> Done:
        project.team(name, role=role, languages=languages)
        return Done([blocks.line(f"Saved the role and languages of {name}.")])

    def revoke() -> Done:
        project.revoke(name)
        return Done([blocks.line(f"The link of {name} no longer works. Their labels stay.")])

    if is_saved and role == person.role:
        attempt("team", save)
    elif is_saved or is_revoked:
        _change(site, name, "team", save if is_saved else revoke)
    elif is_renewed:
        _change(site, name, "invited", lambda: _invite(site, name, role, languages))


def _change(site: Site, name: str, place: str, work: Callable[[], Done]) -> None:
    """A new link, a revoked one or a lower role would shut a lead out in the middle of the change."""
    if site.is_signed_in and person_key(name) == person_key(site.viewer or ""):
        refuse(place, "That would end your own access to this page. Ask another lead to do it.")
    else:
        attempt(place, work)


def _offer_setting_aside(site: Site, counts: dict[str, tuple[int, int]]) -> None:
    if not counts:
        st.write("Nobody has labelled anything yet.")
        return
    name = st.selectbox("Whose labels", counts)
    (counting, aside), project = counts[name], site.project
    losses = listed(sorted(trust_in_force(project.workspace, project.folder)))
    said = (
        f"{name} has {counted(counting, 'label')} in use, and {aside:,} set aside. Set them aside if this person "
        "misread the rubric: their items open again for others, and nothing is deleted."
    )
    risk = [blocks.line(f"If their labels helped to earn it, this ends {losses}.", "strong")] if losses else []
    blocks.show("setting-aside", blocks.line(said), *risk)

    def withdraw(*, restore: bool) -> Done:
        result = project.withdraw(reviewer=name, restore=restore)
        return Done([blocks.line(withdrawal(result), "strong"), blocks.notes(result.warnings)])

    with st.container(horizontal=True):
        is_set_aside = st.button("Set their labels aside", disabled=not counting, key=f"aside-{turn('team')}")
        is_restored = st.button("Restore their labels", disabled=not aside, key=f"restore-{turn('team')}")
    if is_set_aside or is_restored:
        attempt("team", lambda: withdraw(restore=is_restored))
