"""The oracle's own tree of a rule set, and how it is written as rules text. Nothing here comes from the compiler."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

# The names are not in alphabetical order, so sorting them as text would show. Only a variant adds the last.
Kind = IntEnum("Kind", "red green deep_blue amber")
BASE_KINDS = [*Kind][:-1]


class Literal(NamedTuple):
    text: str
    value: Any


class Name(NamedTuple):
    name: str


class Apply(NamedTuple):
    """An operator or a built-in, named by how it is written."""

    form: str
    operands: tuple


class Dot(NamedTuple):
    value: Any
    name: str


class Argument(NamedTuple):
    name: str
    value: Any
    by_position: bool = False


class Call(NamedTuple):
    name: str
    arguments: tuple
    rolled: bool = False
    column: str = ""


class Figure(NamedTuple):
    """A new record, or a changed copy of the record or the values by member called `base`."""

    base: str
    arguments: tuple


class Query(NamedTuple):
    value: Any
    name: str
    items: Any
    when: Any = None


class Ranked(NamedTuple):
    """`sorted`, `highest` or `lowest`, by a path of fields and columns."""

    function: str
    items: Any
    by: str
    few: Any = None


class Spread(NamedTuple):
    """One value that stands for all members, or with a `parameter` a call that is made for each."""

    value: Any
    parameter: str = ""


class Entries(NamedTuple):
    """Values by member, where a function takes a list."""

    value: Any


class Slot(NamedTuple):
    """A fact, a parameter, a result or a column. A parameter or result that is a fact has only its name written."""

    name: str
    type: str
    default: Any = None
    is_fact: bool = False


class Key(NamedTuple):
    text: str
    holds: Callable
    mark: Any = None  # A row's weight, or a step table's threshold. That of `otherwise` is infinite.


class Earlier(NamedTuple):
    """A cell that a variant's row left out: it is what that column of `table` gives for the same keys."""

    table: Any
    place: int


class Line(NamedTuple):
    """`how` is "", "at most", "at least" or "becomes"; or for a group, whose value is its lines, how it folds."""

    label: str
    how: str
    value: Any
    when: Any = None


class Statement(NamedTuple):
    """`kind` is "=", "if", "repeat", "for", "while", "step", "require", "stop" or "stop repeating"."""

    kind: str
    name: str = ""
    value: Any = None
    body: tuple = ()
    otherwise: tuple = ()
    part: tuple = ()  # The way to the part that is set: the names that follow dots, and expressions for members.
    type: str = ""


@dataclass
class Item:
    """`kind` is formula, procedure, modifier or condition; or lookup, first match, from, up to, grid or weighted."""

    kind: str
    name: str
    type: str
    parameters: list
    body: list = field(default_factory=list)  # Cases, statements, lines, or rows of keys and cells.
    results: list = field(default_factory=list)  # A table's columns too.
    keys: list = field(default_factory=list)
    dice: Literal | None = None
    rolls: bool = True
    is_listed: bool = False  # Whether `rows` may be asked of it.
    written_rows: list = field(default_factory=list, repr=False)  # A table's body, before any variant changed it.


_FIELDS = [
    Slot("rep", "whole"),
    Slot("reach", "feet", Literal("3 ft", 1)),
    Slot("hidden", "yes/no", Literal("no", False)),
    Slot("pads", "whole by Kind", Spread(Literal("1", 1))),
]


@dataclass
class Program:
    facts: dict = field(default_factory=dict)
    columns: dict = field(default_factory=dict)  # For each column of Kind, a Slot whose default lists the cells.
    items: dict = field(default_factory=dict)
    fields: dict = field(default_factory=lambda: {slot.name: slot for slot in _FIELDS})

    @property
    def members(self):
        return [*Kind][: len(self.columns["bonus"].default)] if self.columns else BASE_KINDS

    def choice_lines(self):
        slots = self.columns.values()
        cells = [[spelling(kind), *(cell_text(slot.default[kind - 1]) for slot in slots)] for kind in self.members]
        return ["choice Kind:", *row_lines([["kind", *(f"{s.name}: {declared(s.type)}" for s in slots)], *cells])]

    def record_lines(self):
        return ["record Figure:", *indented(map(slot_text, self.fields.values()))]

    def __repr__(self):
        lines = ["unit hex, hexes = 2 yd", *self.record_lines(), *self.choice_lines()]
        lines += [f"fact {slot_text(fact)}" for fact in self.facts.values()]
        return "\n".join([*lines, *(line for item in self.items.values() for line in item_lines(item)), ""])


def walk(node):
    """A node and all that is in it."""
    yield node
    if isinstance(node, Earlier):
        yield from walk(node.table.body)
    elif isinstance(node, list | tuple):
        for part in node:
            yield from walk(part)


def spelling(kind):
    return title(kind.name).capitalize()


def title(name):
    return name.replace("_", " ")


def declared(type):
    return {"maybe": "whole", "maybe Figure": "Figure", "level": "0 to 9", "depth": "0 yd to 9 yd"}.get(type, type)


