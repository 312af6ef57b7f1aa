"""Makes random variants of a generated rule set. Each edit keeps the types that the rest of the rules rely on."""

from dataclasses import replace
from fractions import Fraction
from itertools import count, product

from oracle.expressions import MAYBE, NOTHING, B, D, M, N, Q, T, W, plain_type, whole
from oracle.generator import EARLY_ITEMS, LATE_FACTS, Generator
from oracle.table_generator import ANY, OTHERWISE, text_key, threshold, weighed, weight
from oracle.tree import (
    Apply,
    Argument,
    Call,
    Dot,
    Item,
    Key,
    Kind,
    Line,
    Name,
    Program,
    Slot,
    Statement,
    spelling,
    walk,
)
from oracle.variants import (
    AddField,
    ChangeParts,
    ChangeRows,
    Declare,
    PartEdit,
    Remove,
    applied,
    closing_label,
    key_types,
    label_of,
    names_set,
)


class Variants(Generator):
    """`claims` holds what the others in a stack have touched, so that this one makes no conflict with them."""

    def __init__(self, random, base, first_number, claims=None, named_base=None):
        super().__init__(random, base)
        self.base, self.numbers, self.depth = base, count(first_number), 2
        self.named_base = named_base or base
        self.is_alone, self.claims, self.new_facts = claims is None, {} if claims is None else claims, {}

    def edits(self):
        edits = self.of_types_and_facts()
        for item in self.base.items.values():
            if "@" in item.name or (item.is_listed and item.kind != "weighted") or self.one_in(6):
                continue
            self.look_from(item)
            if self.one_in(10) and self.may_roll:
                self.add_item()
                *_, added = self.program.items.values()
                edits.append(Declare("", added.name, added))
            if (item.kind == "formula" or self.one_in(5)) and self.claim(item.name):
                edits.append(self.replacement(item))
            elif item.kind != "formula" and self.claim(item.name, shared=True):
                change = self.rows if item.keys else self.steps if item.kind == "procedure" else self.changed_lines
                edits += filter(None, [change(item)])
        if self.is_alone and self.one_in(2):
            edits += self.last_edits(applied(self.base, edits, self.named_base), {edit.name for edit in edits})
        return edits

    def claim(self, *what, shared=False):
        if what in self.claims and not (shared and self.claims[what]):
            return False
        self.claims[what] = shared
        return True

    def look_from(self, item):
        """An item may use only what the base made before it, so that no edit makes a loop."""
        names = [name for name in self.base.items if "@" not in name]
        place = names.index(item.name) if item else 0
        facts, columns = self.base.facts | self.new_facts, dict(self.base.columns)
        if place < EARLY_ITEMS:
            facts = {name: fact for name, fact in facts.items() if name not in LATE_FACTS}
            del columns["luck"]
        self.program = Program(facts, columns, {name: self.base.items[name] for name in names[:place]})
        self.may_roll, self.is_risky, self.variables = bool(item and item.rolls), self.one_in(8), {}

    def enter(self, item):
        slots = [*item.parameters, *(item.results if item.kind == "procedure" else ())]
        self.variables = {slot.name: plain_type(slot.type) for slot in slots if slot.name != "fuel"}
        self.variables = {} if item.is_listed else self.variables

    def of_types_and_facts(self):
        self.look_from(None)
        edits, fact = [], self.random.choice([fact for fact in self.base.facts.values() if MAYBE not in fact.type])
        if self.one_in(2) and self.claim(fact.name):
            default = self.make(fact.type, 2) if fact.name in LATE_FACTS else self.literal(fact.type)
            edits.append(Declare("replace", fact.name, fact._replace(default=default)))
        if self.one_in(2):
            type = self.random.choice([W, B])
            fact = Slot(self.name("weather"), type, self.literal(type))
            self.new_facts[fact.name] = fact
            edits.append(Declare("", fact.name, fact))
        member, bonus = self.random.choice(self.base.members), self.base.columns["bonus"]
        if self.one_in(6) and self.claim("Kind"):
            bonus = bonus._replace(default=[self.literal(W) for _ in bonus.default])
            edits.append(Declare("replace", "Kind", Program(columns=self.base.columns | {"bonus": bonus})))
        elif self.one_in(3) and self.claim("Kind", shared=True) and self.claim("Kind", member):
            edits.append(ChangeRows("Kind", ["stride", "bonus"], [(member, [self.literal(Q), self.literal(W)])]))
        if self.one_in(6) and self.claim("Figure"):
            hidden = Slot("hidden", B, self.literal(B))
            edits.append(Declare("replace", "Figure", Program(fields=self.base.fields | {"hidden": hidden})))
        elif self.one_in(4) and self.claim("Figure", shared=True):
            edits.append(AddField("Figure", Slot(self.name("field"), W, self.literal(W))))
        return edits

    def last_edits(self, result, touched):
        """A new member, where every table has a row for it already; and the removal of something that is not used."""
        edits = []
        keyed = [item for item in result.items.values() if M in key_types(item)]
        if "Kind" not in touched and Kind.amber not in result.members and all(i.kind == "first match" for i in keyed):
            cells = [self.literal(W if slot.type == MAYBE else slot.type) for slot in result.columns.values()]
            edits.append(ChangeRows("Kind", list(result.columns), [(Kind.amber, cells)]))
        trees = [[*result.facts.values(), *result.columns.values()]]
        trees += [[item.parameters, item.results, item.body] for item in result.items.values()]
        used = {node.name for node in walk(trees) if isinstance(node, Call)}
        unused = [name for name in list(result.items)[EARLY_ITEMS:] if name not in used | touched and "@" not in name]
        return [*edits, *map(Remove, unused[:1])]

    def replacement(self, item):
        """The same parameters and type, with a new body that may use the original."""
        self.enter(item)
        new, uses_original = replace(item, body=[]), not self.one_in(3)
        given = [slot for slot in item.parameters if slot.name != "fuel" and self.one_in(3)]
        original = Call("original", tuple(Argument(slot.name, self.make(slot.type, 1)) for slot in given))
        if item.kind == "procedure":
            self.results = [slot.name for slot in item.results]
            if uses_original:
                held = self.name("held")
                new.body = [Statement("=", held, original)]
                new.body += [Statement("=", name, Dot(Name(held), name)) for name in self.results]
            new.body += self.block(1, 2)
        elif item.kind == "weighted":
            rows = [(weight(1 + self.one_in(2)), [cells[0], *self.cells(item.results[1:])]) for _, cells in item.body]
            new, uses_original = weighed(item, rows), False
        elif item.keys and (item.dice or item.is_listed or item.type == item.name):
            new.body = [(keys, self.cells(item.results)) for keys, _ in item.written_rows]
            uses_original = False
        elif item.kind == "condition":
            new.body = [Line(self.name("Line"), "", original if uses_original else self.make(B, 2))]
        elif item.type == W and self.one_in(2):
            self.variables["so_far"] = W
            first = [Line(self.name("Line"), "", original)] if uses_original else []
            new = Item("modifier", item.name, W, item.parameters, [*first, *self.lines(W, "", 1)], rolls=item.rolls)
        else:
            value = self.make(item.type, 2)
            if uses_original and item.type in (W, N, Q, D):
                value = Apply("({} + {})", (original, value))
            elif uses_original:
                value = Apply("(if {} then {} else {})", (self.make(B, 1), original, value))
            new = Item("formula", item.name, item.type, item.parameters, [(value, None)], rolls=item.rolls)
        return Declare("replace", item.name, new, uses_original and not given and self.one_in(2))

    # Lines and steps

    def changed_lines(self, item):
        self.enter(item)
        if item.kind == "modifier" and item.type in (W, N):
            self.variables["so_far"] = item.type
        edits, may_remove = [], self.is_alone and len(item.body) > 1
        for top in self.random.sample(item.body, min(len(item.body), 2)):
            part, fold = top, ""
            while isinstance(part, Line) and isinstance(part.value, list) and self.one_in(2):
                part, fold = self.random.choice(part.value), part.how
            verb, label = self.random.choice(["after", "before", "replace", "remove"]), label_of(part)
            is_anchor = verb in ("after", "before")
            if (label == "Start" and verb != "after") or (verb == "remove" and not may_remove):
                continue
            if not self.claim(item.name, label_of(top), shared=is_anchor):
                continue
            line = self.new_line(item, fold)
            if verb == "remove":
                may_remove, line = False, None
            elif verb == "replace" and isinstance(part, Line):
                line = line._replace(label=label)
            elif verb == "replace":
                line = Statement("require", label, self.make(B, 2))
            edits.append(PartEdit(verb, label, line))
        if not self.has_place_to_add(item):
            return ChangeParts(item.name, edits) if edits else None
        if not edits or self.one_in(2):
            edits.append(PartEdit("add", "", self.new_line(item, "")))
        if item.kind == "modifier" and self.one_in(5):
            edits.append(PartEdit("add", "", self.requirement(Name("level"))))
        return ChangeParts(item.name, edits)

    def has_place_to_add(self, item):
        """The manual does not say where `add` goes once the stack has taken away the lines that the base has."""
        old, labels = self.named_base.items.get(item.name), list(map(label_of, item.body))
        if old is None or old.kind != item.kind:
            return False
        return (closing_label(self.named_base, item.name) or label_of(old.body[0])) in labels

    def new_line(self, item, fold):
        if item.kind == "condition":
            return Line(self.name("Line"), "", self.make(B, 2), self.make(B, 1) if self.one_in(3) else None)
        return self.lines(item.type, fold, 1)[0] if item.type in (W, N) else self.simple_line(item.type)

    def requirement(self, value):
        """Each author bars another number, since the manual does not say whose requirement is tested first."""
        barred = whole(next(self.numbers) // 200 + 1)
        return Statement("require", self.name("Reason"), Apply("({} != {})", (value, barred)))

    def steps(self, item):
        self.enter(item)
        results = [Slot(self.name("got"), W, self.literal(W))] if self.one_in(3) else []
        self.variables |= {slot.name: W for slot in results}
        self.results, edits = [slot.name for slot in (*item.results, *results)], []
        for top in item.body:
            steps = [node for node in walk(top) if isinstance(node, Statement) and node.kind == "step"]
            if not steps or self.one_in(4):
                continue
            step, verb = self.random.choice(steps), self.random.choice(["after", "before", "replace", "remove"])
            is_anchor = verb in ("after", "before")
            if not is_anchor and not self.may_go(step, item):
                continue
            if self.claim(item.name, steps[0].name, shared=is_anchor):
                label = self.name("Step") if is_anchor else step.name
                part = None if verb == "remove" else Statement("step", label, body=self.block(1, 2))
                edits.append(PartEdit(verb, step.name, part))
        if not edits or self.one_in(3):
            edits.append(PartEdit("add", "", Statement("step", self.name("Step"), body=self.block(1, 2))))
        if self.one_in(3):
            # Where it goes depends on what is set, so it reads what no edit can make or unmake so.
            always_set = {part.name for part in item.body if part.kind == "="}
            names = [name for name in self.results if name in always_set and self.variables[name] == W]
            names += [] if "level" in self.variables else ["level"]
            edits += [PartEdit("add", "", self.requirement(Name(name))) for name in names[:1]]
        return ChangeParts(item.name, edits, tuple(results))

    def may_go(self, step, item):
        """Whether nothing outside a step uses the locals that it sets."""
        locals_ = [name for name in names_set(step) if name not in self.variables]
        everywhere, inside = list(walk(item.body)), list(walk(step))
        return all(everywhere.count(name) == inside.count(name) for name in locals_)

    # Rows

    def cells(self, slots):
        return [NOTHING if slot.type == MAYBE else self.cell(slot.type, 4) for slot in slots]

    def rows(self, item):
        self.enter(item)
        if item.kind == "weighted":
            return self.weights(item) if self.claim(item.name, "weights") else None
        axes = [self.axis(item, place, type) for place, type in enumerate(key_types(item))]
        if item.kind == "grid":
            across = {keys[1].text: keys[1] for keys, _ in item.written_rows}
            axes[1] = [key for key in across.values() if self.one_in(2) and self.claim(item.name, key.text)]
            slots = item.results
        else:
            axes[1:] = [axis[:1] for axis in axes[1:]]
            slots = self.random.sample(item.results, self.random.randint(1, max(1, len(item.results) - 1)))
            slots = [slot for slot in slots if self.claim(item.name, slot.name)]
        rows = [(keys, self.cells(slots)) for keys in product(*axes)]
        if item.body[-1][0][0] is OTHERWISE and self.one_in(2):
            rows.append(((OTHERWISE,), self.cells(slots)))
        if key_types(item) == [T] and len(slots) == len(item.results) and self.one_in(2):
            rows.insert(0, ((text_key("Club"),), self.cells(slots)))
        return ChangeRows(item.name, [slot.name for slot in slots], rows) if rows and slots else None

    def weights(self, item):
        slots = item.results[: self.random.randint(1, len(item.results))]
        cards = [self.random.choice(item.body)[1][0], *[self.card(slots[0].type)] * (slots == item.results)]
        rows = [(weight(self.random.randint(0, 3)), [card, *self.cells(slots[1:])]) for card in cards]
        return ChangeRows(item.name, [slot.name for slot in slots], rows)

    def axis(self, item, place, type):
        """One or two keys that do not overlap: the table's own, or others that cut across those."""
        keys = {keys[place].text: keys[place] for keys, _ in item.written_rows if keys[0] is not OTHERWISE}
        keys = [key for key in keys.values() if key is not ANY]
        if item.kind in ("from", "up to"):
            text, mark = {Q: ("4 ft", Fraction(4, 3)), N: ("50%", Fraction(1, 2))}.get(plain_type(type), ("1", 1))
            chosen = [self.random.choice(keys), *([threshold(text, mark, item.kind)] if self.one_in(2) else [])]
            return sorted(chosen[self.one_in(3) :] or chosen, key=lambda key: key.mark)
        if type == T:
            keys = [text_key("IT"), text_key("axe"), text_key("Long Sword")]
        elif type == M and self.one_in(2):
            keys = [Key(spelling(kind), lambda other, kind=kind: other == kind) for kind in self.base.members]
        elif plain_type(type) == W and (not keys or self.one_in(2)):
            keys = [Key(str(number), lambda other, number=number: other == number) for number in (1, 2, 3)]
        elif not keys or (type == N and self.one_in(2)):
            keys = self.keys(type, 2)
        return self.random.sample(keys, min(len(keys), self.random.randint(1, 2)))
