"""What every format says in the same words."""

import re
from collections import Counter

from logcheck.render.plain import printable
from logcheck.report import Check, Flag, Report, Status, Table
from logcheck.wording import on_lines

_QUOTED = re.compile(r"(?<!\S)`([^`\s][^`]*)`(?=[.,;:)]?(?: |$))")
_NUMBER = re.compile(r"[<>~+-]?\d[\d,.]*%?")
_RANGE = re.compile(rf"{_NUMBER.pattern}(?:(?:-| to |/| of ){_NUMBER.pattern})?")


def label(name: str) -> str:
    """A name in words. What follows a colon is the user's own name for a thing, and is kept."""
    kind, colon, own = name.partition(":")
    return kind.replace("_", " ") + colon + own


def split_quoted(text: str) -> list[str]:
    """Prose and, at the odd places, the commands that it quotes in backticks."""
    return _QUOTED.split(text)


def heading(report: Report) -> str:
    """Whose report this is: a submission's, or a command's."""
    return report.name or f"logcheck {report.command}"


def problems(report: Report) -> list[Check]:
    """The checks that do not pass, failures first."""
    wanting = (Status.FAIL, Status.UNTESTED)
    return [check for status in wanting for check in report.checks if check.status is status]


def tally(report: Report) -> str:
    """`1 failed, 1 untested, 4 passed`."""
    found = Counter(check.status for check in report.checks)
    words = {Status.FAIL: "failed", Status.UNTESTED: "untested", Status.PASS: "passed"}
    return ", ".join(f"{found[status]} {word}" for status, word in words.items() if found[status])


def advice(check: Check) -> list[str]:
    """Where to look and what to do, for a check that does not pass."""
    if check.status is Status.PASS:
        return []
    said = [f"See {on_lines(check.lines, check.more_lines)}."] if check.lines else []
    return [*said, f"Hint: {check.hint}"] if check.hint else said


def status_reason(check: Check) -> str:
    """The reason, for a format that has no status of its own for untested."""
    return f"untested: {check.reason}" if check.status is Status.UNTESTED else check.reason


def explanation(check: Check) -> str:
    """All there is to say of a check, as printable lines."""
    return "\n".join(map(printable, [status_reason(check), *advice(check)]))


def flag_text(flag: Flag) -> str:
    return f"{flag.name}: {flag.detail}"


def left_out(omitted: int) -> str:
    return f"... and {omitted} more, not shown"


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only figures, and so read best aligned to the right."""
    columns = [{str(row[at]) for row in table.rows} - {""} for at in range(len(table.columns))]
    return [all(cell == "-" or _RANGE.fullmatch(cell) for cell in cells) for cells in columns]
