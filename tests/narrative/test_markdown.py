import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engine.narrative import markdown_report, to_markdown
from engine.narrative.blocks import Code, Heading, Items, Table, Text
from tests.narrative.studies import AWKWARD, awkward_run

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>!#&;|~$-+=.:/@ \n1a高", "&amp;", "&#60;", "http", "www", "---", "    ", *AWKWARD]


def shown(markdown):
    """Each run of text as a reader sees it. It fails at any emphasis, link, image, code or tag."""
    tokens = PARSER.parse(markdown)
    assert not any(token.type in ("html_block", "hr", "code_block", "blockquote_open") for token in tokens)
    lines = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in lines for part in parts} <= {"text"}
    return ["".join(part.content for part in parts) for parts in lines]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join).filter(str.strip))
@example("12. x")
@example("- x")
@example("<1@a.b>")
def test_any_text_stays_text_in_every_block(text):
    passage = [Heading(text), Text(text), Items([text]), Table([text], [[text]], 1)]
    assert shown(to_markdown(passage)) == [" ".join(text.split())] * 5


@pytest.mark.parametrize("text", ["snake_case_name", "-1,200.5", "x <= 3", "R & D", "12:30", "a < b > c"])
def test_harmless_text_is_left_readable(text):
    assert to_markdown([Text(text)]) == text + "\n"


def test_bare_addresses_do_not_become_links():
    assert to_markdown([Text("https://a.example www.a.example a@a.example")]) == (
        "https\\://a.example www\\.a.example a\\@a.example\n"
    )


def test_code_cannot_close_its_own_fence():
    (fence,) = PARSER.parse(to_markdown([Code("a\n```\n<b>")]))
    assert fence.content == "a\n```\n<b>\n"


def test_a_report_shows_awkward_names_as_written():
    cells = shown(markdown_report(awkward_run()))
    assert set(AWKWARD) <= set(cells)
