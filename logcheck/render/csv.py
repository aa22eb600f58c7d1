"""The gradebook: a row for each submission, in the dialect that Excel opens unasked."""

import csv
import io
import re

from logcheck.render import common, roster
from logcheck.render.plain import printable
from logcheck.report import Report

_BOM = "\ufeff"  # Without it, Excel reads UTF-8 as the local code page.
# Where commas mark decimals, Excel starts a new cell at each semicolon, whatever the quotes say.
_FORMULA = re.compile(r"""(^|;)(?=[ "]*[-=+@＝＋－＠])""")


def render(report: Report) -> str:
    figures = roster.figure_names(report)
    sheet = io.StringIO()
    writer = csv.writer(sheet, dialect="excel")
    writer.writerow(map(inert, ["name", "verdict", "flags", *figures, "reason", "not_passed"]))
    writer.writerows(_row(each, figures) for each in report.submissions or [report])
    return _BOM + sheet.getvalue()


def _row(submission: Report, figures: list[str]) -> list[str]:
    return [
        inert(common.heading(submission)),
        submission.verdict or "",
        inert(roster.flag_texts(submission)),
        *(roster.exact_figure(submission.figures.get(name)) for name in figures),
        inert(roster.first_reason(submission)),
        inert(" ".join(check.name for check in common.problems(submission))),
    ]


def inert(text: str) -> str:
    """An apostrophe makes a spreadsheet read what follows as text."""
    return _FORMULA.sub(r"\1'", printable(text))
