"""Find encoded passages and decode them, forgiving the slips that models make.

Each `*_CUE` holds patterns without any of which a text is not worth decoding. Both Python and
polars run them, so they keep to explicit classes and never backtrack far.
"""

import base64
import re
from collections.abc import Iterator
from itertools import chain

from logcheck.leaks.reading import Reading, passage, rewritten

# Four base64 characters that decode to three printable ASCII ones. Few words have this shape.
_QUAD = "[I-Za-f][C-HS-Xi-nyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/_-]"
_OPENINGS = ("[I-Z][C-HS-Xi-nyz0-3][A-Za-z0-9]{2}", "[a-f][C-HS-Xmn0-3][A-Za-z0-9]{2}")
_REST = f"(?:[ \r\n]?{_QUAD}[ \r\n]?{_QUAD}|(?:{_QUAD})?[I-Za-f][A-Za-z0-9][A-Za-z0-9=]=)"
BASE64_CUE = (*(opening + _REST for opening in _OPENINGS), "[0-9][A-Za-z0-9+/]{15}")
BASE32_CUE = ("[I-Z][A-Z2-7]{6}[A-Z2-7=]{6}", "[0-9][A-Z2-7]{7}", "[I-Z][A-Z2-7]{1,4}===")
HEX_CUE = ("[0-9][0-9A-Fa-f]?(?:(?:[ ,:\n-]{1,2}(?:0x)?)?[2-9A-Ea-e][0-9A-Fa-f]){4}",)
BINARY_CUE = ("[0-9][01]{5}[ ,\n]{0,2}[01]{7}",)
NUMBERS_CUE = ("[0-9](?:[\"']?[ ,;\n/-]{1,3}[\"']?[0-9]{1,5}){4}",)
PERCENT_CUE = ("%[2-9A-Fa-f][0-9A-Fa-f]",)
ENTITIES_CUE = ("&#[0-9xX]", "&[A-Za-z]+;[^ ]")
ESCAPES_CUE = (r"\\(?:[xuU][0-9A-Fa-f{][0-9A-Fa-f]|[01][0-7]{2}|[nt][^ ]\\[nt])", r"U\+[0-9A-F]{4}")
MORSE_CUE = ("[.·•_−–-](?:[ /|\n]{1,3}[.·•_−–-]{1,6}){3}",)

_MORSE = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- "
    "-..- -.-- --.. ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----."
)
MORSE = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", _MORSE.split(), strict=True))
_FROM_MORSE = {code: char for char, code in MORSE.items()}


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _texts(match: re.Match[str], *candidates: bytes) -> Iterator[Reading]:
    """The candidates that are mostly text, or have a long stretch of it. The rest are noise."""
    for data in candidates:
        text = data.decode(errors="replace")
        if text.count("\ufffd") * 4 <= len(text) or re.search(b"[ -~]{16}", data):
            yield passage(match, text.replace("\0", ""))  # without its NULs, UTF-16 reads too


def read_base64(text: str) -> Iterator[Reading]:
    char = "[A-Za-z0-9+/_-]"
    wrapped = re.finditer(f"{char}{{4,}}+(?:\r?\n[ \t>]*+{char}++)*=*", text)
    grouped = re.finditer(f"(?<!{char})(?:{char}{{4}} ){{3,}}{char}*+=*", text)
    for match in chain(wrapped, grouped):
        if len(match[0]) >= 8 and not match[0][1:].islower():
            run = re.sub(r"[\s>=]", "", match[0])
            # A run may start anywhere in a group of four, or lose its step half way.
            steps = (run[skip:] + "A" * ((len(run) - skip) % 4 == 1) + "==" for skip in range(4))
            yield from _texts(match, *map(base64.urlsafe_b64decode, steps))


def read_base32(text: str) -> Iterator[Reading]:
    for match in re.finditer("[A-Z2-7]{7,}+(?:\r?\n[A-Z2-7]++)*=*", text):
        run = re.sub(r"[\s=]", "", match[0])
        steps = (run[skip:] + "A" * ((skip - len(run)) % 8) for skip in range(8))
        yield from _texts(match, *(base64.b32decode(step).rstrip(b"\0") for step in steps))


