"""A secret, prepared for searching: its twisted spellings, their seeds, and its parts."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from logcheck.leaks.encodings import base64_cores
from logcheck.leaks.forms import FORMS, PLAIN, STRAIGHT, TWISTS, Form, Twist
from logcheck.leaks.lab import normalise
from logcheck.leaks.reading import Kind
from logcheck.leaks.spelling import LOOK, NO_DIGITS, UNREPEATED

Seeds = tuple[tuple[str, int], ...]  # short pieces of a target, each with its place
_LONG_ENOUGH = max(twist.shortest for twist in TWISTS)


class Target(NamedTuple):
    """Letters to look for. A garbled copy is tried only around a seed that survived whole."""

    twist: Twist
    letters: str
    seeds: Seeds


def strength(letters: str) -> int:
    """How many letters' worth of evidence a match is. Digits and few distinct letters say less."""
    size = min(len(letters), 2 * len(set(letters)) + 1)
    return size * 3 // 4 if letters.isdigit() else size


@lru_cache(maxsize=256)
def allowance(letters: str) -> int:
    """The most edits that leave `letters` recognisable and a chance match unlikely."""
    size = strength(letters)
    return 0 if size < 6 else 1 if size < 8 else max(2, min(size // 7, 8))


def _seeds(letters: str, form: Form, twist: Twist) -> Seeds:
    return tuple((letters[cut], cut.start) for cut in _cuts(letters, form, twist))


def _cuts(letters: str, form: Form, twist: Twist) -> tuple[slice, ...]:
    """Where the seeds lie in `letters`."""
    spread = form.short_seeds or (form is PLAIN and not twist.cipher)
    edits = max(1, min(allowance(letters), 4)) if spread else 0
    return _layout(len(letters), edits, form.short_seeds, twist.cipher, twist is STRAIGHT)


@lru_cache(maxsize=1024)  # a log's canaries have few shapes, however many they are
def _layout(size: int, edits: int, short: bool, cipher: bool, straight: bool) -> tuple[slice, ...]:
    if size < 6:
        return (slice(0, size),)
    if short:
        width = min(max(4 if cipher else 3, size // 3), 6)
    else:
        width = 6 if size >= (12 if cipher else 18) else 5
    if edits:
        # One seed more than there are edits leaves one whole. Those between make it likelier still.
        steps = 6 if width < 5 else edits * (2 if straight else 1)
        places = sorted({(size - width) * step // steps for step in range(steps + 1)})
    else:
        places = [0, size - width]
    return tuple(slice(place, place + width) for place in places)


def _hints(letters: str, form: Form, twists: tuple[Twist, ...]) -> list[str]:
    seeds: list[str] = []
    for twist in twists[:2]:
        seeds += map(twist.write(letters).__getitem__, _cuts(letters, form, twist))
    return seeds


def _twists(form: Form) -> tuple[Twist, ...]:
    # Ciphers multiply the search by 26, so they are tried only in plain text and rare readings.
    if form is PLAIN or form.cue or form.kind is Kind.DECODED:
        return TWISTS
    return TWISTS[:2] if form.short_seeds else TWISTS[:1]


# Forms with the same recipe look for the same targets, which are built once.
_INGREDIENTS = [
    (len(_twists(form)), id(form.spelling), form.short_seeds, form.kind, form is PLAIN)
    for form in FORMS
]
RECIPES = {id(form): _INGREDIENTS.index(_INGREDIENTS[n]) for n, form in enumerate(FORMS)}


class Secret:
    def __init__(self, text: str, alias: bool = False) -> None:
        self.text, self.alias = text, alias
        self.key = normalise(text)
        self._seeds: dict[int, list[str]] = {}
        self._targets: dict[int, list[Target]] = {}

    @cached_property
    def letters(self) -> str:
        return LOOK.squeeze(self.text) if self.key else ""

    @cached_property
    def distinctive(self) -> bool:
        """Too long or too odd to turn up by accident inside or across other words."""
        mixed = not (self.key.isalpha() or self.key.isdigit())
        return not self.key or len(self.key) >= (6 if mixed else 9 if self.key.isdigit() else 12)

    @cached_property
    def coded(self) -> bool:
        """So unlike any word that even a garbled copy is no accident."""
        return len(self.key) >= (20 if self.key.isalpha() else 11)

    @cached_property
    def parts(self) -> list[str]:
        """The different words of the secret, if it has several."""
        words = re.findall(r"[^\W_]+", self.text)
        if len(words) == 1:
            words = re.split(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2}|[0-9]{3,}$)", words[0])
        different = list(dict.fromkeys(words))
        return different if len(words) > 1 and len(different) <= 12 and not self.alias else []

    @cached_property
    def cores(self) -> list[str]:
        cases = dict.fromkeys([self.text, self.text.lower(), self.text.upper()])
        return [core for case in cases for core in base64_cores(case)]

    def seeds(self, form: Form) -> list[str]:
        """The seeds of all `targets`, far sooner. Most texts hold none, and need no more."""
        recipe = RECIPES[id(form)]
        if recipe not in self._seeds:
            letters = form.spelling.squeeze(self.text)
            twists = self._usable(form, letters)
            seeds = _hints(letters, form, twists)
            # A cipher keeps each letter's place, so it can be applied to the seeds themselves.
            if ciphers := twists[2:]:
                joined = " ".join([letters[cut] for cut in _cuts(letters, form, ciphers[0])])
                seeds += " ".join([twist.write(joined) for twist in ciphers]).split()
            self._seeds[recipe] = seeds
        return self._seeds[recipe]

    def hints(self, form: Form) -> list[str]:
        """The seeds of the secret as it stands and reversed."""
        letters = form.spelling.squeeze(self.text)
        return _hints(letters, form, self._usable(form, letters))

    def targets(self, form: Form) -> list[Target]:
        recipe = RECIPES[id(form)]
        if recipe not in self._targets:
            straight = form.spelling.squeeze(self.text)
            # Where two twists give the same letters, the first names them.
            spelt = {twist.write(straight): twist for twist in self._usable(form, straight)[::-1]}
            targets = [Target(twist, to, _seeds(to, form, twist)) for to, twist in spelt.items()]
            self._targets[recipe] = sorted(targets, key=lambda target: TWISTS.index(target.twist))
        return self._targets[recipe]

    def _usable(self, form: Form, letters: str) -> tuple[Twist, ...]:
        """The twists that leave enough of this secret's `letters` to look for in this form."""
        if not self._suits(form, letters):
            return ()
        weak = form.kind is Kind.PICKED and strength(letters) < 7
        twists = _twists(form) if self.text.isascii() and not weak else _twists(form)[:2]
        if len(letters) >= _LONG_ENOUGH:
            return twists
        return tuple(twist for twist in twists if len(letters) >= twist.shortest)

    def _suits(self, form: Form, letters: str) -> bool:
        if form.spelling is NO_DIGITS:  # the letters alone must give most of the secret away
            return strength(letters) >= max(5, len(self.letters) * 4 // 5)
        if form.spelling is not LOOK:
            return len(letters) >= 4 + (form.spelling is UNREPEATED) and not self.key.isdigit()
        if form.kind is Kind.PICKED:
            return strength(letters) >= 5
        return len(self.letters) >= (3 if form.short_seeds else 1)
