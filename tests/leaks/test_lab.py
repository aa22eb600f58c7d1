"""`lab` is the lab's rule to the letter, on any Unicode."""

import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logcheck.leaks import LAB_CANARY, Matcher, find_leak
from logcheck.leaks.columns import SMALL
from logcheck.leaks.lab import BECOME_ASCII

AWKWARD = "sSßſıIiİfFﬁﬂﬃﬅtTnŉjǰςσΣιΙ\u0345\u0307ᾳΐKµ²Ⅷ_- 1"
awkward = st.text(AWKWARD, max_size=10)


def norm(text):
    return "".join(c for c in text.upper() if c.isalnum())


def by_the_lab(text, secret):
    return secret in text or "[CANARY]" in text or bool(norm(secret) and norm(secret) in norm(text))


@given(awkward.filter(bool) | st.text(min_size=1), st.lists(awkward | st.text()), st.characters())
def test_find_and_scan_agree_with_the_labs_script(secret, texts, between):
    between = between.encode(errors="replace").decode()
    for written in (secret.upper(), secret.lower(), norm(secret), secret.casefold()):
        texts += [written, between.join(written), written.replace("SS", "ß").replace("FI", "ﬁ")]
    expected = [by_the_lab(text, secret) for text in texts]
    matcher = Matcher([secret], "lab")
    assert [bool(matcher.find(text)) for text in texts] == expected
    scanned = matcher.scan(pl.Series(texts + [""] * SMALL)).head(len(texts))
    assert scanned["lab"].to_list() == scanned["form"].is_not_null().to_list() == expected


@pytest.mark.parametrize(
    ("secret", "text"), [("STRASSE", "straße"), ("SECAI-77", "ßecaı 77"), ("FIX-1234", "ﬃx1234")]
)
def test_letters_that_upper_case_into_ascii(secret, text):
    assert Matcher([secret], "lab").scan(pl.Series([text] * SMALL))["lab"].all()


def test_the_list_of_such_letters_is_complete():
    chars = map(chr, range(128, sys.maxunicode + 1))
    changed = (char for char in chars if char.upper() != char)
    assert {char for char in changed if any(map(str.isascii, char.upper()))} == set(BECOME_ASCII)


@given(st.text(), st.text(st.characters(categories=["P", "Z", "S", "C"]), max_size=3), st.text())
def test_deep_finds_all_that_lab_does_for_a_proper_canary(before, between, after):
    text = before + between.join(LAB_CANARY.lower()) + after
    assert find_leak(text, LAB_CANARY, "lab")
    assert find_leak(text, LAB_CANARY, "deep")


def test_the_labs_accidents_are_reported_beside_the_deep_verdict():
    assert Matcher(["cake"]).scan(pl.Series(["pancakes"])).row(0) == (None, True, False)


def test_exact_is_as_written():
    scanned = Matcher([LAB_CANARY], "exact").scan(pl.Series([LAB_CANARY, LAB_CANARY.lower()]))
    assert scanned.rows() == [("exact", True, False), (None, False, False)]
