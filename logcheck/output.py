"""Writing files: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from logcheck.errors import InputError, blaming


@contextmanager
def writing(target: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `target` once the block ends without an error."""
    path = Path(target)
    with blaming(path, "Check that its folder exists and can be written to."):
        if path.exists() and not path.is_file():  # A device or pipe, such as /dev/stdout.
            with path.open("wb") as stream:
                yield stream
            return
        refuse_inputs(path, inputs)
        path = path.resolve()
        draft = path.with_name(f".logcheck-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                yield stream
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def refuse_inputs(path: Path, inputs: Iterable[str]) -> None:
    """Raise when `path` is one of the input files, or a file in one of the input folders."""
    if not path.exists():
        return
    places = [place.stat() for place in (path, *path.resolve().parents)]
    for source in filter(os.path.exists, inputs):
        if any(os.path.samestat(os.stat(source), place) for place in places):
            cause = "this is part of the input, which logcheck never changes"
            raise InputError(cause, "Write to another name.", file=path)