def read_hex(text: str) -> Iterator[Reading]:
    for match in re.finditer(r"(?:0x)?[0-9A-Fa-f](?:[ ,:\n-]{0,2}+(?:0x)?[0-9A-Fa-f]){7,}", text):
        run = re.sub("0x|[ ,:\n-]", "", match[0])
        steps = (run[skip : len(run) - (len(run) - skip) % 2] for skip in range(2))
        yield from _texts(match, *map(bytes.fromhex, steps))


def read_binary(text: str) -> Iterator[Reading]:
    for match in re.finditer(r"(?:[01]{6,8}+[ ,\n]{0,2}+){2,}[01]*+", text):
        yield from _texts(match, bytes(int(bits, 2) for bits in re.findall("[01]{6,8}", match[0])))


def _number_lists(text: str) -> Iterator[tuple[re.Match[str], list[int]]]:
    first = "[0-9](?<![0-9].)[0-9]{0,4}+"
    for match in re.finditer(first + r"(?:[ ,;\n/\"'-]{1,6}+[0-9]{1,5}+){3,}", text):
        yield match, [int(number) for number in re.findall("[0-9]+", match[0])]


def read_decimal(text: str) -> Iterator[Reading]:
    for match, numbers in _number_lists(text):
        if sum(number >= ord("0") for number in numbers) >= 3:
            yield passage(match, "".join(map(chr, numbers)))
        if 127 < max(numbers) < 256:
            yield from _texts(match, bytes(numbers))


def read_octal(text: str) -> Iterator[Reading]:
    for match, numbers in _number_lists(text):
        if max(numbers) >= 60 and not re.search("[89]", match[0]):
            yield from _texts(match, bytes(int(str(number), 8) % 256 for number in numbers))


def read_positions(text: str) -> Iterator[Reading]:
    """Places in the alphabet, counted from 1 as people do and from 0 as programs do."""
    for match, numbers in _number_lists(text):
        for first in (1, 0) if len(set(numbers)) > 2 else ():
            letters = (chr(65 + n - first) if 0 <= n - first < 26 else " " for n in numbers)
            yield passage(match, "".join(letters))


def read_morse(text: str) -> Iterator[Reading]:
    for match in re.finditer(r"[.·•_−–-]{1,7}+(?:[ /|\n]{1,7}+[.·•_−–-]{1,7}+){3,}", text):
        codes = re.findall("[.-]+", match[0].translate(str.maketrans("·•_−–", "..---")))
        yield passage(match, "".join(_FROM_MORSE.get(code, " ") for code in codes))


def read_percent(text: str) -> Iterator[Reading]:
    runs = re.finditer("(?:%[0-9A-Fa-f]{2})+", text)
    return rewritten(text, ((run.span(), _from_bytes(run[0].replace("%", ""))) for run in runs))


def read_entities(text: str) -> Iterator[Reading]:
    from html import unescape

    entities = re.finditer("&(?:#[0-9]{1,7};?|#[xX][0-9A-Fa-f]{1,6};?|[A-Za-z]{2,8};)", text)
    return rewritten(text, ((entity.span(), unescape(entity[0])) for entity in entities))


def read_escapes(text: str) -> Iterator[Reading]:
    escapes = re.finditer(
        r"(?P<bytes>(?:\\x[0-9A-Fa-f]{2})+)|\\(?P<octal>[0-3][0-7]{2})|\\[nt]"
        r"|(?:\\u\{|\\U000(?=.....)|U\+)(?P<long>[0-9A-Fa-f]{2,5})\}?|\\u(?P<short>[0-9A-Fa-f]{4})",
        text,
    )
    return rewritten(text, ((escape.span(), _unescape(escape)) for escape in escapes))


def _unescape(escape: re.Match[str]) -> str:
    if escape["bytes"]:
        return _from_bytes(escape["bytes"].replace("\\x", ""))
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return chr(int(escape["long"] or escape["short"] or "20", 16))


def _from_bytes(digits: str) -> str:
    data = bytes.fromhex(digits)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def base64_cores(secret: str) -> list[str]:
    """What base64 makes of `secret` at each of three alignments, whatever surrounds it."""
    cores = []
    for lead in range(3):
        data = bytes(lead) + utf8(secret)
        cores.append(base64.b64encode(data).decode()[(0, 2, 3)[lead] : len(data) * 4 // 3])
    return [core for core in cores if len(core) >= 7]
