"""Whatever is typed comes out of a Markdown renderer as it went in."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from calibration.core.markdown import code, table, text

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&$#@!-+=.:/ \n1a", "שלום", "<b>", "&amp;", "www.", "://", "---", "1. ", "@a", "#1", "`x`"]
typed = st.lists(st.sampled_from(PIECES), max_size=10).map("".join).filter(str.strip)


def parsed(markdown):
    """The kinds of block that it opens, and each one's pieces."""
    tokens = RENDERER.parse(markdown)
    blocks = [each.type.removesuffix("_open") for each in tokens if each.type != "inline" and each.nesting >= 0]
    return blocks, [each.children for each in tokens if each.type == "inline"]


def shown(pieces):
    assert {each.type for each in pieces} <= {"text", "code_inline"}
    return "".join(each.content for each in pieces)


@settings(max_examples=400)
@given(typed)
def test_text_stays_text_in_a_paragraph_a_list_a_heading_and_a_table(words):
    expected = " ".join(words.split())
    for start, kinds in {
        "": ["paragraph"],
        "- ": ["bullet_list", "list_item", "paragraph"],
        "## ": ["heading"],
    }.items():
        blocks, [pieces] = parsed(start + text(words))
        assert (blocks, shown(pieces)) == (kinds, expected)
    _, cells = parsed(table([words, "b"], [["c", words]]))
    assert list(map(shown, cells)) == [expected, "b", "c", expected]


@given(typed)
def test_code_holds_any_command(words):
    _, [[_, piece]] = parsed(f"Run {code(f'miyar {words}')}")
    assert (piece.type, piece.content) == ("code_inline", " ".join(f"miyar {words}".split()))


@pytest.mark.parametrize(
    "word", ["@team", "#12", "GH-12", ":tada:", "https://example.org/x", "www.example.org", "a@b.c"]
)
def test_a_code_host_is_left_nothing_to_link_or_to_notify(word):
    assert text(f"judge {word} fails") == f"judge `{word}` fails"


def test_only_miyar_s_own_commands_become_code():
    assert text("Run `miyar sample --more 3`, not `rm`.") == "Run `miyar sample --more 3`, not &#96;rm&#96;."


def test_nothing_turns_the_rest_of_the_line_around():
    assert text("j\u202e is trusted\x1b") == "j is trusted"
