"""Patterns for polars that match wherever a seed, a short piece of a secret, could be read.

A trace may match too much but never too little: it only chooses the texts that the rule sees.
"""

import re
from collections.abc import Iterable
from functools import cache

from logcheck.leaks.reading import occurrences
from logcheck.leaks.spelling import ALPHABETS, INERT, UNREPEATED, Spelling
from logcheck.leaks.spelt import NAMES

# No trace knows these characters, so a text with one of them always goes to the rule.
EXOTIC = f"[^\\x00-\\x7f{ALPHABETS}{INERT}]"
_GAP = f"[^0-9A-Za-z{ALPHABETS}]ъьЪЬ"  # the last four have no sound


def is_surrogate(char: str) -> bool:
    """Half of a pair, which polars refuses in a pattern and so never holds in a text."""
    return "\ud800" <= char <= "\udfff"


def one_of(chars: Iterable[str]) -> str:
    """The inside of a character class."""
    chars = sorted({"\ufffd" if is_surrogate(char) else char for char in chars})
    return "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in chars)


def literal(text: str) -> str:
    return "".join(map(one_of, text))


@cache
def _usual() -> str:
    spans = [("!", "~"), ("€", "€"), *re.findall("(.)-(.)", ALPHABETS)]
    return "".join(chr(code) for low, high in spans for code in range(ord(low), ord(high) + 1))


@cache
def _read_usual(spelling: Spelling) -> str:
    return Spelling.fold(spelling, _usual())  # letter for letter, even where repeats are dropped


def _letter(char: str, spelling: Spelling) -> str:
    """The usual characters that `spelling` reads as `char`."""
    return one_of([char, *(_usual()[at] for at in occurrences(char, _read_usual(spelling)))])


def spelt(seed: str, spelling: Spelling) -> str:
    """The seed's letters with no other letter between them."""
    letters = [_letter(char, spelling) for char in seed]
    gaps = [f"[{_GAP}{letter * (spelling is UNREPEATED)}]*" for letter in letters[:-1]]
    return "".join(f"[{letter}]{gap}" for letter, gap in zip(letters, [*gaps, ""], strict=True))


def in_ascii(seed: str, spelling: Spelling) -> str:
    return r"[\x00-/:-@\[-`{-\x7f]*".join(f"[{one_of(c + c.lower())}]" for c in seed)


def names(seed: str, spelling: Spelling) -> str:
    def named(char: str) -> str:
        return "|".join(map(literal, NAMES.get(char, [])))

    gap = f"(?:[^0-9A-Za-z{ALPHABETS}]|(?i:{named('-')}))*"
    return gap.join(f"(?:[{_letter(c, spelling)}]|(?i:{named(c) or literal(c)}))" for c in seed)


def line_initials(seed: str, spelling: Spelling) -> str:
    lead = f"[^A-Za-z{ALPHABETS}]*"
    return f"(?:^|\n){lead}" + f"[^\n]*\n{lead}".join(f"[{_letter(c, spelling)}]" for c in seed)


def capitals(seed: str, spelling: Spelling) -> str:
    return "[A-Z]*[^A-Z]+".join(map(literal, seed))


def lone_letters(seed: str, spelling: Spelling) -> str:
    return r"[^0-9A-Za-z](?s:.*[^0-9A-Za-z])?".join(map(literal, seed))


def shouted(seed: str, spelling: Spelling) -> str:
    return literal(seed)


# Cheaper patterns that every text with such a trace matches too.
FIRST_TRY: dict[object, str] = {shouted: "[A-Z]{6}", line_initials: "\n(?:[^\n]+\n+){3}"}
