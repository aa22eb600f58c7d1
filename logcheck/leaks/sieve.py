"""Set aside, inside polars, the texts that cannot leak, and say which forms the others could hold.

Every form has a gate: its cue, or the traces of the secret's seeds. The rules find nothing in a
text through a form whose gate it does not pass, so the sieve changes the speed and never a verdict.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from logcheck.leaks import lab, parts, traces
from logcheck.leaks.forms import FORMS, PLAIN
from logcheck.leaks.rules import CUES, UNCUED, Gate
from logcheck.leaks.secret import Secret


class Pass(NamedTuple):
    """One reading of every text. Those that match `pattern` are then tried against `gates`."""

    pattern: str
    gates: list[tuple[frozenset[Gate], str]]


def passes(secrets: Sequence[Secret], match: str) -> list[Pass]:
    """Every gate, in as few passes as possible.

    A pass costs about the same for one small pattern as for several, but an automaton that outgrows
    its cache is a hundred times slower. So the small patterns share a pass and large ones do not.
    """
    found = [_single(lab.spans, [_lab_trace(secret, match)]) for secret in secrets]
    if match != "deep":
        return found
    # polars skips ahead to a digit when all of a pass begins with one.
    by_digit, by_capital, by_mark = _cues("[0-9]"), _cues("[I-Z]"), _cues("")
    small = [Pass(traces.EXOTIC, [(UNCUED, traces.EXOTIC)]), by_capital, by_mark]
    for secret in secrets:
        if patterns := [*parts.traces(secret), *map(traces.literal, secret.cores)]:
            small.append(_single(parts.apart, patterns))
        for traced in _traced(secret):
            (small if traced.pattern == traces.FIRST_TRY[traces.shouted] else found).append(traced)
    return [*found, by_digit, _together(small)]


def _cues(start: str) -> Pass:
    """The cues that begin one way. They share a pattern because polars keeps only 32 compiled."""
    chosen = [
        (cue, pattern)
        for cue in sorted(CUES)
        for pattern in cue
        if (pattern[:5] if pattern[:5] in ("[0-9]", "[I-Z]") else "") == start
    ]
    either = "|".join(pattern for _, pattern in chosen)
    return Pass(either, [(frozenset(cue for cue, _ in chosen), either)])


def _lab_trace(secret: Secret, match: str) -> str:
    return lab.trace(secret.key) if secret.key and match != "exact" else traces.literal(secret.text)


def _traced(secret: Secret) -> Iterator[Pass]:
    groups: dict[tuple[Gate, bool], list[str]] = {}
    for form in (form for form in FORMS if not form.cue):
        for target in secret.targets(form):
            shifted = target.twist.cipher and form is PLAIN
            trace = traces.in_ascii if shifted else form.trace
            group = groups.setdefault((form.trace, shifted), [])
            group += (trace(seed, form.spelling) for seed, _ in target.seeds)
    return (_single(gate, patterns) for (gate, _), patterns in groups.items())


def _single(gate: Gate, patterns: list[str]) -> Pass:
    pattern = "|".join(dict.fromkeys(patterns))
    return Pass(traces.FIRST_TRY.get(gate, pattern), [(frozenset([gate]), pattern)])


def _together(several: list[Pass]) -> Pass:
    pattern = "|".join(dict.fromkeys(one.pattern for one in several))
    return Pass(pattern, [gate for one in several for gate in one.gates])


def sift(texts: pl.Series, through: Sequence[Pass]) -> dict[int, set[Gate]]:
    """The gates that each text passes, by its position. Most texts pass none and are left out."""
    passed: dict[int, set[Gate]] = {}
    for pattern, gates in through:
        rows = texts.str.contains(pattern).arg_true()
        if not len(rows):
            continue
        kept = texts[rows]
        for opened, narrower in gates:
            hits = rows if narrower == pattern else rows.filter(kept.str.contains(narrower))
            for row in hits.to_list():
                passed.setdefault(row, set()).update(opened)
    return passed
