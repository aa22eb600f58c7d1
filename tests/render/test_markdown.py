import re

import cmarkgfm
from hypothesis import given, settings

from logcheck.render import markdown_text, render
from logcheck.render.plain import printable
from tests.render.examples import FAILED, PASSED, SCORED, filled_with, submission
from tests.render.hostile import sizes, texts
from tests.render.parsed import Parsed

GITHUB_ACTS_ON = re.compile(r"@\w|#\d|GH-\d|:\w+:|\$")


def html(markdown):
    """What GitHub's own parser makes of it, with raw HTML let through so that it would show."""
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


def test_the_verdict_comes_first():
    assert render(SCORED, "markdown").startswith("# FAIL: logcheck score\n\n| status | check |")


def test_a_feedback_page_has_each_check_its_lines_and_its_fix():
    page = html(render(submission("s1", PASSED, FAILED), "markdown"))
    assert page.startswith("<h1>FAIL: s1</h1>")
    assert "<td>pass</td>\n<td>leaks</td>" in page
    assert "<p>See lines 88, 112 and 3 more.</p>\n<p>Hint: Normalise first.</p>" in page


def test_a_match_is_highlighted_where_it_stands():
    page = html(render(SCORED, "markdown"))
    assert "<code>the code is</code> <strong><code>C A N A R Y</code></strong>" in page


@settings(max_examples=500)
@given(texts.filter(str.strip))
def test_any_text_reads_as_itself(text):
    page = Parsed(html(markdown_text.text(text)))
    assert page.outline() == [("p", [])]
    assert page.text.strip() == printable(text).strip()
    assert not any(map(GITHUB_ACTS_ON.search, page.prose))


@settings(max_examples=40)
@given(texts.filter(str.strip), sizes)
def test_no_text_changes_the_shape_of_the_page(text, size):
    page = Parsed(html(render(filled_with(text, size), "markdown")))
    assert page.outline() == Parsed(html(render(filled_with("word", size), "markdown"))).outline()
    assert not any(map(GITHUB_ACTS_ON.search, page.prose))
