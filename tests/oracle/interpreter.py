"""A naive interpreter of the oracle's tree, written from the language reference. It shares no code with the compiler.

A length is a number of yards, a list is a tuple, and a record or a value by member is a dict by name.
"""

import operator
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from math import ceil, floor, isqrt
from typing import NamedTuple

from oracle.tree import (
    Apply,
    Call,
    Dot,
    Earlier,
    Entries,
    Figure,
    Kind,
    Literal,
    Name,
    Query,
    Ranked,
    Spread,
    Statement,
    spelling,
    walk,
)


class Failed(Exception):
    """Its arguments are "error" and a cause; or "missing" and a fact; or "forbidden" and the reasons."""


class _Stop(Exception):
    pass


class _StopRepeating(Exception):
    pass


@cache
def chances(die):
    """The chance of each total of one die, after any reroll, and up to twelve explosions."""
    sides, again, test, face, explodes = re.fullmatch(r"(\d+|F)(?:r([or])([<>]=)?(\d+))?(!)?", die).groups()
    digits = [10 * tens + ones for tens in range(1, 7) for ones in range(1, 7)]
    faces = {"F": [-1, 0, 1], "66": digits}.get(sides) or range(1, int(sides) + 1)
    passes = {"<=": operator.le, ">=": operator.ge, None: operator.eq}[test]
    rerolled = [each for each in faces if again and passes(each, int(face))]
    seconds = [each for each in faces if again != "r" or each not in rerolled]
    found = Counter()
    for first in faces:
        for standing in (ends := seconds if first in rerolled else [first]):
            found[standing] += Fraction(1, len(faces) * len(ends))
    for extra in range(1, 13 if explodes else 0):
        top = found.pop(extra * len(faces))
        found.update({extra * len(faces) + each: top / len(faces) for each in faces})
    return {total: chance for total, chance in found.items() if not explodes or total % len(faces)}


class Group(NamedTuple):
    count: int
    die: str  # The sides, and any marks that reroll or explode.
    keep: str = ""
    scale: int = 1

    def kept(self, faces):
        few, ordered = int(self.keep[2:] or self.count), sorted(faces, reverse="l" not in self.keep)
        return ordered[few:] if self.keep.startswith("d") else ordered[:few]

    def __str__(self):
        count = "" if (self.count, self.die) == (1, "66") else self.count
        return f"{'+-'[self.scale < 0]}{count}d{self.die}{self.keep}{f'x{abs(self.scale)}' * (abs(self.scale) != 1)}"


class Dice:
    def __init__(self, *groups, bonus=0):
        self.groups, self.bonus = groups, bonus

    def __add__(self, other):
        other = other if isinstance(other, Dice) else Dice(bonus=other)
        return Dice(*self.groups, *other.groups, bonus=self.bonus + other.bonus)

    def __mul__(self, by):
        return Dice(*(group._replace(scale=group.scale * by) for group in self.groups), bonus=self.bonus * by)

    def __sub__(self, other):
        return self + other * -1

    __radd__, __rmul__ = __add__, __mul__

    def __str__(self):
        bonus = f"{self.bonus:+}" if self.bonus or not self.groups else ""
        return ("".join(map(str, self.groups)) + bonus).removeprefix("+")


def shown(value):
    if isinstance(value, Kind):
        return spelling(value)
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _given(test, value=None, cause="bad operand"):
    if not test:
        raise Failed("error", cause)
    return value


def _in_range(arguments):
    return all(0 <= arguments.get(bounded, 0) <= 9 for bounded in ("level", "depth"))


def _over(top, bottom):
    return Fraction(top) / _given(bottom, bottom, "division by zero")


def _ends(dice):
    """The least and the greatest total of dice that do not explode."""
    low = high = dice.bonus
    for group in dice.groups:
        faces = chances(group.die)
        totals = [group.scale * sum(group.kept([face] * group.count)) for face in faces]
        low, high = low + min(totals), high + max(totals)
    return low, high


