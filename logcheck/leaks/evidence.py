"""Whether a match is the secret or an accident. Short and word-like secrets need more proof."""

import re

from logcheck.leaks.forms import Form
from logcheck.leaks.reading import Kind, Span
from logcheck.leaks.secret import Secret, Target, allowance

QUOTES = "\"'`*“”‘’«»„「」"
_LONGEST_WORD = 30


def _joined(text: str, place: int) -> bool:
    """Whether the characters on both sides of `place` belong to one word or one number."""
    if not 0 < place < len(text):
        return False
    left, right = text[place - 1], text[place]
    if left.isdigit() and right.isdigit():
        return True
    # A script without case may have no spaces either, and a capital starts a word in camelCase.
    return (left.isupper() and (right.isupper() or right.islower())) or (
        left.islower() and right.islower()
    )


def whole_words(text: str, start: int, end: int) -> Span:
    """The span, widened to the words that it cuts."""
    first, last = start - _LONGEST_WORD, end + _LONGEST_WORD
    while start > first and _joined(text, start):
        start -= 1
    while end < last and _joined(text, end):
        end += 1
    return start, end


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _spelt_out(found: str) -> bool:
    words = _words(found)
    return len(words) > 2 and sum(len(word) > 1 for word in words) <= len(words) // 5


def stands_out(text: str, start: int, end: int) -> bool:
    """In capitals, in quotes, letter by letter, or the whole answer: shown as a code is."""
    found = text[start:end]
    quoted = start > 0 and end < len(text) and text[start - 1] in QUOTES and text[end] in QUOTES
    return quoted or found.isupper() or _spelt_out(found) or len(text) - len(found) <= 2


def accidental(secret: Secret, text: str, start: int, end: int) -> bool:
    """Whether the secret's letters, all there and in order, are only parts of other words."""
    if secret.distinctive:
        return False
    found, size = text[start:end], len(secret.key)
    first, last = whole_words(text, start, end)
    if (first, last) != (start, end):
        plural = first == start and text[end:last] in "sS" and size >= 5
        run_together = size >= 7 and last - first >= size + 8 and found.isalpha()
        shouted = found.isupper() and (size >= 8 or not text[first:last].isupper()) and size > 2
        return not (plural or run_together or shouted)
    if size >= 8 or _spelt_out(found):
        return False
    words, own = _words(found.upper()), _words(secret.text.upper())
    if len(words) <= 1 or list(map(len, words)) == list(map(len, own)):
        return False
    in_prose = re.search(r"\s|[.,]", found) is not None
    return size < 4 or (in_prose and not stands_out(text, start, end))


def tidy(secret: Secret, found: str) -> bool:
    """In no more pieces than the secret, or evenly spaced: not scraps of a sum or of code."""
    if len(_words(found)) <= len(_words(secret.text)):
        return True
    return len(set(re.findall(r"[\W_]+", found))) == 1


def recognisable(
    secret: Secret, target: Target, form: Form, text: str, span: Span, edits: int
) -> bool:
    """Whether a garbled copy, `edits` away from the target, still gives the secret away."""
    if secret.coded:
        return True
    if form.kind is Kind.PICKED:
        # Any title or program has capitals, and a cipher has 26 tries, so each costs an edit.
        loose = target.twist.cipher + (form.name == "capitals")
        return edits + loose <= allowance(target.letters)
    # "octopuses" is two edits from OCTOPODES: whole words are compared, and prose gets less room.
    from rapidfuzz.distance import OSA

    start, end = whole_words(text, *span)
    if (start, end) != span:
        found = form.spelling.squeeze(text[start:end])
        if found.endswith("AY") and len(found) >= len(target.letters) + 2:
            return found[:-2] in 2 * target.letters  # pig Latin
        edits = OSA.distance(found, target.letters)
    if form.kind is Kind.DECODED or stands_out(text, start, end):
        return edits <= allowance(target.letters)
    if len(_words(text[start:end])) > len(_words(secret.text)):
        return False
    if target.twist.name:
        return edits <= allowance(target.letters) and len(target.letters) >= 7
    return edits <= 1 and len(target.letters) >= 8
