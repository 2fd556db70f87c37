"""The interface's language on the server, for the navigation and for a lead's main answer."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st
from babel import Locale, UnknownLocaleError
from babel.lists import format_list

from annotator import components
from annotator.catalogues import Catalogue, catalogues
from calibration import Project
from calibration.core.languages import language_name, split_slice

_KEY = "interface-language"


class Words:
    """Phrases by their English. One that the catalogue lacks stays English."""

    def __init__(self, catalogue: Catalogue, offered: Sequence[str] = ()) -> None:
        self.tag, self.direction, self._phrases, self._offered = *catalogue, list(offered)
        self._locale = Locale("en")
        with suppress(UnknownLocaleError, ValueError):
            self._locale = Locale.parse(self.tag, sep="-")

    def t(self, english: str, **values: object) -> str:
        """In a right-to-left phrase each value is isolated, so that its direction cannot upset the phrase's."""
        phrase = self._phrases.get(english, english)
        for name, value in values.items():
            phrase = phrase.replace(f"{{{name}}}", f"\u2068{value}\u2069" if self.direction == "rtl" else str(value))
        return phrase

    def languages(self, tags: Sequence[str]) -> str:
        """Their names, as a list in a sentence."""
        return format_list([self._name(tag) for tag in tags], locale=self._locale)

    def _name(self, language: str) -> str:
        if self.tag == "en":
            return language_name(language)
        return " / ".join(self._locale.languages.get(tag, tag) for tag in dict.fromkeys(split_slice(language)))

    def follow_the_browser(self, *, with_choice: bool) -> None:
        data = {"tag": self.tag, "tags": self._offered, "label": with_choice and self.t("Language of the interface")}
        components.language()(key=_KEY, on_tag_change=lambda: None, data=data)


def words_of_visitor(project: Project) -> Words:
    """Until the browser has said what was chosen in it, its own language is the best guess."""
    known = {each.tag: each for each in catalogues(project.folder, [])[0]}
    tag = st.session_state.get(_KEY, {}).get("tag") or (st.context.locale or "en").split("-")[0]
    return Words(known.get(tag, known["en"]), list(known))
