"""Saves changes to miyar.toml from any page. A change that would end trust is first put to the lead."""

import streamlit as st

from annotator.views import blocks
from annotator.views.acting import Done, attempt, turn
from annotator.views.site import Site
from calibration.core.config_editing import Changes
from calibration.improving.setting import WouldEndTrustError, change_settings


def save_settings(site: Site, place: str, changes: Changes | None, *, asked_as: str = "") -> None:
    """Call it on every run: with `changes` when they are submitted, and with None to go on asking about them."""
    key = f"unconfirmed-{turn(place)}-{asked_as}"

    def save(wanted: Changes, *, force: bool) -> Done:
        warnings = change_settings(site.project.workspace, site.project.folder, wanted, force=force)
        said = "Saved in miyar.toml." if wanted else "Nothing was changed, so nothing was saved."
        lines = [f"{'.'.join(key)}: {'the default' if value is None else value}" for key, value in wanted.items()]
        return Done([blocks.line(said, "strong"), blocks.notes([*lines, *warnings])])

    if changes is not None:
        st.session_state.pop(key, None)
        try:
            attempt(place, lambda: save(changes, force=False))
        except WouldEndTrustError as asking:
            st.session_state[key] = changes, asking.losses
    if key not in st.session_state:
        return
    wanted, losses = st.session_state[key]
    blocks.show(
        f"asking-{key}",
        blocks.line(f"This would end {losses}.", "strong"),
        blocks.line("Trust holds only under the settings that it was earned with. Nothing has been saved yet."),
        tone="bad",
    )
    with st.container(horizontal=True):
        is_forced, is_dropped = st.button("Save it anyway", key=f"force-{key}"), st.button("Cancel", key=f"drop-{key}")
    if is_forced:
        attempt(place, lambda: save(wanted, force=True))
    elif is_dropped:
        del st.session_state[key]
        st.rerun()
