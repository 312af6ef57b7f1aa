"""Builds the AST of expressions and types as they are parsed: a method for each rule or alias in the grammar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from rulewright.base.diagnostics import Problem
from rulewright.base.source import Span
from rulewright.runtime.errors import MOST_SIDES
from rulewright.runtime.values import folded
from rulewright.syntax import ast
from rulewright.syntax.ast import Expression
from rulewright.syntax.notation import read_dice
from rulewright.syntax.numbers import read_number
from rulewright.syntax.tokens import Lexeme, plain


def name_of(token: Lexeme) -> ast.Name:
    return ast.Name(token.span, token.word, str(token))


def unquoted(token: Lexeme) -> str:
    return plain(token[1:-1]).replace('\\"', '"')


def label_of(token: Lexeme) -> ast.Name:
    text = unquoted(token)
    return ast.Name(token.span, " ".join(folded(text).split()), text)


def from_word(word: str, span: Span) -> Span:
    """`span`, taken back to the `word` before it. Keywords and marks are dropped, but belong in a node's span."""
    start = max(0, span.start - 200)
    found = span.source.text[start : span.start].lower().rfind(word)
    return span if found < 0 else Span(span.source, start + found, span.end)


def _to_word(span: Span, word: str) -> Span:
    found = span.source.text.find(word, span.end, span.end + 200)
    return span if found < 0 else Span(span.source, span.start, found + len(word))


def _binary(operator: str) -> Callable[[Any, Expression, Expression], ast.Binary]:
    return lambda _, left, right: ast.Binary(left.span.through(right.span), operator, left, right)


def _prefix(operator: str) -> Callable[[Any, Expression], ast.Unary]:
    return lambda _, value: ast.Unary(from_word(operator.split()[0], value.span), operator, value)


