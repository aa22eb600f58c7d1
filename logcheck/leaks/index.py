"""Which of many secrets a text could hold, at a cost that does not grow with their number."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from threading import Lock

from logcheck.leaks import parts
from logcheck.leaks.encodings import utf8
from logcheck.leaks.forms import PLAIN, TWISTS, Form
from logcheck.leaks.secret import RECIPES, Secret
from logcheck.leaks.spelling import LOOK, Spelling

FEW = 4  # up to this many secrets are simply tried in turn
_CROWD = 8  # a seed shared by more secrets, such as a common prefix, points to none of them

Lookup = Callable[[str], set[int]]


class Index:
    """Automata over all the secrets, each built when it is first needed."""

    def __init__(self, secrets: Sequence[Secret]) -> None:
        self._secrets = secrets
        self._lookups: dict[object, Lookup] = {}
        self._building = Lock()

    def written_in(self, text: str) -> list[Secret]:
        return self._named(self._lookup("text", lambda secret: [secret.text])(text))

    def keyed_in(self, normalised: str) -> list[Secret]:
        return self._named(self._lookup("key", lambda secret: [secret.key])(normalised))

    def seeded_in(self, stream: str, form: Form) -> list[Secret]:
        whole = self._lookup(id(form.spelling), partial(_wholes, form.spelling))
        hinted = self._lookup(("hints", RECIPES[id(form)]), partial(_hints, form), _CROWD)
        numbers = whole(stream) | hinted(stream)
        return self._named(numbers) if numbers else []

    def _named(self, numbers: set[int]) -> list[Secret]:
        return [self._secrets[number] for number in sorted(numbers)]

    def _lookup(
        self, name: object, patterns: Callable[[Secret], Iterable[str]], most_owners: int = 0
    ) -> Lookup:
        if name not in self._lookups:
            with self._building:
                if name not in self._lookups:
                    self._lookups[name] = _automaton(map(patterns, self._secrets), most_owners)
        return self._lookups[name]


def _automaton(patterns_of_each: Iterable[Iterable[str]], most_owners: int) -> Lookup:
    from ahocorasick_rs import BytesAhoCorasick

    owners: dict[str, list[int]] = {}
    for number, patterns in enumerate(patterns_of_each):
        for pattern in set(patterns) - {""}:
            owners.setdefault(pattern, []).append(number)
    if most_owners:
        owners = {seed: numbers for seed, numbers in owners.items() if len(numbers) <= most_owners}
    numbers = list(owners.values())
    automaton = BytesAhoCorasick(map(utf8, owners))

    def lookup(text: str) -> set[int]:
        hits = automaton.find_matches_as_indexes(utf8(text), overlapping=True)
        if not hits:
            return set()
        return {number for pattern in {hit[0] for hit in hits} for number in numbers[pattern]}

    return lookup


def _wholes(spelling: Spelling, secret: Secret) -> list[str]:
    letters = spelling.squeeze(secret.text)
    twists = TWISTS if spelling is LOOK else TWISTS[:2]
    # The end tells a ciphered secret from the others as well as the whole would, in less memory.
    return [twist.write(letters[-10:] if twist.cipher else letters) for twist in twists]


def _hints(form: Form, secret: Secret) -> list[str]:
    others = parts.anchors(secret) + secret.cores if form is PLAIN else []
    return [*secret.hints(form), *map(LOOK.squeeze, others)]
