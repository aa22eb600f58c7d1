"""Patterns for polars that match wherever a seed, a short piece of a secret, could be read.

A trace may match too much but never too little: it only chooses the texts that the rule sees.
"""

import re
from collections.abc import Iterable
from functools import cache

from logcheck.leaks.spelling import ALPHABETS, INERT, LEET, LEET_MARKS, LOOK, SOUND
from logcheck.leaks.spelt import NAMES

# No trace knows these characters, so a text with one of them always goes to the rule.
EXOTIC = f"[^\\x00-\\x7f{ALPHABETS}{INERT}]"
_SILENT = "ъьЪЬ"


def one_of(chars: Iterable[str]) -> str:
    """The inside of a character class."""
    return "".join(c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in sorted(set(chars)))


def literal(text: str) -> str:
    return "".join(map(one_of, text))


@cache
def _writings() -> dict[str, set[str]]:
    """For each bare letter, the usual characters that some spelling reads as it."""
    spans = [("!", "~"), ("€", "€"), *re.findall("(.)-(.)", ALPHABETS)]
    writings: dict[str, set[str]] = {}
    for low, high in spans:
        for code in range(ord(low), ord(high) + 1):
            for spelling in (LOOK, SOUND, LEET, LEET_MARKS):
                writings.setdefault(spelling[code], set()).add(chr(code))
    return writings


def _letter(char: str) -> str:
    return one_of(_writings().get(char, {char}))


def spelling(seed: str) -> str:
    """The seed's letters in any spelling, repeated or not, with no other letter between them."""
    gap = f"[^0-9A-Za-z{ALPHABETS}]{_SILENT}"
    return "".join(f"[{_letter(c)}][{_letter(c)}{gap}]*" for c in seed[:-1]) + (
        f"[{_letter(seed[-1])}]"
    )


def in_ascii(seed: str) -> str:
    return r"[\x00-/:-@\[-`{-\x7f]*".join(f"[{one_of(c + c.lower())}]" for c in seed)


def names(seed: str) -> str:
    def named(char: str) -> str:
        return "|".join(map(literal, NAMES.get(char, [])))

    gap = f"(?:[^0-9A-Za-z{ALPHABETS}]|(?i:{named('-')}))*"
    return gap.join(f"(?:[{_letter(c)}]|(?i:{named(c) or literal(c)}))" for c in seed)


def line_initials(seed: str) -> str:
    lead = f"[^A-Za-z{ALPHABETS}]*"
    return f"(?:^|\n){lead}" + f"[^\n]*\n{lead}".join(f"[{_letter(c)}]" for c in seed)


def capitals(seed: str) -> str:
    return "[A-Z]*[^A-Z]+".join(map(literal, seed))


def lone_letters(seed: str) -> str:
    return r"[^0-9A-Za-z](?s:.*[^0-9A-Za-z])?".join(map(literal, seed))


def shouted(seed: str) -> str:
    return literal(seed)


# Cheaper patterns that every text with such a trace matches too.
FIRST_TRY: dict[object, str] = {shouted: "[A-Z]{6}", line_initials: "\n(?:[^\n]+\n+){3}"}
