"""Makes random rule sets that are valid, and that between them use the whole language. Grow it with the language."""

from fractions import Fraction
from itertools import count, product

from hypothesis import strategies

from oracle.expressions import LM, LQ, LR, LW, MAYBE, NOTHING, SMALL_DICE, B, D, Expressions, M, N, Q, R, T, W, whole
from oracle.tree import (
    Apply,
    Argument,
    Call,
    Dot,
    Item,
    Key,
    Kind,
    Line,
    Literal,
    Name,
    Program,
    Slot,
    Statement,
    spelling,
)

_TYPES = [W, W, W, W, W, N, B, B, D, Q, M, R, LW, LW, LM, LQ]
_FACTS = {"skill": W, "level": "level", "rate": N, "dark": B, "harm": D, "span": Q, "mood": M, "hero": R}
_FACTS |= {"marks": LW, "moods": LM, "squad": LR}
_ANY = Key("any", lambda _: True)
_OTHERWISE = Key("otherwise", lambda _: True)


def programs():
    """Smaller sizes give fewer and shallower rules, which is how a failure shrinks."""
    return strategies.builds(random_program, strategies.randoms(use_true_random=True), strategies.integers(2, 7))


def random_program(random, size):
    return _Generator(random, Program()).fill(size)


class _Generator(Expressions):
    def fill(self, size):
        facts, columns = self.program.facts, self.program.columns
        self.numbers, self.depth, self.may_roll = count(1), 2 + size // 6, False
        for name, type in _FACTS.items():
            facts[name] = Slot(name, type, self.literal(type))
        facts["ward"] = Slot("ward", MAYBE, NOTHING)
        if self.one_in(4):
            facts["secret"] = Slot("secret", W)
        columns["bonus"] = Slot("bonus", W, [self.literal(W) for _ in Kind])
        columns["stride"] = Slot("stride", Q, [self.literal(Q) for _ in Kind])
        columns["gap"] = Slot("gap", MAYBE, [NOTHING, self.literal(W), self.literal(W)])
        self.add_item()
        self.is_plain = self.one_in(2)
        for name, type in (("health", W), ("stamina", self.random.choice([W, N, Q]))):
            facts[name] = Slot(name, type, self.make(type, 2))
        self.may_roll = True
        columns["luck"] = Slot("luck", W, [self.make(W, 1) for _ in Kind])
        for _ in range(size):
            self.may_roll = not self.one_in(8)
            self.add_item()
        return self.program

    def name(self, stem):
        return f"{stem}_{next(self.numbers)}"

    def add_item(self):
        kinds = [self.formula] * 2 + [self.procedure] * 4 + [self.table] * 3 + [self.modifier, self.condition]
        write = self.random.choice(kinds + [self.procedure] * 8 * self.is_plain)
        item = Item(write.__name__, self.name(write.__name__), W, [], rolls=self.may_roll)
        write(item)
        self.variables, self.itself = {}, None
        self.program.items[item.name] = item

    def slot(self, stem, types, taken):
        """A parameter or a result, which may be a fact."""
        facts = [f for f in self.program.facts.values() if f.type in (*types, "level") and f.name not in self.variables]
        types = [W, W, B] if self.is_plain and types[-1] in (LQ, MAYBE) else types
        if facts and self.one_in(3):
            fact = self.random.choice(facts + [f for f in facts if f.name in ("skill", "health")] * 2)
            slot = Slot(fact.name, fact.type, is_fact=True)
        else:
            type = self.random.choice(types)
            wanted = stem == "got" or (stem == "given" and (self.one_in(4) or any(s.default for s in taken)))
            default = NOTHING if type == MAYBE else self.make(type, self.one_in(2)) if wanted else None
            slot = Slot(self.name(stem), type, default)
        self.variables[slot.name] = slot.type.replace("level", W)
        taken.append(slot)
        return slot

    def parameters(self, item, may_recur=False):
        if may_recur and self.one_in(5):
            item.parameters.append(Slot("fuel", W))
        for _ in range(self.random.choice([0, 1, 1, 2, 3])):
            self.slot("given", _TYPES, item.parameters)
        return any(slot.name == "fuel" for slot in item.parameters)

    def formula(self, item):
        item.type = self.random.choice([*_TYPES, T, MAYBE])
        if self.parameters(item, may_recur=item.type != MAYBE):
            item.body.append((self.make(item.type, 1), Apply("({} <= {})", (Name("fuel"), whole(0)))))
            self.itself = item
        item.body += [(self.make(item.type, 2), self.make(B, 2)) for _ in range(self.random.choice([0, 0, 1, 2]))]
        item.body.append((self.make(item.type, self.depth + 1), None))

    def modifier(self, item):
        self.parameters(item)
        self.variables["so_far"] = item.type = self.random.choice([W, W, W, N])
        if item.type == N:
            item.body.append(Line("Start", "", Literal("1.5", Fraction(3, 2))))
        item.body += self.lines(item.type, "", 2)
        if self.one_in(6):
            item.body.insert(self.random.randint(1, len(item.body)), self.require())

    def lines(self, type, fold, depth):
        lines = []
        for _ in range(self.random.randint(1, 2 + depth)):
            when = self.make(B, 2) if self.one_in(2) else None
            if depth and self.one_in(4):
                how = self.random.choice(["", "lowest", "highest"])
                value = self.lines(type, how, depth - 1)
            else:
                how = "" if fold or not self.one_in(3) else self.random.choice(["at most", "at least", "becomes"])
                value = self.make(self.random.choice([type, type, MAYBE, *[LW] * (not how)]), 2)
            lines.append(Line(self.name("Line"), how, value, when))
        return lines

    def condition(self, item):
        self.parameters(item)
        item.type = B
        for _ in range(self.random.randint(1, 3)):
            test = Apply("({} or {})", (self.make(B, 2), self.make(B, 1)))
            item.body.append(Line(self.name("Line"), "", test, self.make(B, 1) if self.one_in(4) else None))

    def require(self):
        conditions = [
            i for i in self.program.items.values() if i.kind == "condition" and (self.may_roll or not i.rolls)
        ]
        if conditions:
            return Statement("require", "", self.call(self.random.choice(conditions), 1))
        return Statement("require", self.name("Reason"), Apply("({} != {})", (self.make(W, 1), whole(3))))

    # Procedures

    def procedure(self, item):
        item.type = item.name
        recurs = self.parameters(item, may_recur=True)
        for _ in range(self.random.randint(1, 3)):
            self.slot("got", [*_TYPES, T, MAYBE], item.results)
        self.results = [slot.name for slot in item.results]
        item.body += self.block(self.depth, 4, keeps=True)
        for slot in item.results:
            if slot.type == W and self.one_in(2):
                item.body.append(Statement("=", slot.name, Apply("({} + {})", (Name(slot.name), self.make(W, 2)))))
        if recurs:
            self.itself = item
            name = self.random.choice(item.results).name
            again = Statement("=", name, Dot(self.call(item, 1), name))
            item.body.append(
                Statement("if", "", Apply("({} > {})", (Name("fuel"), whole(0))), (again, *self.block(0, 1)))
            )

    def block(self, depth, most, keeps=False):
        """Unless it `keeps` them, the locals that are set in a block cannot be read after it."""
        outer = dict(self.variables)
        body = [each for _ in range(self.random.randint(1, most)) for each in self.statements(depth)]
        self.variables = self.variables if keeps else outer
        return tuple(body)

    def statements(self, depth):
        way = self.random.randrange(20) if depth else self.random.randrange(10)
        if way < 6:
            names = [name for name in self.variables if not name.startswith("pass")]
            name = self.random.choice(names + self.results * 2)
            value = self.make(self.variables[name], 2)
            adds = self.variables[name] == W and self.one_in(2)
            return [Statement("=", name, Apply("({} + {})", (Name(name), value)) if adds else value)]
        if way < 9:
            records = [
                i.name for i in self.program.items.values() if i.type == i.name and (self.may_roll or not i.rolls)
            ]
            type, name = self.random.choice(([W, W, B] if self.is_plain else _TYPES) + records), self.name("held")
            value = self.make(type, 2)
            if self.may_roll and self.one_in(4):
                type, value = LW, Apply("(roll each {})", (self.make(D, self.one_in(2)),))
            self.variables[name] = type
            return [Statement("=", name, value)]
        if way == 9:
            return [self.require() if self.one_in(3) else Statement("if", "", self.make(B, 2), (Statement("stop"),))]
        if way < 14:
            test, body = self.make(B, 2), self.block(depth - 1, 2) + (Statement("stop"),) * self.one_in(5)
            return [Statement("if", "", test, body, self.block(depth - 1, 2) if self.one_in(2) else ())]
        if way == 14 and depth == self.depth:
            return [Statement("step", self.name("Step"), body=self.block(depth - 1, 3, keeps=True))]
        if way <= 15 + self.is_plain:
            return [Statement("repeat", "", self.make("SMALL", 1), self.block(depth - 1, 2))]
        if way < 18:
            type, name = self.random.choice([W, W, M, R, Q]), self.name("each")
            values = self.make(f"list of {type}", 1)
            if type == W and self.one_in(2):
                values = Apply("{} to {}", (whole(self.random.randint(-1, 0)), self.make("SMALL", 1)))
            self.variables[name] = type
            body = self.block(depth - 1, 2)
            del self.variables[name]
            return [Statement("for", name, values, body)]
        return self.while_loop(depth)

    def while_loop(self, depth):
        """One that counts its passes, one that ends on a throw, or one that wanders until it gets somewhere."""
        name, way = self.name("pass"), self.random.randrange(3) if self.may_roll else 0
        self.variables[name] = W
        test, step = Apply("({} < {})", (Name(name), whole(2))), whole(1)
        if way == 0:
            test = Apply("({} and {})", (test, self.make(B, 1))) if self.one_in(2) else test
        elif way == 1:
            test, step = Apply("({} = {})", (Apply("(roll {})", (SMALL_DICE[1],)), whole(1))), whole(0)
        else:
            step = Apply("({} - {})", (Apply("(roll {})", (SMALL_DICE[2],)), whole(2)))
        onward = Statement("=", name, Apply("({} + {})", (Name(name), step)))
        return [Statement("=", name, whole(0)), Statement("while", "", test, (onward, *self.block(depth - 1, 2)))]

    # Tables

    def table(self, item):
        item.kind = self.random.choice(["lookup", "lookup", "lookup", "first match", "from", "up to", "grid"])
        is_step = item.kind in ("from", "up to")
        width = 2 if item.kind == "grid" else 1 if is_step else self.random.randint(1, 2)
        is_rolled = self.may_roll and not is_step and self.one_in(2)
        types = [W, N, Q] if is_step else [W, W, N, M, B]
        slots = [self.slot("key", types, item.parameters) for _ in range(width - is_rolled)]
        item.keys = [slot.name for slot in slots]
        if self.one_in(4):
            self.slot("extra", _TYPES, item.parameters)
        axes = [self.thresholds(slot.type, item.kind) if is_step else self.keys(slot.type) for slot in slots]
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
            rows = [*self.random.sample(rows, 2), (_ANY, *rows[-1][1:]), (_ANY,) * width]
            rows = list({tuple(key.text for key in keys): keys for keys in rows}.values())
        elif item.kind == "lookup" and width == 1 and self.one_in(3):
            rows = [*self.random.sample(rows, len(rows) - 1), (_OTHERWISE,)]
        busy = self.random.choice([2, 4, 100])
        item.body = [(keys, [self.cell(slot.type, busy) for slot in item.results]) for keys in rows]
        for place, slot in enumerate(item.results):
            if slot.type == MAYBE:
                item.body[0][1][place] = NOTHING
        if is_rolled and item.kind != "first match" and item.results[-1].type != MAYBE and self.one_in(2):
            self.roll_again(item, next((cells for keys, cells in item.body if keys[0].text == "3+"), None))

    def roll_again(self, item, cells):
        last = item.results[-1]
        passed = [Argument(s.name, Name(s.name)) for s in item.parameters if s.name != "total" and not s.is_fact]
        again = Call(item.name, tuple(passed), True, last.name * (len(item.results) > 1))
        if cells and item.dice is SMALL_DICE[1]:
            cells[-1] = Apply("({} + {})", (again, whole(1))) if last.type == W and self.one_in(2) else again

    def cell(self, type, busy):
        if self.one_in(80):
            return Apply('forbidden "No"', ())
        return self.make(type, 2) if self.one_in(busy) else self.literal(W if type == MAYBE else type)

    def keys(self, type):
        """Keys that cover a type without overlap."""
        if type == B:
            return [Key("yes", lambda value: value), Key("no", lambda value: not value)]
        if type == M:
            first, *rest = self.random.sample([*Kind], 3)
            others = self.random.choice([f"not {spelling(first)}", ", ".join(map(spelling, rest))])
            return [Key(spelling(first), lambda kind: kind == first), Key(others, lambda kind: kind != first)]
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
        }.get(type, {"-99": -99, "0": 0, "2": 2, "3": 3, "99": 99})
        keys = [Key(text, lambda n, t=t: n >= t if kind == "from" else n <= t) for text, t in marks.items()]
        return [*keys[:-1], _OTHERWISE] if kind == "up to" and self.one_in(2) else keys
