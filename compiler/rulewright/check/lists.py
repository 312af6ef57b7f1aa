"""Checks the ways to make a list: queries, `members`, `rows`, `draw`, and putting one in order."""

from __future__ import annotations

from rulewright import model
from rulewright.base.diagnostics import Edit, Label, Problem, misspelt
from rulewright.check import expressions, names, operators
from rulewright.check.context import Context, Scope, Variable, is_unknown, quoted, subject, unknown
from rulewright.check.types import convert, every_member, in_words, join, list_of, present
from rulewright.model import Expression, Type
from rulewright.runtime.errors import MOST_ITEMS
from rulewright.syntax import ast


def as_list(context: Context, value: Expression) -> Expression:
    """A lone value is a list of one, and a value by member is the list of its values."""
    value = present(context, value)
    if value.type.entry:
        return model.Builtin(value.span, model.list_of(value.type.entry), "entries", (value,))
    return value if value.type.item else model.ListOf(value.span, model.list_of(value.type), (value,))


def refuse_table(scope: Scope, node: ast.Expression) -> None:
    """Where a list is needed, one who names a roll table means its rows."""
    name = node.value if isinstance(node, ast.Dot) else node
    context = scope.context
    if not isinstance(name, ast.Name) or scope.variable(name) or name.key in context.owners:
        return
    table = context.items.get(name.key) if context.find(context.values, name) else None
    if isinstance(table, model.Table) and table.dice and (name is node or name.key not in context.types):
        ours = f"rows({name.span.text})"
        message = f'"{table.title}" is a roll table, but a list is needed here.'
        hint = f"Write `{ours}` for all its rows, or `roll {name.span.text}` for one."
        raise Problem("needs-roll", name.span, message, hint, edit=Edit(name.span, ours))


def gone_through(scope: Scope, node: ast.Expression) -> Expression:
    """What follows the `in` of a `for each`."""
    context = scope.context
    if isinstance(node, ast.Range):
        if node.low is None or node.high is None:
            context.report("syntax", node.span, "A loop's range needs both ends.", "Write it as `1 to 6`.")
        low, high = (
            expressions.fitted(scope, end, model.WHOLE, "a range") if end else None for end in (node.low, node.high)
        )
        return model.Range(node.span, model.list_of(model.WHOLE), low, high)
    with context.recovering():
        refuse_table(scope, node)
        return _listed(scope, node)
    return as_list(context, unknown(node.span))


def _listed(scope: Scope, node: ast.Expression) -> Expression:
    context, values = scope.context, expressions.expression(scope, node)
    if values.type.kind in ("whole", "dice") and isinstance(node, ast.Amount | ast.DiceLiteral):
        hint = f"Write `{'roll each' if values.type.kind == 'dice' else '1 to'} {node.span.text}`."
        message = f"`for each` goes through a list or a range, and this is {in_words(context, values.type)}."
        context.report("type-mismatch", node.span, message, hint)
    return as_list(context, values)


def query(scope: Scope, node: ast.Query, expected: Type | None) -> Expression:
    """A variable that has the name of a fact, and fits its type, is that fact for all that the query calls."""
    context, name = scope.context, node.variable
    values = gone_through(scope, node.values)
    item, fact = values.type.items, context.find_fact(name)
    own = context.fact_type(name.key).unbounded
    is_fact = bool(fact) and (joined := join(own, item)) is not None and joined.required == own.required
    if fact and is_fact:
        context.refer(name.span, fact.declaration.name.span)
        values = values if isinstance(values, model.Range) else convert(context, values, model.list_of(own))
        item = own
    with scope.within(name.key, Variable(name.key, "item", item, name.span, is_fact)):
        test = expressions.optional_test(scope, node.test)
        body = expressions.expression(scope, node.value, expected and (expected.item or expected))
    if is_unknown(body):
        return unknown(node.span)
    variable = (model.FactValue if is_fact else model.Local)(name.span, item, name.key)
    return model.Query(node.span, list_of(body.type, node.span), values, variable, test, body)


def members(scope: Scope, node: ast.Call, _: Type | None) -> Expression:
    context, name = scope.context, _named(node, "choice", "members(Card)")
    symbol = context.find(context.types, name)
    if symbol and symbol.key in context.choices:
        context.refer(name.span, symbol.declaration.name.span)
        return every_member(context, symbol.key, node.span)
    if name.key in context.broken:
        return unknown(node.span)
    known = [choice.spelling for choice in context.choices.values()]
    hint = f"For a table, write `rows({name.text})`." if isinstance(context.items.get(name.key), model.Table) else ""
    raise misspelt("unknown-type", name.span, f"There is no choice called `{name.text}`.", name.text, known, hint)


def rows(scope: Scope, node: ast.Call, _: Type | None) -> Expression:
    context, name = scope.context, _named(node, "table", "rows(loot)")
    symbol = context.find(context.values, name)
    if not symbol and name.key in context.broken:
        return unknown(node.span)
    if not (symbol and isinstance(symbol.declaration, ast.Table)):
        known = [key for key, each in context.values.items() if isinstance(each.declaration, ast.Table)]
        hint = f"For a choice, write `members({name.text})`." if name.key in context.choices else ""
        raise misspelt("unknown-name", name.span, f"There is no table called `{name.text}`.", name.text, known, hint)
    context.refer(name.span, symbol.declaration.name.span)
    table = context.items.get(symbol.key)
    if not isinstance(table, model.Table):
        return unknown(node.span)
    given = {slot.name for slot in table.parameters if not slot.is_fact}
    for cell in (cell for row in table.rows for cell in row.cells):
        if read := next((n for n in model.walk(cell) if isinstance(n, model.Local) and n.name in given), None):
            message = f"The rows of `{name.text}` cannot be listed, since a cell needs `{read.name}`."
            hint = f"Look each one up in a query, as in `({name.text}(n) for each n in 1 to 6)`."
            raise Problem("wrong-arguments", node.span, message, hint, Label(cell.span, "this cell"))
    if sum(model.weight_of(table, row) for row in table.rows) > MOST_ITEMS:
        message = f"A list has at most {MOST_ITEMS:,} items, and the rows of `{name.text}` come to more."
        raise Problem("limit", node.span, message, "Use smaller weights, or roll on the table instead.")
    return model.Rows(node.span, list_of(table.type, node.span), table.key)


