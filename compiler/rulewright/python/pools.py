"""Finds the pools of dice that are only counted, summed or topped, so that their odds need no list of faces.

`count(roll each 30d10 >= 8)` has 31 outcomes, where the faces have 211 million. Each way that a pool is read becomes a
variable of its own, and the draw sets those variables in place of the list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rulewright import model
from rulewright.model import Expression
from rulewright.python import lowered


class Reading(NamedTuple):
    """`kind` is "count", with the test of an Item as `detail`; or "sum" or "faces", with how many dice."""

    pool: Expression
    kind: str
    detail: Expression | None
    from_lowest: bool = False

    @property
    def type(self) -> model.Type:
        return model.list_of(model.WHOLE) if self.kind == "faces" else model.WHOLE


def reading_in(node: model.Node) -> Reading | None:
    """What a node reads of the list that it is given, if that is less than all of it."""
    if isinstance(node, model.Count):
        test = model.Binary(node.span, model.YES_NO, node.operator, model.Item(node.span, model.WHOLE), node.bound)
        return Reading(node.values, "count", test)
    if not isinstance(node, model.Builtin) or not node.arguments[0].type.item:
        return None
    pool, *others = node.arguments
    if node.name == "count":
        return Reading(pool, "count", model.Constant(node.span, model.YES_NO, True))
    if node.name == "sum":
        is_part = isinstance(pool, model.Builtin) and pool.name in ("highest", "lowest")
        part = reading_in(pool) if is_part else None
        return part._replace(kind="sum") if part else Reading(pool, "sum", None)
    if node.name in ("highest", "lowest", "max", "min", "nth"):
        depth = others[0] if others else model.Constant(node.span, model.WHOLE, 1)
        return Reading(pool, "faces", depth, node.name in ("lowest", "min"))
    return None


def read_from(node: Expression, reading: Reading, variable: Expression) -> Expression:
    """The node's value, once `variable` holds its reading. The top few faces stand in for the pool itself."""
    detail = reading.detail
    bound = detail.right if reading.kind == "count" and isinstance(detail, model.Binary) else detail
    if bound and not isinstance(bound, model.Constant | model.Local | lowered.Named):
        variable = model.Builtin(node.span, variable.type, "worked_out", (variable,))
    if isinstance(node, model.Builtin) and reading.kind == "faces":
        return replace(node, arguments=(variable, *node.arguments[1:]))
    return variable


def foldable(body: Sequence[lowered.Statement], parameters: Sequence[str]) -> dict[str, list[Reading]]:
    """The variables that are set once, to a pool, and then only read in part, by what is settled before the throw."""
    nodes = list(model.walk(*body))
    sets = [
        n.name if isinstance(n, lowered.Set) else n.variable for n in nodes if isinstance(n, lowered.Set | lowered.Loop)
    ]
    uses = Counter(node.name for node in nodes if isinstance(node, model.Local))
    pools: dict[str, list[Reading]] = {
        node.name: []
        for node in nodes
        if isinstance(node, lowered.Set) and is_pool(node.value)
        if sets.count(node.name) == 1 and node.name not in parameters
    }
    inner = {id(n.arguments[0]) for n in nodes if isinstance(n, model.Builtin) and n.name == "sum"}
    for node in nodes:
        reading = reading_in(node)
        if reading and isinstance(reading.pool, model.Local) and reading.pool.name in pools:
            if id(node) in inner and isinstance(node, model.Builtin) and node.name in ("highest", "lowest"):
                continue  # The sum round it has taken it in.
            unsettled = sets[sets.index(reading.pool.name) :]
            is_late = any(
                isinstance(part, model.Roll | lowered.Invoke)
                or (isinstance(part, model.Local) and part.name in unsettled)
                for part in model.walk(reading.detail)
            )
            pools[reading.pool.name] += [] if is_late else [reading]
    return {name: readings for name, readings in pools.items() if readings and len(readings) == uses[name]}


def is_pool(node: Expression) -> bool:
    return isinstance(node, model.Roll) and node.each
