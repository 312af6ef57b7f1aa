"""Writes a situation as the words of a `run` command, and tries those words as that command would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from rulewright import model
from rulewright.base.source import Layer
from rulewright.play import Game, InputError, read_settings
from rulewright.play.targets import slots_of
from rulewright.probing.bench import Outcome
from rulewright.runtime.errors import Forbidden, MissingFact, MissingRoll, RuleError, WrongRoll
from rulewright.runtime.values import show


def source_words(rules: model.RuleSet) -> list[str]:
    """SOURCE and any `--with`, as paths."""

    def path(layer: Layer) -> str:
        first, *more = (source.name for source in layer.sources if source not in layer.shared)
        return str(Path(first).parent) if more else first

    layers = [layer for layer in rules.layers if layer.sources]
    base, *stacked = (layer for layer in layers if not any(layer in other.sees - {other} for other in layers))
    return [path(base), *(word for layer in stacked for word in ("--with", path(layer)))]


def settings_of(rules: model.RuleSet, outcome: Outcome) -> list[str]:
    given = outcome.case.given
    subjects = [subject for subject in outcome.read if subject.name in given]
    return [word for s in subjects for word in _words(rules, s.name, s.type, given[s.name], s.default)]


def _words(
    rules: model.RuleSet, key: str, type: model.Type, value: Any, default: model.Expression | None = None
) -> Iterator[str]:
    """Parts are laid over a default, so one that holds anything is emptied first."""
    parts: list[tuple[Any, model.Type, Any, model.Expression | None]]
    if isinstance(value, dict) and type.entry:
        entries = list(value.values())
        usual = max(entries, key=entries.count)
        is_plain = not isinstance(usual, dict | tuple) and usual is not None
        yield from _words(rules, key, type.entry, usual) if is_plain else ()
        parts = [(name, type.entry, part, default) for name, part in value.items() if part != usual or not is_plain]
    elif isinstance(value, tuple) and type.items.kind in ("text", "list", "record", "by") or isinstance(value, dict):
        known = default and (model.constant_of(default, rules.items) or default)
        if not value or (known and getattr(known, "value", 0) is not None and getattr(known, "items", 0) != ()):
            yield f"{key}=()"
        if isinstance(value, dict):
            parts = [(s.name, s.type, value[s.name], s.default) for s in slots_of(rules, type) if s.name in value]
        else:
            parts = [(number, type.items, item, None) for number, item in enumerate(value, 1)]
    else:
        yield f"{key}={_typed(type, value)}"
        return
    for name, inner, part, usual in parts:
        words = list(_words(rules, f"{key}.{name}", inner, part, usual))
        # Shorter keys are laid first, and an item cannot come before the one ahead of it.
        is_uneven = isinstance(value, tuple) and value[1:] and not all(map(_is_flat, value))
        if is_uneven and not words[0].startswith(f"{key}.{name}="):
            yield f"{key}.{name}=()"
        yield from words


def _is_flat(item: Any) -> bool:
    parts = item.values() if isinstance(item, dict) else [item]
    return bool(parts) and not any(isinstance(part, dict | tuple) for part in parts)


def _typed(type: model.Type, value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(_typed(type.items, item) for item in value) or "()"
    if type.unit and value is not None:
        return f"{value}{'' if type.unit.short else ' '}{type.unit.name_for(value)}"
    return show(value)


def error_of(
    game: Game, item: model.Callable, settings: Sequence[str], rolls: Sequence[int], seed: int | None
) -> RuleError | None:
    """The run-time error that the plain resolver gives for a command's words, if it gives one."""
    dice = {"rolls": rolls} if seed is None else {"rolls": rolls, "rng": Random(seed)}
    try:
        game.call("", item, game.values(item, read_settings(settings)), **dice)
    except (Forbidden, InputError, MissingFact, MissingRoll, WrongRoll):
        pass
    except RuleError as error:
        return error
    return None
