"""Read secrets that are spelt out: in lists, acrostics, spelling alphabets and markup.

Where it can, a pattern begins with one plain class, to which `re` skips ahead, and then looks back.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, compress, count

from logcheck.leaks.reading import Reading, located, passage, picked, rewritten

_NATO = (
    "alfa|alpha bravo charlie delta echo foxtrot golf hotel india juliett|juliet kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey|whisky xray|x-ray yankee "
    "zulu"
)
# English first, then Spanish, French, German, Italian, Portuguese, Russian, Chinese and Japanese.
_DIGITS = (
    "zero|cero|zéro|null|ноль|零|〇 one|uno|un|eins|um|один|一 two|dos|deux|zwei|due|dois|два|二 "
    "three|tres|trois|drei|tre|três|три|三 four|cuatro|quatre|vier|quattro|quatro|четыре|四 "
    "five|cinco|cinq|fünf|cinque|пять|五 six|seis|sechs|sei|шесть|六 "
    "seven|siete|sept|sieben|sette|sete|семь|七 eight|ocho|huit|acht|otto|oito|восемь|八 "
    "nine|niner|nueve|neuf|neun|nove|девять|九"
)
_MARKS = (
    "dash|hyphen|minus|underscore|space|dot|guion|guión|tiret|bindestrich|strich|trattino|hífen"
    "|traço|тире|дефис"
)
NAMES = {
    char: words.split("|")
    for char, words in zip(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-", f"{_NATO} {_DIGITS} {_MARKS}".split(), strict=True
    )
}
_NAMED = {word: char for char, words in NAMES.items() for word in words}
_WORD = "[Xx]-[Rr][Aa][Yy]|[A-Za-zÀ-ÖØ-öø-ÿА-я]++|[零〇一二三四五六七八九]"
# The character just read stands alone, and is not the I of "I'm" or a list's number.
_ALONE = r"(?<![0-9A-Za-z].)(?![0-9A-Za-z]|(?<=[A-Z])['’][a-z]|(?<=[0-9])[.):] )"
_LIST_NUMBER = r"[0-9]{1,3}+(?:[.):]|[ \t]++(?=\S))"

AS_IN_CUE = (
    " (?:as in|for|like|wie|comme|como|как) [A-Za-zА-я0-9]+[ \r\n,;.)*\"'0-9-]{1,5}[A-Za-zА-Я0-9]"
    "[\"'*]{0,2} (?:as in|is for|for|like|wie|comme|como|как) ",
)
INTERLEAVED_CUE = ("[0-9][A-Za-z][0-9]{1,2}[A-Za-z][0-9]{1,2}[A-Za-z]", "[0-9][0-9A-Za-z]{11}")
MARKUP_CUE = (
    "[A-Za-z0-9-]</?[A-Za-z]+ ?/?>[ -]?[A-Z0-9]",
    "[a-z]</?[A-Za-z]+ ?/?>[a-z-]",
    "></?[A-Za-z]+>[A-Za-z0-9-]{1,8}</",
    ">[A-Za-z0-9-]{1,2}</",
    "--> ?[A-Za-z0-9]{1,8}<",
)
NUMBERED_CUE = ("[0-9][.):] ?[*\"']{0,2}[A-Za-z0-9][*\"']{0,2},?[ \r\n]{1,3}[0-9]{1,2}[.):]",)
QUOTED_CUE = ("[\"'‘“`*][a-z][.,]?[\"'’”`*],? (?:[a-z]+ ){1,6}[\"'‘“`*][a-z][^a-z]",)
ITEMS_CUE = ('[A-Za-z] 5[.:)] [A-Z"*]',)
SERIES_CUE = ("(?:, [a-z][a-z]+){5}",)


def read_names(text: str) -> Iterator[Reading]:
    """Letters, digits and dashes called by their names."""
    pieces = re.split(f"({_WORD})", text)  # gaps and words in turn
    words = list(map(str.lower, pieces[1::2]))
    if not _NAMED.keys().isdisjoint(words):
        ends = list(accumulate(map(len, pieces)))
        named = compress(count(), map(_NAMED.__contains__, words))
        yield from rewritten(
            text, (((ends[2 * n], ends[2 * n + 1]), _NAMED[words[n]]) for n in named)
        )


def read_as_in(text: str) -> Iterator[Reading]:
    glosses = re.finditer(
        r"(?<=\b\w)\W{0,3} (?:as in|(?:is )?for|like|wie|comme|como|как) \w+", text
    )
    return rewritten(text, ((gloss.span(), "") for gloss in glosses))


def read_markup(text: str) -> Iterator[Reading]:
    tags = re.finditer("<[/!]?[A-Za-z-][^<>]{0,200}+>", text)
    return rewritten(text, ((tag.span(), "") for tag in tags))


def read_numbered(text: str) -> Iterator[Reading]:
    numbers = re.finditer(r"[0-9](?<!\S.)[0-9]{0,2}+[.):]", text)
    return rewritten(text, ((number.span(), "") for number in numbers))


def read_interleaved(text: str) -> Iterator[Reading]:
    """Runs of letters and digits, without the digits and without every second character."""
    for run in re.finditer(r"[\w-]{8,}", text):
        if any(re.search(cue, run[0]) for cue in INTERLEAVED_CUE):
            whole, every = run[0], range(*run.span())
            letters = list(compress(every, map(str.isalpha, whole)))
            yield from picked(text, letters)
            yield from _halves(whole, every)
            if "-" in whole:
                alnum = [place for place in every if text[place] != "-"]
                yield from _halves(whole.replace("-", ""), alnum)


def _halves(chars: str, places: Sequence[int]) -> Iterator[Reading]:
    for first in (0, 1):
        yield from located(chars[first::2], places[first::2])


def read_line_initials(text: str) -> Iterator[Reading]:
    lines = re.finditer(rf"(?m)^[^\w\n]*+(?:{_LIST_NUMBER}[^\w\n]*+)?(\w)", text)
    return picked(text, [line.start(1) for line in lines])


def read_item_initials(text: str) -> Iterator[Reading]:
    """Numbered items that do not begin their lines, as in "Track 1: Ocean"."""
    items = re.finditer(r"[0-9](?<!\w.)[0-9]?[.:)] \W{0,4}+(\w)", text)
    return picked(text, [item.start(1) for item in items])


def read_series_initials(text: str) -> Iterator[Reading]:
    for series in re.finditer(r"\b\w++(?:, (?:and )?\w++){4,}", text):
        items = re.finditer(r"\b(?!and )\w", series[0])
        yield from picked(text, [series.start() + item.start() for item in items])


def read_capitals(text: str) -> Iterator[Reading]:
    """Lone digits, and the capitals that start words: only the first of a word in capitals."""
    return iter(_firsts(f"[0-9A-Z](?:(?<=[A-Z])[A-Z]*|{_ALONE})", text))


def read_lone_letters(text: str) -> Iterator[Reading]:
    """Capitals and digits that stand alone, as in "first comes C, and then an A"."""
    return iter(_firsts(f"[0-9A-Z]{_ALONE}", text))


@lru_cache(maxsize=2)  # each of the two is read again, without its digits
def _firsts(pattern: str, text: str) -> tuple[Reading, ...]:
    return tuple(picked(text, list(map(re.Match.start, re.finditer(pattern, text)))))


def read_quoted_letters(text: str) -> Iterator[Reading]:
    letters = re.finditer(r"[\"'‘“`*]([0-9A-Za-z])[.,]?[\"'’”`*]", text)
    return picked(text, [letter.start(1) for letter in letters])


def read_shouted(text: str) -> Iterator[Reading]:
    """Words in capitals, which stand out from prose as a quoted code does."""
    for word in re.finditer(r"[A-Z](?<![A-Za-z].)[A-Z]{5,}+(?![a-z])", text):
        yield passage(word, word[0])
