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
    "chance": ("chance(test)", "In an example: how likely the test is, over every possible throw."),
    "average": ("average(x)", "In an example: the mean of `x`, over every possible throw."),
}

TYPES = ("whole", "number", "yes/no", "text", "dice", "list of")
CONSTANTS = ("yes", "no", "nothing", "original", "so_far")
PHRASES = (
    *("when", "otherwise", "and", "or", "not", "is", "in", "if", "then", "else", "roll", "roll each", "forbidden"),
    *("but at most", "but at least", "at most", "at least", "becomes", "rounded down", "rounded up", "rounded"),
)

# What a line may start with, by the kind of declaration that it is in.
_STATEMENTS = ("step", "if", "else", "else if", "repeat", "for each", "while", "require", "stop")
LINE_WORDS = {
    "rule": ("result", *_STATEMENTS),
    "modifier": ("require",),
    "condition": ("require",),
    "example": ("given", "rolls", "expect", *_STATEMENTS),
    "sheet": ("section", "flowchart", "cards"),
    "change": ("add", "replace", "remove", "add step", "replace step", "remove step", "result", *_STATEMENTS),
}
