"""The kinds of declaration, as an author names them, and the namespace of each."""

from __future__ import annotations

from rulewright.syntax import ast

KINDS: dict[type[ast.Named], str] = {
    ast.Note: "note",
    ast.Unit: "unit",
    ast.Fact: "fact",
    ast.Choice: "choice",
    ast.Record: "record",
    ast.Table: "table",
    ast.Modifier: "modifier",
    ast.Condition: "condition",
    ast.Formula: "rule",
    ast.Procedure: "rule",
    ast.Sheet: "sheet",
}
_OWN_NAMESPACES = {"choice": "type", "record": "type", "unit": "unit"}

KEYWORDS = tuple(dict.fromkeys(KINDS.values()))
NAMESPACES = ("value", *dict.fromkeys(_OWN_NAMESPACES.values()))


def keyword(declaration: ast.Named) -> str:
    return KINDS[type(declaration)]


def namespace(kind: str) -> str:
    return _OWN_NAMESPACES.get(kind, "value")


def described(declaration: ast.Named) -> str:
    return f"the {keyword(declaration)} `{declaration.name.text}`"


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]
