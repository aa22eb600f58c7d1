"""Any text, made safe to show on one line."""

import re

# `str.isprintable` accepts these, yet they draw nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
# CI runners obey `##vso[task.complete result=Succeeded]` and its kin anywhere in a job's output.
CI_COMMAND = re.compile(r"#(?=#[A-Za-z]*\[)")


def printable(text: str) -> str:
    r"""Show what a terminal would obey or hide as an escape: `\n`, `\x1b`, `\u202e`, `\ud83d`."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else _escape(each) for each in text)
    if not text.isascii():
        text = _BLANK.sub(lambda found: _escape(found[0]), text)
    return CI_COMMAND.sub(r"\\x23", text) if "##" in text else text


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()
