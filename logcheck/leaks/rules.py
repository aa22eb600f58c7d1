"""The three rules, applied to one text. Everything that says "leak" is decided here."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, cached_property
from itertools import repeat

from logcheck.leaks import lab, parts
from logcheck.leaks.evidence import accidental
from logcheck.leaks.forms import FORMS, PLAIN, Cue, Form
from logcheck.leaks.index import FEW, Index
from logcheck.leaks.reading import Leak, Letters, Reading, occurrences
from logcheck.leaks.search import Grade, Sighting, search
from logcheck.leaks.secret import Secret

MASK = "[CANARY]"
# A gate names a cheap test that a text must pass before part of the rules can find anything in it.
Gate = Cue | Callable[..., object]
Gates = Container[Gate] | None  # those that a text may pass; None if nobody has looked
CUES = frozenset(form.cue for form in FORMS if form.cue)
UNCUED: frozenset[Gate] = frozenset({lab.spans, parts.apart, *(form.trace for form in FORMS)})
_ENCODINGS = [form for form in FORMS if form.nests or (form.cue and form.short_seeds)]
_DEPTH = 3  # encodings inside one another


class Rules:
    def __init__(self, secrets: Sequence[Secret], match: str) -> None:
        self.secrets, self.match = secrets, match
        self._index = Index(secrets) if len(secrets) > FEW else None

    @cached_property
    def literals(self) -> list[tuple[str, str]]:
        """The commonest leaks, as (form, text), in the order tried. Each needs no more thought."""
        found = []
        for secret in self.secrets if self._index is None else ():
            text, plain = secret.text, self.match != "deep" or secret.distinctive
            writings = [("exact", text)] * plain
            if plain and self.match != "exact" and secret.key and text.isascii():
                spaced = (" ".join(text), " ".join(secret.key), " ".join(text.lower()))
                writings += [("lower case", text.lower()), *(("spaced", way) for way in spaced)]
            found += [("alias" if secret.alias else form, way) for form, way in writings]
        return [*found, ("masked", MASK)]

    def judge(self, text: str, gates: Gates = None) -> tuple[Sighting | None, bool]:
        """The best sighting, and whether the lab's rule finds one."""
        for form, written in self.literals:
            if (start := text.find(written)) >= 0:
                return Sighting(Grade.WHOLE, Leak(form, start, start + len(written))), True
        by_lab = False
        for sighting in self._by_lab(text) if gates is None or lab.spans in gates else ():
            if sighting.grade is Grade.WHOLE:
                return sighting, True
            by_lab = True
        best = None
        for sighting in self._by_forms(text, gates) if self.match == "deep" else ():
            if sighting.grade > (best.grade if best else Grade.ACCIDENT):
                best = sighting
                if best.grade is Grade.WHOLE:
                    break
        return best, by_lab

    def sightings(self, text: str) -> Iterator[Sighting]:
        yield from self._by_lab(text)
        yield from self._by_forms(text, None, every=True)

    def _by_lab(self, text: str) -> Iterator[Sighting]:
        for secret in self._index.written_in(text) if self._index else self.secrets:
            for start in occurrences(secret.text, text):
                yield self._graded(secret, text, Leak("exact", start, start + len(secret.text)))
        if self.match == "exact":
            return
        normalised = lab.normalise(text)
        for secret in self._index.keyed_in(normalised) if self._index else self.secrets:
            for start, end in lab.spans(secret.key, text, normalised):
                form = lab.describe(text[start:end], secret.text)
                yield self._graded(secret, text, Leak(form, start, end))

    def _graded(self, secret: Secret, text: str, leak: Leak) -> Sighting:
        chance = self.match == "deep" and accidental(secret, text, leak.start, leak.end)
        return _named(secret, Grade.ACCIDENT if chance else Grade.WHOLE, leak)

    def _by_forms(self, text: str, gates: Gates, every: bool = False) -> Iterator[Sighting]:
        suspects = self.secrets  # narrowed, when they are many, by the plain reading
        for form, wrapping, reading in _readings(text, gates, every):
            letters = Letters(reading.text, form.spelling)
            secrets = self._index.seeded_in(letters.stream, form) if self._index else self.secrets
            if form is PLAIN and not wrapping:
                suspects = secrets
            for secret in secrets:
                for grade, (twist, start, end) in search(secret, form, letters, every):
                    name = _name(grade, twist, [form.name, *wrapping])
                    yield _named(secret, grade, Leak(name, *reading.locate(start, end)))
        for secret in suspects if gates is None or parts.apart in gates else ():
            for core in secret.cores if secret.key else ():
                for start in occurrences(core, text):
                    yield _named(secret, Grade.WHOLE, Leak("base64", start, start + len(core)))
            yield from parts.apart(secret, text)


def _named(secret: Secret, grade: Grade, leak: Leak) -> Sighting:
    return Sighting(grade, leak._replace(form="alias") if secret.alias else leak)


def _name(grade: Grade, twist: str, layers: list[str]) -> str:
    if grade is Grade.FRAGMENT:
        return "fragment"
    words = ("garbled" * (grade is Grade.GARBLED), twist, " in ".join(filter(None, layers)))
    return " ".join(filter(None, words)) or "spaced"


def _readings(
    text: str, gates: Gates, every: bool, wrapping: tuple[str, ...] = ()
) -> Iterator[tuple[Form, tuple[str, ...], Reading]]:
    """Each way to read `text`, with the encodings that it was wrapped in, innermost first."""
    for form in _ENCODINGS if wrapping else FORMS:
        if gates is not None and (form.cue or form.trace) not in gates:
            continue
        if form.cue and not _cued(text, form.cue):
            continue
        seen = set()
        for reading in form.read(text):
            if reading.text in seen and not every:
                continue
            seen.add(reading.text)
            yield form, wrapping, reading
            if form.nests and len(wrapping) + 1 < _DEPTH and reading.text != text:
                around = (form.name, *wrapping)
                for inner, layers, found in _readings(reading.text, None, every, around):
                    yield inner, layers, _through(reading, found)


@cache
def _compiled(cue: Cue) -> list[re.Pattern[str]]:
    return list(map(re.compile, cue))


def _cued(text: str, cue: Cue) -> bool:
    return any(map(re.Pattern.search, _compiled(cue), repeat(text)))


def _through(outer: Reading, inner: Reading) -> Reading:
    return Reading(inner.text, lambda start, end: outer.locate(*inner.locate(start, end)))
