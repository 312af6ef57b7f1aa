"""What kind of thing a declaration is, and what it goes by."""

from __future__ import annotations

from rulewright.model.items import Choice, Declaration, Formula, Procedure, Record, UnitDeclaration

_KEYWORDS = {Formula: "rule", Procedure: "rule", UnitDeclaration: "unit"}
_NAMESPACES = {"choice": "type", "record": "type", "unit": "unit", "sheet": "sheet", "section": "section"}


def keyword_of(declaration: Declaration) -> str:
    """The word that declares it: `rule`, `table`, `fact`."""
    return _KEYWORDS.get(type(declaration), type(declaration).__name__.lower())


def spelling_of(declaration: Declaration) -> str:
    """Its name as an author types it, which for a type has capitals."""
    return declaration.spelling if isinstance(declaration, Choice | Record) else declaration.name


def identity(declaration: Declaration) -> tuple[str, str]:
    """What tells it from all others, and stays the same when a variant changes or replaces it."""
    return _NAMESPACES.get(keyword_of(declaration), "value"), declaration.name
