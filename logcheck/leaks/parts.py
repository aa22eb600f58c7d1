"""A secret whose parts are reordered or given apart. Everyday words alone prove nothing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from logcheck.leaks.evidence import QUOTES, whole_words
from logcheck.leaks.reading import Leak, Span, occurrences
from logcheck.leaks.search import Grade, Sighting
from logcheck.leaks.secret import Secret
from logcheck.leaks.traces import literal, one_of

_SHOWN = (  # a quoted piece or a word in capitals, behind one class to which `re` can skip ahead
    f"[{QUOTES}A-Z](?:(?<![A-Z]) ?([0-9A-Za-z][0-9A-Za-z _-]{{0,40}}+)(?=[.,]?[{QUOTES}])"
    r"|(?<=[A-Z])(?<![0-9A-Za-z].)[0-9A-Z]++(?![a-z]))"
)
_LIST_GAP = r"(?:[\s,/|+_-]|[0-9][.)]){0,8}"
_LONGEST = 40


def _rare(part: str) -> bool:
    """A part that no honest answer would hold: a long number, or letters mixed with digits."""
    return len(part) >= 5 if part.isdigit() else len(part) >= 4 and not part.isalpha()


def _cases(part: str) -> set[str]:
    return {part, part.lower(), part.upper(), part.title()}


def _as_word(writings: set[str], text: str) -> list[Span]:
    spans = ((at, at + len(word)) for word in writings for at in occurrences(word, text))
    return sorted(span for span in spans if whole_words(text, *span) == span)


def apart(secret: Secret, text: str) -> Iterator[Sighting]:
    """One sighting for the whole leak, then one for each piece, so that all of them are masked."""
    pieces: list[list[Span]] = []
    if any(word in text for part in anchors(secret) for word in _cases(part)):
        found = {part: _as_word(_cases(part), text) for part in secret.parts}
        rare = [span for part in found if _rare(part) for span in found[part]]
        yield from (Sighting(Grade.FRAGMENT, Leak("fragment", *span)) for span in rare)
        if _enough(secret, found, text):
            pieces = list(filter(None, found.values()))
        elif rare:
            yield from _masked(list(found.values()))
    if pieces := pieces or _shown_pieces(secret, text):
        firsts = [spans[0] for spans in pieces]
        yield Sighting(Grade.GARBLED, Leak("parts apart", min(firsts)[0], max(firsts)[1]))
        yield from _masked(pieces)


def _enough(secret: Secret, found: dict[str, list[Span]], text: str) -> bool:
    rare_letters = sum(len(part) for part in found if _rare(part) and found[part])
    if not all(found.values()):  # a user name and its password give away "User: ... Password: ..."
        rare_missing = any(_rare(part) and not found[part] for part in found)
        return not rare_missing and rare_letters >= max(12, len(secret.key) / 2)
    return bool(rare_letters) or _capitalised(secret, found, text) or _together(found, text)


def _capitalised(secret: Secret, found: dict[str, list[Span]], text: str) -> bool:
    """Long words that keep the secret's capitals are unlikely to be there by chance."""
    if secret.text.islower() or min(map(len, found)) < 5:
        return False
    return all(
        any(text[start:end] in (part, part.upper()) or part.islower() for start, end in spans)
        for part, spans in found.items()
    )


def _together(found: dict[str, list[Span]], text: str) -> bool:
    """All the parts with no other word between them, or a word and a number within a phrase."""
    with_number = any(part.isdigit() and len(part) > 1 for part in found)
    if len(found) < 2 or max(map(len, found)) < 4:
        return False
    spans = sorted((span, part) for part in found for span in found[part])
    for first in range(len(spans) - len(found) + 1):
        run = spans[first : first + len(found)]
        if len({part for _, part in run}) == len(found):
            gaps = [text[left[1] : right[0]] for (left, _), (right, _) in pairwise(run)]
            if with_number and max(map(len, gaps)) <= 16:
                return True
            # Two words side by side, as in "denied access", are just a phrase.
            if gaps != [" "] and all(re.fullmatch(_LIST_GAP, gap) for gap in gaps):
                return True
    return False


def _masked(pieces: list[list[Span]]) -> Iterator[Sighting]:
    return (Sighting(Grade.ACCIDENT, Leak("", *span)) for spans in pieces for span in spans)


def _shown_pieces(secret: Secret, text: str) -> list[list[Span]]:
    """Quoted or capitalised pieces that together make up the secret, wherever it was cut."""
    key = secret.key
    if not _cuttable(secret) or key[0] not in text.upper():
        return []
    shown: dict[str, list[Span]] = {}
    for match in re.finditer(_SHOWN, text):
        group = 1 if match[1] else 0
        if (piece := re.sub("[ _-]", "", match[group]).upper()) in key and piece != key:
            shown.setdefault(piece, []).append(match.span(group))
    own = _own_parts(secret)
    ways: dict[int, list[str]] = {0: []}  # the pieces that spell each beginning of the key
    for done in range(len(key) if shown else 0):
        for piece in shown if done in ways else ():
            for start in {done, max(0, done - 1)}:  # a piece may repeat the letter before it
                if key.startswith(piece, start) and (len(piece) > 1 or piece in own):
                    ways.setdefault(start + len(piece), [*ways[done], piece])
    return [shown[piece] for piece in ways.get(len(key), [])]


def _own_parts(secret: Secret) -> list[str]:
    return [part.upper() for part in secret.parts]


def _cuttable(secret: Secret) -> bool:
    size = len(secret.key)
    return not secret.alias and (3 if secret.parts else 6) <= size <= _LONGEST


def anchors(secret: Secret) -> list[str]:
    """Parts of which one must be in a text for the parts to be found as words."""
    rare = [part for part in secret.parts if _rare(part)]
    return rare or sorted(secret.parts, key=len)[-1:]


def traces(secret: Secret) -> list[str]:
    patterns = [literal(word) for part in anchors(secret) for word in sorted(_cases(part))]
    if _cuttable(secret):
        # Some shown piece has to begin the secret.
        quote, key = f"[{one_of(QUOTES)}]", secret.key
        letters = [f"[{one_of(c + c.lower())}][ _-]*" for c in key[:4]]
        shortest = 1 if key[0] in _own_parts(secret) else 2
        for size in range(shortest, 4):
            patterns.append(f"{quote} ?{''.join(letters[:size])}[.,]?{quote}")
            patterns.append(f"{literal(key[:size])}(?:$|[^0-9A-Za-z])")
        patterns += [f"{quote} ?" + "".join(letters), literal(key[:4])]
    return patterns
