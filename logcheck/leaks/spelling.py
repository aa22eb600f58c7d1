"""Ways to reduce a text to bare letters, one character for one, so that places are kept."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from logcheck.leaks.confusables import CONFUSABLES

# Accented Latin, Greek and Cyrillic: too usual in honest text to be suspicious by themselves.
ALPHABETS = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u017f\u0391-\u03c9\u0400-\u045f"
# Punctuation, symbols, emoji and scripts without case, which only ever stand for themselves.
INERT = (
    "\u0080-\u00b1\u00b6-\u00b8\u00bb-\u00bf\u00d7\u00f7\u0300-\u036f\u0590-\u109f\u2000-\u206f"
    "\u20a0-\u20ff\u2190-\u245f\u2500-\u2775\u2794-\u27ff\u2b00-\u2bff\u3000-\u9fff\uac00-\ud7a3"
    "\ufe00-\ufe0f\uff01-\uff0f\uff1a-\uff20\uff5b-\uff9f\U0001f300-\U0001faff"
)
_TAGS = range(0xE0020, 0xE007F)  # invisible copies of ASCII
_ASCII = bytes(range(128)).decode()
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # `re` skips ahead to a class, not to a `+`
_LOOKS_LIKE = {char: latin for latin, chars in CONFUSABLES.items() for char in chars}


@cache
def _inert_ranges() -> list[tuple[str, str]]:
    return [(low, high or low) for low, high in re.findall("(.)(?:-(.))?", INERT)]


def _bare(char: str, foreign: Callable[[str], str]) -> str:
    """`char` as one capital or digit, or a space. `foreign` reads other alphabets."""
    if ord(char) in _TAGS:
        char = chr(ord(char) - 0xE0000)
    if not char.isascii() and not any(low <= char <= high for low, high in _inert_ranges()):
        char = next(filter(str.isalnum, unicodedata.normalize("NFKD", char)), char)
        char = char if char.isascii() else foreign(char)
    return char.upper()[0] if char.isalnum() else " "


def _by_sound(char: str) -> str:
    from anyascii import anyascii

    return next(filter(str.isalnum, anyascii(char)), " ")


def _by_look(char: str) -> str:
    # The capital decides first, so that both cases of a letter read alike.
    if latin := _LOOKS_LIKE.get(char.upper()) or _LOOKS_LIKE.get(char):
        return latin
    name = unicodedata.name(char, "")
    if name.startswith("REGIONAL INDICATOR"):
        return name[-1]
    return _by_sound(char) if "LATIN" in name or "BRAILLE" in name else char


class _Foreign(dict[int, str]):
    """A table for `str.translate` that bares all but ASCII, filled as characters are met."""

    def __init__(self, read: Callable[[str], str]) -> None:
        self._read = read

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if code < 128 else _bare(chr(code), self._read)
        return self[code]


_table = cache(_Foreign)


@lru_cache(maxsize=8)  # the slow half of folding, which the spellings of one text share
def _bare_foreign(text: str, read: Callable[[str], str]) -> bytes:
    table = _table(read)
    if len(text.encode(errors="replace")) > len(text) * 9 // 8:
        return text.translate(table).encode()
    return _NOT_ASCII.sub(lambda run: run[0].translate(table), text).encode()


class Spelling:
    """Reads other alphabets by `foreign`, and merges each of `swaps` into a letter of `into`."""

    def __init__(
        self, foreign: Callable[[str], str] = _by_look, swaps: str = "", into: str = ""
    ) -> None:
        self._foreign = foreign
        merged = dict(zip(swaps, into, strict=True))
        self._foreign_swaps = [pair for pair in merged.items() if not pair[0].isascii()]
        bare = (char.upper() if char.isalnum() or char in merged else " " for char in _ASCII)
        # ASCII is folded as bytes, which translate many times faster than characters.
        self._table = "".join(merged.get(c, c) for c in bare).encode() + bytes(range(128, 256))
        self._gaps = bytes(code for code in range(128) if self._table[code] == ord(" "))

    def fold(self, text: str) -> str:
        """`text` at the same length, with a space for all that is not a letter or digit."""
        return self._bytes(text).translate(self._table).decode()

    def squeeze(self, text: str) -> str:
        """What `fold` gives, without the spaces."""
        return self._bytes(text).translate(self._table, self._gaps).decode()

    def _bytes(self, text: str) -> bytes:
        if text.isascii():
            return text.encode()
        for old, new in self._foreign_swaps:
            text = text.replace(old, new)
        return _bare_foreign(text, self._foreign)

    def end(self, text: str, last: int) -> int:
        """Where the letter that starts at `last` ends."""
        return last + 1


class _Unrepeated(Spelling):
    def fold(self, text: str) -> str:
        return re.sub(r"([^ ])(?: *+\1)+", lambda run: run[1].ljust(len(run[0])), LOOK.fold(text))

    def squeeze(self, text: str) -> str:
        return re.sub(r"(.)(?=\1)", "", LOOK.squeeze(text))

    def end(self, text: str, last: int) -> int:
        letter = LOOK.fold(text[last])
        for place in range(last, len(text)):
            if (here := LOOK.fold(text[place])) == letter:
                last = place
            elif here != " ":
                break
        return last + 1


LOOK = Spelling()
SOUND = Spelling(_by_sound, "CQYW", "KKIV")
LEET = Spelling(_by_look, "0134578L@$", "OIEASTBIAS")
LEET_MARKS = Spelling(_by_look, "0134578L@$69!|+€", "OIEASTBIASGGIITE")
NO_DIGITS = Spelling(_by_look, "0123456789", " " * 10)
UNREPEATED = _Unrepeated()
