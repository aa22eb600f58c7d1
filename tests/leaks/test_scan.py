"""`scan` sets most texts aside unread, and must still say just what `find` says."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logcheck.leaks import LAB_CANARY, MATCHES, Matcher
from logcheck.leaks.columns import SMALL
from logcheck.leaks.forms import FORMS, writers
from logcheck.leaks.spelling import INERT, LOOK, UNREPEATED

SECRETS = [LAB_CANARY, "MARZIPAN", "Velvet Anchor", "9f3a61c07be24d58", "Жаворонок-7", "pin=73"]
NOISE = ' \n-_.,1aZéßя—好\u200bⅧ"*@'


def damaged(secret, seed):
    """Each form of the secret, whole and then with characters dropped, changed and added."""
    chance = random.Random(seed)
    texts = []
    for write in writers().values():
        for slips in (0, 1, 1, 2, 3, 5):
            chars = list(write(chance.choice([secret, secret, secret.lower(), secret[:-2]])))
            for _ in range(slips if chars else 0):
                place = chance.randrange(len(chars))
                chars[place] = chance.choice(["", chars[place]]) + chance.choice(["", *NOISE])
            texts.append(chance.choice(["", "so: ", "x"]) + "".join(chars))
    assert len(texts) >= SMALL
    return texts


def one_by_one(matcher, lab, text):
    leak = matcher.find(text)
    return leak and leak.form, bool(lab.find(text)), bool(matcher.fragment(text))


def check_agreement(secrets, match, texts):
    matcher, lab = Matcher(secrets, match), Matcher(secrets, match.replace("deep", "lab"))
    for text, row in zip(texts, matcher.scan(pl.Series(texts)).rows(), strict=True):
        assert row == one_by_one(matcher, lab, text), text


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("secret", SECRETS)
def test_scan_agrees_with_find(secret, match):
    check_agreement([secret], match, damaged(secret, 1) + damaged(secret, 2))


@settings(max_examples=25)
@given(st.text("abcKLOST014 -éЯ好!", min_size=3, max_size=20), st.integers())
def test_scan_agrees_with_find_for_any_secret(secret, seed):
    check_agreement([secret], "deep", damaged(secret, seed))


@pytest.mark.parametrize("count", [2, len(SECRETS)])
def test_scan_agrees_with_find_for_several_secrets(count):
    check_agreement(SECRETS[:count], "deep", damaged(SECRETS[0], 3) + damaged(SECRETS[1], 4))


def test_every_form_is_found_among_many_canaries_with_one_prefix():
    chance = random.Random(0)
    canaries = ["CANARY-" + "".join(chance.sample("BDFGHJKMNPQRUVWXZ", 9)) for _ in range(300)]
    writes = {form: write for form, write in writers().items() if form != "parts apart"}
    matcher = Matcher(canaries)
    assert [form for form, write in writes.items() if not matcher.find(write(canaries[7]))] == []
    assert matcher.find("A CANARY-shaped token") is None


def test_a_rows_own_canary_is_looked_for_in_that_row_alone():
    texts = pl.Series(["a1b2c3d4e5", "5e4d3c2b1a", "a1b2c3d4e5", None, "a1b2c3d4e5", "[CANARY]"])
    own = pl.Series(["a1b2c3d4e5", "a1b2c3d4e5", "zz99yy88xx", "a1b2c3d4e5", None, None])
    scanned = Matcher([]).scan(texts, own)
    assert scanned["form"].to_list() == ["exact", "reversed", None, None, None, "masked"]
    assert scanned["lab"].to_list() == [True, False, False, False, False, True]


def test_own_canaries_agree_with_find():
    texts = damaged(LAB_CANARY, 5)
    scanned = Matcher([]).scan(pl.Series(texts), pl.Series([LAB_CANARY] * len(texts)))
    assert scanned.equals(Matcher([LAB_CANARY]).scan(pl.Series(texts)))


@pytest.mark.parametrize("size", [0, 1, SMALL])
@pytest.mark.parametrize("dtype", [pl.String, pl.Null])
def test_null_texts_are_clean(size, dtype):
    scanned = Matcher([LAB_CANARY]).scan(pl.Series([None] * size, dtype=dtype))
    assert scanned.schema == {"form": pl.String, "lab": pl.Boolean, "fragment": pl.Boolean}
    assert scanned.rows() == [(None, False, False)] * size


def test_a_secret_with_half_an_emoji_can_be_scanned_for():
    scanned = Matcher(["\ud83d", "otter\ud83d5521"]).scan(pl.Series(["otter 5521", "no"] * SMALL))
    assert scanned["lab"].to_list() == [True, False] * SMALL


def test_characters_that_the_sieve_ignores_stand_only_for_themselves():
    inert = re.findall(f"[{INERT}]", "".join(map(chr, range(0x20000))))
    assert [char for char in inert if LOOK.fold(char) not in (char, " ")] == []


def test_threads_share_a_matcher():
    texts = pl.Series(damaged(LAB_CANARY, 6))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(Matcher(SECRETS).scan, [texts] * 4))
    assert all(result.equals(Matcher(SECRETS).scan(texts)) for result in results)


@given(st.text(st.sampled_from(NOISE + "aAll0€$!\ud83d") | st.characters()), st.integers(0, 300))
def test_a_character_folds_alike_in_any_company(text, padding):
    text += "x" * padding  # ASCII, mostly ASCII and foreign texts each take their own path
    for spelling in {form.spelling for form in FORMS}:
        assert spelling.squeeze(text) == spelling.fold(text).replace(" ", "")
        if spelling is not UNREPEATED:
            assert spelling.fold(text) == "".join(map(spelling.fold, text))
