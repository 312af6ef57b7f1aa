"""Hypothesis, kept quiet, repeatable and off the disk."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, strategies
from hypothesis.errors import NoSuchExample
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from rulewright.probing.values import Pick


_MOST_CHOICES = 15_000  # Each costs about as much as a whole try of a small rule.


class _Enough(BaseException):
    """Ends a run, without Hypothesis taking it for a failure."""


def generate(attempt: Callable[[Pick], bool], count: int, seed: int) -> None:
    """Makes up to `count` attempts, whose choices are Hypothesis's. Each says whether to go on."""
    choices = 0

    @hypothesis.seed(seed)
    @_settings(count, Phase.generate)
    @hypothesis.given(strategies.data())
    def each(data: strategies.DataObject) -> None:
        def pick(options: int) -> int:
            nonlocal choices
            choices += 1
            return data.draw(strategies.integers(0, options - 1))

        if not attempt(pick) or choices > _MOST_CHOICES:
            raise _Enough

    with _unswayed(), suppress(_Enough):
        each()


def lowest(tops: Sequence[int], holds: Callable[[tuple[int, ...]], bool]) -> tuple[int, ...]:
    """Shrinks numbers for which something holds, each toward 0.

    Hypothesis shrinks only what it has found itself, so nearly all that it can draw stands for the starting number.
    """
    numbers = (strategies.integers(0, 50 * top).map(lambda n, top=top: min(n, top)) for top in tops)  # type: ignore[misc]
    with _unswayed(), suppress(NoSuchExample):
        settings = _settings(100, Phase.generate, Phase.shrink)
        return hypothesis.find(strategies.tuples(*numbers), holds, settings=settings, random=Random(0))
    return tuple(tops)


def _settings(count: int, *phases: Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=count,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


@contextmanager
def _unswayed() -> Iterator[None]:
    """Hypothesis has no setting to stop it drawing constants from whatever Python modules happen to be imported,
    and keeping those in a `.hypothesis` folder."""
    usual = providers._get_local_constants
    providers._get_local_constants = Constants
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        providers._get_local_constants = usual
        providers.CONSTANTS_CACHE.cache.clear()
