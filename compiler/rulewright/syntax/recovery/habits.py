"""Recognises what people bring from programming languages, spreadsheets and plain English."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulewright.base.diagnostics import Edit
from rulewright.base.source import Span
from rulewright.syntax.notation import DICE_LIKE, as_dice, foreign_dice
from rulewright.syntax.recovery.sites import Site, Slip

# Each of our spellings, with those that are tried in its place. Tokens are parted by spaces, and spellings by commas.
_SPELLINGS = [
    ("else if", "elif, elseif, elsif, otherwise if, else when, otherwise when"),
    ("!=", "!= =, < >, ~ =, = / =, / =, not =, isnt, isn ' t, does not equal"),
    (">=", "= >, > =, is at least, is >=, at least"),
    ("<=", "= <, < =, is at most, is <=, at most"),
    (">", "is greater than, is more than, is higher than, greater than, more than, is above, is over, is >, exceeds"),
    ("<", "is less than, is lower than, less than, is below, is under, is <"),
    ("=", ": =, < -, is equal to, equals, is =, is, - >"),
    ("and", "& &, &"),
    ("or", "| |, |"),
    ("not", "!, ¬"),
    ("not in", "is not in"),
    ("in", "is in, is one of, from, of"),
    ("^", "* *"),
    ("*", "x, times, multiplied by, ·, ∗, ✕"),
    ("/", "divided by, \\"),
    ("+", "plus"),
    ("-", "minus, —"),
    ("to", ". . ., . ., …, through, -"),
    ("or more", "or higher, or greater, or above, and up, +"),
    ("or less", "or lower, or fewer, or below"),
    ("yes/no", "yes or no, true / false, no / yes, y / n"),
    ("rounded down", "round down, , rounded down, , round down"),
    ("rounded up", "round up, , rounded up, , round up"),
    ("but at most", "but no more than, but not more than, capped at, up to, max, maximum"),
    ("but at least", "but no less than, but not less than, min, minimum"),
    ("at most", "no more than, max, maximum, cap"),
    ("at least", "no less than, min, minimum"),
    ("for each", "foreach, for every, for all, for"),
    ("when", "if, while, where"),
    ("if", "when"),
    ("otherwise", "else :, else, default :, default"),
    ("else", "otherwise"),
    ("rule", "def, function, func, fn, procedure, formula, let, var, const, constant, define"),
    ("fact", "input, stat, variable, var, let, attribute"),
    ("choice", "enum, type"),
    ("record", "struct, class, type"),
    ("example", "test"),
    ("expect", "assert, check"),
    ("result", "output"),
    ("ruleset", "rule set, game"),
    ("section", "chapter, heading"),
    ("of", "extends, for, from, on"),
    ("by", "for each, per"),
    (":", "then :, do :, then, do, {, ;, - >, ："),
    (",", ";, ，, and, or, |, /"),
]
_HABITS = sorted(
    ((tuple(theirs.split()), ours) for ours, listed in _SPELLINGS for theirs in re.split(r"(?<=[^ ]), ", listed)),
    key=lambda habit: -len(habit[0]),
)
_KINDS = ("ruleset", "section", "example", "step", "flowchart", "cards")
# What rulebooks say of dice in words, by the word that gives it away.
_DICE_WORDS = {
    ("drop", "keep", "dropping", "keeping"): "`4d6kh3` keeps the highest 3 dice, and `4d6dl1` drops the lowest one.",
    ("advantage", "disadvantage"): "Write `2d20kh1` for the higher of two d20, or `2d20kl1` for the lower.",
    ("explode", "explodes", "exploding"): "Put `!` after the dice, as in `3d6!`.",
    ("reroll", "rerolling"): "`2d6ro1` rerolls each 1 once, and `2d6rr1` until it is not a 1.",
}
_ENDINGS = frozenset({"end", "endif", "done", "fi", "}", "pass"})


def notation(site: Site) -> Iterator[Slip]:
    """Dice as another game or program writes them, at or just before the place where the line stops fitting."""
    source, start, end = site.line.span
    near = [site.span(place) for place in site.back(2)]
    for found in DICE_LIKE.finditer(source.text, start, end):
        span = Span(source, *found.span())
        is_there = any(span.start <= each.start < span.end for each in near)
        if is_there and (problem := foreign_dice(span)):
            said = problem.diagnostic
            yield Slip(said.code, span, said.message, said.hint, said.edit, "sure")
    if site.type(site.index - 1) == "DICE" and site.is_name(site.index):
        span, ours = site.span(site.index - 1, site.index), site.tokens[site.index - 1] + site.tokens[site.index]
        if site.word(site.index)[:2] in ("kh", "kl", "dh", "dl", "ro", "rr") and as_dice(ours):
            yield Slip("bad-dice", span, "Dice are written without a space.", f"Write `{ours}`.", Edit(span, ours))


def spellings(site: Site) -> Iterator[Slip]:
    """A word or sign that has another spelling here."""
    words = site.line.words
    for place in site.back(2):
        if words[place : place + 2] == ["=", "="]:
            span = site.span(place, place + 1 + (site.word(place + 2) == "="))
            if site.word(place - 1) not in ("=", "!="):
                message = "One `=` both compares and sets, so it is never doubled."
                yield Slip("double-equals", span, message, "Write `=`.", Edit(span, "="), "sure")
    for theirs, ours in _HABITS:
        for place in site.back(len(theirs) + 1):
            if tuple(words[place : place + len(theirs)]) == theirs and _is_plausible(site, place, theirs, ours):
                yield _respelled(site, site.span(place, place + len(theirs) - 1), ours, is_sign=not theirs[0].isalpha())
    for place in site.back(1):
        if place and re.fullmatch(r"x[0-9]+", words[place]):
            source, start, _ = site.span(place)
            yield _respelled(site, Span(source, start, start + 1), "*", is_sign=False)


def _is_plausible(site: Site, place: int, theirs: tuple[str, ...], ours: str) -> bool:
    if theirs in (("at", "most"), ("at", "least")):
        is_test = site.line.has("when", "for", "if", "while", "require", "expect", "condition")
        return is_test and site.word(place - 1) != "but"
    if theirs == ("+",):
        return site.type(place - 1) == "NUMBER" and site.touches(place)  # Otherwise it is a sum that is not finished.
    if theirs == ("-",):
        return site.type(place - 1) == site.type(place + 1) == "NUMBER"
    if theirs == ("for",) and ours == "for each":
        return site.word(place + 2) == "in"
    if ours == "in" and theirs[0] != "is":
        return site.word(0) == "for"
    if ours in ("but at most", "but at least", "*", "+", "-") and site.word(place + 1) == "(":
        return not site.touches(place + 1)
    return ours not in (",", ":") or place == site.index


def _respelled(site: Site, span: Span, ours: str, is_sign: bool) -> Slip:
    text = span.source.text
    before = " " if ours[0].isalpha() and text[span.start - 1 : span.start].strip() != "" else ""
    after = " " if ours[-1].isalpha() and text[span.end : span.end + 1].strip() not in ("", ":", ",", ")") else ""
    code = "wrong-sign" if is_sign or not ours[0].isalpha() else "unknown-keyword"
    message = f"The rules say `{ours}` here, not `{span.text}`."
    if ours == "*":
        message = f"Multiplying is written with `*`, not `{span.text}`."
    is_sure = ours in ("and", "or", "not", "!=", "else if", "for each", "^") or (ours == "*" and span.text in "xX")
    edit = Edit(span, before + ours + after)
    return Slip(code, span, message, f"Write `{ours}`.", edit, "sure" if is_sure else "likely")


def statements(site: Site) -> Iterator[Slip]:
    """A line that does what programming languages do, and the rules do in another way."""
    words = site.line.words
    for place in site.back(1):
        word, span = words[place], site.span(place)
        if site.is_root or not (place == 0 or words[place - 1] == ":") or site.word(place + 1) in ("=", ":"):
            continue
        if word == "return":
            hint = (
                "Put the value in a `result`, and write `stop` to end early. For one value, write `rule name = value`."
            )
            yield Slip("unknown-keyword", span, "A rule does not `return`: it gives its results as they stand.", hint)
        elif word in ("break", "continue", "exit"):
            hint = "Write `stop repeating` to end the loop, or `stop` to end the whole rule."
            hint = "Put the rest of the loop's lines under an `if`." if word == "continue" else hint
            yield Slip("unknown-keyword", span, f"The rules have no `{word}`.", hint)
        elif word in ("let", "var", "set", "const") and site.word(place + 2) == "=":
            edit = Edit(span._replace(end=site.span(place + 1).start), "")
            yield Slip("unknown-keyword", span, f"A name is set without `{word}`.", "Remove it.", edit, "sure")
    if len(words) == 1 and words[0] in _ENDINGS:
        message = f"A block ends where its indentation does, so it needs no `{words[0]}`."
        yield Slip("unknown-keyword", site.span(0), message, "Remove this line.", name="end of block")
    if words[0] in ("import", "include", "use") and site.is_root:
        hint = 'Name one rule set on each line, as in `use dice_tricks` or `use "../common.rules"`.'
        message = (
            "`use` takes a name, or a path in quotes." if words[0] == "use" else f"The rules have no `{words[0]}`."
        )
        yield Slip("unknown-keyword", site.span(0), message, hint)
    elif words[0] == "use" and len(words) == 2 and site.index <= 1:
        message = "A `use` line cannot stand inside a declaration."
        yield Slip("misplaced-line", site.span(0), message, "Move it to the left edge, near the top of the file.")
    if words[0] == "change" and site.is_root and site.word(site.index) == "=" and site.index in (2, 3):
        message = "`change` alters the parts of something, and a whole new value needs `replace`."
        kind = words[1] if site.index == 3 else "rule"
        hint = f"Start the line with `replace {kind} {site.tokens[site.index - 1]}`."
        yield Slip("unknown-keyword", site.span(0), message, hint)
    yield from _updates(site)
    yield from _lone_value(site)
    yield from _in_words(site)


def _lone_value(site: Site) -> Iterator[Slip]:
    """A call or a roll that stands as a statement."""
    if site.is_root or site.kind not in ("rule", "example") or (site.parent and site.parent.last_word == "="):
        return
    last = len(site.tokens) - 1
    for place in site.back(last + 2):
        is_call = site.is_name(place) and site.word(place + 1) == "(" and site.word(last) == ")"
        is_roll = site.word(place) == "roll" and place < last and site.kind == "rule"
        if (is_call or is_roll) and (not place or site.word(place - 1) == ":") and "=" not in site.line.words[place:]:
            span = site.span(place, last)
            message = "This gives a value and changes nothing, so the value must be kept."
            remakes = site.word(place) in ("append", "without", "replace_nth", "sorted") and site.is_name(place + 2)
            name = site.tokens[place + 2] if remakes else "answer"
            edit = Edit(span._replace(end=span.start), f"{name} = ")
            yield Slip("syntax", span, message, f"Give it a name, as in `{name} = {span.text}`.", edit, "guess")


def _in_words(site: Site) -> Iterator[Slip]:
    """What a rulebook would say, where the rules have a notation."""
    place = site.index
    word = site.word(place + (site.word(place) in ("with", ",")))
    for triggers, hint in _DICE_WORDS.items() if site.type(place - 1) == "DICE" else ():
        if word in triggers:
            yield Slip("bad-dice", site.span(place, len(site.tokens) - 1), "Dice cannot be changed in words.", hint)
    for start in site.back(1):
        if site.word(start) == "between" and site.word(start + 2) == "and" and start + 3 < len(site.tokens):
            span, ours = site.span(start, start + 3), f"in {site.tokens[start + 1]} to {site.tokens[start + 3]}"
            span = site.span(start - 1, start + 3) if site.word(start - 1) == "is" else span
            yield Slip("unknown-keyword", span, "The rules have no `between`.", f"Write `{ours}`.", Edit(span, ours))


def _updates(site: Site) -> Iterator[Slip]:
    place, last = site.index, len(site.tokens) - 1
    sign, following = site.word(place), site.word(place + 1)
    start = max((at + 1 for at in range(min(place, last)) if site.word(at) == ":"), default=0)
    if not (start < place <= last and site.is_name(start) and (place == start + 1 or site.word(start + 1) in ".(")):
        return
    name = site.span(start, place - 1).text
    if sign in ("+", "-", "*", "/") and (following == "=" or (following == sign and place + 1 == last)):
        span = site.span(place, place + 1)
        value = site.span(place + 2, last).text if place + 2 <= last else "1"
        is_plain = last <= place + 2 or (sign == "+" and not site.line.has("but", "if"))
        new = f"= {name} {sign} {value if is_plain or site.type(last) == 'PAGE' else f'({value})'}"
        edit = Edit(site.gap(place).through(site.span(last)), f" {new}")
        yield Slip("wrong-sign", span, f"The rules have no `{span.text}`.", f"Write `{name} {new}`.", edit)


def signs(site: Site) -> Iterator[Slip]:
    """A sign that has no single counterpart."""
    place = site.index
    word, before = site.word(place), site.word(place - 1)
    if word == before == "/":
        hint = "To divide and drop the fraction, write `a / b rounded down`. A comment starts with `#`."
        yield Slip("wrong-sign", site.span(place - 1, place), "The rules have no `//`.", hint)
    elif word in ("%", "mod") and place + 1 < len(site.tokens):
        hint = "For a remainder, write `remainder(a, b)`. For a percentage, leave no space: `25%`."
        yield Slip("wrong-sign", site.span(place), f"The rules have no `{word}` between two values.", hint)
    elif word == "?" and ":" in site.line.words[place:] and site.word(place + 1) not in (":", "="):
        yield Slip("wrong-sign", site.span(place), "The rules have no `?`.", "Write `if test then a else b`.")
    elif "unless" in (word, before):
        place -= before == "unless"
        message = "The rules say `when not`, not `unless`."
        yield Slip("unknown-keyword", site.span(place), message, "Write `when not (test)`, or `if not (test):`.")
    elif word == ":" and before in ("otherwise", "when", "require", "expect", "given", "rolls", "result", *_KINDS):
        span = site.span(place)
        yield Slip("wrong-sign", span, f"No colon follows `{before}`.", "Remove it.", Edit(span, ""))
    elif word in (";", ".", ",", ":") and place == len(site.tokens) - 1:
        span = site.span(place)
        yield Slip("syntax", span, f"This line should not end in `{word}`.", "Remove it.", Edit(span, ""))
    elif before == "." and place == len(site.tokens):
        span = site.span(place - 1)
        yield Slip("syntax", span, "This line should not end in `.`.", "Remove it.", Edit(span, ""))
    elif before == "in" and site.type(place - 2) == "NUMBER" and site.probe.accepts("NUMBER"):
        span = site.span(place - 1)
        message = "Outside a table, `in` tests a list or a range, so it cannot mean inches."
        yield Slip("reserved-word", span, message, "Write `inch` or `inches`.", Edit(span, "inches"))
    elif word == "," and site.touches(place + 1) and site.type(place - 1) == site.type(place + 1) == "NUMBER":
        span, is_thousands = site.span(place - 1, place + 1), len(site.word(place + 1)) == 3
        plain = span.text.replace(",", "" if is_thousands else ".")
        message = "Outside a table, a number has no comma in it."
        yield Slip("wrong-sign", span, message, f"Write `{plain}`.", Edit(span, plain))
    elif site.type(place) == "PAGE" and site.probe.accepts("LPAR") and site.probe.accepts("NUMBER"):
        span = site.span(place)
        message = "Square brackets hold a page reference, so they cannot hold a list or a sum."
        yield Slip("wrong-sign", span, message, "Use parentheses.", Edit(span, f"({span.text[1:-1]})"))
    elif word == "{" and site.word(place + 2) == "}":
        span, inner = site.span(place, place + 2), site.span(place + 1).text
        message = "Braces are only for values inside text, notes and cells."
        yield Slip("wrong-sign", span, message, f"Write `{inner}`.", Edit(span, inner), "sure")
    elif site.type(place) == "DICE" and site.type(place - 1) == "NUMBER" and word[0] in "dD":
        span, dice = site.span(place - 1, place), before + word
        yield Slip("bad-dice", span, "Dice are written without a space.", f"Write `{dice}`.", Edit(span, dice), "sure")
    elif site.type(place) == "DICE" and site.is_name(place - 1) and word[0] in "dD" and site.probe.accepts("STAR"):
        span, dice = site.span(place - 1, place), f"({site.tokens[place - 1]}){word}"
        message = "A number of dice that is worked out goes in parentheses."
        yield Slip("bad-dice", span, message, f"Write `{dice}`.", Edit(span, dice))
