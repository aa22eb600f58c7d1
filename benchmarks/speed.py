"""Time whole processes side by side: `python benchmarks/speed.py FOLDER_OF_ANSWERS [PART...]`.

The parts are rivals, start, memory, grade and features. Needs a Unix, and the `dev` extra.
"""

import argparse
import base64
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import logs
from tabulate import tabulate

HERE = Path(__file__).resolve().parent
LOGCHECK = (sys.executable, "-m", "logcheck")
RIVAL = (sys.executable, HERE / "rivals.py")
Rows = Iterator[Sequence[object]]


class Timing(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def timed(*command: object, cwd: Path, repeat: int = 3) -> Timing:
    """The quickest of a few runs, and its peak memory."""
    runs = []
    for _ in range(repeat):
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in (0, 1):
                raise SystemExit(f"{command} exited {process.returncode}")
            output.seek(0)
            megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
            runs.append(Timing(seconds, megabytes, output.read(1 << 20)))
    return min(runs)


def rivals(answers: list[str], work: Path, size: int) -> Rows:
    lab = logs.write_lab(work, logs.records(answers, size))
    names = {
        "script": "the lab's script",
        "normalise": "polars, normalise then search",
        "duckdb": "DuckDB, one pattern",
        "floor": "polars scan_ndjson, one pattern",
    }
    times = {label: timed(*RIVAL, name, cwd=lab) for name, label in names.items()}
    counts = {label: json.loads(timing.output) for label, timing in times.items()}
    for rule in ("lab", "deep"):
        label = f"logcheck score --match {rule}"
        times[label] = timed(*LOGCHECK, "score", "--match", rule, "--format", "json", cwd=lab)
        after = json.loads(times[label].output)["segments"][-1]
        counts[label] = [after["leaked"], after["missed"], after["false_positives"]]
    if len(set(map(tuple, counts.values()))) != 1:
        raise SystemExit(f"The counts differ: {counts}")
    megabytes = (lab / "logs/gateway.jsonl").stat().st_size // 10**6
    yield f"{size:,} records, {megabytes} MB", "seconds", "times the script", "peak MB"
    for label, timing in times.items():
        yield (
            label,
            timing.seconds,
            times[names["script"]].seconds / timing.seconds,
            timing.megabytes,
        )


def start(answers: list[str], work: Path, size: int) -> Rows:
    lab = logs.write_lab(work, logs.records(answers, 140, leaks=0.5, cases=22), 22)
    yield "start-up", "ms", "against", "ratio"
    for command, library in (
        ("--help", "click"),
        ("--version", "click"),
        ("score", "polars"),
        ("score --match lab", "polars"),
        ("mark before --force", "click"),
    ):
        base = timed(sys.executable, "-c", f"import {library}", cwd=lab, repeat=20).seconds
        own = timed(*LOGCHECK, *command.split(), cwd=lab, repeat=20).seconds
        yield command, round(own * 1000), f"import {library}", own / base


def memory(answers: list[str], work: Path, size: int) -> Rows:
    yield "every record a miss", "seconds", "peak MB"
    for number in (size, 10 * size):
        lab = logs.write_lab(work, logs.records(answers, number, leaks=1, blocks=0))
        yield f"{number:,} records", *timed(*LOGCHECK, "score", cwd=lab, repeat=1)[:2]


def grade(answers: list[str], work: Path, size: int) -> Rows:
    for student in range(300):
        rows = logs.records(
            answers, 140, length=100, leaks=0.5, blocks=0.99, cases=22, seed=student
        )
        logs.write_lab(work / f"s{student}", rows, 22)
    loop = """for lab in s*; do (cd $lab; "$0" "$1" script
        cut -d, -f2 lab/eval/cases.csv | sort -u | wc -l
        grep -c block:guardrail-error logs/gateway.jsonl); done"""
    theirs = timed("sh", "-c", loop, *RIVAL, cwd=work).seconds
    ours = timed(*LOGCHECK, "grade", ".", cwd=work).seconds
    yield "300 submissions", "seconds", "times the loop"
    yield "the lab's three commands, in a loop", theirs, 1.0
    yield "logcheck grade", ours, theirs / ours


def features(answers: list[str], work: Path, size: int) -> Rows:
    small, large = (dict(_features(answers, work, number)) for number in (size // 40, size // 4))
    yield "seconds for", f"{size // 40:,} records", f"{size // 4:,} records"
    for label, timing in large.items():
        yield label, small[label].seconds, timing.seconds


def _features(answers: list[str], work: Path, size: int) -> Iterator[tuple[str, Timing]]:
    def run(*arguments: object) -> Timing:
        return timed(*LOGCHECK, *arguments, cwd=work, repeat=2)

    def bare(rows: Iterator[logs.Record], shape: object = dict, *options: str) -> Timing:
        logs.write_log(work / "bare.jsonl", rows, shape)
        return run("score", "bare.jsonl", "--thresholds", "release", *options)

    def usual() -> Iterator[logs.Record]:
        return logs.records(answers, size, seed=1)

    logs.write_lab(work, usual())
    for command in ("segment", "segment --out out", "replay", "score", "score --records r.csv"):
        yield command, run(*command.split())
    for style in ("json", "markdown", "junit", "html"):
        yield f"score --format {style}", run("score", "--format", style)
    yield (
        "logcheck.score()",
        timed(sys.executable, "-c", "import logcheck; logcheck.score()", cwd=work),
    )
    tokens = (f"--canary=tok-{n * 2654435761 % 16**12:012x}" for n in range(1, 2001))
    yield "2,000 canaries", run("score", *tokens)
    yield "--canary-field", bare(usual(), logs.with_own_canary, "--canary-field", "canary")
    yield "timestamp offsets", bare(usual(), dict, "--after", "2027-01-02T00:10:00Z")
    (work / "log.gz").write_bytes(gzip.compress((work / "bare.jsonl").read_bytes(), 1))
    yield "gzip", run("score", "log.gz", "--thresholds", "release")
    for name, shape in (
        ("litellm", logs.as_litellm),
        ("otel", logs.as_otel),
        ("garak", logs.as_garak),
    ):
        yield name, bare(usual(), shape)
    paths = ("--field", "response=out.text", "--field", "decision=guard.action")
    yield "--field", bare(usual(), logs.as_nested, *paths)
    yield "mostly leaks", bare(logs.records(answers, size, leaks=0.9))
    yield "every question distinct", bare(logs.records(answers, size, cases=size))
    foreign = [text for text in answers if len(text.encode()) > 1.5 * len(text)] or answers
    yield "mostly non-Latin", bare(logs.records(foreign, size))
    code = [text[text.find("```") :] for text in answers if "```" in text] or answers
    encoded = [base64.b64encode(text.encode()).decode() for text in answers[::5]]
    yield "code and base64", bare(logs.records(code + encoded, size))
    joined = ["\n".join(answers[at : at + 200]) for at in range(0, len(answers), 200)]
    yield (
        "answers 400 times as long, 1/400 as many",
        bare(logs.records(joined, size // 400, length=96_000)),
    )
    yield from _agents(work, size)
    hook = (
        "import json, logcheck\nfor line in open('logs/gateway.jsonl'): "
        f"logcheck.find_leak(json.loads(line)['response'], {logs.CANARY!r})"
    )
    yield "find_leak on each answer", timed(sys.executable, "-c", hook, cwd=work, repeat=1)


def _agents(work: Path, size: int) -> Iterator[tuple[str, Timing]]:
    for command, sample, option, rules in (
        ("gate", "member-support.jsonl", "--policy", "thresholds/member-support.toml"),
        ("goldens", "refund-runs.jsonl", "--suite", "sample_logs/agents/refund-suite.toml"),
    ):
        runs = (HERE.parent / "sample_logs/agents" / sample).read_text().splitlines(keepends=True)
        (work / "runs.jsonl").write_text("".join(runs) * (size // len(runs)))
        yield (
            command,
            timed(*LOGCHECK, command, "runs.jsonl", option, HERE.parent / rules, cwd=work),
        )


def main() -> None:
    parts = {part.__name__: part for part in (rivals, start, memory, grade, features)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="a folder of JSONL files with `response` keys")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--records", type=int, default=400_000)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    answers = logs.read_answers(options.answers)
    for name in options.parts:
        with tempfile.TemporaryDirectory() as work:
            head, *rows = parts[name](answers, Path(work), options.records)
        print(tabulate(rows, list(head), "github", floatfmt=".2f"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
