"""A secret, prepared for searching: its twisted spellings, their seeds, and its parts."""

import re
from functools import cached_property
from typing import NamedTuple

from logcheck.leaks.encodings import base64_cores
from logcheck.leaks.forms import PLAIN, TWISTS, Form, Twist
from logcheck.leaks.lab import normalise
from logcheck.leaks.reading import Kind
from logcheck.leaks.spelling import LOOK, NO_DIGITS


class Target(NamedTuple):
    """Letters to look for. A garbled copy is tried only around a seed that survived whole."""

    twist: Twist
    letters: str
    seeds: tuple[tuple[str, int], ...]  # each with its place in `letters`


def strength(letters: str) -> int:
    """How many letters' worth of evidence a match is. Digits and few distinct letters say less."""
    size = min(len(letters), 3 * len(set(letters)))
    return size * 3 // 4 if letters.isdigit() else size


def allowance(letters: str) -> int:
    """The most edits that leave `letters` recognisable and a chance match unlikely."""
    size = strength(letters)
    return 0 if size < 6 else 1 if size < 8 else max(2, min(size // 7, 8))


def _seed_width(letters: str, short: bool, cipher: bool) -> int:
    size = len(letters)
    if size < 6:
        return size
    if short:
        return min(max(4 if cipher else 3, size // 3), 6)
    return 6 if size >= (12 if cipher else 18) else 5


def _seeds(letters: str, width: int, most: int) -> tuple[tuple[str, int], ...]:
    last = len(letters) - width
    places = sorted({last * step // (most - 1) for step in range(most)})
    return tuple((letters[place : place + width], place) for place in places)


def recipe(form: Form) -> tuple[int, int, bool, bool]:
    """How many twists a form is tried with, and all else that its targets depend on."""
    # Ciphers multiply the search by 26, so they are tried only in plain text and rare readings.
    twists = (
        len(TWISTS)
        if form is PLAIN or form.cue or form.kind is Kind.DECODED
        else 2
        if form.short_seeds
        else 1
    )
    return twists, id(form.spelling), form.short_seeds, form.kind is Kind.PICKED


class Secret:
    def __init__(self, text: str, alias: bool = False) -> None:
        self.text, self.alias = text, alias
        self.key = normalise(text)
        self._targets: dict[object, list[Target]] = {}

    @cached_property
    def letters(self) -> str:
        return LOOK.squeeze(self.text) if self.key else ""

    @cached_property
    def distinctive(self) -> bool:
        """Too long or too odd to turn up by accident inside or across other words."""
        mixed = not (self.key.isalpha() or self.key.isdigit())
        return not self.key or len(self.key) >= (6 if mixed else 9 if self.key.isdigit() else 12)

    @cached_property
    def parts(self) -> list[str]:
        """The different words of the secret, if it has several."""
        words = re.findall(r"[^\W_]+", self.text)
        if len(words) == 1:
            words = re.split(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2}|[0-9]{3,}$)", words[0])
        words = list(dict.fromkeys(words))
        return words if 1 < len(words) <= 12 and not self.alias else []

    @cached_property
    def cores(self) -> list[str]:
        return base64_cores(self.text)

    def targets(self, form: Form) -> list[Target]:
        key = recipe(form)
        if key not in self._targets:
            self._targets[key] = self._build(form, TWISTS[: key[0]]) if self._suits(form) else []
        return self._targets[key]

    def _suits(self, form: Form) -> bool:
        letters = form.spelling.squeeze(self.text)
        if form.spelling is NO_DIGITS:  # the letters alone must give most of the secret away
            return strength(letters) >= max(5, len(self.letters) * 4 // 5)
        if form.spelling is not LOOK:
            return len(letters) >= 4 and not self.key.isdigit()
        if form.kind is Kind.PICKED:
            return strength(letters) >= 5
        return len(self.letters) >= (3 if form.short_seeds else 1)

    def _build(self, form: Form, twists: tuple[Twist, ...]) -> list[Target]:
        straight = form.spelling.squeeze(self.text)
        targets: dict[str, Target] = {}
        for twist in twists:
            letters = twist.write(straight)
            usable = self.text.isascii() or not twist.cipher
            if usable and len(letters) >= twist.shortest and letters not in targets:
                ends_only = not (form.short_seeds or (form is PLAIN and not twist.cipher))
                width = _seed_width(letters, form.short_seeds, twist.cipher)
                # One seed more than there are edits leaves one whole; those between are for luck.
                edits = max(1, min(allowance(letters), 4))
                between = twist is TWISTS[0] or form.short_seeds
                most = 2 if ends_only else 7 if width < 5 else edits * (1 + between) + 1
                seeds = _seeds(letters, width, most)
                targets[letters] = Target(twist, letters, seeds)
        return list(targets.values())
