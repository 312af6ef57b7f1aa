"""Imports text, checks the rules that come out, and gives their tables in a form that is easy to compare."""

from typing import NamedTuple

from rulewright import model
from rulewright.base.source import Layer, Source
from rulewright.check import check
from rulewright.exchange import import_tables
from rulewright.syntax import ast, parse


class Outcome(NamedTuple):
    text: str
    warnings: str
    codes: set  # What `check` says of the text.
    tables: dict

    @property
    def table(self):
        (table,) = self.tables.values()
        return table

    def gives(self, name=None):
        """Each whole key from -20 to 120 that has a row, with its values."""
        table = self.tables[name] if name else self.table
        return {key: values for key in range(-20, 121) if (values := looked_up(table, key)) != ()}


def checked(text):
    source = Source("tables.rules", text)
    file, problems = parse(source)
    result = check(ast.RuleSet("tables", "Tables", (Layer("tables", "Tables", [source]),), (), file.declarations))
    return result.rules or result.draft, [*problems, *result.diagnostics]


def imported(data, file="", name=None):
    result = import_tables(data.encode() if isinstance(data, str) else data, file, name)
    rules, problems = checked(result.text)
    warnings = "\n".join(map(str, result.warnings))
    return Outcome(result.text, warnings, {problem.code for problem in problems}, dict(rules.items))


def looked_up(table, key):
    rows = sorted(table.rows, key=lambda row: row.kind == "otherwise")
    values = next((values_of(row) for row in rows if model.covers(row.keys[0].keys, key)), ())
    return values[0] if len(values) == 1 else values


def values_of(row):
    return tuple(_value(cell.value) for cell in row.cells)


def _value(node):
    while isinstance(node, model.Convert):
        node = node.value
    if isinstance(node, model.Text):
        return "".join(part if isinstance(part, str) else "<worked out>" for part in node.parts)
    if not isinstance(node, model.Constant):
        return "<worked out>"
    return node.value.spelling if isinstance(node.value, model.Member) else node.value
