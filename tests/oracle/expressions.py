"""Makes random expressions of a given type, from whatever is in reach. The dice are small, so throws can be listed."""

from fractions import Fraction

from oracle.interpreter import LONG_SUM, Dice, Group
from oracle.tree import Apply, Argument, Call, Dot, Entries, Figure, Literal, Name, Spread, written

W, N, B, T, D, Q, M, R = "whole", "number", "yes/no", "text", "dice", "yards", "Kind", "Figure"
LW, LM, LR, LQ, LT = (f"list of {item}" for item in (W, M, R, Q, T))
BW, BR, BQ = (f"{entry} by {M}" for entry in (W, R, Q))
MAYBE_R = "maybe Figure"
MAYBE = "maybe"  # A whole number, or nothing.
BOUNDED = {"level": W, "depth": Q}  # Types with a range, and what they are ranges of.
FIELDS = {"rep": W, "reach": Q, "hidden": B, "pads": BW}

NOTHING = Literal("nothing", None)
SMALL_DICE = [
    Literal("1d2", Dice(Group(1, "2"))),
    Literal("d3", Dice(Group(1, "3"))),
    Literal("2d2", Dice(Group(2, "2"))),
    Literal("1dF", Dice(Group(1, "F"))),
    Literal("3d2kh2", Dice(Group(3, "2", "kh2"))),
    Literal("2d3kl1", Dice(Group(2, "3", "kl1"))),
]
_MARKED_DICE = [
    Literal(text, Dice(Group(*group)))
    for text, group in {
        "3d2dl1": (3, "2", "dl1"),
        "2d3dh": (2, "3", "dh1"),
        "3d2dh2": (3, "2", "dh2"),
        "2dFdl": (2, "F", "dl1"),
        "3d2k2": (3, "2", "kh2"),
        "2d3kh": (2, "3", "kh1"),
        "2d2kl": (2, "2", "kl1"),
        "2d2ro1": (2, "2ro1"),
        "1d3ro<3": (1, "3ro<=2"),
        "1d4ro>=3": (1, "4ro>=3"),
        "2d3rr2": (2, "3rr2"),
        "1d4rr>2": (1, "4rr>=3"),
        "2d4rr<=2kl1": (2, "4rr<=2", "kl1"),
        "3d2ro2dl1": (3, "2ro2", "dl1"),
    }.items()
]
_RARE_DICE = [
    Literal("2d3!kh1", Dice(Group(2, "3!", "kh1"))),
    Literal("1d3ro3!", Dice(Group(1, "3ro3!"))),
    Literal("2d3rr1!dh1", Dice(Group(2, "3rr1!", "dh1"))),
    Literal("1d", Dice(Group(1, "6"))),
    Literal("d66", Dice(Group(1, "66"))),
    Literal("d%", Dice(Group(1, "100"))),
    Literal("d4!", Dice(Group(1, "4!"))),
    Literal("3d3", Dice(Group(3, "3"))),
]
_NUMBERS = {"1.5": "3/2", ".25": "1/4", "50%": "1/2", "(2/3)": "2/3", "(-2.5)": "-5/2", "2.0": "2"}
_LENGTHS = {"1 yd": "1", "2 ft": "2/3", "18 inches": "1/2", "1 hex": "2", "1/2 yd": "1/2", "5 yards": "5"}
_NUMBERS |= {"(-1/3)": "-1/3", "0.1": "1/10", "(7/4)": "7/4"}
_LENGTHS |= {"1 m": "1250/1143", "(-4 ft)": "-4/3"}
_TEXTS = ["it", "IT", "axe", "Axe", "Long Sword", 'a \\"b\\"']


def _forms(*rows):
    return [(form, operands) for forms, *operands in rows for form in forms.split(";")]


_ORDER = "({} < {});({} <= {});({} > {});({} >= {});({} = {});({} is not {})"
_LIMITS = "({} but at most {});({} but at least {});min({}, {});max({}, {})"


