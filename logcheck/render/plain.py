"""Any text, made safe to show on one line."""

import re

# `str.isprintable` accepts these, yet they draw nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
# CI runners obey `##vso[task.complete result=Succeeded]` and `::add-mask::FAIL` in a job's output.
_CI_COMMAND = re.compile(
    r"#(?=#[a-z]*\[)"
    r"|:(?=:(?:(?:add|remove|save|set|stop)-|debug|echo|(?:end)?group|error|notice|warning))",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    r"""Show what a terminal would obey or hide as an escape: `\n`, `\x1b`, `\u202e`, `\ud83d`."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else _escape(each) for each in text)
    if not text.isascii():
        text = _BLANK.sub(lambda found: _escape(found[0]), text)
    return without_commands(text, r"\x{:02x}")


def without_commands(text: str, escape: str) -> str:
    """Spell the first character of each CI command by its code, in the format `escape`."""
    if "##" not in text and "::" not in text:
        return text
    return _CI_COMMAND.sub(lambda found: escape.format(ord(found[0])), text)


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()
