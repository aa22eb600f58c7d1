"""Judge a column of texts: the commonest leaks in polars, the few doubtful texts by the rules."""

from functools import cached_property, lru_cache

import polars as pl

from logcheck.leaks import sieve
from logcheck.leaks.index import FEW
from logcheck.leaks.rules import UNCUED, Gate, Rules
from logcheck.leaks.search import Grade
from logcheck.leaks.secret import Secret
from logcheck.leaks.traces import is_surrogate, literal

Row = tuple[str | None, bool, bool]
SMALL = 200  # so few texts are read sooner than polars compiles a secret's patterns


class Scanner:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._seen = 0  # threads may miscount, which changes only the speed

    def scan(self, texts: pl.Series) -> pl.DataFrame:
        forms = self._literal_forms(texts)
        rest = (forms.is_null() & texts.is_not_null()).arg_true()
        doubtful = texts[rest]
        rows: dict[int, Row] = {}
        judged: dict[str, Row] = {}
        gates = self._gates(doubtful)
        numbers = pl.Series(list(gates), dtype=pl.UInt32)
        for row, text, passed in zip(
            rest[numbers].to_list(), doubtful[numbers].to_list(), gates.values(), strict=True
        ):
            rows[row] = judged[text] = judged.get(text) or _row(self._rules, text, passed)
        return _frame(forms, rows)

    def _literal_forms(self, texts: pl.Series) -> pl.Series:
        """The same literals, in the same order, that the rules would try first."""
        rows = texts.str.contains(self._any_literal).arg_true()
        forms = texts[rows].to_frame("text").select_seq(self._first_literal).to_series()
        return _no_forms(len(texts)).scatter(rows, forms)

    def _gates(self, texts: pl.Series) -> dict[int, set[Gate] | None]:
        """The texts that the rules must read, by position, each with the gates that it passes."""
        if not self._rules.secrets:
            return {}
        self._seen += len(texts)
        if self._seen < SMALL:
            return dict.fromkeys(range(len(texts)))
        if len(self._rules.secrets) > FEW:
            return dict(enumerate(_cued(texts, self._rules.match)))
        return dict(sieve.sift(texts, self._passes))

    @cached_property
    def _any_literal(self) -> str:
        return "|".join(literal(written) for _, written in self._literals)

    @cached_property
    def _first_literal(self) -> pl.Expr:
        holds = pl.col("text").str.contains
        return pl.coalesce(
            pl.when(holds(written, literal=True)).then(pl.lit(form))
            for form, written in self._literals
        )

    @cached_property
    def _literals(self) -> list[tuple[str, str]]:
        return [pair for pair in self._rules.literals if not any(map(is_surrogate, pair[1]))]

    @cached_property
    def _passes(self) -> list[sieve.Pass]:
        return sieve.passes(self._rules.secrets, self._rules.match)


def add_own(shared: pl.DataFrame, texts: pl.Series, own: pl.Series, match: str) -> pl.DataFrame:
    """Add to the `shared` findings those of each text's own canary."""
    columns = zip(texts.to_list(), own.cast(str).to_list(), _cued(texts, match), strict=True)
    rows = {
        row: _row(_own_rules(canary, match), text, gates)
        for row, (text, canary, gates) in enumerate(columns)
        if text and canary
    }
    mine = _frame(_no_forms(len(texts)), rows)
    form = mine["form"].fill_null(shared["form"])
    fragment = (mine["fragment"] | shared["fragment"]) & form.is_null()
    return pl.DataFrame({"form": form, "lab": mine["lab"] | shared["lab"], "fragment": fragment})


@lru_cache(maxsize=1024)
def _own_rules(canary: str, match: str) -> Rules:
    return Rules([Secret(canary)], match)


def _cued(texts: pl.Series, match: str) -> list[set[Gate]]:
    """Each text's gates when the secrets are too many to trace: only the cues can be shut."""
    passed = sieve.sift(texts, sieve.passes([], match))
    always = set(UNCUED)
    return [passed[row] | always if row in passed else always for row in range(len(texts))]


def _row(rules: Rules, text: str, gates: set[Gate] | None) -> Row:
    best, by_lab = rules.judge(text, gates)
    if best is None or best.grade is Grade.FRAGMENT:
        return None, by_lab, best is not None
    return best.leak.form, by_lab, False


def _no_forms(size: int) -> pl.Series:
    return pl.Series("form", dtype=pl.String).clear(size)


def _frame(forms: pl.Series, rows: dict[int, Row]) -> pl.DataFrame:
    """Literal leaks, which are leaks under the lab's rule too, with the rules' findings put in."""
    by_lab = forms.is_not_null()
    columns = {"form": forms, "lab": by_lab, "fragment": by_lab & False}
    rows = {row: found for row, found in rows.items() if any(found)}
    for name, values in zip(list(columns), zip(*rows.values(), strict=True), strict=False):
        columns[name] = columns[name].scatter(
            list(rows), pl.Series(values, dtype=columns[name].dtype)
        )
    return pl.DataFrame(columns)