def written(node):
    match node:
        case Literal(text, _) | Name(text):
            return text
        case Apply(form, operands):
            return form.format(*map(written, operands))
        case Dot(value, name):
            return (
                f"({written(value)}).{name}" if isinstance(value, Call) and value.rolled else f"{written(value)}.{name}"
            )
        case Figure(base, arguments):
            return (base or "Figure") + _arguments(arguments)
        case Spread(value, _) | Entries(value):
            return written(value)
        case Query(value, name, items, when):
            return f"({written(value)} for each {name} in {written(items)}{f' when {written(when)}' if when else ''})"
        case Ranked(function, items, by, few):
            return f"{function}({written(items)}{f', {written(few)}' if few else ''}, by: {by})"
        case Call(name, arguments, rolled, column):
            text = name + _arguments(arguments) + f".{column}" * bool(column)
            return f"(roll {text})" if rolled else text


def item_lines(item):
    slots = [slot for slot in item.parameters if not (item.dice and slot.name == "total")]
    head = item.name + f"({', '.join(map(slot_text, slots))})" * bool(slots)
    if item.kind == "formula":
        cases = [f"{written(value)} when {written(test)}" for value, test in item.body[:-1]]
        head, last = f"rule {head}" + f": {item.type}" * (item.type != "maybe"), written(item.body[-1][0])
        return [f"{head} =", *indented([*cases, f"otherwise {last}"])] if cases else [f"{head} = {last}"]
    if item.kind == "procedure":
        return [f"rule {head}:", *indented(f"result {slot_text(slot)}" for slot in item.results), *_block(item.body)]
    if item.kind == "condition" and item.body[0].label == title(item.name):
        return [f"condition {head} = {written(item.body[0].value)}"]
    if item.kind in ("modifier", "condition"):
        return [f"{item.kind} {head}:", *_block(item.body)]
    option = f", {item.kind}" * (item.kind in ("first match", "weighted"))
    return [f"table {head}{option}:", *row_lines(table_cells(item))]


def table_cells(item, is_typed=True):
    def heading(name, type):
        return f"{name}: {declared(type)}" if is_typed else name

    keys = ["weight"] if item.kind == "weighted" else [item.dice.text if key == "total" else key for key in item.keys]
    if item.kind == "grid":
        across = list(dict.fromkeys(row_keys[1].text for row_keys, _ in item.body))
        cells = [[heading(f"{keys[0]} \\ {keys[1]}", item.type), *across]]
        for start in range(0, len(item.body), len(across)):
            rows = item.body[start : start + len(across)]
            cells.append([rows[0][0][0].text, *(cell_text(row[0]) for _, row in rows)])
    else:
        keys = [f"{key} {item.kind}" if item.kind in ("from", "up to") else key for key in keys]
        cells = [[*keys, *(heading(slot.name, slot.type) for slot in item.results)]]
        cells += [[*(key.text for key in row_keys), *map(cell_text, row)] for row_keys, row in item.body]
    return cells


def _arguments(arguments):
    texts = [written(value) if by_position else f"{name}: {written(value)}" for name, value, by_position in arguments]
    return f"({', '.join(texts)})" if texts else ""


def slot_text(slot):
    if slot.is_fact:
        return slot.name
    return f"{slot.name}: {declared(slot.type)}" + (f" = {written(slot.default)}" if slot.default else "")


def cell_text(node):
    if isinstance(node, Literal) and node.value is None:
        return "-"
    is_plain = isinstance(node, Literal) and node.text[0] not in '("K'
    return node.text if is_plain else f"{{{written(node)}}}"


def row_lines(rows):
    return [f"  | {' | '.join(row)} |" for row in rows]


def indented(lines):
    return [f"  {line}" for line in lines]


def _block(parts):
    return indented(line for part in parts for line in part_lines(part))


def part_lines(part):
    return _line(part) if isinstance(part, Line) else _statement(part)


def _line(line):
    when = f" when {written(line.when)}" if line.when else ""
    if isinstance(line.value, list):
        return [f'"{line.label}"{when}{f", {line.how} only" * bool(line.how)}:', *_block(line.value)]
    return [f'"{line.label}": {f"{line.how} " * bool(line.how)}{written(line.value)}{when}']


def _statement(node):
    value = node.value and written(node.value)
    part = "".join(f".{step}" if isinstance(step, str) else f"({written(step)})" for step in node.part)
    simple = {
        "=": f"{node.name}{part}{f': {node.type}' * bool(node.type)} = {value}",
        "stop": "stop",
        "stop repeating": "stop repeating",
        "require": f"require {value}" + f' else "{node.name}"' * bool(node.name),
    }
    if node.kind in simple:
        return [simple[node.kind]]
    heads = {
        "repeat": f"repeat {value} times",
        "for": f"for each {node.name} in {value}",
        "step": f'step "{node.name}"',
    }
    lines = [f"{heads.get(node.kind, f'{node.kind} {value}')}:", *_block(node.body)]
    if [each.kind for each in node.otherwise] == ["if"]:
        first, *rest = _statement(node.otherwise[0])
        return [*lines, f"else {first}", *rest]
    return [*lines, "else:", *_block(node.otherwise)] if node.otherwise else lines
