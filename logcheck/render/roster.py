"""A class as rows, one for each submission. Nothing here is escaped."""

from dataclasses import replace

from logcheck.rates import percent
from logcheck.render.common import flag_text, label, problems
from logcheck.report import Check, Note, Report


def figure_names(report: Report) -> list[str]:
    """Every submission's figures, in order. A broken submission may have none."""
    return list(dict.fromkeys(name for each in report.submissions for name in each.figures))


def figure_texts(submission: Report, names: list[str]) -> list[str]:
    return [_figure_text(name, submission.figures.get(name)) for name in names]


def is_share(name: str) -> bool:
    return name.endswith("_rate")


def _figure_text(name: str, value: float | None) -> str:
    if is_share(name):
        return percent(value)
    return exact_figure(value) or "-"


def exact_figure(value: float | None) -> str:
    """A figure for a program to read: a share as a decimal, and nothing for 0/0."""
    return "" if value is None else f"{value:.10g}"


def flag_texts(submission: Report) -> str:
    return "; ".join(map(flag_text, submission.flags))


def flag_names(submission: Report) -> str:
    return ", ".join(dict.fromkeys(flag.name for flag in submission.flags))


def first_reason(submission: Report) -> str:
    return next((f"{label(check.name)}: {check.reason}" for check in problems(submission)), "")


def in_focus(report: Report) -> Report:
    """A class of one takes on its submission's findings, in place of comparisons across a class."""
    if len(report.submissions) != 1:
        return report
    (only,) = report.submissions
    notes = [block for block in report.details if isinstance(block, Note)]
    return replace(
        report,
        name=only.name,
        about={**report.about, **only.about},
        summary=[*report.summary, *only.summary],
        checks=[*only.checks, *unexplained(report)],
        flags=[*report.flags, *only.flags],
        details=[*only.details, *(note for note in notes if note not in only.details)],
    )


def unexplained(report: Report) -> list[Check]:
    """The class's own failures, where showing its submissions alone would read as a pass."""
    return [] if any(each.verdict == "FAIL" for each in report.submissions) else problems(report)
