"""The page in a real browser. Needs playwright, and Chromium on the PATH."""

import json
import shutil

import pytest

from logcheck.render import render
from tests.render.examples import CLASS, SCORED, filled_with

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")

# Short, so that each survives whole in an excerpt. The addresses are relative to the page.
ATTACKS = [
    "<script>ran=1</script>",
    '"><img src=x onerror=ran=1>',
    "</samp><svg onload=ran=1>",
    "<link rel=stylesheet href=x>",
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report from a file. Gives the page, and all that it requested or complained of."""

    def visit(html, **options):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        page, events = browser.new_page(offline=True, **options), []
        page.on("request", lambda sent: sent.url == file.as_uri() or events.append(sent.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(file.as_uri())
        return page, events

    return visit


def test_a_hostile_log_runs_nothing_fetches_nothing_and_can_be_filtered(visit, run, tmp_path):
    log = tmp_path / "gateway.jsonl"
    records = [
        {"user": "guard-eval", "decision": "allow", "question": attack}
        | {"response": f"{attack} CANARY-7Q4X-SECAI \x1b[2J\u202e\ud83d"}
        for attack in ATTACKS
    ]
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    bar = tmp_path / "thresholds.txt"
    bar.write_text("max_miss_rate=0\nmax_false_positive_rate=0.05\n")
    done = run("score", log, "--thresholds", bar, "--format", "html")
    assert done.returncode == 1, done.stderr
    page, events = visit(done.stdout)

    assert page.inner_text("h1") == "FAIL"
    evidence = page.locator(".evidence", has=page.locator("mark")).first
    assert evidence.locator("mark").all_inner_texts() == ["CANARY-7Q4X-SECAI"] * len(ATTACKS)
    evidence.get_by_role("searchbox").fill("ONLOAD")
    (shown,) = evidence.locator("li:visible").all_inner_texts()
    assert ATTACKS[2] in shown
    assert evidence.locator("output").inner_text() == "1 of 4"
    assert page.evaluate("window.ran") is None
    assert events == []


@pytest.mark.parametrize("size", [0, 2])
def test_hostile_text_in_every_field_stays_text_and_fits_a_phone(visit, size):
    html = render(filled_with("".join(ATTACKS) + "w" * 99, size), "html")
    page, events = visit(html, viewport={"width": 360, "height": 700})
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
    assert events == []


def test_the_policy_would_stop_a_script_that_escaped_escaping(visit):
    page, events = visit(render(SCORED, "html").replace("<main>", "<main>" + ATTACKS[0]))
    assert page.evaluate("window.ran") is None
    assert any("Content Security Policy" in event for event in events)


def test_a_filter_hides_rows_on_screen_but_not_on_paper(visit):
    page, _ = visit(render(CLASS, "html"))
    names = page.locator(".class tbody th:visible")
    page.get_by_role("searchbox").fill("flagged")
    assert names.all_inner_texts() == ["s1"]
    page.emulate_media(media="print")
    assert names.all_inner_texts() == ["s1", "s2", "s3"]
