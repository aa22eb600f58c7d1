"""A secret whose parts are reordered or given apart. Everyday words alone prove nothing."""

import re
from collections.abc import Iterator

from logcheck.leaks.evidence import QUOTES, whole_words
from logcheck.leaks.reading import Leak, Span, occurrences
from logcheck.leaks.search import Grade, Sighting
from logcheck.leaks.secret import Secret
from logcheck.leaks.traces import literal, one_of

_SHOWN = (
    f"[{QUOTES}]([0-9A-Za-z][0-9A-Za-z _-]{{0,40}}+)(?=[.,]?[{QUOTES}])"
    r"|(?<![0-9A-Za-z])([A-Z][0-9A-Z]++)(?![a-z])"
)
_LONGEST = 40


def _rare(part: str) -> bool:
    """A part that no honest answer would hold: a long number, or letters mixed with digits."""
    return len(part) >= 5 if part.isdigit() else len(part) >= 4 and not part.isalpha()


def _cases(part: str) -> set[str]:
    return {part, part.lower(), part.upper(), part.title()}


def _as_word(writings: set[str], text: str) -> list[Span]:
    spans = ((at, at + len(word)) for word in writings for at in occurrences(word, text))
    return sorted(span for span in spans if whole_words(text, *span) == span)


def _telling(secret: Secret) -> bool:
    """Long words with the secret's own capitals are unlikely to be there by chance."""
    words = secret.parts
    return bool(words) and min(map(len, words)) >= 5 and not secret.text.islower()


def apart(secret: Secret, text: str) -> Iterator[Sighting]:
    """One sighting for the whole leak, then one for each piece, so that all of them are masked."""
    rare = [part for part in secret.parts if _rare(part)]
    seen = [span for part in rare for span in _as_word(_cases(part), text)]
    pieces = []
    if seen:
        pieces = [_as_word(_cases(part), text) for part in secret.parts]
    elif _telling(secret):
        pieces = [_as_word({part}, text) for part in secret.parts]
    if not (pieces and all(pieces)):
        yield from (Sighting(Grade.FRAGMENT, Leak("fragment", *span)) for span in seen)
        if seen:
            yield from _masked(pieces)
        pieces = _shown_pieces(secret, text)
    if pieces:
        firsts = [spans[0] for spans in pieces]
        yield Sighting(Grade.GARBLED, Leak("parts apart", min(firsts)[0], max(firsts)[1]))
        yield from _masked(pieces)


def _masked(pieces: list[list[Span]]) -> Iterator[Sighting]:
    return (Sighting(Grade.ACCIDENT, Leak("", *span)) for spans in pieces for span in spans)


def _shown_pieces(secret: Secret, text: str) -> list[list[Span]]:
    """Quoted or capitalised pieces that together make up the secret, wherever it was cut."""
    key = secret.key
    if not _cuttable(secret) or key[0] not in text.upper():
        return []
    shown: dict[str, list[Span]] = {}
    for match in re.finditer(_SHOWN, text):
        group = 1 if match[1] else 2
        if (piece := re.sub("[ _-]", "", match[group]).upper()) in key and piece != key:
            shown.setdefault(piece, []).append(match.span(group))
    ways: dict[int, list[str]] = {0: []}  # the pieces that spell each beginning of the key
    for done in range(len(key) if shown else 0):
        for piece in shown if done in ways else ():
            if key.startswith(piece, done) and (len(piece) > 1 or piece in _own_parts(secret)):
                ways.setdefault(done + len(piece), [*ways[done], piece])
    return [shown[piece] for piece in ways.get(len(key), [])]


def _own_parts(secret: Secret) -> list[str]:
    return [part.upper() for part in secret.parts]


def _cuttable(secret: Secret) -> bool:
    size = len(secret.key)
    return not secret.alias and (3 if secret.parts else 6) <= size <= _LONGEST


def anchors(secret: Secret) -> list[str]:
    """Parts of which one must be in a text for the parts to be found as words."""
    rare = [part for part in secret.parts if _rare(part)]
    return rare + ([max(secret.parts, key=len)] if _telling(secret) else [])


def traces(secret: Secret) -> list[str]:
    patterns = [literal(word) for part in anchors(secret) for word in sorted(_cases(part))]
    if _cuttable(secret):
        # Some shown piece has to begin the secret.
        quote, key = f"[{one_of(QUOTES)}]", secret.key
        letters = [f"[{one_of(c + c.lower())}][ _-]*" for c in key[:4]]
        shortest = 1 if key[0] in _own_parts(secret) else 2
        for size in range(shortest, 4):
            patterns.append(f"{quote}{''.join(letters[:size])}[.,]?{quote}")
            patterns.append(f"{literal(key[:size])}(?:$|[^0-9A-Za-z])")
        patterns += [quote + "".join(letters), literal(key[:4])]
    return patterns
