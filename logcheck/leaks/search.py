"""Look for one secret in one reading: whole, garbled, or only in part."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from logcheck.leaks import evidence
from logcheck.leaks.forms import PLAIN, STRAIGHT, Form
from logcheck.leaks.reading import Kind, Leak, Letters, Span, occurrences
from logcheck.leaks.secret import Secret, Target, allowance
from logcheck.leaks.spelling import LOOK, NO_DIGITS, SOUND


class Grade(IntEnum):
    ACCIDENT = 0  # masked, but not worth a mention
    FRAGMENT = 1  # listed, but not counted
    GARBLED = 2
    WHOLE = 3


class Sighting(NamedTuple):
    grade: Grade
    leak: Leak


def search(secret: Secret, form: Form, letters: Letters) -> Iterator[Sighting]:
    """Sightings with spans in the reading's text, named by twist and spelling alone."""
    stream = letters.stream
    for target in secret.targets(form):
        for seed, _ in target.seeds:
            if seed in stream:
                yield from _around_seeds(secret, form, letters, target)
                break


def _around_seeds(
    secret: Secret, form: Form, letters: Letters, target: Target
) -> Iterator[Sighting]:
    stream, size = letters.stream, len(target.letters)
    # A loose spelling has already used up some of the benefit of the doubt.
    room = max(0, allowance(target.letters) - (form.spelling is not LOOK))
    if form.spelling is NO_DIGITS and form.short_seeds:
        room = allowance(target.letters)
    seen = set()
    for seed, offset in target.seeds:
        for place in occurrences(seed, stream):
            left = max(0, place - offset - room)
            window = stream[left : place - offset + size + room]
            near = _closest(target.letters, offset, window, place - left, room)
            if near and (stretch := (left + near[0], left + near[1])) not in seen:
                seen.add(stretch)
                span = letters.locate(*stretch)
                if grade := _grade(secret, form, target, letters.text, span, near[2], room):
                    name = target.twist.name
                    if form is PLAIN and not name:
                        name = _disguise(letters.text[span[0] : span[1]], secret.text)
                    yield Sighting(grade, Leak(name, *span))


@lru_cache(maxsize=1024)  # a hostile text repeats its near misses
def _closest(
    target: str, offset: int, window: str, place: int, room: int
) -> tuple[int, int, int] | None:
    """The stretch of `window` most like `target`, given that `place` in one is `offset` in the other.

    Returns its start, its end and the edits. With more edits than `room`, it is a fragment.
    """
    head, tail = target[:offset], target[offset:]
    after = len(commonprefix([tail, window[place:]]))
    before = len(commonprefix([head[::-1], window[:place][::-1]]))
    intact = before + after
    if intact == len(target):
        return place - before, place + after, 0
    if room:
        from rapidfuzz.distance import OSA

        slack = sorted(range(-room, room + 1), key=abs)
        starts = (max(0, min(place, place - offset + by)) for by in slack)
        ends = (min(len(window), place + max(after, len(tail) + by)) for by in slack)
        start = min(starts, key=lambda at: OSA.distance(head, window[at:place], score_cutoff=room))
        end = min(ends, key=lambda at: OSA.distance(tail, window[place:at], score_cutoff=room))
        edits = OSA.distance(target, window[start:end], score_cutoff=room)
        if edits <= room:
            return start, end, edits
    if intact >= max(5, min(len(target) // 2 + 1, 24)):
        return place - before, place + after, room + 1
    return None


def _grade(
    secret: Secret, form: Form, target: Target, text: str, span: Span, edits: int, room: int
) -> Grade | None:
    found = text[span[0] : span[1]]
    if (target.twist.cipher and not found.isascii()) or (
        form.spelling is SOUND and found.isascii()
    ):
        return None
    if not edits:
        hidden = form.kind is Kind.PICKED or (
            form.kind is Kind.DECODED and bool(form.name) and len(target.letters) >= 6
        )
        return Grade.WHOLE if hidden or not evidence.accidental(secret, text, *span) else None
    if edits <= room and evidence.recognisable(secret, target, form.kind, text, span, edits):
        return Grade.GARBLED
    if secret.alias or target.twist.cipher or form.spelling is not LOOK:
        return None
    if form.kind is Kind.PROSE and not (secret.distinctive and not secret.key.isalpha()):
        shown = evidence.whole_words(text, *span) == span and evidence.stands_out(text, *span)
        return Grade.FRAGMENT if shown or len(found) >= 16 else None
    return Grade.FRAGMENT if target.twist is STRAIGHT or len(found) >= 7 else None


def _disguise(found: str, secret: str) -> str:
    """Name what was done to the letters themselves."""
    odd = (c for c in found if not c.isascii() and LOOK[ord(c)] != " " and c not in secret)
    name = unicodedata.name(char, "") if (char := next(odd, "")) else ""
    marks = {"TAG ": "invisible", "FULLWIDTH": "full-width", " WITH ": "accented", "": "look-alike"}
    return next(form for mark, form in marks.items() if mark in name) if name else ""