class ExpressionBuilder:
    logic_or, logic_and = _binary("or"), _binary("and")
    within, not_within, about = _binary("in"), _binary("not in"), _binary("about")
    at_most, at_least = _binary("at most"), _binary("at least")
    multiply, divide, power = _binary("*"), _binary("/"), _binary("^")
    logic_not, forbidden = _prefix("not"), _prefix("forbidden")
    roll, roll_each = _prefix("roll"), _prefix("roll each")

    def braced(self, value: Expression) -> Expression:
        return value

    def conditional(self, test: Expression, value: Expression, other: Expression) -> ast.Cases:
        chained = isinstance(other, ast.Cases) and other.inline
        rest = other.cases if isinstance(other, ast.Cases) and chained else (ast.Case(other.span, other, None),)
        first = ast.Case(test.span.through(value.span), value, test)
        return ast.Cases(from_word("if", test.span.through(other.span)), (first, *rest), inline=True)

    def comparator(self, *words: Lexeme) -> str:
        return "!=" if len(words) == 2 else "=" if words[0].word == "is" else words[0].word

    def compare(self, left: Expression, operator: str, right: Expression) -> ast.Binary:
        return ast.Binary(left.span.through(right.span), operator, left, right)

    def add(self, left: Expression, sign: Lexeme, right: Expression) -> ast.Binary:
        return ast.Binary(left.span.through(right.span), sign.word, left, right)

    def between(self, low: Expression, high: Expression) -> ast.Range:
        return ast.Range(low.span.through(high.span), low, high)

    def or_more(self, low: Expression) -> ast.Range:
        return ast.Range(_to_word(low.span, "more"), low, None)

    def or_less(self, high: Expression) -> ast.Range:
        return ast.Range(_to_word(high.span, "less"), None, high)

    def rounding(self, *words: Lexeme) -> tuple[Lexeme, ...]:
        return words

    def rounded(self, value: Expression, words: tuple[Lexeme, ...]) -> ast.Unary:
        return ast.Unary(value.span.through(words[-1].span), " ".join(word.word for word in words), value)

    def signed(self, sign: Lexeme, value: Expression) -> ast.Unary:
        return ast.Unary(sign.span.through(value.span), sign.word, value)

    def dot(self, value: Expression, name: Lexeme) -> ast.Dot:
        return ast.Dot(value.span.through(name.span), value, name_of(name))

    def call(self, callee: Expression, arguments: tuple[ast.Argument, ...] | None) -> ast.Call:
        span = callee.span.through(arguments[-1].span) if arguments else callee.span
        return ast.Call(_to_word(span, ")"), callee, arguments or ())

    def call_on_query(self, callee: Expression, query: ast.Query) -> ast.Call:
        return self.call(callee, (self.argument(None, query),))

    def query(self, value: Expression, name: Lexeme, values: Expression, test: Expression | None) -> ast.Query:
        return ast.Query(value.span.through((test or values).span), value, name_of(name), values, test)

    def arguments(self, *arguments: ast.Argument) -> tuple[ast.Argument, ...]:
        return arguments

    def argument(self, name: Lexeme | None, value: Expression) -> ast.Argument:
        if name is None:
            return ast.Argument(value.span, None, value)
        return ast.Argument(name.span.through(value.span), name_of(name), value)

    def dice(self, token: Lexeme) -> ast.DiceLiteral:
        return ast.DiceLiteral(token.span, read_dice(str(token), token.span))

    def counted_dice(self, count: Expression, sides: Lexeme) -> ast.DiceLiteral:
        span = count.span.through(sides.span)
        return ast.DiceLiteral(span, read_dice(f"1{sides}", span), count)

    def sized_dice(
        self, count: Expression | None, opening: Lexeme, sides: Expression, keep: Lexeme | None
    ) -> ast.DiceLiteral:
        if (count is None) != bool(opening[:-2]):
            raise Problem("bad-dice", opening.span, "These dice have two counts.", "Write them as (count)d(sides).")
        count = count or ast.Amount(opening.span, int(opening[:-2]))
        span = count.span.through(keep.span) if keep else _to_word(count.span.through(sides.span), ")")
        # Until its sides are known, a die must have any face that is to be rerolled.
        die = f"1d{MOST_SIDES if keep and keep[0] in 'rR' else 6}{keep or ''}"
        return ast.DiceLiteral(span, read_dice(die, span), count, sides)

    def amount(self, number: Lexeme, unit: Lexeme | None) -> ast.Amount:
        if unit is None:
            return ast.Amount(number.span, read_number(number))
        return ast.Amount(number.span.through(unit.span), read_number(number), name_of(unit))

    def name(self, token: Lexeme) -> ast.Name:
        return name_of(token)

    def word(self, token: Lexeme) -> ast.Word:
        return ast.Word(token.span, token.word)

    def text(self, token: Lexeme) -> ast.Text:
        text, faults, problems = token.extra
        problems += faults
        faults.clear()
        return ast.Text(token.span, text.parts)

    def parentheses(self, value: Expression) -> ast.Parentheses:
        return ast.Parentheses(_to_word(from_word("(", value.span), ")"), value)

    def list_of(self, opening: Lexeme, *rest: Any) -> ast.ListOf:
        return ast.ListOf(opening.span.through(rest[-1].span), tuple(r for r in rest if not isinstance(r, Lexeme)))

    def named_type(self, token: Lexeme) -> ast.Name:
        return name_of(token)

    def yes_no_type(self, yes: Lexeme, _: Lexeme, no: Lexeme) -> ast.Name:
        return ast.Name(yes.span.through(no.span), "yes/no", "yes/no")

    def list_type(self, item: ast.Type) -> ast.ListType:
        return ast.ListType(from_word("list", item.span), item)

    def by_type(self, entry: ast.Type, choice: Lexeme) -> ast.ByType:
        return ast.ByType(entry.span.through(choice.span), entry, name_of(choice))

    def range_type(self, low: ast.Amount, high: ast.Amount) -> ast.RangeType:
        return ast.RangeType(low.span.through(high.span), low, high)

    def from_type(self, low: ast.Amount) -> ast.RangeType:
        return ast.RangeType(_to_word(low.span, "more"), low, None)

    def up_to_type(self, high: ast.Amount) -> ast.RangeType:
        return ast.RangeType(_to_word(high.span, "less"), None, high)

    def fraction_bound(self, sign: Lexeme | None, top: Lexeme, bottom: Lexeme) -> ast.Amount:
        span = top.span.through(bottom.span)
        if not read_number(bottom):
            raise Problem("division-by-zero", span, "This divides by zero.", "Divide by another number.")
        return self.bound(sign, ast.Amount(span, Fraction(read_number(top), read_number(bottom))))

    def bound(self, sign: Lexeme | None, amount: ast.Amount) -> ast.Amount:
        if sign is None:
            return amount
        value = -amount.value if sign.word == "-" else amount.value
        return replace(amount, span=sign.span.through(amount.span), value=value)
