"""Dice as players write them: those that we read, and for those that we do not, our own spelling."""

from __future__ import annotations

import re

from rulewright.base.diagnostics import Edit, Problem
from rulewright.base.source import Span
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import LimitError, RuleError

# A word that may be meant as dice, in anyone's notation.
DICE_LIKE = re.compile(r"(?i)(?<![\w.])(?:[0-9]*½|[0-9]*)(?:[dw](?:[0-9]+|%|f)|(?<=[0-9])[dw])[\w!<>=≤≥]*")

_WORD = re.compile(r"(?P<number>[0-9]*)(?P<half>½?)(?P<letter>[dw])(?P<sides>[0-9]+|%|f|)(?P<marks>.*)")
_TEST = r"(?:[<>]?=?|[≤≥])[0-9]+"
_MARK = re.compile(rf"(r[or]{_TEST})|(!)|((?:k[hl]?|d[hl])[0-9]*)")
_MARKS_HINT = "After dice may come a reroll (`2d6ro1`, `2d6rr1`), then `!`, then what to keep (`4d6kh3`, `4d6dl1`)."


def read_dice(text: str, span: Span) -> Dice:
    try:
        dice = Dice.parse(text)
    except LimitError as error:
        raise Problem("limit", span, str(error), "Use fewer or smaller dice.") from None
    except RuleError as error:
        raise Problem("bad-dice", span, str(error), "Write dice such as 3d6, 4d6kh3, 2d6ro1 or d6!.") from None
    except ValueError as error:
        raise Problem("bad-dice", span, f"`{span.text}` cannot be rolled.", f"{error}.") from None
    for group in dice.groups:
        if group.reroll and not group.rerolled:
            hint = "`ro<3` rerolls a 1 or a 2, and `ro<=3` a 3 as well."
            raise Problem("bad-dice", span, f"`{span.text}` has no face that it would reroll.", hint)
    return dice


def as_dice(text: str) -> Dice | None:
    """For a name or a cell that means nothing else, the dice that it spells."""
    try:
        dice = Dice.parse(text[:200])
    except (RuleError, ValueError):
        return None
    return dice if dice.groups else None


def foreign_dice(span: Span) -> Problem | None:
    """What is wrong with a word that is meant as dice, but is not in our notation."""
    if span.text.endswith(("r", "R")) and (whole := DICE_LIKE.match(span.source.text, span.start)):
        span = span._replace(end=max(whole.end(), span.end))  # The faces of `2d6r<3` were read as a comparison.
    found = _WORD.fullmatch(span.text.lower())
    if not found or not (found["number"] or found["sides"]) or len(span.text) > 60:
        return None
    number, sides, marks = found["number"], found["sides"], found["marks"]
    plain = f"{number}d{sides.upper() or 6}"

    def problem(cause: str, hint: str, ours: str = "") -> Problem:
        return Problem("bad-dice", span, cause, hint, edit=Edit(span, ours) if ours else None)

    if found["half"] and sides.isdigit() and not int(sides) % 2 and not marks:
        ours = f"({plain} + 1d{int(sides) // 2})" if number else f"1d{int(sides) // 2}"
        return problem(f"Half a d{sides} is written as a d{int(sides) // 2}.", f"Write `{ours}`.", ours)
    if found["letter"] == "w":
        ours = plain + marks
        return problem("Dice are written with `d`, not `W`.", f"Write `{ours}`.", ours) if as_dice(ours) else None
    if marks.startswith("!!") and as_dice(ours := plain + marks[1:]):
        return problem("One `!` already adds each extra throw to its own die.", f"Write `{ours}`.", ours)
    if times := re.fullmatch("x([0-9]*)", marks):
        scaled, exploding = f"{plain} * {times[1]}", f"{plain}!"
        if not times[1]:
            return problem("Dice that explode are written with `!`.", f"Write `{exploding}`.", exploding)
        if times[1] == sides:
            hint = f"Write `{scaled}` to multiply, or `{exploding}` for dice that explode on a {sides}."
            return problem(f"`x{sides}` multiplies in some games, and explodes in others.", hint)
        message = "Multiplying is written with `*` outside a table."
        return Problem("wrong-sign", span, message, f"Write `{scaled}`.", edit=Edit(span, scaled))
    if bare := re.search(rf"(?<!r)r(?={_TEST})", marks):
        once, until = (f"{plain}{marks[: bare.end()]}{letter}{marks[bare.end() :]}" for letter in "or")
        hint = f"Write `{once}` to reroll once, or `{until}` to reroll until it shows something else."
        return problem("`r` alone rerolls once in some programs, and again and again in others.", hint)
    if re.match("r[or](?:$|[<>=≤≥])", marks) and not number:
        return problem(
            "Here a reroll needs its number of dice, and its faces.", f"Write it as `1{plain}{marks[:2]}<3`."
        )
    if (drop := re.fullmatch("d([0-9]+)", marks)) and number:
        ours = f"{plain}dl{drop[1]}"
        return problem("Dropping says which dice go: `dl` the lowest, or `dh` the highest.", f"Write `{ours}`.", ours)
    if re.fullmatch(f"(?:{_MARK.pattern})+", marks):
        ours = plain + "".join(mark[0] for mark in sorted(_MARK.finditer(marks), key=lambda mark: mark.lastindex or 0))
        if ours != plain + marks and as_dice(ours):
            return problem("Dice are rerolled, then explode, and then are kept, in that order.", f"Write `{ours}`.")
    if marks and sides[:1].isdigit() and not as_dice(span.text) and (number or "!" in marks):
        return problem(f"I cannot read the end of `{span.text}` as dice.", _MARKS_HINT)
    return None