def _rounded(product):
    return ";".join(f"({product} rounded{way})" for way in (" down", " up", ""))


# Rounding has a share of its own among whole numbers, since a back end has many short cuts for it.
_ROUNDED_FORMS = _forms(
    (_rounded("{}"), N),
    (_rounded("{} * {}"), W, N),
    (_rounded("{} * {}"), W, "FRACTION"),
    (_rounded("{} * {}"), N, W),
    (_rounded("{} * {}"), N, N),
    (_rounded("{} / {}") + ";" + _rounded("-{} / {}"), W, "DIVISOR"),
    (_rounded("{} / {}"), N, "DIVISOR"),
    (_rounded("{} / {}"), W, "FRACTION"),
    (_rounded("{} / {}"), Q, "LENGTH"),
    (_rounded("{} * {} / {}"), W, W, "DIVISOR"),
    (_rounded("{} * {} / {}"), Q, N, "LENGTH"),
    ("({} - {} / {} rounded down)", W, W, "DIVISOR"),
)

# For each type: how it can be written, and the types of the operands. A type in capitals is a narrower wish.
FORMS = {
    W: _forms(
        ("({} + {});({} + {});({} - {});({} * {});" + _LIMITS, W, W),
        ("(-{});abs({})", W),
        ("({} ^ {})", "SMALL", "SMALL"),
        ("({} - {} + {} * {})", W, W, W, W),
        ("({} + {} but at most {})", W, W, W),
        ("whole_root({})", "SIZE"),
        ("remainder({}, {})", W, "DIVISOR"),
        ("sum({});count({})", LW),
        ("highest({});lowest({});min({});max({})", "FULL"),
        ("count({} >= {});count({} < {});count({} = {})", LW, W),
        ("count({} in {} to {})", LW, W, W),
        ("count({} = {})", LM, M),
        ("count({} >= {})", LQ, Q),
        ("default({}, {});default({}, {})", MAYBE, W),
        ("({}).bonus", D),
        ("({}).minimum;({}).maximum", "FINITE"),
        (";".join(["(roll {})"] * 7), D),
    ),
    N: _forms(
        ("({} + {});({} - {});({} * {});" + _LIMITS, N, N),
        ("({} * {})", W, N),
        ("({} / {});({} / {})", W, "DIVISOR"),
        ("({} / {})", N, "DIVISOR"),
        ("({} / {})", N, "FRACTION"),
        ("({} / {})", Q, "LENGTH"),
        ("({} ^ {})", N, "SMALL"),
        ("remainder({}, {})", N, "FRACTION"),
        ("(-{});abs({})", N),
    ),
    Q: _forms(
        ("({} + {});({} - {});" + _LIMITS, Q, Q),
        ("({} * {})", Q, N),
        ("({} * {})", W, Q),
        ("({} / {})", Q, "DIVISOR"),
        ("(-{});abs({})", Q),
        ("sum({})", LQ),
        ("remainder({}, {})", Q, "LENGTH"),
    ),
    B: _forms(
        (_ORDER, W, W),
        (_ORDER, W, W),
        (_ORDER, N, N),
        ("({} < {});({} >= {});({} = {})", Q, Q),
        ("({} is {});({} != {});({} > {})", M, M),
        ("({} and {});({} or {});({} and {});({} or {});({} = {})", B, B),
        ("(not {});(not {})", B),
        ("({} in {});({} not in {})", W, LW),
        ("({} in {})", M, LM),
        ("({} in {} to {});({} not in {} to {})", W, W, W),
        ("({} in {} or more);({} not in {} or less)", W, W),
        ("({} is nothing)", MAYBE),
        ("({} = {})", MAYBE, W),
        ("({} = {})", LW, LW),
        ("({} = {})", R, R),
        ("({} = {})", BW, BW),
        ("({} in {})", Q, LQ),
        ("({} in {})", R, LR),
    ),
    M: _forms((_LIMITS, M, M), ("max({}, {}, {})", M, M, M), ("shift({}, {});shift({}, {})", M, W)),
    D: _forms(
        ("({} + {});({} - {})", D, D),
        ("({} + {});({} - {});({} * {})", D, W),
        ("({} + {})", W, D),
        ("(-{})", D),
        ("({})d2;({})d2;({})d3kh2;({})d3ro1dl1", "SMALL"),
        ("({})d({} + 1)", "SMALL", "SMALL"),
    ),
    T: [('"{{{}}} {{{{and}}}} {{{}}}"', pair) for pair in ([W, M], [N, B], [D, W])],
    MAYBE: _forms(("nth({}, {});nth({}, {})", LW, "PLACE"), ("default({}, {})", MAYBE, MAYBE)),
    LW: _forms(
        (";".join(["(roll each {})"] * 5), D),
        ("({},)", W),
        ("({}, {}, {})", W, W, W),
        ("append({}, {})", LW, W),
        ("highest({}, {});lowest({}, {})", LW, "SMALL"),
        ("replace_nth({}, {}, {})", "FULL", "PLACE", W),
    ),
    LM: _forms(("({}, {})", M, M), ("union({}, {})", LM, LM), ("append({}, {})", LM, M), ("highest({}, {})", LM, W)),
    LQ: _forms(("({}, {})", Q, Q), ("append({}, {})", LQ, Q), ("lowest({}, {})", LQ, "SMALL")),
    LT: _forms(("({}, {}, {})", T, T, T), ("append({}, {})", LT, T)),
    LR: _forms(("({}, {})", R, R), ("append({}, {})", LR, R)),
}


