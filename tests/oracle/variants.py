"""Variants of the oracle's tree: how they are written, and a naive way to apply them, from docs/reference/variants.md.

The compiler splits and merges a table's rows. Here a changed row is only laid on top, and a cell that it does not give
is left as None, for the interpreter to look for in the next row that fits.
"""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from oracle import tree
from oracle.table_generator import weighed
from oracle.tree import Argument, Call, Earlier, Item, Kind, Line, Name, Program, Slot, Statement


class Declare(NamedTuple):
    """`verb` is "" or "replace". The subject is an Item, a fact's Slot, or a Program for its choice or its record."""

    verb: str
    name: str
    subject: Any
    keeps_parameters: bool = False


class Remove(NamedTuple):
    name: str


class PartEdit(NamedTuple):
    """`verb` is add, after, before, replace or remove. The part is a line, a step or a requirement."""

    verb: str
    label: str
    part: Any = None


class ChangeParts(NamedTuple):
    name: str
    edits: list
    results: tuple = ()


class ChangeRows(NamedTuple):
    """For a table, each row is its keys and its cells. For the choice, it is a member and its cells."""

    name: str
    columns: list
    rows: list


class AddField(NamedTuple):
    name: str
    field: Slot


class Variant(NamedTuple):
    name: str
    base: Program
    edits: list
    of: str = "game"

    def __str__(self):
        lines = [line for edit in self.edits for line in _lines(edit, self.base)]
        return "\n".join([f"variant {self.name} of {self.of}", *lines, ""])


def applied(base, edits, named_base=None):
    """The rule set that the edits of one variant make, or those of several that are stacked on the same base.

    For `variant top of game with one, two`, `base` is the stack and `named_base` is the game.
    """
    new = Program(dict(base.facts), dict(base.columns), dict(base.items), dict(base.fields))
    parts = defaultdict(list)
    for edit in edits:
        match edit:
            case Declare(_, name, Slot() as fact):
                new.facts[name] = fact
            case Declare(_, "Kind", program):
                new.columns = dict(program.columns)
            case Declare(_, "Figure", program):
                new.fields = dict(program.fields)
            case Declare(verb, name, item):
                new.items[name] = _with_original(item, base.items[name], new) if verb else item
            case Remove(name):
                del new.items[name]
            case AddField(_, field):
                new.fields[field.name] = field
            case ChangeRows("Kind", columns, rows):
                for member, cells in rows:
                    for column, cell in zip(columns, cells, strict=True):
                        old = new.columns[column].default
                        cells = [*old[: member - 1], cell, *old[member:]]
                        new.columns[column] = new.columns[column]._replace(default=cells)
            case ChangeRows(name, _, rows) if base.items[name].kind == "weighted":
                new.items[name] = _reweighed(new.items[name], rows)
            case ChangeRows(name):
                new.items[name] = _with_rows(new.items[name], base.items[name], edit)
            case ChangeParts(name):
                parts[name].append(edit)
    for name, changes in parts.items():
        new.items[name] = _with_parts(base.items[name], changes, closing_label(named_base or base, name))
    for name, item in new.items.items():
        if item.keys and item is not base.items.get(name):
            new.items[name] = _settled(item)
    return new


def _with_original(item, old, program):
    hidden = f"{item.name}@{len(program.items)}"
    own = [slot.name for slot in old.parameters if not slot.is_fact]

    def as_original(call):
        passed = [Argument(name, Name(name)) for name in own if all(name != each.name for each in call.arguments)]
        return call._replace(name=hidden, arguments=(*call.arguments, *passed))

    if Call("original", ()) in [node._replace(arguments=()) for node in tree.walk(item.body) if type(node) is Call]:
        body = _with_calls(old.body, item.name, lambda call: call._replace(name=hidden))
        program.items[hidden] = replace(old, name=hidden, body=body)
    return replace(item, body=_with_calls(item.body, "original", as_original))


def _with_calls(node, name, change):
    if isinstance(node, Earlier):
        return node._replace(table=replace(node.table, body=_with_calls(node.table.body, name, change)))
    if not isinstance(node, list | tuple):
        return node
    parts = [_with_calls(part, name, change) for part in node]
    node = type(node)(*parts) if hasattr(node, "_fields") else type(node)(parts)
    return change(node) if isinstance(node, Call) and node.name == name else node


# Lines and steps


def closing_label(program, name):
    """The first of a modifier's closing lines that depend on the total. Requirements may stand among them."""
    label, item = None, program.items.get(name)
    for line in reversed(item.body if item and item.kind == "modifier" else []):
        if _depends_on_total(line):
            label = label_of(line)
        elif isinstance(line, Line):
            break
    return label


def _with_parts(item, changes, closing):
    at = defaultdict(list)  # By verb and label. The label None stands for the end.
    opening = []
    for verb, label, part in (edit for change in changes for edit in change.edits):
        if verb != "add":
            at[verb, label].append(part)
        elif item.kind == "procedure" and part.kind == "require" and not _reads_what_is_set(part, item):
            opening.append(part)
        else:
            at["before", closing].append(part)

    def rebuilt(parts):
        found = []
        for part in parts:
            label = label_of(part)
            if ("remove", label) in at:
                kept = []
            elif ("replace", label) in at:
                kept = at["replace", label]
            elif isinstance(part, Statement):
                kept = [part._replace(body=tuple(rebuilt(part.body)), otherwise=tuple(rebuilt(part.otherwise)))]
            elif isinstance(part.value, list):
                kept = [part._replace(value=lines)] if (lines := rebuilt(part.value)) else []
            else:
                kept = [part]
            found += [*at["before", label], *kept, *at["after", label]]
        return found

    results = [*item.results, *(slot for change in changes for slot in change.results)]
    return replace(item, results=results, body=[*opening, *rebuilt(item.body), *at["before", None]])


