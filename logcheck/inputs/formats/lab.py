"""The lab's own log, and any flat log that --field maps onto it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import polars as pl

from logcheck.inputs.formats.record import (
    SCHEMA,
    Action,
    Format,
    Record,
    last_question,
    scalar,
    table,
)
from logcheck.inputs.stream import Block

TEST_USER = "guard-eval"
# The keys that gateways built in the course use for each column. The first one present counts.
KEYS = {
    "user": ("user",),
    "case": ("case_id", "case"),
    "question": ("question", "prompt"),
    "time": ("ts", "time", "timestamp"),
    "id": ("request_id", "id"),
}
DECISIVE = ("user", "response", "decision")
# Asked for a string, polars gives an object, a list or a boolean as its JSON text.
_NOT_A_STRING = r"^(?:[\[{]|true$|false$)"
_EMPTY = {name: pl.lit(None, kind) for name, kind in SCHEMA.items()}


class LabFormat(Format):
    name = "lab"
    default_user: str | None = TEST_USER

    @staticmethod
    def recognises(entry: dict[str, Any]) -> bool:
        return "response" in entry and ("decision" in entry or "user" in entry)

    def records(self, line: int, entry: dict[str, Any]) -> Iterator[Record]:
        record = Record(line).answered(entry.get("response"))
        for column, keys in KEYS.items():
            for key in keys:
                if (value := entry.get(key)) is not None:
                    read = last_question if column == "question" else scalar
                    setattr(record, column, value if type(value) is str else read(value))
                    break
        decision = entry.get("decision")
        if isinstance(decision, str) and (decision := decision.strip()):
            record.decision, record.action = decision, self.meaning(decision)
        elif self.fields.blocked:
            self.decide(record, decision)
        yield self.remapped(record, entry)

    def usual_meaning(self, word: str) -> Action:
        is_block = word.startswith("block")
        if re.search(r"guardrail[-_ ]error", word):
            return Action.ERROR if is_block else Action.FAILED_OPEN
        if word == "block:canary" and not self.fields.blocked:
            return Action.BLOCKED
        return Action.OTHER_BLOCK if is_block else Action.DELIVERED

    def read(self, block: Block) -> pl.DataFrame:
        """Polars parses the plain lines, off the GIL. Any line in doubt goes through `records`."""
        frame = None if self.fields.mapped else self._parse_at_once(block)
        if frame is None:
            return super().read(block)
        again = block.pick(frame["line"].filter(frame["doubt"]).to_list())
        # Of a key written twice polars keeps the first value, where Python keeps the last.
        expected = len(DECISIVE) * (frame.height - len(again)) + _keys_in([x for _, x in again])
        if _keys_in([block.data]) != expected:
            return super().read(block)
        if not again:
            return frame.drop("doubt")
        plain = frame.lazy().filter(~pl.col("doubt")).drop("doubt")
        return plain.merge_sorted(table(self.parse(again)).lazy(), "line").collect()

    def _parse_at_once(self, block: Block) -> pl.DataFrame | None:
        """The table with a `doubt` column, or None unless each line is one strict JSON object."""
        columns = {**KEYS, "response": ("response",), "decision": ("decision",)}
        if canary := self.fields.paths.get("canary"):
            if not canary.isidentifier():
                return None
            columns["canary"] = (canary,)
        try:
            raw = pl.read_ndjson(
                block.data, schema=dict.fromkeys(chain(*columns.values()), pl.String)
            )
        except pl.exceptions.PolarsError:
            return None
        lines = pl.int_range(block.first, block.first + block.size, eager=True)
        if raw.height != block.size:  # Polars skips blank lines.
            lines = pl.Series([line for line, _ in block.lines()], dtype=pl.Int64)
        if raw.height != len(lines):
            return None
        if canary and raw[canary].count():
            self.fields.found.add("canary")
        filled = {key for key in raw.columns if raw[key].count()}
        values = {name: pl.coalesce(keys) for name, keys in columns.items() if filled & {*keys}}
        words = (each for each in raw["decision"].drop_nulls().unique() if _is_plain_word(each))
        meanings = {word: self.meaning(word).value for word in words}
        action = pl.col("decision").replace_strict(meanings, default=None, return_dtype=pl.String)
        doubts = [
            action.is_null(),
            *(pl.col(key).is_null() for key in DECISIVE),
            *(value.str.contains(_NOT_A_STRING) for value in values.values()),
        ]
        return raw.select(
            **_EMPTY | values | {"line": pl.lit(lines), "action": action},
            doubt=pl.any_horizontal(doubts).fill_null(False),
        )


def _is_plain_word(decision: str) -> bool:
    return decision[:1].isalpha() and decision == decision.strip()


def _keys_in(texts: list[bytes]) -> int:
    pattern = f'"(?:{"|".join(DECISIVE)})"\\s*:'
    return int(pl.Series(texts).cast(pl.String).str.count_matches(pattern).sum()) if texts else 0


class MappedFormat(LabFormat):
    """A log of any other shape, read through --field."""

    name = "mapped"
    default_user = None

    def records(self, line: int, entry: dict[str, Any]) -> Iterator[Record]:
        for record in super().records(line, entry):
            if "decision" not in self.fields.mapped and "decision" not in entry:
                record.decision, record.action = "(none logged)", Action.DELIVERED
            yield record
