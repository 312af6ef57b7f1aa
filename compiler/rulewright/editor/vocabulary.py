"""The language's own words, as completion, hover and highlighting show them."""

FUNCTIONS = {
    "min": ("min(a, b, ...)", "The least of its values. Members compare in the order declared."),
    "max": ("max(a, b, ...)", "The greatest of its values. Members compare in the order declared."),
    "abs": ("abs(x)", "A number without its sign."),
    "default": ("default(x, other)", "`x`, or `other` where `x` is `nothing`."),
    "whole_root": ("whole_root(x)", "The square root, rounded down."),
    "sum": ("sum(list)", "The items of a list, added up."),
    "count": ("count(list)", "How many items a list has. `count(pool >= 5)` counts those that pass a comparison."),
    "highest": ("highest(list, n)", "The highest item, or with `n` a list of that many."),
    "lowest": ("lowest(list, n)", "The lowest item, or with `n` a list of that many."),
    "nth": ("nth(list, n)", "The item at place `n`, from 1. Past the end it is `nothing`."),
    "append": ("append(list, x)", "The list with `x` added at its end."),
    "replace_nth": ("replace_nth(list, n, x)", "The list with `x` at place `n`."),
    "union": ("union(a, b)", "The members that are in either list, in the order declared."),
    "sorted": ("sorted(list, by: field)", "The list from lowest to highest. `by` works in `highest` and `lowest` too."),
    "members": ("members(Choice)", "A list of all the members of a choice, in order."),
    "rows": ("rows(table)", "A list of all the rows of a table. A row of weight 3 comes three times."),
    "draw": ("draw(list, n)", "A list of `n` of the items at random, none twice. Without `n`, one item."),
    "without": ("without(list, taken)", "The list less one copy of each item of `taken`."),
    "remainder": ("remainder(a, b)", "What is left of `a` after dividing by `b`. It has the sign of `b`."),
    "shift": ("shift(member, n)", "The member `n` places later in its choice, stopping at either end."),
    "chance": ("chance(test)", "In an example: how likely the test is, over every possible throw."),
    "average": ("average(x)", "In an example: the mean of `x`, over every possible throw."),
}

TYPES = ("whole", "number", "yes/no", "text", "dice", "list of")
CONSTANTS = ("yes", "no", "nothing", "original", "so_far")
PHRASES = (
    *("when", "otherwise", "and", "or", "not", "is", "in", "if", "then", "else", "roll", "roll each", "forbidden"),
    *("but at most", "but at least", "at most", "at least", "becomes", "rounded down", "rounded up", "rounded"),
    "for each",
)

# What a line may start with, by the kind of declaration that it is in.
_STATEMENTS = ("step", "if", "else", "else if", "repeat", "for each", "while", "require", "stop", "stop repeating")
LINE_WORDS = {
    "rule": ("result", *_STATEMENTS),
    "modifier": ("require",),
    "condition": ("require",),
    "example": ("given", "rolls", "expect", *_STATEMENTS),
    "sheet": ("section", "flowchart", "cards"),
    "change": ("add", "replace", "remove", "add step", "replace step", "remove step", "result", *_STATEMENTS),
}
