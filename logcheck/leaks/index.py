"""Which of many secrets a text could hold, at a cost that does not grow with their number."""

from collections.abc import Callable, Iterable, Sequence

from logcheck.leaks import parts
from logcheck.leaks.encodings import utf8
from logcheck.leaks.forms import PLAIN, Form
from logcheck.leaks.secret import Secret, recipe
from logcheck.leaks.spelling import LOOK

FEW = 4  # up to this many secrets are simply tried in turn
_CROWD = 8  # a seed shared by more secrets, such as a common prefix, points to none of them

Lookup = Callable[[str], list[Secret]]


class Index:
    def __init__(self, secrets: Sequence[Secret]) -> None:
        self._secrets = secrets
        self.written_in = self._lookup(lambda secret: [secret.text])
        self.keyed_in = self._lookup(lambda secret: [secret.key])
        self._by_recipe: dict[object, Lookup] = {}

    def seeded_in(self, stream: str, form: Form) -> list[Secret]:
        key = (recipe(form), form is PLAIN)
        if key not in self._by_recipe:
            self._by_recipe[key] = self._lookup(
                lambda secret: [target.letters for target in secret.targets(form)],
                lambda secret: _hints(secret, form),
            )
        return self._by_recipe[key](stream)

    def _lookup(
        self,
        wholes: Callable[[Secret], Iterable[str]],
        hints: Callable[[Secret], Iterable[str]] = lambda secret: (),
    ) -> Lookup:
        from ahocorasick_rs import BytesAhoCorasick

        owners: dict[str, list[int]] = {}
        for number, secret in enumerate(self._secrets):
            for hint in set(hints(secret)):
                owners.setdefault(hint, []).append(number)
        owners = {hint: numbers for hint, numbers in owners.items() if len(numbers) <= _CROWD}
        for number, secret in enumerate(self._secrets):
            for whole in wholes(secret):
                owners.setdefault(whole, []).append(number)
        owners.pop("", None)
        numbers = list(owners.values())
        automaton = BytesAhoCorasick([utf8(pattern) for pattern in owners])

        def lookup(text: str) -> list[Secret]:
            hits = automaton.find_matches_as_indexes(utf8(text), overlapping=True)
            if not hits:
                return []
            found = {number for pattern in {hit[0] for hit in hits} for number in numbers[pattern]}
            return [self._secrets[number] for number in sorted(found)]

        return lookup


def _hints(secret: Secret, form: Form) -> list[str]:
    targets = [target for target in secret.targets(form) if not target.twist.cipher]
    hints = [seed for target in targets for seed, _ in target.seeds]
    if form is PLAIN:
        hints += map(LOOK.squeeze, parts.anchors(secret) + secret.cores)
    return hints
