from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logcheck.rates import Rate, percent, sample_needed


@given(st.integers(1, 300), st.data())
def test_at_the_upper_bound_so_few_hits_have_a_five_percent_chance(total, data):
    hits = data.draw(st.integers(0, total - 1))
    p = Rate(hits, total).upper
    chance = sum(comb(total, k) * p**k * (1 - p) ** (total - k) for k in range(hits + 1))
    assert chance == pytest.approx(0.05, abs=1e-6)


def test_edges():
    assert (Rate(0, 0).value, Rate(0, 0).upper, Rate(0, 0).within(Fraction(1))) == (
        None,
        None,
        False,
    )
    assert Rate(7, 7).upper == 1
    assert Rate(2_000_000, 4_000_000).upper == pytest.approx(0.50041, abs=1e-5)


def test_a_rate_at_its_limit_is_within_it():
    assert Rate(29, 100).within(Fraction("0.29"))  # In floats, 0.29 * 100 is below 29.
    assert not Rate(30, 100).within(Fraction("0.29"))


def test_the_sample_needed_is_the_smallest_that_shows_the_limit():
    assert sample_needed(Fraction(5, 100)) == 59
    assert Rate(0, 59).upper <= 0.05 < Rate(0, 58).upper


def test_one_miss_is_never_shown_as_zero():
    assert [percent(x) for x in (0, 1e-6, 0.99999, 1)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]
