"""What the primitives mean, and what a pass may assume of them.

A primitive that is not described here is the function of that name in `runtime.operations`. It works out all its
arguments in order, and it may fail. So a new built-in function needs no entry, and no pass need know of it.

    add subtract negate multiply floor_divide min max     on numbers; min and max on members too
    = != < <= > >= in, not in, between, not, position     tests, and a member's place in its choice
    if and or default                                     work out a later argument only if it is needed
    let map count                                         take a Lambda last: its body, a list, how many pass
    select                                                a list, and two Lambdas of one variable: if kept, as what
    list row range length sum index                       a row of one is that value itself; a range has both ends
    record copy field                                     `labels` are the fields
    box unbox                                             a number as an amount of its type's unit, and back
    fact changed, unless absent, absent, is absent        read the situation, or make one with some facts changed
    supplied                                              a value; if it is nothing, the labelled fact is missing
    roll roll_each draw_from refuse                       chance, and the end of a resolution
    find_row row_up_to row_below cells                    search a table's keys or bisect its limits; its stored cells
    noted noted_row                                       just the value, until the trace pass records it

A pass that adds primitives of its own describes them.
"""

from __future__ import annotations

from collections.abc import Callable

from rulewright.ir.nodes import Call, Expr, FunctionKey, Functions, Op, name_of, walk
from rulewright.model.usage import Part

OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "in": "not in", "not in": "in"}
LAZY = frozenset({"if", "and", "or", "default"})
ROLLS = ("roll", "roll_each", "draw_from")
_NEVER_FAIL = frozenset(
    {*OPPOSITES, *LAZY, "add", "subtract", "negate", "min", "max", "between", "not", "position", "list", "length"}
    | {"cells", "field", "box", "unbox", "is absent", "absent"}
)


def is_harmless(node: Expr) -> bool:
    """Whether nobody could tell if it were worked out early, twice or not at all."""
    return not any(type(part) is Call or (type(part) is Op and part.name not in _NEVER_FAIL) for part in walk(node))


def is_draw(node: Expr, functions: Functions) -> bool:
    """Whether a node itself rolls, or calls what does."""
    return functions[node.function].effects.rolls if type(node) is Call else type(node) is Op and node.name in ROLLS


def draws(node: Expr, functions: Functions) -> bool:
    return _has(node, lambda part: is_draw(part, functions))


def may_refuse(node: Expr, functions: Functions) -> bool:
    def refuses(part: Expr) -> bool:
        if type(part) is Op and part.name == "fact":  # Its default may.
            default = functions.get(FunctionKey(Part("fact", part.labels[0])))
            return bool(default and default.effects.refuses)
        return functions[part.function].effects.refuses if type(part) is Call else name_of(part) == "refuse"

    return _has(node, refuses)


def _has(node: Expr, is_wanted: Callable[[Expr], bool]) -> bool:
    """What an example only tries, to see whether it is refused, does not count."""
    if type(node) is Op and node.name in ("refused", "always_refused"):
        return False
    return is_wanted(node) or any(_has(part, is_wanted) for part in node.args)
