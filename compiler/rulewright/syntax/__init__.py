"""Text to AST. Lark stays in here, and a mistake is a diagnostic, never an exception."""

from rulewright.syntax.parser import parse, parse_type

__all__ = ["parse", "parse_type"]
