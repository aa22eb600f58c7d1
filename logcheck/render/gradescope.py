"""One submission's results.json, as in gradescope-autograders.readthedocs.io/en/latest/specs/."""

from logcheck.errors import InputError
from logcheck.render import common, roster, table
from logcheck.render.json import dumps
from logcheck.render.plain import printable
from logcheck.report import Check, Report, Status


def render(report: Report) -> str:
    if len(report.submissions) != 1:
        raise InputError(
            f"the gradescope format holds one submission, not {len(report.submissions)}",
            "Name one submission's folder or zip, or use --format csv for a class.",
        )
    whole = roster.in_focus(report)
    return dumps(
        {
            # The lab is passed or it is not, so the checks carry no points that could add up.
            "score": 1.0 if whole.verdict == "PASS" else 0.0,
            "output": table.render(report),
            # Left unsaid, the top-level output would be drawn as HTML.
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "tests": [_test(check) for check in whole.checks],
        }
    )


def _test(check: Check) -> dict[str, str]:
    return {
        "name": printable(common.label(check.name)),
        "status": "passed" if check.status is Status.PASS else "failed",
        "output": common.explanation(check),
    }
