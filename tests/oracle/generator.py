"""Makes random rule sets that are valid, and that between them use the whole language. Grow it with the language."""

from fractions import Fraction
from itertools import count

from oracle.expressions import LM, LR, LW, MAYBE, NOTHING, SMALL_DICE, B, D, M, N, Q, R, T, W, whole
from oracle.table_generator import TYPES, Tables
from oracle.tree import (
    BASE_KINDS,
    Apply,
    Dot,
    Item,
    Line,
    Literal,
    Name,
    Program,
    Slot,
    Statement,
    title,
)

_FACTS = {"skill": W, "level": "level", "rate": N, "dark": B, "harm": D, "span": Q, "mood": M, "hero": R}
_FACTS |= {"marks": LW, "moods": LM, "squad": LR, "depth": "depth"}
LATE_FACTS = ("health", "stamina", "nerve")  # Their defaults read other facts, and call the first two items.


def random_program(random, size):
    return Generator(random, Program()).fill(size)


class Generator(Tables):
    def fill(self, size):
        facts, columns = self.program.facts, self.program.columns
        self.numbers, self.depth, self.may_roll = count(1), 2 + size // 6, False
        self.program.items["constant"] = Item("formula", "constant", W, [], [(self.literal(W), None)], rolls=False)
        for name, type in _FACTS.items():
            facts[name] = Slot(name, type, self.literal(type))
        facts["ward"] = Slot("ward", MAYBE, NOTHING)
        if self.one_in(4):
            facts["secret"] = Slot("secret", W)
        columns["bonus"] = Slot("bonus", W, [self.literal(W) for _ in BASE_KINDS])
        columns["stride"] = Slot("stride", Q, [self.literal(Q) for _ in BASE_KINDS])
        columns["gap"] = Slot("gap", MAYBE, [NOTHING, self.literal(W), self.literal(W)])
        self.add_item()
        self.is_plain = self.one_in(2)
        for name, type in zip(LATE_FACTS, (W, self.random.choice([W, N, Q]), W), strict=True):
            self.is_risky = name == "nerve" and self.one_in(2)
            facts[name] = Slot(name, type, self.make(type, 2))
        self.may_roll, self.is_risky = True, False
        columns["luck"] = Slot("luck", W, [self.make(W, 1) for _ in BASE_KINDS])
        for _ in range(size):
            self.may_roll, self.is_risky = not self.one_in(8), self.one_in(4)
            self.add_item()
        return self.program

    def add_item(self):
        kinds = [self.formula] * 2 + [self.procedure] * 4 + [self.table] * 5 + [self.modifier, self.condition] * 2
        write = self.random.choice(kinds + [self.procedure] * 8 * self.is_plain)
        item = Item(write.__name__, self.name(write.__name__), W, [], rolls=self.may_roll)
        write(item)
        self.variables, self.itself = {}, None
        self.program.items[item.name] = item

    def parameters(self, item, may_recur=False):
        if may_recur and self.one_in(5):
            item.parameters.append(Slot("fuel", W))
        for _ in range(self.random.choice([0, 1, 1, 2, 3])):
            self.slot("given", TYPES, item.parameters)
        return any(slot.name == "fuel" for slot in item.parameters)

    def formula(self, item):
        item.type = self.random.choice([*TYPES, T, MAYBE])
        if self.parameters(item, may_recur=item.type != MAYBE):
            item.body.append((self.make(item.type, 1), Apply("({} <= {})", (Name("fuel"), whole(0)))))
            self.itself = item
        item.body += [(self.make(item.type, 2), self.make(B, 2)) for _ in range(self.random.choice([0, 0, 1, 2]))]
        if self.dares(3):
            item.body.append((self.refusal(), self.make(B, 2)))
        item.body.append((self.make(item.type, self.depth + 1), None))

    def modifier(self, item):
        self.parameters(item)
        item.type = self.random.choice([W, W, W, W, N, N, Q, D])
        if item.type in (Q, D):
            item.body.append(Line("Start", "", self.literal(item.type)))
            item.body += [self.simple_line(item.type) for _ in range(2)]
            return
        self.variables["so_far"] = item.type
        if item.type == N:
            item.body.append(Line("Start", "", Literal("1.5", Fraction(3, 2))))
        item.body += self.lines(item.type, "", 2)
        if self.is_risky or self.one_in(6):
            item.body.insert(self.random.randint(1, len(item.body)), self.require())
        if self.dares(4):
            item.body.append(Line(self.name("Line"), "", self.refusal(), self.make(B, 2)))

    def simple_line(self, type):
        how = self.random.choice(["", "", "becomes", "at most" if type == Q else ""])
        return Line(self.name("Line"), how, self.make(type, 2), self.make(B, 1) if self.one_in(2) else None)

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
        if self.one_in(4):
            item.body.append(Line(title(item.name), "", self.make(B, 2)))
            return
        for _ in range(self.random.randint(1, 4)):
            test = self.make(B, 2) if self.one_in(2) else Apply("({} or {})", (self.make(B, 2), self.make(B, 1)))
            item.body.append(Line(self.name("Line"), "", test, self.make(B, 1) if self.one_in(4) else None))

    def require(self):
        conditions = [
            i for i in self.program.items.values() if i.kind == "condition" and (self.may_roll or not i.rolls)
        ]
        if conditions and not self.one_in(4):
            return Statement("require", "", self.call(self.random.choice(conditions), 1))
        test = self.make(B, 2) if self.is_risky else Apply("({} != {})", (self.make(W, 1), whole(3)))
        return Statement("require", self.name("Reason"), test)

    # Procedures

    def procedure(self, item):
        item.type = item.name
        recurs = self.parameters(item, may_recur=True)
        for _ in range(self.random.randint(1, 3)):
            self.slot("got", [*TYPES, T, MAYBE], item.results)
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
        if len(body) > 1 and self.one_in(2):
            start = self.random.randrange(len(body))
            body[start : start + 2] = [Statement("step", self.name("Step"), body=tuple(body[start : start + 2]))]
        self.variables = self.variables if keeps else outer
        return tuple(body)

    def statements(self, depth):
        way = self.random.randrange(20) if depth else self.random.randrange(10)
        if self.dares(5):
            refusing = Statement("=", self.results[0], self.refusal())
            return [Statement("if", "", self.make(B, 2), (refusing,)) if self.one_in(4) else self.require()]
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
            type, name = self.random.choice(([W, W, B] if self.is_plain else TYPES) + records), self.name("held")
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
        if way == 14:
            return [Statement("step", self.name("Step"), body=self.block(depth - 1, 3, keeps=True))]
        if way <= 15 + self.is_plain:
            return [Statement("repeat", "", self.make("SMALL", 1), self.block(depth - 1, 2))]
        if way < 18:
            type, name = self.random.choice([W, W, M, R, Q]), self.name("each")
            values = self.make(f"list of {type}", 1)
            if type == W and self.one_in(2):
                values = Apply("{} to {}", (whole(self.random.randint(-1, 0)), self.make("SMALL", 1)))
            if type == self.variables.get("skill") and self.one_in(2):
                return [Statement("for", "skill", values, self.block(depth - 1, 2))]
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
