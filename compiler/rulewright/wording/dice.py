"""Dice in print. What their letters say is spelt out, since other games and programs read those otherwise."""

from __future__ import annotations

from rulewright.runtime.dice import Dice, Group
from rulewright.runtime.errors import MOST_SIDES


def dice_text(dice: Dice) -> str:
    """As in "2d6−1" and "4d6 (drop the lowest) + 2"."""
    terms = []
    for group in dice.groups:
        scale = "" if abs(group.scale) == 1 else f"×{abs(group.scale)}"
        terms.append(f"{'−' if group.scale < 0 else '+'}{plain_group(group)}{remarks(group)}{scale}")
    if dice.bonus or not terms:
        terms.append(f"{dice.bonus:+}".replace("-", "−"))
    spaced = [f" {term[0]} {term[1:]}" if terms[n - 1].endswith(")") and n else term for n, term in enumerate(terms)]
    return "".join(spaced).removeprefix("+")


def is_plain(dice: Dice) -> bool:
    return not any(map(remarks, dice.groups))


def plain_group(group: Group) -> str:
    """Its number and sides, with a `!` unless `remarks` says that in words."""
    kind = "" if group.kind == "!" and remarks(group) else group.kind
    return str(Group(group.number, group.sides, kind)).replace("d066", "d66")


def remarks(group: Group, sides: str = "") -> str:
    """As in " (reroll 1 or 2 once; keep the highest 3)", or nothing. `sides` names a top face that is not known."""
    said = ["66 sides"] if group.sides == 66 and group.kind != "66" else []
    if reroll := group.reroll:
        faces = group.rerolled
        which = " or ".join(map(str, faces[:2])) if len(faces) < 3 else f"{faces[0]} to {faces[-1]}"
        which = f"{reroll.face} or more" if group.sides == MOST_SIDES and reroll.test == ">=" else which or "nothing"
        said.append(f"reroll {which} once" if reroll.once else f"reroll {which} until another shows")
    if group.kind == "!" and (said or group.keep is not None):
        said.append(f"each {sides or group.sides} rolls again and adds to its die")
    if group.keep is not None:
        end = "lowest" if (group.keep < 0) != group.drops else "highest"
        few = "" if abs(group.keep) == 1 else f" {abs(group.keep)}"
        said.append(f"{'drop' if group.drops else 'keep'} the {end}{few}")
    return f" ({'; '.join(said)})" if said else ""
