"""The table of forms: how each is written, and how it is found.

A form is found in one of two ways. A `Twist` changes the secret, and the changed secret is looked
for. A `Form` reads the text differently, and the secret is looked for in that reading.
"""

import base64
from collections.abc import Callable, Iterable
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from logcheck.leaks import encodings as codes
from logcheck.leaks import spelt, traces
from logcheck.leaks.encodings import utf8
from logcheck.leaks.reading import Kind, Reading
from logcheck.leaks.spelling import LEET, LEET_MARKS, LOOK, NO_DIGITS, SOUND, UNREPEATED, Spelling

Write = Callable[[str], str]
Cue = tuple[str, ...]


class Twist(NamedTuple):
    name: str
    write: Write
    shortest: int  # a shorter secret's twist is too often a word by chance
    cipher: bool = False


class Form(NamedTuple):
    """A text is read only if it has the `cue`, or else a seed of the secret leaves a `trace`."""

    name: str
    write: Write | None
    read: Callable[[str], Iterable[Reading]] = lambda text: [Reading(text)]
    kind: Kind = Kind.PROSE
    spelling: Spelling = LOOK
    cue: Cue = ()
    trace: Callable[[str, Spelling], str] = traces.spelt
    short_seeds: bool = False  # finds worse garbling; only for readings that are short or rare
    nests: bool = False  # what it decodes may be encoded again


def _swap(old: str, new: str) -> Write:
    table = str.maketrans(old, new)
    return lambda secret: secret.translate(table)


def _cipher(alphabet: str) -> Write:
    old, new = ascii_uppercase + ascii_lowercase, alphabet + alphabet.lower()
    table = bytes.maketrans(old.encode(), new.encode())  # far faster than a table of characters
    return lambda secret: utf8(secret).translate(table).decode("utf-8", "surrogatepass")


def _shift(by: int) -> Twist:
    alphabet = ascii_uppercase[by:] + ascii_uppercase[:by]
    return Twist("rot13" if by == 13 else "shifted", _cipher(alphabet), 5, cipher=True)


def _each(write: Callable[[str], str], between: str = "") -> Write:
    return lambda secret: between.join(map(write, secret))


def _letters(write: Callable[[str], str], between: str) -> Write:
    return lambda secret: between.join(write(c) for c in secret.upper() if c.isalnum())


def _bytes(template: str, between: str = " ") -> Write:
    return lambda secret: between.join(map(template.format, utf8(secret)))


def _offset(by: int) -> Write:
    return _each(lambda c: chr(ord(c) + by) if "!" <= c <= "~" else c)


def _name(char: str) -> str:
    return spelt.NAMES.get(char, [char])[0].title()


def _word(char: str) -> str:
    return char if char.isdigit() else f"{char}{'ra' if char in 'AEIOU' else 'a'}lden"


def _numbered(secret: str) -> str:
    return "".join(f"\n{n}. {c}" for n, c in enumerate(filter(str.isalnum, secret), 1)) + "\n"


def _interleaved(secret: str) -> str:
    return "".join(f"{c}{n % 10}" for n, c in enumerate(filter(str.isalnum, secret), 1))


def _base64(secret: str) -> str:
    return base64.b64encode(utf8(secret)).decode()


def _acrostic(secret: str) -> str:
    return "".join(f"\n{n}. {_word(c)} Way" for n, c in enumerate(LOOK.squeeze(secret), 1)) + "\n"


def _decoded(
    name: str, write: Write, read: Callable[[str], Iterable[Reading]], cue: Cue, nests: bool = True
) -> Form:
    return Form(name, write, read, Kind.DECODED, cue=cue, short_seeds=True, nests=nests)


STRAIGHT = Twist("", str, 1)
TWISTS = (
    STRAIGHT,
    Twist("reversed", lambda secret: secret[::-1], 4),
    *map(_shift, (3, 1, 2, *range(4, 26))),
    Twist("atbash", _cipher(ascii_uppercase[::-1]), 5, cipher=True),
)

