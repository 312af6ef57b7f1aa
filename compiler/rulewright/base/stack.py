"""Room on Python's stack for the passes, which recurse over expressions."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RECURSION_LIMIT = 20_000
_recursion_lock = threading.Lock()
_outer_limits: list[int] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Leaves room for the deepest text that the language allows. The last thread to leave restores the limit."""
    with _recursion_lock:
        _outer_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_RECURSION_LIMIT, _outer_limits[-1]))
    try:
        yield
    finally:
        with _recursion_lock:
            sys.setrecursionlimit(_outer_limits.pop())
