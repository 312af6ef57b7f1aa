"""Our way to say what authors try with the functions and signs of other languages."""

from __future__ import annotations

from rulewright.model import Expression

_NAMED = {
    "round floor int ceil ceiling": "Write `x rounded down`, `x rounded up` or `x rounded`.",
    "len length size": "To count the items of a list, write `count(list)`.",
    "random rand randint": "Chance comes from `roll 1d6`, or `draw(deck, 1)`.",
    "mod modulo": "Write `remainder(a, b)`.",
    "sort order": "Write `sorted(list)`, or `sorted(squad, by: rep)`.",
    "shuffle deal pick choose sample": "`draw(deck, 4)` gives that many items of a list, at random.",
    "sqrt": "`whole_root(x)` is the square root, rounded down.",
    "clamp": "Write `x but at least 0 but at most 10`.",
    "pow": "Write a power as `x ^ 2`.",
    "any some exists": "Write `yes in squad.alive`, or `count(f for each f in squad when f.hp > 0) > 0`.",
    "all every": "Write `no not in squad.alive`, or `count(f for each f in squad when not f.hp > 0) = 0`.",
    "reversed reverse": "For falling order, write `highest(list, count(list))`, with `by:` last if it needs one.",
    "filter where select map": "Write a list query, as in `(f for each f in squad when f.alive)`.",
    "contains includes has": "Write `x in list`.",
    "first": "Write `nth(list, 1)`.",
    "last": "Write `nth(list, count(list))`.",
    "remove delete discard": "`without(list, x)` is the list less that item.",
    "add push insert": "`append(list, x)` is the list with that item at its end.",
    "unique distinct": "`union(list)` gives each member of a list once.",
    "empty is_empty": "An empty list is `()`. To test for one, write `count(list) = 0`.",
    "mean avg": "Write `sum(list) / count(list)`.",
}
FUNCTIONS = {name: hint for names, hint in _NAMED.items() for name in names.split()}


def for_item(listed: str, place: str) -> str:
    setting = f"{listed} = replace_nth({listed}, {place}, new)"
    return f"Read an item as `nth({listed}, {place})`, and set one as `{setting}`."


def for_sign(left: Expression, sign: str, right: Expression) -> str:
    """What to write for arithmetic on a member or a list. Empty if there is nothing better than to use a number."""
    first, second = left.span.text, right.span.text
    if left.type.kind == "choice" and right.type.kind == "whole" and sign in "+-":
        steps = second if sign == "+" else f"-{second}" if second.isalnum() else f"-({second})"
        return f"To move along its choice, write `shift({first}, {steps})`."
    item = left.type.item
    if item is None:
        return ""
    if item.is_numeric and right.type.is_numeric:
        return f"Use `sum({first})` for the total, or `(x {sign} {second} for each x in {first})` for each item."
    if sign == "-":
        return f"To take items out of a list, write `without({first}, {second})`."
    if sign == "+" and not right.type.item:
        return f"To put an item in a list, write `append({first}, {second})`."
    if sign == "+" and item.kind == "choice":
        return f"To join lists of members, write `union({first}, {second})`."
    return f"To join lists, write `for each x in {second}: {first} = append({first}, x)`." if sign == "+" else ""