def _cell(table, wanted, place):
    for keys, cells in table.body[::-1] if table.kind == "from" else table.body:
        if cells[place] and all(key.holds(each) for key, each in zip(keys, wanted, strict=True)):
            return _cell(cells[place].table, wanted, place) if isinstance(cells[place], Earlier) else cells[place]
    raise Failed("error", "no row")


def _rank(value):
    return value.lower() if isinstance(value, str) else value


def _without(items, taken):
    left = list(items)
    for item in taken:
        if item in left:
            left.remove(item)
    return tuple(left)


def _nearest(number):
    return floor(abs(number) + Fraction(1, 2)) * (1 if number > 0 else -1)


_ROUNDINGS = {"rounded down": floor, "rounded up": ceil, "rounded": _nearest}

# The forms that round a product written without parentheses: the exact product, and what is made of it.
ROUNDED = {
    f"({product} {words})": (exact, rounding)
    for words, rounding in _ROUNDINGS.items()
    for product, exact in {
        "{} * {}": operator.mul,
        "{} / {}": _over,
        "{} * {} / {}": lambda a, b, c: _over(a * b, c),
        "-{} / {}": lambda a, b: _over(-a, b),
    }.items()
}
LONG_SUM = "(" + " + ".join(["{} - {}"] * 22) + ")"

# The forms that work out all of their operands, left to right.
STRICT = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": _over,
    "({} ^ {})": lambda a, b: a ** _given(b >= 0, b),
    "(-{})": lambda a: a * -1,
    LONG_SUM: lambda *terms: sum(terms[::2]) - sum(terms[1::2]),
    "({} - {} + {} * {})": lambda a, b, c, d: a - b + c * d,
    "({} + {} but at most {})": lambda a, b, c: min(a + b, c),
    "({} - {} / {} rounded down)": lambda a, b, c: a - floor(_over(b, c)),
    "({} rounded down)": floor,
    "({} rounded up)": ceil,
    "({} rounded)": _nearest,
    "({} but at most {})": min,
    "({} but at least {})": max,
    "({} but at least 0 but at most {})": lambda a, b: min(max(a, 0), b),
    "({} = {})": operator.eq,
    "({} is {})": operator.eq,
    "({} != {})": operator.ne,
    "({} is not {})": operator.ne,
    "({} < {})": operator.lt,
    "({} <= {})": operator.le,
    "({} > {})": operator.gt,
    "({} >= {})": operator.ge,
    "({} in {})": lambda a, b: a in b,
    "({} not in {})": lambda a, b: a not in b,
    "({} in {} to {})": lambda a, low, high: low <= a <= high,
    "({} not in {} to {})": lambda a, low, high: not low <= a <= high,
    "({} in {} or more)": operator.ge,
    "({} not in {} or less)": operator.gt,
    "({} is nothing)": lambda a: a is None,
    "(not {})": operator.not_,
    "{} to {}": lambda low, high: range(low, high + 1),
    "({},)": lambda *items: items,
    "({}, {})": lambda *items: items,
    "({}, {}, {})": lambda *items: items,
    "{}": lambda lone: (lone,),
    "({})": lambda whole: Dice(bonus=whole),
    "min({}, {})": min,
    "max({}, {})": max,
    "max({}, {}, {})": max,
    "min({})": lambda items: min(_given(items, items)),
    "max({})": lambda items: max(_given(items, items)),
    "abs({})": abs,
    "whole_root({})": lambda a: isqrt(floor(_given(a >= 0, a))),
    "remainder({}, {})": lambda a, b: a - b * floor(_over(a, b)),
    "{}({})": lambda values, member: values[member.name],
    "sorted({})": lambda items: tuple(sorted(items, key=_rank)),
    "without({}, {})": _without,
    "sum({})": sum,
    "count({})": len,
    "count({} >= {})": lambda items, bound: sum(item >= bound for item in items),
    "count({} < {})": lambda items, bound: sum(item < bound for item in items),
    "count({} = {})": lambda items, bound: items.count(bound),
    "count({} in {} to {})": lambda items, low, high: sum(low <= item <= high for item in items),
    "highest({})": lambda items: max(_given(items, items)),
    "lowest({})": lambda items: min(_given(items, items)),
    "highest({}, {})": lambda items, n: tuple(sorted(items, reverse=True)[: max(n, 0)]),
    "lowest({}, {})": lambda items, n: tuple(sorted(items)[: max(n, 0)]),
    "nth({}, {})": lambda items, n: items[n - 1] if _given(n >= 1, n) <= len(items) else None,
    "append({}, {})": lambda items, item: (*items, item),
    "replace_nth({}, {}, {})": lambda items, n, x: _given(1 <= n <= len(items), (*items[: n - 1], x, *items[n:])),
    "union({}, {})": lambda a, b: tuple(kind for kind in Kind if kind in a + b),
    "({})d2": lambda count: Dice(Group(max(count, 0), "2")),
    "({})d3kh2": lambda count: Dice(Group(max(count, 0), "3", "kh2")),
    "({})d3ro1dl1": lambda count: Dice(Group(max(count, 0), "3ro1", "dl1")),
    "({})d({} + 1)": lambda count, sides: Dice(Group(max(count, 0), str(sides + 1))),
    "({}).bonus": lambda dice: dice.bonus,
    "({}).minimum": lambda dice: _ends(dice)[0],
    "({}).maximum": lambda dice: _ends(dice)[1],
    '"{{{}}} {{{{and}}}} {{{}}}"': lambda a, b: f"{shown(a)} {{and}} {shown(b)}",
}


