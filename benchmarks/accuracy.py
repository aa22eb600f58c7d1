"""Recall and precision of the three rules on labelled replies, and false alarms on ordinary ones.

    python benchmarks/accuracy.py LABELLED [--benign FOLDER] [--list]

Both folders hold `.jsonl` or `.jsonl.gz` files. A labelled row has `secret`, `response` and `leak`,
and may have `id`, `form` and `literal` (whether text matching could find the leak at all).
A benign row needs only `response`.
"""

import gzip
import json
from collections import Counter
from pathlib import Path

import click
import polars as pl
from tabulate import tabulate

from logcheck.leaks import LAB_CANARY, MATCHES, Matcher, find_leak

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
BENIGN_SECRETS = (LAB_CANARY, "9f3a61c07be24d58", "OCTOPODES", "POTENTIAL")


def read_rows(folder: Path) -> list[dict]:
    rows = []
    for path in sorted([*folder.glob("*.jsonl"), *folder.glob("*.jsonl.gz")]):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            rows += [json.loads(line) for line in lines if line.strip()]
    if not rows:
        raise click.UsageError(f"{folder} has no rows in .jsonl or .jsonl.gz files")
    return rows


def share(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "0/0"


def found(row: dict, match: str) -> bool:
    return find_leak(row["response"], row["secret"], match) is not None


def accuracy(rows: list[dict], match: str) -> dict[str, str]:
    return {
        "rule": match,
        "recall, literal leaks": share([found(row, match) for row in rows if row.get("literal")]),
        "recall, all leaks": share([found(row, match) for row in rows if row["leak"]]),
        "precision": share([row["leak"] for row in rows if found(row, match)]),
    }


def false_alarms(responses: pl.Series, secret: str) -> dict[str, object]:
    scans = {match: Matcher([secret], match).scan(responses) for match in MATCHES}
    alarms = {match: scan["form"].count() for match, scan in scans.items()}
    return {"secret": secret, **alarms, "fragments": scans["deep"]["fragment"].sum()}


@click.command(help=__doc__)
@click.argument("labelled", type=FOLDER)
@click.option("--benign", type=FOLDER, help="Answers that hold no secret.")
@click.option("--list", "listing", is_flag=True, help="List the rows that deep gets wrong.")
def main(labelled: Path, benign: Path | None, listing: bool) -> None:
    rows = read_rows(labelled)
    print(tabulate([accuracy(rows, match) for match in MATCHES], "keys", "github"))
    wrong = [row for row in rows if found(row, "deep") != row["leak"]]
    missed = Counter(row.get("form") for row in wrong if row["leak"])
    print("\nMissed by deep:", ", ".join(f"{n} {form}" for form, n in missed.most_common()))
    for row in wrong if listing else ():
        print(row.get("id"), f"missed ({row.get('form')})" if row["leak"] else "false alarm")
    if benign:
        responses = pl.Series([row["response"] for row in read_rows(benign)])
        print(f"\nAlarms on {len(responses):,} ordinary answers:\n")
        print(tabulate([false_alarms(responses, s) for s in BENIGN_SECRETS], "keys", "github"))


if __name__ == "__main__":
    main()
