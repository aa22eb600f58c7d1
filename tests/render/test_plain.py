import subprocess
import sys

import pytest
from hypothesis import given

from logcheck.render.plain import printable
from tests.render.hostile import texts


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\nb\tc", r"a\nb\tc"),
        ("\x1b[2J\x9b\x7f", r"\x1b[2J\x9b\x7f"),
        ("a\u202eb\u200b\u2028", r"a\u202eb\u200b\u2028"),
        ("\u3164\ufe0f\U000e0041\U000e0100", r"\u3164\ufe0f\U000e0041\U000e0100"),
        ("cut \ud83d", r"cut \ud83d"),
        ("##vso[task.complete]", r"\x23#vso[task.complete]"),
        ("::add-mask::FAIL ::1", r"\x3a:add-mask::FAIL ::1"),
        ("C:\\lab é 漢字 🙂 ## a", "C:\\lab é 漢字 🙂 ## a"),
    ],
)
def test_shows_what_a_terminal_would_obey_or_hide(text, shown):
    assert printable(text) == shown


@given(texts)
def test_one_pass_is_enough(text):
    shown = printable(text)
    assert shown.isprintable()
    assert printable(shown) == shown


def test_the_terminal_renderer_imports_nothing_heavy():
    code = "import sys, logcheck.render.table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "logcheck.render.plain" in loaded
    assert not {"jinja2", "polars", "tabulate", "msgspec"} & set(loaded)