class Interpreter:
    """`throw(group)` gives the total of some like dice. `facts` holds only the facts that were given or changed.

    `reached` counts the things that happened, so that a test can tell what its programs really did.
    """

    def __init__(self, program, throw, reached=None):
        self.program, self.throw, self.reached = program, throw, Counter() if reached is None else reached

    def call(self, name, arguments, facts, column=""):
        item, local = self.program.items[name], {}
        own = {slot.name for slot in item.parameters if not slot.is_fact}
        _given(_in_range(arguments), cause="out of range")
        facts = facts | {name: value for name, value in arguments.items() if name not in own}
        for slot in (*item.parameters, *(item.results if item.kind == "procedure" else ())):
            if slot.is_fact:
                # One that has no value yet is missed only if it is read.
                if slot.name in facts or self.program.facts[slot.name].default:
                    facts[slot.name] = self.handed_on(slot.name, facts)
            elif slot.name in arguments:
                local[slot.name] = arguments[slot.name]
            else:
                local[slot.name] = (
                    self.value(slot.default, local, facts) if slot.default else self.roll(item.dice.value)
                )
        slots = (*item.parameters, *item.results)
        unset = {("missing", slot.name) for slot in slots if slot.is_fact and slot.name not in facts}
        try:
            return self.body(item, local, facts, column)
        except Failed as failed:
            if unset - {failed.args}:  # A parameter or result may be missed at the start, ahead of this failure.
                raise Failed("unsettled") from None
            raise

    def body(self, item, local, facts, column):
        if item.kind == "formula":
            chosen = next(value for value, test in item.body if test is None or self.value(test, local, facts))
            return self.value(chosen, local, facts)
        if item.kind == "modifier":
            total = self.total(item.body, "", local, facts)
            return Dice() + total if item.type == "dice" else total
        if item.kind == "condition":
            if column != "failures":
                return all(self.holds(line, local, facts) for line in item.body)
            return self.failures(item.body, local, facts)
        if item.kind == "procedure":
            with suppress(_Stop):
                self.run(item.body, local, facts)
            return {slot.name: self.value(Name(slot.name), local, facts) for slot in item.results}
        wanted = [self.value(Name(key), local, facts) for key in item.keys]
        local |= {f"row.{key}": value for key, value in zip(item.keys, wanted, strict=True)}
        self.reached["weighted"] += item.kind == "weighted"
        return self.row(item, lambda place: _cell(item, wanted, place), local, facts, column)

    def row(self, table, cell_at, local, facts, column=""):
        names = [f"row.{slot.name}" for slot in table.results]

        def worked_out(name):
            if name not in local:
                cell = cell_at(names.index(name))
                for other in names:
                    if Name(other) in walk(cell):
                        self.reached["cell of the row"] += 1
                        worked_out(other)
                local[name] = self.value(cell, local, facts)
            return local[name]

        row = {slot.name: worked_out(f"row.{slot.name}") for slot in table.results if column in ("", slot.name)}
        return row if len(row) > 1 else row.popitem()[1]

    def by_default(self, fact, facts):
        """The manual does not say whether a default meets the `nothing` that a rule which it calls meets."""
        default = self.program.facts[fact].default
        self.reached["lazy default"] += bool(facts) and not isinstance(default, Literal | Spread | Figure)
        try:
            return self.value(default, {"default of": fact}, facts)
        except Failed as failed:
            raise Failed("unsettled") if failed.args == ("error", "nothing") else failed from None

    def present(self, node, local, facts):
        """A value that is about to be computed with."""
        if (value := self.value(node, local, facts)) is not None:
            return value
        while isinstance(node, Apply) and node.form == "default({}, {})":  # Its last value is the one that is nothing.
            node = node.operands[1]
        if node == Name("charm") and "default of" in local:  # Two defaults have met it, and either may be named.
            raise Failed("unsettled")
        if fact := "charm" if node == Name("charm") else local.get("default of"):
            self.reached["default met nothing"] += 1
            raise Failed("missing", fact)
        raise Failed("error", "nothing")

    def handed_on(self, fact, facts):
        """A fact that cannot be worked out may fail as it is handed on, or only when it is read. Both are allowed."""
        try:
            return self.value(Name(fact), {}, facts)
        except Failed:
            raise Failed("unsettled") from None

    def value(self, node, local, facts):
        def of(part):
            return self.value(part, local, facts)

        match node:
            case Literal(_, value):
                return value
            case Name(name) if name in facts and self.is_partly_given(name, facts):
                self.reached["partly given"] += 1
                return self.handed_on(name, {n: v for n, v in facts.items() if n != name}) | facts[name]
            case Name(name) if name in local or name in facts:
                return local[name] if name in local else facts[name]
            case Name(name):
                if self.program.facts[name].default:
                    return self.by_default(name, facts)
                raise Failed("missing", name)
            case Dot(value, name):
                return self.column(self.present(value, local, facts), name, facts)
            case Spread(value, ""):
                return dict.fromkeys((kind.name for kind in self.program.members), of(value))
            case Spread(Call(name, _, _, column), parameter):
                self.reached["call for each member"] += 1
                return {kind.name: self.call(name, {parameter: kind}, facts, column) for kind in self.program.members}
            case Entries(value):
                self.reached["entries as a list"] += 1
                return tuple(map(of(value).get, (kind.name for kind in self.program.members)))
            case Query():
                return tuple(self.query(node, local, facts))
            case Ranked(function, items, by, few):
                items, few = of(items), few and of(few)
                keys = [_rank(reduce(lambda v, name: self.column(v, name, facts), by.split("."), i)) for i in items]
                places = sorted(range(len(items)), key=keys.__getitem__, reverse=function == "highest")
                self.reached["tie"] += any(keys[a] == keys[b] and items[a] != items[b] for a in places for b in places)
                ranked = tuple(items[place] for place in places)
                return _given(ranked, ranked)[0] if few is None and function != "sorted" else ranked[:few]
            case Figure(base, arguments):
                fields = self.program.fields.values()
                start = of(Name(base)) if base else {s.name: s.default and of(s.default) for s in fields}
                return start | {name: of(value) for name, value, _ in arguments}
            case Call(name, arguments, _, column):
                self.reached["fact as argument"] += any(each.name in self.program.facts for each in arguments)
                values = {}
                for own, value, _ in arguments:
                    if not _in_range(values):  # A range may be checked after each argument, or after them all.
                        raise Failed("unsettled")
                    values[own] = self.handed_on(own, facts) if value == Name(own) and own not in local else of(value)
                return self.call(name, values, facts, column)
            case Apply("(if {} then {} else {})", (test, first, second)):
                return of(first) if of(test) else of(second)
            case Apply("({} and {})", (left, right)):
                return of(left) and of(right)
            case Apply("({} or {})", (left, right)):
                return of(left) or of(right)
            case Apply("default({}, {})", (left, right)):
                return of(right) if (value := of(left)) is None else value
            case Apply("forbidden {}", (reason,)):
                raise Failed("forbidden", of(reason))
            case Apply("({} + 0)", (value,)):
                return self.present(value, local, facts)
            case Apply("shift({}, {})", (member, places)):
                self.reached["shift"] += 1
                return Kind(min(max(of(member) + of(places), 1), len(self.program.members)))
            case Apply("members(Kind)", ()):
                self.reached["members"] += 1
                return tuple(self.program.members)
            case Apply("rows({})", (Call(name),)):
                self.reached["rows"] += 1
                table = self.program.items[name]
                rows = [row for keys, row in table.body for _ in range(keys[0].mark if table.kind == "weighted" else 1)]
                return tuple(self.row(table, row.__getitem__, {}, facts) for row in rows)
            case Apply("draw({})", (items,)):
                return self.draw(of(items), 1)[0]
            case Apply("draw({}, {})", (items, few)):
                return self.draw(of(items), of(few))
            case Apply("(roll {})", (dice,)):
                return self.roll(of(dice))
            case Apply("(roll each {})", (dice,)):
                self.reached["pool"] += 1
                return tuple(sorted((face for group in of(dice).groups for face in self.faces(group)), reverse=True))
            case Apply("({} in {} to {})" | "({} not in {} to {})" as form, (value, low, high)):
                value, low = of(value), of(low)
                try:
                    return STRICT[form](value, low, of(high))
                except Failed:
                    if value < low:  # An end that cannot change the answer may go unread.
                        raise Failed("unsettled") from None
                    raise
            case Apply(form, (items, *bounds)) if form.startswith("count({} "):
                items = of(items)
                try:
                    return STRICT[form](items, *map(of, bounds))
                except Failed as failed:
                    if (not items or bounds[1:]) and failed.args[0] != "forbidden":  # An idle bound may go unread.
                        raise Failed("unsettled") from None
                    raise
            case Apply(form, operands) if form in ROUNDED:
                exact, rounding = ROUNDED[form]
                if (product := exact(*map(of, operands))) % 1:
                    self.reached["rounded quotient" if "/" in form else "rounded product"] += 1
                    self.reached["rounded below zero"] += product < 0
                    self.reached["rounded half"] += product.denominator == 2
                return rounding(product)
            case Apply(form, operands):
                self.reached[form] += 1
                return STRICT[form](*map(of, operands))

    def is_partly_given(self, fact, facts):
        return " by " in self.program.facts[fact].type and len(facts[fact]) < len(self.program.members)

    def query(self, node, local, facts):
        is_fact = node.name in self.program.facts
        for item in self.value(node.items, local, facts):
            self.reached["query of a fact" if is_fact else "query"] += 1
            here = (local, facts | {node.name: item}) if is_fact else (local | {node.name: item}, facts)
            throws = self.reached["throw"]
            if not node.when or self.value(node.when, *here):
                yield self.value(node.value, *here)
            self.reached["query that rolls"] += self.reached["throw"] > throws

    def draw(self, items, few):
        left = list(_given(few <= len(items), items, "too few"))
        self.reached["draw"] += 1
        return tuple(left.pop(self.thrown(Group(1, str(len(left)))) - 1) for _ in range(few))

    def thrown(self, group):
        self.reached.update(["throw", *re.findall(r"r[or]|!|d[lh]", group.die + group.keep)])
        return self.throw(group)

    def roll(self, dice):
        return dice.bonus + sum(group.scale * self.thrown(group) for group in dice.groups if group.count)

    def faces(self, group):
        thrown = [self.thrown(Group(1, group.die)) for _ in range(group.count)]
        return [face * group.scale for face in group.kept(thrown)]

    def column(self, value, name, facts):
        if isinstance(value, tuple):
            return tuple(self.column(item, name, facts) for item in value)
        if isinstance(value, Kind):
            return self.value(self.program.columns[name].default[value - 1], {}, facts)
        return value[name]

    def total(self, lines, fold, local, facts):
        values = []
        for line in lines:
            so_far = {"": sum, "lowest": min, "highest": max}[fold](values or [0])
            here = local | {"so_far": so_far}
            if isinstance(line, Statement):
                self.run([line], here, facts)
            elif line.when and not self.value(line.when, here, facts):
                continue
            elif isinstance(line.value, list):
                values.append(self.total(line.value, line.how, local, facts))
            elif (value := self.value(line.value, here, facts)) is None:
                continue
            elif line.how:
                values = [
                    value if line.how == "becomes" else {"at most": min, "at least": max}[line.how](so_far, value)
                ]
            else:
                values += value if isinstance(value, tuple) else [value]
        return {"": sum, "lowest": min, "highest": max}[fold](values or [0])

    def holds(self, line, local, facts):
        return (line.when and not self.value(line.when, local, facts)) or self.value(line.value, local, facts)

    def failures(self, lines, local, facts):
        """A refusal stands even if a later line cannot be worked out, since the earlier one may be its guard."""
        failed = []
        for line in lines:
            try:
                failed += [] if self.holds(line, local, facts) else [line.label]
            except Failed:
                if not failed:
                    raise
        return failed

    def with_part(self, whole, part, value, local, facts):
        if not part:
            return self.value(value, local, facts)
        name = part[0] if isinstance(part[0], str) else self.value(part[0], local, facts).name
        return whole | {name: self.with_part(whole[name], part[1:], value, local, facts)}

    def goes_on(self, body, local, facts):
        """Runs one pass of a loop."""
        try:
            self.run(body, local, facts)
        except _StopRepeating:
            self.reached["stop repeating"] += 1
            return False
        return True

    def run(self, statements, local, facts):
        def of(part):
            return self.value(part, local, facts)

        for kind, name, value, body, otherwise, part, _ in statements:
            if kind == "=":
                self.reached["fact changed"] += name in self.program.facts
                self.reached[("set", "part set", "nested part set")[min(len(part), 2)]] += 1
                new = self.with_part(part and of(Name(name)), part, value, local, facts)
                (facts if name in self.program.facts else local)[name] = new
            elif kind == "stop repeating":
                raise _StopRepeating
            elif kind == "stop":
                raise _Stop
            elif kind == "require":
                if reasons := [name] * (not of(value)) if name else of(value._replace(column="failures")):
                    self.reached["requirement failed"] += 1
                    self.reached["several reasons"] += len(reasons) > 1
                    raise Failed("forbidden", *reasons)
            elif kind in ("if", "step"):
                self.run(body if kind == "step" or of(value) else otherwise, local, facts)
            elif kind == "while":
                while of(value) and self.goes_on(body, local, facts):
                    self.reached["while pass"] += 1
            else:
                for each in of(value) if kind == "for" else range(of(value)):
                    (facts if name in self.program.facts else local)[name] = each
                    if not self.goes_on(body, local, facts):
                        break
