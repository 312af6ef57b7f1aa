"""Pauses the cycle collector while a large tree is built. It would scan the nodes again and again, and free none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def building_in_bulk() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
