"""The intermediate form as text, for tests and for debugging a pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.runtime.values import show


def listing(function: ir.Function) -> str:
    heading = f"function {_name(function.key)}({', '.join(map(text_of, function.parameters))}): {function.type.kind}"
    return "\n".join([heading, *_lines(function.body, "  ")])


def text_of(node: ir.Expr) -> str:
    parts = [*map(text_of, node.args)]
    match node:
        case ir.Const(model.Member() as member):
            return member.name
        case ir.Const():
            return f'"{node.value}"' if isinstance(node.value, str) else getattr(node.value, "plural", show(node.value))
        case ir.Var():
            return node.name.removesuffix("#")
        case ir.Global():
            return f"@{_name(node.name if isinstance(node.name, ir.FunctionKey) else ir.FunctionKey(node.name))}"
        case ir.Lambda():
            return f"{' '.join(map(text_of, node.parameters))} => {parts[0]}".lstrip()
        case ir.Call():
            return f"call {_name(node.function)}({', '.join(parts)})"
    labels = f"[{', '.join(filter(None, node.labels))}]" if node.labels else ""
    return f"{node.name}{labels}({', '.join(parts)})"


def _name(key: ir.FunctionKey) -> str:
    return ".".join(filter(None, (*key.part[1:], key.role)))


def _lines(body: Sequence[ir.Statement], indent: str) -> Iterator[str]:
    for statement in body:
        target = f"{text_of(statement.target)} = " if isinstance(statement, ir.Set | ir.For) else ""
        value = statement.entry.label if isinstance(statement, ir.Section) else text_of(statement.value)
        yield f"{indent}{type(statement).__name__.lower()} {target}{value}"
        yield from _lines(statement.body, f"{indent}  ")
        if statement.otherwise:
            yield f"{indent}else"
            yield from _lines(statement.otherwise, f"{indent}  ")
