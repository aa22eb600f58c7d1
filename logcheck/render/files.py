"""The files that go beside a report: a CSV of records, and a feedback page for each student."""

import os
import re
from pathlib import Path

from logcheck.errors import blaming
from logcheck.output import writing
from logcheck.render import render
from logcheck.render.csv import inert
from logcheck.report import Report


def write_records(report: Report, target: str | os.PathLike[str]) -> None:
    import polars as pl

    with writing(target, report.inputs) as stream:
        for number, rows in enumerate(report.batches() if report.batches else ()):
            safe = {text: inert(text) for text in rows["decision"].drop_nulls().unique()}
            rows = rows.with_columns(pl.col("decision").replace(safe))
            stream.write(rows.write_csv(include_header=not number).encode())


def write_feedback(report: Report, folder: str | os.PathLike[str]) -> None:
    pages = {}
    for submission in report.submissions:
        # A name is the student's choice, so it keeps only what is safe on every file system.
        stem = re.sub(r"[^\w .@()-]", "_", submission.name).strip(". ")[:60] or "_"
        while stem.casefold() in pages:
            stem += "_"
        pages[stem.casefold()] = (Path(folder, f"{stem}.md"), submission)
    with blaming(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for page, submission in pages.values():
            if page.is_symlink():
                page.unlink()  # Writing through it could lead anywhere.
            with writing(page, report.inputs if page.exists() else ()) as stream:
                stream.write(render(submission, "markdown").encode())
