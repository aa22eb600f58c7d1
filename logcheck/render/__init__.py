"""A Report as text: one module per format, each imported only when it is used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from logcheck.errors import InputError

if TYPE_CHECKING:
    from logcheck.report import Report

STYLES = ("table", "json", "markdown", "junit", "html", "csv", "gradescope")


def render(report: Report, style: str, *, colour: bool = False) -> str:
    """The report in one of `STYLES`. Only `table` has colours."""
    if style not in STYLES:
        raise InputError(f"there is no format {style!r}", f"Use one of: {', '.join(STYLES)}.")
    draw = import_module(f"{__name__}.{style}").render
    text: str = draw(report, colour=colour) if style == "table" else draw(report)
    return text
