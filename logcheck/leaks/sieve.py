"""Set aside, inside polars, the texts that cannot leak, and say which forms the others could hold.

Every form has a gate: its cue, or the traces of the secret's seeds. The rules find nothing in a
text through a form whose gate it does not pass, so the sieve changes the speed and never a verdict.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from logcheck.leaks import encodings, lab, parts, spelt, traces
from logcheck.leaks.forms import FORMS, PLAIN, Cue
from logcheck.leaks.rules import CUES, UNCUED, Gate
from logcheck.leaks.secret import Secret

# Ordinary answers often have these, so each is worth telling from the rest.
_USUAL_CUES = (encodings.NUMBERS_CUE, spelt.NUMBERED_CUE, spelt.ITEMS_CUE, spelt.QUOTED_CUE)


class Pass(NamedTuple):
    """One reading of every text. Those that match `pattern` are then tried against `gates`."""

    pattern: str
    gates: list[tuple[frozenset[Gate], str]]


def passes(secrets: Sequence[Secret], match: str) -> list[Pass]:
    """Every gate, in as few passes as possible.

    A pass costs about the same for one small pattern as for several, but an automaton that outgrows
    its cache is a hundred times slower. So the small patterns share a pass and large ones do not.
    """
    found = [_single([lab.spans], [_lab_trace(secret, match)]) for secret in secrets]
    if match != "deep":
        return found
    small = [_single(UNCUED, [traces.EXOTIC]), _cues(by_digit=False)]
    for secret in secrets:
        if patterns := [*parts.traces(secret), *map(traces.literal, secret.cores)]:
            small.append(_single([parts.apart], patterns))
        for traced in _traced(secret):
            (small if traced.pattern == traces.FIRST_TRY[traces.shouted] else found).append(traced)
    return [*found, _cues(by_digit=True), _together(small)]


def _cues(by_digit: bool) -> Pass:
    """The cues that do or do not begin with a digit, to which polars can skip ahead."""
    groups: dict[Cue, list[tuple[Cue, str]]] = {}
    for cue in sorted(CUES):
        for pattern in cue:
            if pattern.startswith("[0-9]") == by_digit:
                # The rare ones share a pattern, because polars keeps only 32 compiled.
                groups.setdefault(cue if cue in _USUAL_CUES else (), []).append((cue, pattern))
    return _together(
        [_single([cue for cue, _ in group], [p for _, p in group]) for group in groups.values()]
    )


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
    for (gate, _), patterns in groups.items():
        yield _single([gate], patterns, traces.FIRST_TRY.get(gate, ""))


def _single(gates: Iterable[Gate], patterns: list[str], first_try: str = "") -> Pass:
    pattern = "|".join(dict.fromkeys(patterns))
    return Pass(first_try or pattern, [(frozenset(gates), pattern)])


def _together(several: list[Pass]) -> Pass:
    pattern = "|".join(dict.fromkeys(one.pattern for one in several))
    return Pass(pattern, [gate for one in several for gate in one.gates])


@lru_cache(maxsize=8)
def _columns(patterns: tuple[str, ...]) -> list[pl.Expr]:
    return [pl.col("text").str.contains(p).alias(str(n)) for n, p in enumerate(patterns)]


def sift(texts: pl.Series, through: Sequence[Pass]) -> dict[int, set[Gate]]:
    """The gates that each text passes, by its position. Most texts pass none and are left out."""
    passed: dict[int, set[Gate]] = {}
    matched = texts.to_frame("text").select_seq(_columns(tuple(one.pattern for one in through)))
    for (pattern, gates), column in zip(through, matched, strict=True):
        if not column.any():
            continue
        rows = column.arg_true()
        kept = texts[rows]
        for opened, narrower in gates:
            hits = rows if narrower == pattern else rows.filter(kept.str.contains(narrower))
            for row in hits.to_list():
                passed.setdefault(row, set()).update(opened)
    return passed
