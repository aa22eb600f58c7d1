"""A text as some form reads it, and the way back to the original."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import compress, count
from re import Match
from typing import NamedTuple

from logcheck.leaks.spelling import Spelling

Span = tuple[int, int]


class Leak(NamedTuple):
    """A secret found in some `form` at `text[start:end]`."""

    form: str
    start: int
    end: int


class Reading(NamedTuple):
    text: str
    locate: Callable[[int, int], Span] = lambda start, end: (start, end)


class Kind(Enum):
    """What a reading holds, which decides the evidence that a match in it needs."""

    PROSE = "ordinary words, where near misses happen by accident"
    DECODED = "words that someone took the trouble to hide"
    PICKED = "letters picked from here and there, with no word boundaries"


class Letters:
    """A reading cut down to its letters and digits."""

    def __init__(self, text: str, spelling: Spelling) -> None:
        self.text, self.spelling = text, spelling
        self.stream = spelling.squeeze(text)
        self._places: array[int] | None = None

    def locate(self, start: int, end: int) -> Span:
        if self._places is None:
            folded = self.spelling.fold(self.text)
            self._places = array("Q", compress(count(), map(" ".__ne__, folded)))
        return self._places[start], self.spelling.end(self.text, self._places[end - 1])


def occurrences(part: str, text: str) -> Iterator[int]:
    """Every place where `part` starts, overlaps included."""
    place = text.find(part)
    while place >= 0:
        yield place
        place = text.find(part, place + 1)


def passage(match: Match[str], decoded: str) -> Reading:
    """A decoded passage, any part of which is located as the whole."""
    return Reading(decoded, lambda start, end: match.span())


def picked(text: str, places: list[int]) -> Iterator[Reading]:
    """The characters at `places`, or nothing if they are too few to spell a secret."""
    return located("".join([text[place] for place in places]), places)


def located(letters: str, places: Sequence[int]) -> Iterator[Reading]:
    """The same, for `letters` that have been picked from their `places` already."""
    if len(places) >= 4:
        yield Reading(letters, lambda start, end: (places[start], places[end - 1] + 1))


def rewritten(text: str, changes: Iterable[tuple[Span, str]]) -> Iterator[Reading]:
    """`text` with some spans replaced, or nothing if there are no changes."""
    pieces: list[str] = []
    starts, sources = [0], []  # of each piece; kept and replaced pieces alternate
    done = 0
    for (start, end), new in changes:
        pieces += text[done:start], new
        sources += [(done, start), (start, end)]
        starts += starts[-1] + start - done, starts[-1] + start - done + len(new)
        done = end
    sources.append((done, len(text)))

    def source(place: int) -> Span:
        piece = bisect_right(starts, place) - 1
        kept = sources[piece][0] + place - starts[piece]
        return sources[piece] if piece % 2 else (kept, kept + 1)

    if pieces:
        whole = "".join(pieces) + text[done:]
        yield Reading(whole, lambda start, end: (source(start)[0], source(end - 1)[1]))