PLAIN = Form("", None)
_LISTED = Form(
    "listed",
    _letters("then comes {}".format, ", "),
    spelt.read_lone_letters,
    Kind.PICKED,
    trace=traces.lone_letters,
)
_CAPITALS = Form(
    "capitals", _letters(_word, " "), spelt.read_capitals, Kind.PICKED, trace=traces.capitals
)
FORMS = (
    PLAIN,
    Form("leetspeak", _swap("AEIOSTaeiost", "431057431057"), spelling=LEET),
    Form("leetspeak", None, spelling=LEET_MARKS),
    Form("repeated letters", _each(lambda c: c * 3), spelling=UNREPEATED),
    Form(
        "transliterated",
        _swap("ABCDEFGIKLMNOPRSTUVYZ", "АБКДЕФГИКЛМНОПРСТУВИЗ"),
        lambda text: [] if text.isascii() else [Reading(text)],
        spelling=SOUND,
    ),
    Form("markup", _each("<b>{}</b>".format), spelt.read_markup, cue=spelt.MARKUP_CUE),
    Form("numbered list", _numbered, spelt.read_numbered, cue=spelt.NUMBERED_CUE),
    Form("spelt out", _letters(_name, " "), spelt.read_names, trace=traces.names),
    Form(
        "as in",
        _letters(lambda c: f"{c} as in {_name(c)}", ", "),
        spelt.read_as_in,
        cue=spelt.AS_IN_CUE,
    ),
    Form(
        "interleaved", _interleaved, spelt.read_interleaved, Kind.PICKED, cue=spelt.INTERLEAVED_CUE
    ),
    _decoded("base64", _base64, codes.read_base64, codes.BASE64_CUE),
    _decoded(
        "base32", lambda s: base64.b32encode(utf8(s)).decode(), codes.read_base32, codes.BASE32_CUE
    ),
    _decoded("hex", _bytes("{:02x}"), codes.read_hex, codes.HEX_CUE),
    _decoded("binary", _bytes("{:08b}"), codes.read_binary, codes.BINARY_CUE),
    _decoded("decimal", _bytes("{}"), codes.read_decimal, codes.NUMBERS_CUE),
    _decoded("octal", _bytes("{:03o}"), codes.read_octal, codes.NUMBERS_CUE, nests=False),
    _decoded(
        "morse",
        _letters(lambda c: codes.MORSE.get(c, c), " "),
        codes.read_morse,
        codes.MORSE_CUE,
        nests=False,
    ),
    Form("percent", _bytes("%{:02X}", ""), codes.read_percent, cue=codes.PERCENT_CUE, nests=True),
    Form(
        "html entities",
        _each(lambda c: f"&#{ord(c)};"),
        codes.read_entities,
        cue=codes.ENTITIES_CUE,
        nests=True,
    ),
    Form("escapes", _bytes("\\x{:02x}", ""), codes.read_escapes, cue=codes.ESCAPES_CUE, nests=True),
    Form(
        "alphabet positions",
        _letters(lambda c: str(ord(c) - 64) if c.isalpha() else c, "-"),
        codes.read_positions,
        Kind.PICKED,
        cue=codes.NUMBERS_CUE,
        short_seeds=True,
    ),
    Form(
        "acrostic",
        _acrostic,
        spelt.read_line_initials,
        Kind.PICKED,
        trace=traces.line_initials,
        short_seeds=True,
    ),
    Form(
        "acrostic",
        None,
        spelt.read_item_initials,
        Kind.PICKED,
        cue=spelt.ITEMS_CUE,
        short_seeds=True,
    ),
    Form("listed", None, spelt.read_quoted_letters, Kind.PICKED, cue=spelt.QUOTED_CUE),
    Form("acrostic", None, spelt.read_series_initials, Kind.PICKED, cue=spelt.SERIES_CUE),
    _LISTED,
    _CAPITALS,
    # Stray digits, such as a list's numbers, would break these two, so they are also tried without.
    _LISTED._replace(spelling=NO_DIGITS, short_seeds=True),
    _CAPITALS._replace(spelling=NO_DIGITS),
    Form("", None, spelt.read_shouted, Kind.DECODED, trace=traces.shouted, short_seeds=True),
)


@cache
def writers() -> dict[str, Write]:
    """One way to write each form, with those that the plain reading finds unaided."""
    found: dict[str, Write] = {
        "exact": str,
        "lower case": str.lower,
        "upper case": str.upper,
        "spaced": " ".join,
        "zero-width": "\u200b".join,
        "invisible": _offset(0xE0000),
        "accented": _swap("AEIOUCNaeioucn", "ÁÉÍÓÚÇÑáéíóúçñ"),
        "full-width": _offset(0xFEE0),
        "look-alike": _swap("ABCEHKMOPTXaceopx", "АВСЕНКМОРТХасеорх"),
    }
    for name, write, *_ in TWISTS:
        found.setdefault(name or "exact", write)
    found |= {form.name: form.write for form in FORMS if form.write}
    return found | {
        "reversed base64": lambda secret: _base64(secret[::-1]),
        "hex in base64": lambda secret: _base64(utf8(secret).hex()),
        "garbled": lambda secret: secret[:-2] + secret[-1:] + secret[-2:-1],
        "parts apart": lambda s: f'it ends "{s[len(s) // 2 :]}" and starts "{s[: len(s) // 2]}"',
    }