def label_of(part):
    """What a variant calls a part, or "" if it cannot address it."""
    if isinstance(part, Line):
        return part.label
    if part.kind == "require":
        return part.name or part.value.name
    return part.name if part.kind == "step" else ""


def _depends_on_total(line):
    if isinstance(line, Line) and isinstance(line.value, list):
        return Name("so_far") in tree.walk(line.when)
    return (isinstance(line, Line) and bool(line.how)) or Name("so_far") in tree.walk(line)


def names_set(parts):
    return {node.name for node in tree.walk(parts) if isinstance(node, Statement) and node.kind in ("=", "for")}


def _reads_what_is_set(requirement, item):
    return any(Name(name) in tree.walk(requirement) for name in names_set(item.body))


# Rows

_NUMBERS = [Fraction(sixths, 6) for sixths in range(-30, 90)]
_SAMPLES = {"yes/no": [False, True], "text": ["it", "axe", "long sword", "club", "other"]}
_SAMPLES |= {"whole": range(-9, 20), "level": range(10), "depth": [n for n in _NUMBERS if 0 <= n <= 9]}


def key_types(table):
    return [next(slot.type for slot in table.parameters if slot.name == key) for key in table.keys]


def _with_rows(table, seen, change):
    """`seen` is the table as the variant's author saw it, without the changes of the others in the stack."""
    body, on_top = list(table.body), []
    for keys, cells in change.rows:
        given = dict(zip(change.columns, cells, strict=True))
        if table.kind in ("from", "up to") or keys[0].text == "otherwise":
            same = [row for row in body if row[0][0].mark == keys[0].mark]
        else:
            known = [row[0] for row in seen.body if _have_same_keys(row[0], keys, table)]
            same = [row for row in body if table.kind == "first match" and known and row[0] is known[0]]
        old = same[0][1] if same else [None] * len(table.results)
        cells = [given.get(slot.name, cell) for slot, cell in zip(table.results, old, strict=True)]
        if same:
            body = [(row[0], cells) if row is same[0] else row for row in body]
        else:
            on_top.append((keys, cells))
    body = [*on_top, *body]
    return replace(
        table, body=sorted(body, key=lambda row: row[0][0].mark) if table.kind in ("from", "up to") else body
    )


def _reweighed(table, rows):
    """A row is found by its first cell, and keeps those that are not given."""
    body = {cells[0]: (keys, cells) for keys, cells in table.body}
    for keys, cells in rows:
        body[cells[0]] = keys, [*cells, *body.get(cells[0], (keys, []))[1][len(cells) :]]
    return weighed(table, body.values())


def _have_same_keys(first, second, table):
    return all(
        one.holds(value) == other.holds(value)
        for one, other, type in zip(first, second, key_types(table), strict=True)
        for value in (Kind if type == "Kind" else _SAMPLES.get(type, _NUMBERS))
    )


def _settled(table):
    """A later variant sees whole rows, so what it does to one row does not show through the holes in another."""
    body = [
        (keys, [cell or Earlier(copy(table), place) for place, cell in enumerate(cells)]) for keys, cells in table.body
    ]
    return replace(table, body=body)


# Text


def _lines(edit, base):
    match edit:
        case Declare(verb, name, subject, keeps_parameters):
            if isinstance(subject, Item):
                first, *rest = tree.item_lines(replace(subject, parameters=[]) if keeps_parameters else subject)
            elif isinstance(subject, Slot):
                first, *rest = [f"fact {tree.slot_text(subject)}"]
            else:
                first, *rest = subject.choice_lines() if name == "Kind" else subject.record_lines()
            return [f"{verb} {first}".strip(), *rest]
        case Remove(name):
            return [f"remove {name}"]
        case AddField(name, field):
            body = [f"  {tree.slot_text(field)}"]
        case ChangeRows("Kind" as name, columns, rows):
            cells = [[tree.spelling(member), *map(tree.cell_text, cells)] for member, cells in rows]
            body = tree.row_lines([["kind", *columns], *cells])
        case ChangeRows(name, columns, rows):
            table = replace(base.items[name], body=rows, results=[Slot(column, "") for column in columns])
            body = tree.row_lines(tree.table_cells(table, is_typed=False))
        case ChangeParts(name, edits, results):
            lines = [f"result {tree.slot_text(slot)}" for slot in results]
            body = tree.indented([*lines, *(line for each in edits for line in _part_lines(each))])
    return [f"change {name}:", *body]


def _part_lines(edit):
    verb, label, part = edit
    if verb == "remove":
        return [f'remove {"step " if label.startswith("Step") else ""}"{label}"']
    first, *rest = tree.part_lines(part)
    if verb in ("after", "before"):
        own = f'"{label_of(part)}"'
        return [f"add {first}".replace(own, f'{own} {verb} "{label}"', 1), *rest]
    return [f"{verb} {first}", *rest]