def _named(node: ast.Call, kind: str, usage: str) -> ast.Name:
    if len(node.arguments) == 1 and not node.arguments[0].name and isinstance(node.arguments[0].value, ast.Name):
        return node.arguments[0].value
    raise Problem("wrong-arguments", node.span, f"This takes the name of a {kind}.", f"Write it as `{usage}`.")


def draw(scope: Scope, node: ast.Call, expected: Type | None) -> Expression:
    first, *rest = (argument.value for argument in node.arguments)
    values = expressions.expression(scope, first, expected)
    if not (values.type.item or values.type.entry or is_unknown(values)):
        message = f"{quoted(first.span)} is {in_words(scope.context, values.type)}, but `draw` takes a list."
        raise Problem("type-mismatch", first.span, message, "Write the list first, as in `draw(deck, 4)`.")
    count = expressions.fitted(scope, rest[0], model.WHOLE, "how many to draw") if rest else None
    if is_unknown(values):
        return values
    values = as_list(scope.context, values)
    return model.Draw(node.span, values.type if count else values.type.items, values, count, scope.purpose)


def ranked(scope: Scope, name: str, node: ast.Call) -> Expression:
    """`sorted`, `highest` or `lowest`, whose last argument is `by`."""
    context = scope.context
    first, *rest, by = (argument.value for argument in node.arguments)
    values = expressions.expression(scope, first)
    count = expressions.fitted(scope, rest[0], model.WHOLE, "how many to keep") if rest else None
    if is_unknown(values):
        return values
    values = as_list(context, values)

    key = sortable(context, _key(scope, name, model.Item(first.span, values.type.items), by))
    return model.Ranked(
        node.span, values.type if count or name == "sorted" else values.type.items, name, values, key, count
    )


def _key(scope: Scope, function: str, item: model.Item, path: ast.Expression) -> Expression:
    """What an item is ordered by."""
    context, listed, written = scope.context, item.span.text, path.span.text
    steps: list[ast.Dot] = []
    start = path
    while isinstance(start, ast.Dot):
        steps.insert(0, start)
        start = start.value
    if isinstance(start, ast.Name):
        if not names.has_part(context, item.type, start):
            if item.type.kind == "choice" and scope.has_name(start):
                return _for_member(scope, present(context, item), path)
            if item.type.kind in ("whole", "number", "quantity", "text") and start.key not in names.DICE_PARTS:
                message = f"{subject(item)} is {in_words(context, item.type)}, so it has nothing else to go by."
                hint = "Leave out `by:`. For the member that has the value, write `lowest(members(Part), by: armor)`."
                raise Problem("wrong-arguments", path.span, message, hint)
            if steps and names.has_part(context, item.type, steps[0].name):
                ours, message = written.partition(".")[2], "`by` names a field or a column alone."
                raise Problem("wrong-arguments", path.span, message, f"Write `{ours}`.", edit=Edit(path.span, ours))
        key: Expression = item
        for step in (ast.Dot(start.span, start, start), *steps):
            key = names.part_of(context, key, step)
        return key
    hint = (
        "Give the record a field for it, and fill that in first, as in "
        f"`{function}((f(order: {written if 'roll' in written else '...'}) for each f in {listed}), by: order)`."
    )
    if isinstance(path, ast.Unary) and path.operator == "-":
        other = f"{'lowest' if function == 'highest' else 'highest'}({listed}"
        other += f", count({listed})" if function == "sorted" else ""
        hint = f"For the other way round, write `{other}, by: {path.value.span.text})`."
    elif isinstance(path, ast.Text):
        hint = "Write its name without quotes."
    raise Problem("wrong-arguments", path.span, "`by` names a field or a column of the items.", hint)


def _for_member(scope: Scope, member: Expression, node: ast.Expression) -> Expression:
    """`by: armor`, where that has a value for each member."""
    context, values = scope.context, expressions.expression(scope, node)
    if is_unknown(values):
        return values
    if not values.type.entry or values.type.by != member.type.name:
        choice = context.describe(member.type)
        message = f"{quoted(node.span)} is {in_words(context, values.type)}, so it cannot put members in order."
        raise Problem("type-mismatch", node.span, message, f"Name a column of {choice}, or a value `by {choice}`.")
    return model.Entry(node.span, values.type.entry, present(context, values), member)


def sortable(context: Context, value: Expression) -> Expression:
    if value.type.kind == "record" and (record := context.records.get(value.type.name)) and record.fields:
        message = f"Each item here is {in_words(context, value.type)}, which has no order of its own."
        hint = f"Say what to go by: add `, by: {min(record.fields, key=lambda f: not f.type.is_numeric).name}`."
        raise Problem("type-mismatch", value.span, message, hint)
    return present(context, value) if value.type.kind in ("text", "yes/no") else operators.ordered(context, value)
