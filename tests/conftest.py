import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def run():
    """Run `python -m logcheck ARGS` as a user would, from the repository's root by default."""

    def run(*args, cwd=ROOT, text=True, **options):
        command = [sys.executable, "-m", "logcheck", *map(str, args)]
        encoding = "utf-8" if text else None
        return subprocess.run(command, cwd=cwd, capture_output=True, encoding=encoding, **options)

    return run
