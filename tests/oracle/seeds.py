"""The seeds of the property tests. `SEEDS=1000:1500 pytest tests/oracle tests/faithful` tries others."""

import os
from contextlib import contextmanager


def seeds(usual):
    return range(*map(int, os.environ.get("SEEDS", str(usual)).split(":")))


@contextmanager
def noting(seed, *texts):
    """A failure inside says which seed made it, and shows the rules."""
    try:
        yield
    except Exception as error:
        error.add_note("\n".join([f"Seed {seed}:", *texts]))
        raise
