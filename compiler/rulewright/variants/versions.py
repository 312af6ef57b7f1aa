"""Who has the last word on a declaration, a line or a step, and the error when two variants both have.

A version gives way to any version from a layer that builds on its own. So what is left does not depend on the order
in which variants are stacked: it is one version, or several that agree, or a conflict.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Protocol, TypeVar

from rulewright.base.diagnostics import Diagnostic, Label, listing
from rulewright.base.source import Layer, Span
from rulewright.syntax import ast


class Version(Protocol):
    @property
    def layer(self) -> Layer: ...
    @property
    def span(self) -> Span: ...
    @property
    def verb(self) -> str: ...  # What its layer does here: "adds", "replaces".


@dataclass
class Findings:
    """What laying variants gives besides the declarations."""

    problems: list[Diagnostic] = field(default_factory=list)
    shared: list[tuple[Span, Layer]] = field(default_factory=list)  # As in `ast.RuleSet`.
    gains: list[ast.Gain] = field(default_factory=list)  # Of the layers that have been laid.


_V = TypeVar("_V", bound=Version)


def latest(versions: Sequence[_V], seen: frozenset[Layer]) -> list[_V]:
    """Those that still stand for someone who sees the layers `seen`. `versions` are in the order applied."""
    standing: list[_V] = []
    for version in versions:
        if version.layer in seen:
            standing = [*(other for other in standing if other.layer not in version.layer.sees), version]
    return standing


def by_name(versions: Iterable[_V]) -> list[_V]:
    """In an order that is the same however the variants were stacked."""
    return sorted(versions, key=lambda version: (version.layer.name, version.span.source.name, version.span.start))


def independent(first: Layer, second: Layer) -> bool:
    return first not in second.sees and second not in first.sees


def agree(first: object, second: object) -> bool:
    """Whether two nodes make the same rule. Their authors may give different reasons for it."""
    return first == second or bool(_without_notes(first) == _without_notes(second))


def standing_in(kept: object, layer: Layer) -> Iterator[tuple[Span, Layer]]:
    """Lets a layer's text bind to all that a node defines, since it is kept in place of that layer's own."""
    return ((node.span, layer) for node in ast.walk(kept) if isinstance(node, ast.Name | ast.Cell))


def conflict(thing: str, versions: Iterable[Version], settlement: str) -> Diagnostic:
    """`settlement` is what the stacking variant should write, or do."""
    first, *others = ordered = by_name(versions)
    names = listing(list(dict.fromkeys(f"`{version.layer.name}`" for version in ordered)))
    message = f"The variants {names} disagree about {thing}."
    if len({version.verb for version in ordered}) > 1:
        deeds = listing(list(dict.fromkeys(f"`{version.layer.name}` {version.verb} it" for version in ordered)))
        message = f"{message[:-1]}: {deeds}."
    labels = tuple(Label(other.span, f"{other.layer.name} {other.verb} it here") for other in others)
    hint = f"Leave one out, or settle it in a variant that stacks them with `with`: {settlement}."
    return Diagnostic("variant-conflict", first.span, message, hint, labels)


def _without_notes(node: Any) -> Any:
    if type(node) is tuple:
        return tuple(map(_without_notes, node))
    if not isinstance(node, ast.Node):
        return node
    names = [each.name for each in fields(node) if each.compare]
    parts: dict[str, Any] = {name: None if name == "note" else _without_notes(getattr(node, name)) for name in names}
    return replace(node, **parts)
