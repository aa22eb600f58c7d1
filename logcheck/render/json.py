"""The report for scripts: strict JSON, in ASCII so that no pipe or console can change it."""

import json
import re
from typing import Any

import msgspec

from logcheck.render.plain import without_commands
from logcheck.report import Report

_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]+")


def render(report: Report) -> str:
    return dumps(report.to_dict())


def dumps(value: object) -> str:
    """Indented JSON. NaN and the infinities, which JSON lacks, become null."""
    try:
        encoded = msgspec.json.encode(value)
    except UnicodeEncodeError:
        encoded = msgspec.json.encode(_without_surrogates(value))
    text = msgspec.json.format(encoded, indent=2).decode()
    text = _BEYOND_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], text)
    return without_commands(text, r"\u{:04x}") + "\n"


def _without_surrogates(value: Any) -> Any:
    """Strict parsers refuse a lone surrogate even as an escape, so it is spelt out as text."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_surrogates(item) for item in value]
    return value
