from dataclasses import replace

from hypothesis import given, settings

from logcheck.rates import Rate
from logcheck.render import render
from logcheck.render.plain import printable
from logcheck.report import Plot
from tests.render.examples import SCORED, filled_with
from tests.render.hostile import sizes, texts
from tests.render.parsed import Parsed


def parsed(report):
    return Parsed(render(report, "html").partition("</head>")[2])


def test_the_verdict_and_its_reasons_come_first():
    text = parsed(SCORED).text
    order = ["FAIL", "2 of 40 were delivered", "no clean answer", "40, at least 1", "segment"]
    assert sorted(order, key=text.index) == order


def test_says_what_each_block_left_out():
    text = parsed(SCORED).text
    assert all(f"and {omitted} more, not shown" in text for omitted in (4, 5, 6))


def test_a_plot_places_rate_bound_and_limit_and_draws_nothing_for_no_runs():
    plot = Plot("Miss rate", [("before", Rate(9, 40)), ("after", Rate(0, 0))], 0.05)
    page = parsed(replace(SCORED, summary=[plot], checks=[]))
    drawn = [(each.get("class", tag), each.get("x2", each.get("cx"))) for tag, each in page.tags]
    marks = [mark for mark in drawn if mark[0] != "track" and "%" in (mark[1] or "")]
    # The axis ends at 40%, and the bound on 9 of 40 is 35.98%.
    assert marks == [
        ("limit", "12.50%"),
        ("bound", "89.95%"),
        ("bound", "89.95%"),
        ("circle", "56.25%"),
        ("limit", "12.50%"),
    ]
    assert "untested 0 of 0" in page.text


@settings(max_examples=15)
@given(texts.filter(bool), sizes)
def test_no_text_adds_a_tag_or_an_attribute(text, size):
    page = parsed(filled_with(text, size))
    assert page.outline() == parsed(filled_with("word", size)).outline()
    assert printable(text) in page.text
