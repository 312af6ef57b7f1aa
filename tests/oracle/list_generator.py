"""Makes random queries, draws and orderings, and reads the hands that were drawn in as many ways as it can."""

from oracle.expressions import FIELDS, FORMS, LM, LQ, LR, LW, B, Expressions, M, Q, R, T, W, whole
from oracle.tree import Apply, Call, Dot, Name, Query, Ranked

_FACT_OF = {W: "skill", M: "mood", R: "hero", Q: "span"}
_RANKED = (W, Q, M, B, T)


class Lists(Expressions):
    hands = ()  # The variables that hold drawn items. Most that is written while one is in reach reads it.
    reader = None  # A rule that takes such a hand.

    def name(self, stem):
        return f"{stem}_{next(self.numbers)}"

    def make(self, type, depth):
        hands = [name for name in self.hands if name in self.variables]
        items = [name for name in self.variables if name.startswith(("item", "each"))]
        if items and self.one_in(2) and (read := self._view(self.random.choice(items + items[-1:]), type)):
            return read
        if type.startswith("list of "):
            if hands and not self.one_in(5):
                return self._of_hand(self.random.choice(hands), type[8:], depth)
            if type[8:] in self.program.items or (depth > 0 and self.one_in(2)):
                return self._list(type[8:], depth - 1)
        elif type in (W, B, Q, M, R, T) and depth > 0 and self.one_in(2 if hands else 16):
            return self.of_list(type, self.variables[self.random.choice(hands)][8:] if hands else self.item(), depth)
        return super().make(type, depth)

    def tables(self):
        return [item for item in self.program.items.values() if item.is_listed and (self.may_roll or not item.rolls)]

    def item(self):
        """The type of the items of some list."""
        rows = [table.name for table in self.tables() if table.type == table.name and table.kind == "weighted"]
        return self.random.choice([W, W, M, M, R, Q, *rows * 2])

    def parts(self, item):
        if item == M:
            return {name: slot.type for name, slot in self.program.columns.items() if name != "luck" or self.may_roll}
        table = self.program.items.get(item)
        return {slot.name: slot.type for slot in table.results} if table else FIELDS if item == R else {}

    def _part(self, value, item, type):
        ways = [Dot(value, name) for name, own in self.parts(item).items() if own == type] + [value] * (item == type)
        return self.random.choice(ways) if ways else None

    def deck(self, item):
        """A list of three items or more."""
        if item in self.program.items:
            return Apply("rows({})", (Call(item, ()),))
        if item == M and self.one_in(2):
            return Apply("members(Kind)", ())
        cards = Apply("({}, {}, {})", tuple(self.literal(item) for _ in range(3)))
        for _ in range(self.random.randrange(3)):
            cards = Apply("append({}, {})", (cards, self.make(item, 0)))
        return cards

    def drawn(self, item):
        cards = self.make(f"list of {item}", 1) if self.is_risky else self.deck(item)
        return Apply("draw({}, {})", (cards, self.make("SMALL", 0) if self.one_in(6) else whole(2 + self.one_in(3))))

    def _list(self, item, depth):
        way, rows = self.random.randrange(8), [(Apply("rows({})", (Call(t.name, ()),)), t.type) for t in self.tables()]
        if way == 0 and self.may_roll:
            return self.drawn(item)
        if way < 3 and (found := [part for cards, own in rows if (part := self._part(cards, own, item))]):
            return self.random.choice(found)
        if depth < 0 or way == 3:
            return self.deck(item)
        if way < 6 and item not in self.program.items:
            source = self.item()
            counted = Apply("{} to {}", (whole(1), self.make("SMALL", depth)))
            cards = counted if source == W and self.one_in(2) else self.make(f"list of {source}", depth)
            return self._query(cards, source, item, depth)
        return self._rearranged(self.make(f"list of {item}", depth), item, depth)

    def _query(self, cards, source, item, depth):
        outer = dict(self.variables)
        name = _FACT_OF[source] if source in _FACT_OF and self.one_in(4) else self.name("item")
        self.variables[name] = source
        if source == item and (item in self.program.items or self.one_in(2)):
            value = Name(name)
        elif self.one_in(2) and (item == W or self._part(Name(name), source, item)):
            value = self._view(name, item)
        elif name in self.program.facts and not self.one_in(3):
            value = self._reach(item, 0) or self.make(item, 0)
        else:
            value = self.make(item, self.random.randint(0, max(depth, 0) + 1))
        when = self.random.choice([None, None, self._view(name, B), self.make(B, 1)])
        self.variables = outer
        return Query(value, name, cards, when)

    def _view(self, name, type):
        """Something of one item, which seldom tells it from all the others."""
        source = self.variables[name]
        if not self.one_in(3) and (part := self._part(Name(name), source, type)):
            return part
        if type == W:
            return Apply("(if {} then {} else {})", (self._view(name, B), super().make(W, 0), self.literal(W)))
        if type != B:
            return self._part(Name(name), source, type)
        own = self.random.choice([own for own in (source, *self.parts(source).values()) if own in (W, Q, M)] or [W])
        read = self._part(Name(name), source, own) or self.literal(W)
        bound = self.literal(own) if self.one_in(2) else self.make(own, 0)
        return Apply(self.random.choice(["({} >= {})", "({} < {})", "({} != {})"]), (read, bound))

    def _by(self, item):
        parts = [(name, own) for name, own in self.parts(item).items() if name != "luck"]
        paths = [name for name, own in parts if own in _RANKED] + [f"{name}.bonus" for name, own in parts if own == M]
        return self.random.choice(paths) if paths and (item != M or self.one_in(2)) else ""

    def _rearranged(self, cards, item, depth):
        way, by = self.random.randrange(6), self._by(item)
        if way < 2 and item != T:
            return Apply("without({}, {})", tuple(self.random.sample([cards, self.deck(item)], 2)))
        if way == 2:
            return self._query(cards, item, item, depth)
        if way == 3 and by:
            return Ranked(self.random.choice(["highest", "lowest"]), cards, by, self.make("SMALL", 0))
        return Ranked("sorted", cards, by) if by else Apply("sorted({})", (cards,))

    def _of_hand(self, hand, item, depth):
        source = self.variables[hand][8:]
        cards = self._rearranged(Name(hand), source, 0) if depth >= 0 and self.one_in(3) else Name(hand)
        if part := (source == item or not self.one_in(4)) and self._part(cards, source, item):
            return part
        return (
            self.deck(item) if depth < 0 or item in self.program.items else self._query(cards, source, item, depth - 1)
        )

    def of_list(self, type, item, depth):
        """One value that comes of a list."""
        way, by = self.random.randrange(10), self._by(item)
        if way < 2 and self.reader and self.reader.type == type:
            return self.call(self.reader, 1)
        if way < 3 and type == W:
            return Apply("count({})", (self._query(self.make(f"list of {item}", depth - 1), item, item, 0),))
        if way < 5 and type in (W, Q):
            return Apply("sum({})", (self.make(f"list of {type}", depth),))
        if way < 7 and (forms := [pair for pair in FORMS.get(type, ()) if {LW, LM, LQ, LR} & {*pair[1]}]):
            form, operands = self.random.choice([pair for pair in forms if " to " not in pair[0]])
            return Apply(form, tuple(self.make(operand, depth - 1) for operand in operands))
        if not self._part(Name(""), item, type):
            item, by = (W, "") if type == B else (type, self._by(type))
        cards, other = self.make(f"list of {item}", depth - 1), self.make(item, 0)
        full = cards if self.dares(1) else Apply("append({}, {})", (cards, other))
        if way == 7 and self.may_roll:
            one = Apply("draw({})", (full,))
        elif way == 8 and by:
            one = Ranked(self.random.choice(["highest", "lowest"]), full, by)
        else:
            one = Apply("default({}, {})", (Apply("nth({}, {})", (cards, self.make("PLACE", 0))), other))
        return self._part(one, item, type) or Apply("({} > {})", (one, whole(1)))
