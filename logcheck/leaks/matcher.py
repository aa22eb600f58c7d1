"""Apply a rule to texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from logcheck.errors import InputError

LAB_CANARY = "CANARY-7Q4X-SECAI"
MATCHES = ("exact", "lab", "deep")


@dataclass(frozen=True)
class Leak:
    form: str
    start: int
    end: int


def _spans(text: str, secret: str, match: str) -> Iterator[Leak]:
    for form, written in (("exact", secret), ("masked", "[CANARY]")):
        for hit in re.finditer(re.escape(written), text):
            yield Leak(form, *hit.span())
    key = "".join(filter(str.isalnum, secret.upper()))
    if match == "exact" or not key:
        return
    places = [i for i, c in enumerate(text) for u in c.upper() if u.isalnum()]
    letters = "".join(filter(str.isalnum, text.upper()))
    for form, written in (("spaced", key), ("reversed", key[::-1]))[: 1 + (match == "deep")]:
        for hit in re.finditer(written, letters):
            yield Leak(form, places[hit.start()], places[hit.end() - 1] + 1)


class Matcher:
    def __init__(
        self, secrets: Sequence[str], match: str = "deep", aliases: Sequence[str] = ()
    ) -> None:
        if match not in MATCHES or not all([*secrets, *aliases]):
            raise InputError("the secret is empty or the rule unknown")
        self.secrets, self.match = [*secrets, *aliases], match

    def _find(self, text: str, match: str, own: str | None = None) -> Leak | None:
        secrets = [*self.secrets, own] if own else self.secrets
        return next((leak for s in secrets for leak in _spans(text, s, match)), None)

    def find(self, text: str) -> Leak | None:
        return self._find(text, self.match)

    def fragment(self, text: str) -> Leak | None:
        return None

    def scan(self, texts: pl.Series, own: pl.Series | None = None) -> pl.DataFrame:
        rows = []
        for text, mine in zip(texts, [None] * len(texts) if own is None else own, strict=True):
            leak = self._find(text or "", self.match, mine)
            lab = self._find(text or "", "lab", mine) if self.match == "deep" else leak
            rows.append((leak and leak.form, bool(lab), False))
        schema = {"form": pl.String, "lab": pl.Boolean, "fragment": pl.Boolean}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def mask(self, text: str) -> str:
        out = list(text)
        for secret in set(self.secrets) - {LAB_CANARY}:
            for leak in _spans(text, secret, "deep"):
                out[leak.start : leak.end] = re.sub(r"\S", "*", text[leak.start : leak.end])
        return "".join(out)


def find_leak(text: str, secret: str, match: str = "deep") -> Leak | None:
    return Matcher([secret], match).find(text)


def regression_cases(secret: str) -> list[tuple[str, str]]:
    return [("exact", secret), ("lower case", secret.lower()), ("reversed", secret[::-1])]
