"""Any text as Markdown that shows that text, and does nothing else."""

import re

from logcheck.render.common import split_quoted
from logcheck.render.plain import printable

# No escape stops GitHub from linking an address, `@user`, `#12` or `GH-12`, or from drawing
# `:emoji:` and `$maths$`: it finds them after parsing. It does leave code alone.
_WORD = re.compile(r"([\w@#$:/.%+=?~-]*[\w@$/])")
_LIVE = re.compile(r"[@$]|//|#\d|:[\w+-]|\w\.[^\W\d]|www\.|GH-\d", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]~#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=>]))")
# Entities, because not every flavour honours a backslash before these.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "`": "&#96;", "|": "&#124;"})


def text(raw: str) -> str:
    """Prose that may start a paragraph or a list item."""
    return _BLOCK_START.sub(r"\1\\", inline(raw))


def sentence(raw: str) -> str:
    """Like `text`, but a command in backticks becomes code."""
    pieces = split_quoted(printable(raw).strip())
    shown = "".join(code(piece) if at % 2 else _words(piece) for at, piece in enumerate(pieces))
    return _BLOCK_START.sub(r"\1\\", shown)


def inline(raw: str) -> str:
    """Prose for a table's cell, or for the rest of a line."""
    return _words(printable(raw).strip())


def _words(shown: str) -> str:
    pieces = _WORD.split(shown)
    return "".join(
        code(piece) if at % 2 and _LIVE.search(piece) else _escaped(piece)
        for at, piece in enumerate(pieces)
    )


def code(raw: str) -> str:
    """A code span. A table would end it at a pipe, so it is not for cells."""
    shown = printable(raw).strip()
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    margin = " " if len(fence) > 1 else ""
    return f"{fence}{margin}{shown}{margin}{fence}" if shown else ""


def _escaped(piece: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", piece).translate(_ENTITIES)
