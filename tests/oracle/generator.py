"""Makes random rule sets that are valid, and that between them use the whole language. Grow it with the language."""

from fractions import Fraction
from itertools import count

from oracle.expressions import (
    BQ,
    BR,
    BW,
    FIELDS,
    LM,
    LR,
    LT,
    LW,
    MAYBE,
    MAYBE_R,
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
    entry_type,
    whole,
)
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
_FACTS |= {"marks": LW, "moods": LM, "squad": LR, "depth": "depth", "plates": BW, "strides": BQ, "crew": BR}
LATE_FACTS = ("health", "stamina", "nerve", "armor")  # Their defaults read other facts, and call the early items.
EARLY_ITEMS = 3


def random_program(random, size):
    return Generator(random, Program()).fill(size)


class Generator(Tables):
    loops = 0  # How many are open here.

    def fill(self, size):
        facts, columns = self.program.facts, self.program.columns
        self.numbers, self.depth, self.may_roll = count(1), 2 + size // 6, False
        self.program.items["constant"] = Item("formula", "constant", W, [], [(self.literal(W), None)], rolls=False)
        for name, type in _FACTS.items():
            facts[name] = Slot(name, type, self.literal(type))
        facts["ward"] = Slot("ward", MAYBE, NOTHING)
        facts["charm"] = Slot("charm", MAYBE, Name("ward"))
        if self.one_in(3):
            facts["foe"] = Slot("foe", MAYBE_R, NOTHING)
            defaults = [None, None, Dot(Name("foe"), "rep"), Apply("({} + 0)", (Name("ward"),))]
            facts["secret"] = Slot("secret", W, self.random.choice(defaults))
        columns["bonus"] = Slot("bonus", W, [self.literal(W) for _ in BASE_KINDS])
        columns["stride"] = Slot("stride", Q, [self.literal(Q) for _ in BASE_KINDS])
        columns["gap"] = Slot("gap", MAYBE, [NOTHING, self.literal(W), self.literal(W)])
        self.add_item()
        self.add_item(self.by_kind)
        self.is_plain = self.one_in(2)
        for name, type in zip(LATE_FACTS[:3], (W, self.random.choice([W, N, Q]), W), strict=True):
            self.is_risky = name == "nerve" and self.one_in(2)
            facts[name] = Slot(name, type, self.make(type, 2))
        facts["armor"] = Slot("armor", BW, self.for_each_member(W))
        self.may_roll, self.is_risky = True, False
        columns["luck"] = Slot("luck", W, [self.make(W, 1) for _ in BASE_KINDS])
        for _ in range(size):
            self.may_roll, self.is_risky = not self.one_in(8), self.one_in(4)
            self.add_item()
        self.may_roll, self.is_risky, self.is_plain = False, False, True
        if self.one_in(2):
            self.add_item(self.weighted)
        self.cards = self.item()
        if self.cards not in self.program.items and self.one_in(2):
            self.reader = self.add_item(self.reading)
        self.add_item(self.deal)
        return self.program

    def add_item(self, write=None):
        kinds = [self.formula] * 2 + [self.procedure] * 4 + [self.table] * 5 + [self.modifier, self.condition] * 3
        write = write or self.random.choice(kinds + [self.weighted] + [self.procedure] * 8 * self.is_plain)
        item = Item(write.__name__, self.name(write.__name__), W, [], rolls=self.may_roll)
        write(item)
        self.variables, self.itself, self.hands = {}, None, ()
        self.program.items[item.name] = item
        return item

    def parameters(self, item, may_recur=False):
        if may_recur and self.one_in(5):
            item.parameters.append(Slot("fuel", W))
        for _ in range(self.random.choice([0, 1, 1, 2, 3])):
            self.slot("given", TYPES, item.parameters)
        return any(slot.name == "fuel" for slot in item.parameters)

    def formula(self, item):
        item.type = self.random.choice([*TYPES, T, LT, MAYBE])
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
        if self.is_risky or self.one_in(3):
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
        if self.one_in(2):  # Two lines that fail together give several reasons.
            item.body.append(item.body[0]._replace(label=self.name("Line")))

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

    def reading(self, item):
        item.kind, item.type, self.hands = "formula", self.random.choice([W, W, B]), [self.name("given")]
        self.variables[self.hands[0]] = f"list of {self.cards}"
        item.parameters.append(Slot(self.hands[0], f"list of {self.cards}"))
        self.slot("given", [W], item.parameters)
        item.body.append((self.make(item.type, 2), None))

    def deal(self, item):
        """Draws a hand and reads it, with so few other dice that every throw can be listed."""
        item.kind, item.type, item.rolls, type = "procedure", item.name, True, f"list of {self.cards}"
        self.slot("given", [W], item.parameters)
        for own in [W, *self.random.choices([W, W, B, B, Q, M, LW, type], k=self.random.randint(1, 2))]:
            item.results.append(Slot(self.name("got"), own, self.deck(own[8:]) if "list" in own else self.literal(own)))
        hand = {LW: "marks", LM: "moods", LR: "squad"}.get(type) if self.one_in(6) else None
        item.results += [Slot(hand, type, is_fact=True)] if hand else []
        self.variables |= {slot.name: slot.type for slot in item.results}
        self.results, self.hands = [slot.name for slot in item.results], [hand or self.name("hand")]
        body, self.loops = [Statement("=", self.hands[0], self.drawn(self.cards))], int(self.one_in(6))
        self.variables[self.hands[0]] = type
        if self.one_in(4):
            kept = self.item()
            body.append(Statement("=", name := self.name("hand"), self.make(f"list of {kept}", 1)))
            self.variables[name], self.hands = f"list of {kept}", [*self.hands, name]
        for name in self.results:
            self.may_roll = self.one_in(8)
            own = self.variables[name]
            if name == hand or self.one_in(6):
                body += self.statements(1)
            elif own == W and self.one_in(3):
                body.append(self.tally(name))
            else:
                value = self.make(own, 1) if "list" in own else self.of_list(own, self.cards, 1)
                body.append(Statement("=", name, value))
        item.body += [Statement("repeat", "", whole(2), tuple(body))] if self.loops else body
        self.loops = 0

    def tally(self, total):
        """A loop over a hand, whose order may or may not matter."""
        name, values = self.name("each"), self.make(f"list of {self.cards}", 0)
        self.variables[name] = self.cards
        form = self.random.choice(["({} + {})", "({} + {})", "({} - {})", "max({}, {})"])
        body = [Statement("=", total, Apply(form, tuple(self.random.sample([Name(total), self.make(W, 0)], 2))))]
        if self.one_in(2):
            body = [Statement("if", "", self.make(B, 0), (*body, *[Statement("stop repeating")] * self.one_in(2)))]
        body += [self.tally(total)] if self.one_in(6) else self.looped(1) if self.one_in(4) else []
        del self.variables[name]
        return Statement("for", name, values, tuple(body))

    def looped(self, depth):
        self.loops += 1
        body = self.block(depth - 1, 2)
        self.loops -= 1
        return body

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
        if self.loops and self.one_in(5):
            last = (*(self.block(0, 1) if self.one_in(2) else ()), Statement("stop repeating"))
            leaving = Statement("if", "", self.make(B, 1), last, self.block(0, 1) if self.one_in(4) else ())
            return [leaving, *self.block(0, 2, keeps=True)] if self.one_in(2) else [leaving]
        if (wholes := [name for name, own in self.variables.items() if own == R or entry_type(own)]) and self.one_in(3):
            return [self.part_set(self.random.choice(wholes))]
        if way < 6:
            names = [name for name in self.variables if not name.startswith("pass")]
            name = self.random.choice(names + self.results * 2)
            value = self.fitted(self.variables[name], 2)
            adds = self.variables[name] == W and self.one_in(2)
            return [Statement("=", name, Apply("({} + {})", (Name(name), value)) if adds else value)]
        if way < 9:
            records = [
                i.name for i in self.program.items.values() if i.type == i.name and (self.may_roll or not i.rolls)
            ]
            type, name = self.random.choice(([W, W, B] if self.is_plain else TYPES) + records), self.name("held")
            if self.one_in(5):
                type = self.random.choice([BW, BQ, BR, R])
            value = self.fitted(type, 2)
            if self.may_roll and self.one_in(4):
                type, value = LW, Apply("(roll each {})", (self.make(D, self.one_in(2)),))
            self.variables[name] = type
            typed = Statement("=", name, value, type=type if entry_type(type) or self.one_in(8) else "")
            return [typed, self.part_set(name)] if type == R or entry_type(type) else [typed]
        if way == 9:
            return [self.require() if self.one_in(3) else Statement("if", "", self.make(B, 2), (Statement("stop"),))]
        if way < 14:
            test, body = self.make(B, 2), self.block(depth - 1, 2) + (Statement("stop"),) * self.one_in(5)
            return [Statement("if", "", test, body, self.block(depth - 1, 2) if self.one_in(2) else ())]
        if way == 14:
            return [Statement("step", self.name("Step"), body=self.block(depth - 1, 3, keeps=True))]
        if way <= 15 + self.is_plain:
            return [Statement("repeat", "", self.make("SMALL", 1), self.looped(depth))]
        if way < 18:
            return [self.for_each(self.item(), depth)]
        return self.while_loop(depth)

    def for_each(self, type, depth):
        name, values = self.name("each"), self.make(f"list of {type}", 1)
        if type == W and not self.hands and self.one_in(2):
            values = Apply("{} to {}", (whole(self.random.randint(-1, 0)), self.make("SMALL", 1)))
        if type == self.variables.get("skill") and self.one_in(2):
            return Statement("for", "skill", values, self.looped(depth))
        self.variables[name] = type
        body = self.looped(depth)
        del self.variables[name]
        return Statement("for", name, values, body)

    def part_set(self, name):
        """Only the last member on the way may be worked out, since the others are needed twice."""
        type, part = self.variables[name], []
        while (type == R or entry_type(type)) and not (part and self.one_in(4)):
            if type == R:
                step = self.random.choice([*FIELDS, "pads"])
            else:
                step = self.member() if self.one_in(3) else Name("mood") if type == BR else self.make(M, 1)
            type, part = entry_type(type) or FIELDS[step], [*part, step]
        return Statement("=", name, self.fitted(type, 2), part=tuple(part))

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
        return [Statement("=", name, whole(0)), Statement("while", "", test, (onward, *self.looped(depth)))]
