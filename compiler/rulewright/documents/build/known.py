"""Works out the values that print can show as numbers: those that need no facts and no dice.

They are found by running the generated resolver, so a sheet cannot disagree with it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.model.usage import part_used_by
from rulewright.runtime.errors import LimitError, RuleError
from rulewright.runtime.values import show
from rulewright.wording import Wording
from rulewright.wording.english import remembered

_MOST_CALLS = 2_000  # A value that takes more to work out prints in words.
_OPEN = (model.Local, model.FactValue, model.SoFar, model.Item, model.RowCell, model.Roll, model.Draw, model.Forbid)
_PRINTABLE = ("whole", "number", "quantity", "dice", "choice", "text")


class _Known(dict[model.Expression, str]):
    """Hashing an expression reads all of it, so any that was not asked about is turned away by its id."""

    asked: frozenset[int] = frozenset()

    def __contains__(self, node: object) -> bool:
        return id(node) in self.asked and super().__contains__(node)


def known_values(rules: model.RuleSet, nodes: Iterable[model.Node | None]) -> dict[model.Expression, str]:
    """The printed value of each largest fixed expression in the nodes and in their notes."""
    plain = Wording(rules)
    roots = [node for node in nodes if node]
    notes = [note for node in model.walk(*roots) if (note := getattr(node, "note", None))]
    notes += (node for node in roots if isinstance(node, model.Text))
    promised = [p for note in notes for p in note.parts if not isinstance(p, str) and not plain.literal(p)]
    wanted = [*promised]
    for root in roots:
        _gather(plain, root, wanted)
    values = dict(_evaluated(rules, list(dict.fromkeys(wanted)), set(promised)))
    for expression in promised:
        if isinstance(error := values[expression], RuleError):
            message = f"This value in a note cannot be worked out. {error}"
            raise Problem("note-value", expression.span, message, "Change what stands between the braces.")
    # Any other value that fails is one that the rule never reaches, or refuses in play. It prints in words.
    known = _Known((node, show(value)) for node, value in values.items() if not isinstance(value, RuleError))
    known.asked = frozenset(map(id, wanted))
    return known


def _gather(plain: Wording, node: model.Node, found: list[model.Expression]) -> bool:
    """Adds the largest fixed expressions in a node to `found`, and tells whether all of it is fixed."""
    rules, start = plain.rules, len(found)
    if isinstance(node, model.Expression) and plain.literal(node):
        return True
    parts = [_gather(plain, part, found) for part in model.parts(node)]
    is_fixed = all(parts) and not isinstance(node, _OPEN)
    if is_fixed and (used := part_used_by(node)) and (effects := rules.usage.get(used)):
        given = frozenset(a.name for a in node.arguments if a.is_fact) if isinstance(node, model.Call) else frozenset()
        is_fixed = not (effects.rolls or effects.loops or effects.facts - given)
        is_fixed = is_fixed and not (isinstance(node, model.Call) and _calls(rules)[node.item] > _MOST_CALLS)
    is_value = is_fixed and not isinstance(node, model.Text | model.Convert)
    if is_value and isinstance(node, model.Expression) and node.type.kind in _PRINTABLE:
        found[start:] = [node]
    return is_fixed


@remembered
def _calls(rules: model.RuleSet) -> dict[str, int]:
    """About how many calls each item makes, apart from loops and recursion. They can double from one to the next."""
    calls: dict[str, int] = {}
    for part in rules.usage:
        if part.kind == "item" and not part.column:
            item = rules.items[part.name]
            inside = () if isinstance(item, model.Formula) and item.constant else model.walk(item)
            each = [calls.get(node.item, 1) for node in inside if isinstance(node, model.Call)]
            # Of a table's rows, only one is worked out.
            calls[part.name] = 1 + (max(each, default=0) if isinstance(item, model.Table) else sum(each))
    return calls


def _evaluated(
    rules: model.RuleSet, expressions: Sequence[model.Expression], promised: set[model.Expression]
) -> Iterator[tuple[model.Expression, object]]:
    """Each expression with its value or its error. They run as one batch, which is halved to find any that fail."""
    if not expressions:
        return
    from rulewright.python import evaluate

    try:
        yield from zip(expressions, evaluate(rules, expressions), strict=True)
    except RuleError as error:
        needed = [expression for expression in expressions if expression in promised]
        half = len(expressions) // 2
        if isinstance(error, LimitError) and len(needed) < len(expressions):
            yield from _evaluated(rules, needed, promised)  # Each search would run to the limit again.
        elif half:
            yield from _evaluated(rules, expressions[:half], promised)
            yield from _evaluated(rules, expressions[half:], promised)
        else:
            yield expressions[0], error