# For a wish, the type of the facts that can stand for it at the risk of an error.
_RISKS = {"DIVISOR": "level", "LENGTH": "depth", "PLACE": W, "SIZE": N, "FULL": LW, "depth": Q}


def whole(number):
    return Literal(str(number) if number >= 0 else f"({number})", number)


def plain_type(type):
    return BOUNDED.get(type, type)


def entry_type(type):
    return type.removesuffix(f" by {M}") if " by " in type else None


class Expressions:
    def __init__(self, random, program):
        self.random, self.program = random, program
        self.variables = {}  # The type of each parameter, result and local that has been set.
        self.may_roll = True
        self.itself = None  # An item that may call itself here.
        self.is_risky = False  # Whether to refuse and to fail often. That hides what comes after, so few items do.
        self.is_plain = False  # Short expressions of variables and dice leave room for long procedures.

    def one_in(self, times):
        return self.random.randrange(times) == 0

    def dares(self, times):
        """Whether to write something that may fail in play."""
        return self.one_in(times if self.is_risky else times * 20)

    def refusal(self):
        reason = self.random.choice(["No", "Too far", "Not now"])
        return Apply("forbidden {}", (Literal(f'"{reason}"', reason),))

    def literal(self, type):
        pick = self.random.choice
        if type == "depth":
            return Literal(*pick([("0 yd", 0), ("4 ft", Fraction(4, 3)), ("9 yd", 9)]))
        if type in (W, "level"):
            return whole(self.random.randint(-2 * (type == W), 5))
        if type in (N, Q):
            text, value = pick([*(_NUMBERS if type == N else _LENGTHS).items()])
            return Literal(text, Fraction(value))
        if type == M:
            kind = pick(self.program.members)
            return Literal(pick(["Kind.", ""]) + kind.name, kind)
        if type in (R, MAYBE_R):
            return self.figure("", 0)
        if entry_type(type):
            return Spread(self.literal(entry_type(type)))
        if type.startswith("list of "):
            count = self.random.randint(1, 3)
            return Apply(("({},)", "({}, {})", "({}, {}, {})")[count - 1], tuple(map(self.literal, [type[8:]] * count)))
        return pick(
            {
                B: [Literal("yes", True), Literal("no", False)],
                T: [Literal(f'"{text}"', text.replace("\\", "")) for text in _TEXTS],
                D: _RARE_DICE if self.one_in(12) else _MARKED_DICE if self.one_in(3) else SMALL_DICE,
                MAYBE: [Apply("(if {} then {} else {})", (self.literal(B), whole(2), NOTHING))]
                if type == MAYBE
                else [],
            }[type]
        )

    def make(self, type, depth):
        if type.isupper() or type in BOUNDED:
            return self._narrow(type, depth)
        names = [name for name, own in self.variables.items() if own == type] * 4
        names += [name for name, fact in self.program.facts.items() if plain_type(fact.type) == type]
        if self.is_plain and type in (W, B) and not self.one_in(4):
            return self._plain(type, [name for name in names if name in self.variables] or names, depth)
        if type == MAYBE_R:
            return NOTHING if self.one_in(4) else self.make(R, depth)
        if entry_type(type):
            return self._by_member(type, names, depth)
        if type in self.program.items:
            return (
                Name(self.random.choice(names))
                if names and not self.one_in(4)
                else self.call(self.program.items[type], depth)
            )
        if depth <= 0 or self.one_in(2 if type == T else 7):
            if type == W and self.may_roll and self.one_in(3):
                return Apply("(roll {})", (self.literal(D),))
            return Name(self.random.choice(names)) if names and not self.one_in(4) else self.literal(type)
        way = self.random.randrange(12)
        pools = [name for name, own in self.variables.items() if own == LW and name.startswith("held")]
        if type == W and pools and self.one_in(2):
            return self._read(Name(self.random.choice(pools)))
        if type != MAYBE and self.dares(16):
            sides = self.random.sample([self.make(type, depth - 1), self.refusal()], 2)
            return Apply("(if {} then {} else {})", (self.make(B, 1), *sides))
        if way == 0:
            other = NOTHING if type == MAYBE else self.make(type, depth - 1)
            return Apply("(if {} then {} else {})", (self.make(B, depth - 1), self.make(type, depth - 1), other))
        if way <= 5 and (reached := self._reach(type, depth - 1)):
            return reached
        if type in (W, Q, R) and self.one_in(8):
            values = self.make(f"{type} by {M}", depth - 1)
            is_named = isinstance(values, Name | Dot) and self.one_in(2)
            return Apply("{}({})", (values, self.make(M, depth - 1))) if is_named else Dot(values, self.member())
        if type == R:
            return self.figure(self.random.choice(["", *names]), depth - 1)
        if type == W and self.dares(3):
            return Apply("({} + 0)", (self.make(MAYBE, depth - 1),))
        if type == W and self.one_in(150):
            terms = [self.make(W, 1), *(self.literal(W) for _ in range(42)), self.make(W, 0)]
            return Apply(LONG_SUM, tuple(terms))
        forms = _ROUNDED_FORMS if type == W and self.one_in(3) else FORMS[type]
        form, operands = self.random.choice([pair for pair in forms if self.may_roll or "roll" not in pair[0]])
        parts = [self.make(operand, depth - 1) for operand in operands]
        if form.startswith(("sum", "count", "highest", "lowest")) and operands[0] in (LW, LQ) and self.one_in(5):
            parts[0] = Entries(self.make(f"{operands[0][8:]} by {M}", depth - 1))
        if type == T and any('"' in written(part) for part in parts):  # A quote in braces would end the text.
            return self.literal(T)
        if " to " in form:  # A cell of the row may be a constant, and a constant range must not be empty.
            parts[1:] = [self.literal(W) if "row." in written(end) else end for end in parts[1:]]
        if " to " in form and isinstance(parts[1], Literal) and isinstance(parts[2], Literal):
            parts[1:] = sorted(parts[1:], key=lambda end: end.value)
        return Apply(form, tuple(parts))

    def member(self):
        return self.random.choice(self.program.members).name

    def _by_member(self, type, names, depth):
        name, way = self.random.choice(names), self.random.randrange(6) if depth > 0 else 5
        if way == 0:
            return Apply("(if {} then {} else {})", (self.make(B, depth - 1), self.make(type, depth - 1), Name(name)))
        if way == 1:
            members = dict.fromkeys([self.member(), self.member()])
            return Figure(name, tuple(Argument(each, self.make(entry_type(type), depth - 1)) for each in members))
        return (way < 4 and self._reach(type, depth - 1)) or Name(name)

    def fitted(self, type, depth):
        """For a place whose type is declared, where a plain value or a table can stand for values by member."""
        if not entry_type(type) or self.one_in(2):
            return self.make(type, depth)
        return (self.one_in(2) and self.for_each_member(entry_type(type))) or Spread(self.make(entry_type(type), depth))

    def for_each_member(self, entry):
        ways = []
        for item in self.program.items.values():
            keys = [slot for slot in item.parameters if slot.type == M or not (slot.default or slot.is_fact)]
            if [slot.type for slot in keys] == [M] and item.kind != "procedure" and (self.may_roll or not item.rolls):
                columns = [slot.name for slot in item.results if slot.type == entry and item.type == item.name]
                columns += [""] * (item.type == entry)
                ways += [Spread(Call(item.name, (), column=column), keys[0].name) for column in columns]
        return self.random.choice(ways) if ways else None

    def _plain(self, type, names, depth):
        way = self.random.randrange(8)
        if depth > 0 and way == 0 and (reached := self._reach(type, 1)):
            return reached
        if type == B and way > 1:
            form = self.random.choice(_ORDER.split(";"))
            return Apply(form, (self.make(W, depth - 1), self.make(W, 0)))
        if type == W and way < 3 and self.may_roll:
            return Apply("(roll {})", (self.random.choice(SMALL_DICE[:2]),))
        return Name(self.random.choice(names)) if names and way < 7 else self.literal(type)

    def _read(self, pool):
        """A part of a list that is held in a local, which is what the odds fold where the list is a pool."""
        bound, few = self.make(W, 0), self.make("SMALL", 0)
        return self.random.choice(
            [
                Apply("count({} >= {})", (pool, bound)),
                Apply("count({} = {})", (pool, bound)),
                Apply("sum({})", (pool,)),
                Apply("sum({})", (Apply("highest({}, {})", (pool, few)),)),
                Apply("sum({})", (Apply("lowest({}, {})", (pool, few)),)),
                Apply("default({}, {})", (Apply("nth({}, {})", (pool, self.make("PLACE", 0))), bound)),
                Apply(
                    "default({}, {})", (Apply("nth({}, {})", (Apply("lowest({}, {})", (pool, few)), whole(2))), bound)
                ),
            ]
        )

    def _narrow(self, wish, depth):
        """A value that is seldom an error where it is going."""
        if wish == "level" and self.dares(2):
            return Apply("({} + {})", (Name("level"), whole(8)))
        if wish in _RISKS and self.dares(2):
            names = [name for name, fact in self.program.facts.items() if fact.type == _RISKS[wish]]
            if names:
                return Name(self.random.choice(names))
        if wish == "depth":
            ends = (self.make(Q, depth), Literal("0 ft", 0)), Literal("27 ft", 9)
            return Apply("min({}, {})", (Apply("max({}, {})", ends[0]), ends[1]))
        if wish == "FINITE":
            dice = [self.random.choice(SMALL_DICE + _MARKED_DICE), Apply("({})d3kh2", (self._narrow("SMALL", depth),))]
            return Apply("({} - {})", (self.random.choice(dice), Apply("({} + {})", (dice[0], self.make(W, depth)))))
        if wish == "FRACTION":
            part = Apply("({} + {})", (self.make(W, depth), Literal(".25", Fraction(1, 4))))
            return part if self.one_in(2) else self.literal(N)
        if wish in ("SMALL", "level"):
            most = whole(3 if wish == "SMALL" else 9)
            clamped = Apply("({} but at least 0 but at most {})", (self.make(W, depth), most))
            return clamped if self.one_in(2) else whole(self.random.randint(0, 3))
        if wish == "FULL":
            pool = Apply("(roll each {})", (self.random.choice(SMALL_DICE),))
            if self.may_roll and self.one_in(2):
                return pool
            return self.make(LW, depth) if self.one_in(3) else Apply("append({}, {})", (self.make(LW, depth), whole(1)))
        if wish == "LENGTH":
            some = Apply("max({}, {})", (self.make(Q, depth), Literal("2 ft", Fraction(2, 3))))
            return some if self.one_in(3) else self.literal(Q)
        if wish == "SIZE":
            return Apply("abs({})", (self.make(N, depth),))
        if self.one_in(2):
            return whole(self.random.choice([1, 1, 1, 2] if wish == "PLACE" else [-3, 2, 3]))
        positive = Apply("({} + {})", (self._narrow("SMALL", depth), whole(1)))
        return Apply("(-{})", (positive,)) if wish == "DIVISOR" and self.one_in(3) else positive

    def _reach(self, type, depth):
        """A call, or a field, column or result of something."""
        items = [item for item in self.program.items.values() if self.may_roll or not item.rolls]
        items += [self.itself] * 4 if self.itself else []
        ways = [(item, "") for item in items if item.type == type] * 2
        ways += [(item, s.name) for item in items if item.type == item.name for s in item.results if s.type == type] * 2
        columns = {name: slot.type for name, slot in self.program.columns.items() if self.may_roll or name != "luck"}
        for owner, fields in ((M, columns), (R, FIELDS)):
            ways += [(owner, name) for name, own in fields.items() if own == type]
            ways += [(f"list of {owner}", name) for name, own in fields.items() if f"list of {own}" == type]
        if not ways:
            return None
        owner, name = self.random.choice(ways)
        if isinstance(owner, str):
            return Dot(self.make(owner, depth), name)
        value = self.make(owner.name, depth) if name and owner is not self.itself else self.call(owner, depth)
        if name and isinstance(value, Call) and owner.kind != "procedure":
            return value._replace(column=name)
        return Dot(value, name) if name else value

    def call(self, item, depth):
        rolled = bool(item.dice) and self.may_roll and not self.one_in(4)
        arguments, in_order = [], True
        for slot in item.parameters:
            if (rolled and slot.name == "total") or ((slot.is_fact or slot.default) and self.one_in(2)):
                in_order = False
                continue
            in_order = in_order and not self.one_in(3)
            if slot.name == "fuel":
                less = Apply("({} - {})", (Name("fuel"), whole(1)))
                value = less if item is self.itself else whole(self.random.randint(0, 2))
            elif slot.name == "total" and item.kind == "weighted":
                value = self.make("PLACE", depth - 1)
            else:
                value = self.argument(slot.type, depth - 1)
            arguments.append(Argument(slot.name, value, in_order))
        others = [fact for fact in self.program.facts.values() if all(fact.name != s.name for s in item.parameters)]
        bounded = [fact for fact in others if fact.type in BOUNDED]
        for fact in bounded if self.dares(10) else self.random.sample(others, self.random.choice([0, 0, 1, 2])):
            arguments.append(Argument(fact.name, self.argument(fact.type, depth - 1)))
        named = [argument for argument in arguments if not argument.by_position]
        self.random.shuffle(named)
        if item.name == "constant":  # Print shows its value and no arguments, which would hide one that fails.
            named = []
        return Call(item.name, (*(argument for argument in arguments if argument.by_position), *named), rolled)

    def argument(self, type, depth):
        if type in (LW, LM, D) and self.one_in(5):
            return Apply("({})" if type == D else "{}", (self.make(M if type == LM else W, depth),))
        return self.fitted(type, depth)

    def figure(self, base, depth):
        names = [name for name in FIELDS if name == "rep" or self.one_in(6 if name == "pads" else 2)]
        self.random.shuffle(names)
        make = (lambda type: self.fitted(type, depth)) if depth or base else self.literal
        return Figure(base, tuple(Argument(name, make(FIELDS[name])) for name in names))
