"""Does what a lead has asked for, and says what came of it on the page that is drawn next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from annotator.views import blocks
from annotator.views.blocks import Block
from calibration import MiyarError
from calibration.improving.setting import WouldEndTrustError
from calibration.reports.next_step import NextCommand


class Done(NamedTuple):
    """What an act came to, and what follows from it."""

    said: Sequence[Block]
    then: NextCommand | None = None


def turn(place: str) -> str:
    """Part of a widget's key. It changes with each act there, so a double click counts once, and that form is reset."""
    return f"{place}-{st.session_state.get(f'turn-{place}', 0)}"


def attempt(place: str, work: Callable[[], Done]) -> None:
    """A refusal shows at once, and leaves the form as it was typed. Otherwise the page is drawn again."""
    try:
        with st.spinner("Working…"):
            done = work()
    except WouldEndTrustError:
        # It is a question, which `save_settings` puts to the lead.
        raise
    except MiyarError as error:
        refuse(place, str(error))
        return
    st.session_state[f"turn-{place}"] = st.session_state.get(f"turn-{place}", 0) + 1
    st.session_state["done"] = place, done
    st.rerun()


def refuse(place: str, why: str) -> None:
    blocks.show(f"refused-{place}", blocks.line("That could not be done.", "strong"), blocks.line(why), tone="bad")


def show_done(place: str) -> Done | None:
    """It stays until the next act, or until another page is opened."""
    where, done = st.session_state.get("done", (None, None))
    if where != place or done is None:
        return None
    blocks.show(f"done-{turn(place)}", *done.said, tone="good")
    return Done(*done)


def forget_on_leaving(path: str) -> None:
    if st.session_state.get("path") != path:
        st.session_state["path"] = path
        st.session_state.pop("done", None)
