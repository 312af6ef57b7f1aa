"""Works out the values that print can show as numbers: those that need no facts and no dice.

They are found by running the generated resolver, so a sheet cannot disagree with it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rulewright import model
from rulewright.diagnostics import Problem
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import show
from rulewright.wording import Wording

_VARIABLES = (model.Local, model.FactValue, model.SoFar, model.Item)
_OPEN = (*_VARIABLES, model.Roll, model.Forbid)
_PRINTABLE = ("whole", "number", "quantity", "dice", "choice", "text")


def known_values(rules: model.RuleSet, nodes: Iterable[model.Node | None]) -> dict[model.Expression, str]:
    """The printed value of each largest fixed expression in the nodes and in their notes."""
    plain = Wording(rules)
    roots = [node for node in nodes if node]
    notes = [note for node in model.walk(*roots) if (note := getattr(node, "note", None))]
    notes += (node for node in roots if isinstance(node, model.Text))
    promised = {p: None for note in notes for p in note.parts if not isinstance(p, str) and not plain.literal(p)}
    wanted = promised | {found: None for root in roots for found in _fixed(plain, root)}
    values = dict(_evaluated(rules, list(wanted)))
    for expression in promised:
        if isinstance(error := values[expression], RuleError):
            message = f"This value in a note cannot be worked out. {error}"
            raise Problem("note-value", expression.span, message, "Change what stands between the braces.")
    # Any other value that fails is one that the rule never reaches, or refuses in play. It prints in words.
    return {expression: show(value) for expression, value in values.items() if not isinstance(value, RuleError)}


def _fixed(plain: Wording, node: model.Node) -> Iterator[model.Expression]:
    if isinstance(node, model.Expression):
        if isinstance(node, (*_VARIABLES, model.Constant)) or plain.literal(node):
            return
        is_value = node.type.kind in _PRINTABLE and not isinstance(node, model.Text | model.Convert)
        if is_value and not any(isinstance(part, _OPEN) for part in model.walk(node)):
            effects = plain.rules.usage.of(node)
            if not (effects.facts or effects.rolls or effects.loops):
                yield node
                return
    for part in model.parts(node):
        yield from _fixed(plain, part)


def _evaluated(
    rules: model.RuleSet, expressions: Sequence[model.Expression]
) -> Iterator[tuple[model.Expression, object]]:
    """Each expression with its value or its error. They run as one batch, which is halved to find any that fail."""
    if not expressions:
        return
    from rulewright.python import evaluate

    try:
        yield from zip(expressions, evaluate(rules, expressions), strict=True)
    except RuleError as error:
        half = len(expressions) // 2
        if half:
            yield from _evaluated(rules, expressions[:half])
            yield from _evaluated(rules, expressions[half:])
        else:
            yield expressions[0], error
