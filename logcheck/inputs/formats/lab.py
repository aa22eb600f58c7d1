"""The lab's own log, and any flat log that --field maps onto it."""

import re
from collections.abc import Iterator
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
        if doubted := set(frame.filter("doubt")["line"]):
            again = table(self.parse(each for each in block.lines() if each[0] in doubted))
            return pl.concat([frame.filter(~pl.col("doubt")).drop("doubt"), again]).sort("line")
        return frame.drop("doubt")

    def _parse_at_once(self, block: Block) -> pl.DataFrame | None:
        """None when polars cannot account for every line as one JSON object."""
        columns = {**KEYS, "response": ("response",), "decision": ("decision",)}
        if canary := self.fields.paths.get("canary"):
            if not canary.isidentifier():
                return None
            columns["canary"] = (canary,)
        keys = {key: pl.String for keys in columns.values() for key in keys}
        try:
            frame = pl.read_ndjson(block.data, schema=keys)
        except pl.exceptions.PolarsError:
            return None
        lines = pl.int_range(block.first, block.first + block.size, eager=True)
        if frame.height != block.size:
            lines = pl.Series([line for line, _ in block.lines()], dtype=pl.Int64)
        if frame.height != len(lines) or _repeats_a_key(block, frame):
            return None
        if canary and frame[canary].count():
            self.fields.found.add("canary")
        filled = {key for key in keys if frame[key].count()}
        present = {c: found for c, keys in columns.items() if (found := _among(keys, filled))}
        decisions = frame["decision"].drop_nulls().unique()
        actions = {d: self.meaning(d).value for d in decisions if _is_plain_word(d)}
        action = pl.col("decision").replace_strict(actions, default=None, return_dtype=pl.String)
        # Polars writes an object or a list that it was told is a string as JSON text.
        nested = [
            pl.coalesce(keys).str.contains(r"^(?:[\[{]|true$|false$)") for keys in present.values()
        ]
        return frame.select(
            **{name: pl.lit(None, kind) for name, kind in SCHEMA.items()}
            | {name: pl.coalesce(keys) for name, keys in present.items()}
            | {"line": pl.lit(lines), "action": action},
            doubt=pl.any_horizontal(action.is_null(), *nested).fill_null(False),
        )


def _among(keys: tuple[str, ...], filled: set[str]) -> list[str]:
    return [key for key in keys if key in filled]


def _is_plain_word(decision: str) -> bool:
    return decision[:1].isalpha() and decision == decision.strip()


def _repeats_a_key(block: Block, frame: pl.DataFrame) -> bool:
    """Of a key given twice polars keeps the first value, where Python keeps the last."""
    text = pl.Series([block.data]).cast(pl.String)
    written = text.str.count_matches(r'"(?:user|response|decision)"\s*:\s*[^\sn]').item()
    return bool(written != sum(frame[key].count() for key in ("user", "response", "decision")))


class MappedFormat(LabFormat):
    """A log of any other shape, read through --field."""

    name = "mapped"
    default_user = None

    def records(self, line: int, entry: dict[str, Any]) -> Iterator[Record]:
        for record in super().records(line, entry):
            if "decision" not in self.fields.mapped and "decision" not in entry:
                record.decision, record.action = "(none logged)", Action.DELIVERED
            yield record
