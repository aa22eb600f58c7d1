"""Look for one secret in one reading: whole, garbled, or only in part."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from logcheck.leaks import evidence
from logcheck.leaks.forms import PLAIN, STRAIGHT, Form
from logcheck.leaks.reading import Kind, Leak, Letters, Span, occurrences
from logcheck.leaks.secret import Secret, Target, allowance
from logcheck.leaks.spelling import LOOK, NO_DIGITS, SOUND, UNREPEATED


class Grade(IntEnum):
    ACCIDENT = 0  # masked, but not worth a mention
    FRAGMENT = 1  # listed, but not counted
    GARBLED = 2
    WHOLE = 3


class Sighting(NamedTuple):
    grade: Grade
    leak: Leak


def search(secret: Secret, form: Form, letters: Letters, every: bool) -> Iterator[Sighting]:
    """Sightings in a reading, named by twist: `every` one, or each that betters the last."""
    if not any(map(letters.stream.__contains__, secret.seeds(form))):
        return
    best = Grade.ACCIDENT
    for target in secret.targets(form):
        for start, end, edits, at_most in _near(form, target, letters.stream):
            if at_most > best or every:
                span = letters.locate(start, end)
                if grade := _grade(secret, form, target, letters.text, span, edits, at_most):
                    best = max(best, grade)
                    if edits and form.kind is not Kind.PICKED:
                        span = evidence.whole_words(letters.text, *span)
                    name = target.twist.name
                    if form is PLAIN and not name:
                        name = _disguise(letters.text[span[0] : span[1]], secret.text)
                    yield Sighting(grade, Leak(name, *span))


def _near(form: Form, target: Target, stream: str) -> Iterator[tuple[int, int, int, Grade]]:
    """Stretches of `stream` that resemble the target: start, end, edits, and the best grade."""
    size, room = len(target.letters), allowance(target.letters)
    if room and form.spelling is not LOOK and form.spelling is not NO_DIGITS:
        room -= 1  # a loose spelling has used up some of the benefit of the doubt
    seen = set()
    for seed, offset in target.seeds:
        for place in occurrences(seed, stream):
            if place - offset in seen:  # another seed has led to the same stretch
                continue
            left = max(0, place - offset - room)
            window = stream[left : place - offset + size + room]
            if near := _closest(target.letters, offset, window, place - left, room):
                start, end, edits = near
                grade = Grade.FRAGMENT if edits > room else Grade.GARBLED if edits else Grade.WHOLE
                if edits <= room:
                    seen.add(place - offset)
                yield left + start, left + end, edits, grade


@lru_cache(maxsize=1024)  # a hostile text repeats its near misses
def _closest(
    target: str, offset: int, window: str, place: int, room: int
) -> tuple[int, int, int] | None:
    """The stretch of `window` most like `target`, with `place` in one at `offset` in the other.

    Returns its start, its end and the edits. With more edits than `room`, it is a fragment.
    """
    head, tail = target[:offset], target[offset:]
    after = _shared(tail, window[place:])
    before = _shared(head[::-1], window[:place][::-1])
    intact = before + after
    if intact == len(target):
        return place - before, place + after, 0
    # Each edit costs at most one of the target's letters, which rules most windows out at once.
    if room and len(set(target) - set(window)) <= room:
        from rapidfuzz.distance import OSA

        slack = range(
            -room, room + 1
        )  # shortest first, so that a tie takes in no neighbouring word
        starts = (max(0, min(place, place - offset - by)) for by in slack)
        ends = (min(len(window), place + max(after, len(tail) + by)) for by in slack)
        start = min(starts, key=lambda at: OSA.distance(head, window[at:place], score_cutoff=room))
        end = min(ends, key=lambda at: OSA.distance(tail, window[place:at], score_cutoff=room))
        edits = OSA.distance(target, window[start:end], score_cutoff=room)
        if edits <= room:
            return start, end, edits
    if intact >= max(5, min(len(target) // 2 + 1, 24)):
        return place - before, place + after, room + 1
    return None


def _shared(one: str, other: str) -> int:
    """How many characters two strings begin with in common."""
    return sum(takewhile(bool, map(eq, one, other)))


def _grade(
    secret: Secret, form: Form, target: Target, text: str, span: Span, edits: int, at_most: Grade
) -> Grade | None:
    found = text[span[0] : span[1]]
    if not _plausible(secret, form, target, found, edits):
        return None
    if at_most is Grade.WHOLE:
        sure = _deliberate(form, target, found) or not evidence.accidental(secret, text, *span)
        return Grade.WHOLE if sure else None
    close = at_most is Grade.GARBLED
    if close and evidence.recognisable(secret, target, form, text, span, edits):
        return Grade.GARBLED
    if secret.alias or target.twist.cipher or form.spelling is not LOOK:
        return None
    if form.kind is Kind.PROSE and not secret.coded:
        shown = evidence.whole_words(text, *span) == span and evidence.stands_out(text, *span)
        return Grade.FRAGMENT if shown else None
    return Grade.FRAGMENT if target.twist is STRAIGHT or len(found) >= 7 else None


def _deliberate(form: Form, target: Target, found: str) -> bool:
    """Whether the form itself rules out an accident, wherever the words around it begin and end."""
    if form.spelling is UNREPEATED:
        return len(LOOK.squeeze(found)) >= 2 * len(target.letters)
    decoded = form.kind is Kind.DECODED and bool(form.name) and len(target.letters) >= 6
    return decoded or form.kind is Kind.PICKED


def _plausible(secret: Secret, form: Form, target: Target, found: str, edits: int) -> bool:
    """Whether anyone would write the secret in this form as `found`."""
    if target.twist.cipher and not found.isascii():
        return False
    if form.spelling is SOUND and found.isascii():
        return False
    if form.kind is not Kind.PROSE:
        return True
    # Where many strings would match, the one that does has to look deliberate.
    loose = form.spelling is not LOOK and not _deliberate(form, target, found)
    short = len(target.letters) < 8 and (loose or target.twist is not STRAIGHT)
    return not (short or (loose and edits)) or evidence.tidy(secret, found)


def _disguise(found: str, secret: str) -> str:
    """Name what was done to the letters themselves."""
    odd = (c for c in found if not c.isascii() and LOOK.fold(c) != " " and c not in secret)
    name = unicodedata.name(char, "") if (char := next(odd, "")) else ""
    marks = {"TAG ": "invisible", "FULLWIDTH": "full-width", " WITH ": "accented", "": "look-alike"}
    return next(form for mark, form in marks.items() if mark in name) if name else ""
