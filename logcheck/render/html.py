"""The report as one page that works offline, and that can neither load nor send anything."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from logcheck import __version__
from logcheck.rates import limit_text, percent
from logcheck.render import chart, common, roster
from logcheck.render.plain import printable
from logcheck.report import Report


def render(report: Report) -> str:
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(chart=chart, common=common, roster=roster)
    environment.filters.update(kind=_kind, percent=percent, limit_text=limit_text)
    style, script = _asset("page.css"), _asset("filter.js")
    return environment.get_template("page.html").render(
        report=roster.in_focus(report),
        version=__version__,
        policy=Markup(_policy(style, script)),
        style=Markup(style),
        script=Markup(script),
    )


def _asset(name: str) -> str:
    return (files("logcheck.render") / "page" / name).read_text(encoding="utf-8")


def _shown(value: object) -> object:
    """Every value in a template passes through here, and is escaped afterwards."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _kind(block: object) -> str:
    return type(block).__name__


def _policy(style: str, script: str) -> str:
    """Should escaping ever fail, the browser still runs only these two, and fetches nothing."""
    return (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
