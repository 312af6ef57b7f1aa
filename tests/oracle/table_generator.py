"""Makes random tables of every kind, and the parameters that tables and rules have."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import inf
from random import Random

from oracle.expressions import (
    BQ,
    BW,
    LM,
    LQ,
    LW,
    MAYBE,
    NOTHING,
    SMALL_DICE,
    B,
    D,
    M,
    N,
    Q,
    R,
    T,
    W,
    plain_type,
    whole,
)
from oracle.interpreter import Dice, Group
from oracle.list_generator import Lists
from oracle.tree import Apply, Argument, Call, Key, Literal, Name, Slot, spelling

TYPES = [W, W, W, W, W, N, B, B, D, Q, M, R, BW, BQ, LW, LW, LM, LQ]
ANY = Key("any", lambda _: True)
OTHERWISE = Key("otherwise", lambda _: True, inf)


def threshold(text, mark, kind):
    return Key(text, lambda n: n >= mark if kind == "from" else n <= mark, mark)


def text_key(*texts):
    return Key(", ".join(texts), lambda text: text.lower() in [each.lower() for each in texts])


def weight(number, text=""):
    return (Key(text or str(number), None, number),)


def weighed(table, rows):
    """A weighted table with these rows, whose die has a side for each unit of weight."""
    body, sides = [], 0
    for (key,), cells in rows:
        totals = range(sides + 1, (sides := sides + key.mark) + 1)
        body.append(((key._replace(holds=totals.__contains__),), cells))
    return replace(table, body=body, dice=Literal(f"1d{sides}", Dice(Group(1, str(sides)))))


class Tables(Lists):
    def slot(self, stem, types, taken):
        """A parameter or a result, which may be a fact."""
        facts = [f for f in self.program.facts.values() if plain_type(f.type) in types and f.name not in self.variables]
        types = [W, W, B] if self.is_plain and types[-1] in (LQ, MAYBE) else types
        if facts and self.one_in(3):
            fact = self.random.choice(facts + [f for f in facts if f.name in ("skill", "health")] * 2)
            slot = Slot(fact.name, fact.type, is_fact=True)
        else:
            type = self.random.choice(types)
            wanted = stem == "got" or (stem == "given" and (self.one_in(4) or any(s.default for s in taken)))
            default = NOTHING if type == MAYBE else self.fitted(type, self.one_in(2)) if wanted else None
            slot = Slot(self.name(stem), type, default)
        self.variables[slot.name] = plain_type(slot.type)
        taken.append(slot)
        return slot

    def table(self, item):
        item.kind = self.random.choice(["lookup", "lookup", "lookup", "first match", "from", "up to", "grid"])
        is_step = item.kind in ("from", "up to")
        width = 2 if item.kind == "grid" else 1 if is_step else self.random.randint(1, 2)
        is_rolled = self.may_roll and not is_step and self.one_in(2)
        types = [W, N, Q] if is_step else [W, W, N, M, B, Q, T]
        slots = [self.slot("key", types, item.parameters) for _ in range(width - is_rolled)]
        item.keys = [slot.name for slot in slots]
        if self.one_in(4):
            self.slot("extra", TYPES, item.parameters)
        axes = [self.thresholds(slot.type, item.kind) if is_step else self.keys(slot.type, width) for slot in slots]
        if is_rolled:
            item.dice, self.variables["total"] = self.random.choice(SMALL_DICE[1:3]), W
            item.parameters.append(Slot("total", W))
            item.keys.insert(0, "total")
            axes.insert(0, [Key("2 or less", lambda n: n <= 2), Key("3+", lambda n: n >= 3)])
        for _ in range(1 if item.kind == "grid" else self.random.choice([1, 1, 2, 3])):
            item.results.append(Slot(self.name("column"), self.random.choice([W, W, W, N, B, D, Q, M, T, MAYBE, LM])))
        item.type = item.name if item.results[1:] else item.results[0].type
        rows = list(product(*axes))
        if item.kind == "first match":
            rows = [*self.random.sample(rows, 2), (ANY, *rows[-1][1:]), (ANY,) * width]
            rows = list({tuple(key.text for key in keys): keys for keys in rows}.values())
        elif item.kind == "lookup" and width == 1 and self.one_in(3):
            rows = [*self.random.sample(rows, len(rows) - 1), (OTHERWISE,)]
        busy = self.random.choice([2, 4, 100])
        if item.kind != "grid" and not is_rolled and self.one_in(4):
            item.is_listed, self.variables = True, {}
        elif item.kind != "grid":
            self.variables |= {f"row.{slot.name}": plain_type(slot.type) for slot in slots}
        item.body = [(keys, self.row(item.results, busy)) for keys in rows]
        item.written_rows = item.body
        for place, slot in enumerate(item.results):
            if slot.type == MAYBE:
                item.body[0][1][place] = NOTHING
        if is_rolled and item.kind != "first match" and item.results[-1].type != MAYBE and self.one_in(2):
            self.roll_again(item, next((cells for keys, cells in item.body if keys[0].text == "3+"), None))

    def weighted(self, item):
        """The first column tells the rows apart. The first three rows always come up."""
        first = self.random.choice([W, T])
        types = [first, *self.random.choices([W, W, Q, M, B, N], k=self.random.randint(0, 3))]
        item.results = [Slot(self.name("column"), type) for type in types]
        item.parameters, item.keys, item.is_listed = [Slot("total", W)], ["total"], True
        item.type = item.name if item.results[1:] else first
        weights = [weight(1), weight(1 + self.one_in(2)), weight(1, self.random.choice(["1", "{2 - 1}"]))]
        weights += self.random.sample([weight(0), weight(0, "-"), weight(1)], self.random.randint(0, 2))
        self.variables[f"row.{item.results[0].name}"] = first
        rows = [(keys, [self.card(first), *self.row(item.results[1:], 4)]) for keys in weights]
        vars(item).update(vars(weighed(item, self.random.sample(rows, len(rows)))))

    def card(self, type):
        number = next(self.numbers)
        name = f"{self.random.choice(['ace', 'Ace', 'Bell', 'cup'])} {number}"
        return whole(number) if type == W else Literal(name, name)

    def by_kind(self, item):
        """A table that can stand for whole numbers by member."""
        key = self.slot("key", [M], item.parameters)
        item.kind, item.keys = "first match", [key.name]
        item.results = [Slot(self.name("column"), type) for type in [W, Q][: 1 + self.one_in(2)]]
        item.type = item.name if item.results[1:] else W
        item.written_rows = item.body = [((key,), self.row(item.results, 2)) for key in (self.keys(M, 1)[0], ANY)]

    def row(self, columns, busy):
        """Each cell may read those made before it, in an order that all the rows share."""
        outer, cells = dict(self.variables), {}
        for slot in Random(str(columns)).sample(columns, len(columns)):
            cells[slot.name] = self.cell(slot.type, 2 if cells and busy < 100 else busy)
            if (alike := [name for name in cells if self.variables.get(f"row.{name}") == slot.type]) and self.one_in(2):
                cells[slot.name] = Name(f"row.{alike[0]}")
            self.variables[f"row.{slot.name}"] = slot.type
        self.variables = outer
        return [cells[slot.name] for slot in columns]

    def roll_again(self, item, cells):
        last = item.results[-1]
        passed = [Argument(s.name, Name(s.name)) for s in item.parameters if s.name != "total" and not s.is_fact]
        again = Call(item.name, tuple(passed), True, last.name * (len(item.results) > 1))
        if cells and item.dice is SMALL_DICE[1]:
            cells[-1] = Apply("({} + {})", (again, whole(1))) if last.type == W and self.one_in(2) else again

    def cell(self, type, busy):
        if self.dares(6):
            return self.refusal()
        return self.make(type, 2) if self.one_in(busy) else self.literal(W if type == MAYBE else type)

    def keys(self, type, width):
        """Keys that do not overlap. They cover their type, but for text and now and then the ends of the numbers."""
        if type == T:
            return [text_key("It"), text_key("Axe", "long sword")]
        if plain_type(type) == Q:
            texts = ["< 2 ft", "2 ft to 1 hex", "> 2 yd"]
            return list(map(Key, texts, [lambda n: 3 * n < 2, lambda n: 2 <= 3 * n <= 6, lambda n: n > 2]))
        if type == W and self.dares(1):
            numbers = range(self.random.randint(-2, 1), 14 if width == 1 and self.one_in(3) else 4)
            return [Key(str(number), lambda n, number=number: n == number) for number in numbers]
        if type == B:
            return [Key("yes", lambda value: value), Key("no", lambda value: not value)]
        if type == M:
            first, *rest = self.random.sample(self.program.members, len(self.program.members))
            listed = Key(", ".join(map(spelling, rest)), lambda kind: kind in rest)
            others = self.random.choice([Key(f"not {spelling(first)}", lambda kind: kind != first), listed])
            return [Key(spelling(first), lambda kind: kind == first), others]
        low, pick = self.random.randint(-2, 2), self.random.choice
        high = low + self.random.randint(1, 2)
        if type == N:
            if self.one_in(2):
                texts = [f"<= {low}", f"> {low} to {high}", f"> {high}"]
                tests = [lambda n: n <= low, lambda n: low < n <= high, lambda n: n > high]
            else:
                texts = [f"< {low}", f"{low} to < {high}", f">= {high}"]
                tests = [lambda n: n < low, lambda n: low <= n < high, lambda n: n >= high]
            return list(map(Key, texts, tests))
        return [
            Key(pick([f"< {low}", f"{low - 1} or less"]), lambda n: n < low),
            Key(pick([f"{low} to {high}", ", ".join(map(str, range(low, high + 1)))]), lambda n: low <= n <= high),
            Key(pick([f"{high + 1}+", f"{high + 1} or more"]), lambda n: n > high),
        ]

    def thresholds(self, type, kind):
        marks = {
            Q: {"-99 yd": -99, "2 ft": Fraction(2, 3), "1 yd": 1, "1 hex": 2, "99 yd": 99},
            N: {"-99": -99, "1/4": Fraction(1, 4), "1.5": Fraction(3, 2), "2": 2, "99": 99},
        }.get(plain_type(type), {"-99": -99, "0": 0, "2": 2, "3": 3, "99": 99})
        keys = [threshold(text, mark, kind) for text, mark in marks.items()]
        if type in (W, N, Q) and self.dares(1):
            return keys[1:-1]
        return [*keys[:-1], OTHERWISE] if kind == "up to" and self.one_in(2) else keys
