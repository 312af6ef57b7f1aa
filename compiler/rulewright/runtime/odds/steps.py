"""The steps of a rule that rolls. Each lambda's parameters name the variables that it reads; `s` is the situation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Work = Callable[..., Any]


@dataclass(frozen=True)
class Let:
    """Sets a variable from others, or copies the one named. With `always`, it may refuse, so it is never skipped."""

    target: str
    value: Work | str
    always: bool = False
    costly: bool = False  # It calls rules, so it is worked out once for each distinct set of inputs.


@dataclass(frozen=True)
class Roll:
    target: str
    dice: Work


@dataclass(frozen=True)
class RollEach:
    """Sets `target` to the faces; or, given `readings`, sets only each of those variables."""

    target: str
    dice: Work
    readings: Mapping[str, Work] | None = None


@dataclass(frozen=True)
class Call:
    """Runs another program. `targets` maps each of its results to a variable here."""

    program: Callable[[], Program]
    targets: Mapping[str, str]
    arguments: Sequence[Work] = ()
    facts: Mapping[str, Work] = field(default_factory=dict)
    always: bool = False  # It may refuse, or never end.
    recursive: bool = False
    times: Work | None = None  # Run it so many times, independently, and add up each of its results.


@dataclass(frozen=True)
class Case:
    """`first` holds the steps that the test needs, which run only if no earlier case applied."""

    test: Work | None
    body: Sequence[Step]
    first: Sequence[Step] = ()


class Cases:
    def __init__(self, *cases: Case) -> None:
        self.cases = cases


@dataclass(frozen=True)
class ForEach:
    target: str | None
    values: Work  # Gives a tuple or a range.
    body: Sequence[Step]


@dataclass(frozen=True)
class While:
    test: Work
    body: Sequence[Step]
    first: Sequence[Step] = ()


class Stop:
    pass


Step = Let | Roll | RollEach | Call | Cases | ForEach | While | Stop


@dataclass(eq=False)
class Program:
    """`results` maps each result to its variable. A program that gives a single value has the one result "value"."""

    place: str
    write: Callable[[], Sequence[Step]]
    results: Mapping[str, str]
    parameters: Sequence[str] = ()
    facts: Sequence[str] = ()  # Those that it reads and that some rule changes.
    record: Any = None  # The class that holds its results.
    boxes: Mapping[str, Work] = field(default_factory=dict)  # What gives a result its unit.
    plans: dict[tuple[str, ...], Any] = field(default_factory=dict)

    @cached_property
    def steps(self) -> Sequence[Step]:
        return self.write()


def program(place: str, results: Mapping[str, str], **details: Any) -> Callable[[Callable[[], list[Step]]], Program]:
    return lambda write: Program(place, write, results, **details)
