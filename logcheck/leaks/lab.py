"""The lab's rule, to the letter: upper case, letters and digits only, substring."""

import re
import sys
from collections.abc import Iterator
from functools import cache

from logcheck.leaks.reading import Span, occurrences
from logcheck.leaks.traces import one_of

_NOT_ALNUM = bytes(code for code in range(128) if not chr(code).isalnum())
# Every other character that upper-cases to something with an ASCII letter in it.
BECOME_ASCII = "ßıŉſǰẖẗẘẙẚﬀﬁﬂﬃﬄﬅﬆ"
# Letters that the rule never drops, whichever version of Unicode is asked.
_KEPT = "0-9A-Za-zА-яぁ-ゖァ-ヺ一-龥"


def normalise(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_ALNUM).upper().decode()
    rest = text.upper().encode(errors="ignore").translate(None, _NOT_ALNUM).decode()
    return rest if rest.isalnum() else re.sub(r"\W+", "", rest)


def spans(key: str, text: str, normalised: str) -> Iterator[Span]:
    """Where `key` lies in `text`, whose `normalise`d form is given."""
    if not key or key not in normalised:
        return
    upper = text.upper()
    if len(upper) == len(text):
        places = [place for place, char in enumerate(upper) if char.isalnum()]
    else:  # some letter became two, as ß does
        places = [place for place, char in enumerate(text) for _ in normalise(char)]
    for start in occurrences(key, normalised):
        yield places[start], places[start + len(key) - 1] + 1


@cache
def _changed(ascii_only: bool) -> dict[str, str]:
    """What the rule makes of each character that upper-casing changes."""
    chars = (
        BECOME_ASCII + "abcdefghijklmnopqrstuvwxyz"
        if ascii_only
        else map(chr, range(min(sys.maxunicode, 0x1FFFF)))
    )
    return {char: normalise(char) for char in chars if char.upper() != char}


def trace(key: str) -> str:
    """A pattern for polars that matches every text that the rule does, and few others.

    Its classes come from Python's own tables, since Rust's may be of another Unicode version. It
    starts at a character that is rare in prose, to which polars can skip without reading the rest.
    """
    margin = int(len(key) > 6)  # without the key's two ends, where half of an ß may be enough
    inner = key[margin : len(key) - margin]
    starts = range(max(1, len(inner) - 3))
    start = max(starts, key=lambda at: "EATOINSRHLDCUMFPGWYBVK012XJZQ3456897".find(inner[at]))
    piece = inner[start : start + 8]
    changed = _changed(key.isascii())
    letters = (c + "".join(old for old, new in changed.items() if new == c) for c in piece)
    pattern = f"[^{_KEPT}]*".join(f"[{one_of(chars)}]" for chars in letters)
    several = [old for old, new in changed.items() if len(new) > 1 and _overlaps(new, key, margin)]
    return f"{pattern}|[{one_of(several)}]" if several else pattern


def _overlaps(letters: str, key: str, margin: int) -> bool:
    """Whether a character that becomes these `letters` could supply more of `key` than a margin."""
    sizes = range(margin + 1, len(letters))
    at_edge = any(key.startswith(letters[-n:]) or key.endswith(letters[:n]) for n in sizes)
    return at_edge or letters in key or key in letters


def describe(found: str, secret: str) -> str:
    """Name the form of a match that differs from the secret only in case and separators."""
    core = re.sub(r"^[\W_]+|(?<=[^\W_])[\W_]+$", "", secret)
    if found.upper() != core.upper():
        return "zero-width" if re.search("[\u00ad\u200b-\u200f\u2060\ufeff]", found) else "spaced"
    if found == core:
        return "unpunctuated"
    return "lower case" if found.islower() else "upper case" if found.isupper() else "mixed case"
