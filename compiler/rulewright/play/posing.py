"""Lets a question be any expression, and a named number be set like a fact.

Both are written as a passing variant of the rules, so they mean just what the same edit to the file would.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from itertools import count
from typing import Any

from rulewright import model
from rulewright.base.diagnostics import Diagnostic
from rulewright.base.source import Layer, Source
from rulewright.check import check
from rulewright.play.game import Game, Place, UnknownKey
from rulewright.play.settings import InputError, Setting, known_name
from rulewright.play.targets import ASKED, find_target, item_named
from rulewright.project import Compilation, deep_recursion
from rulewright.python import unload_package
from rulewright.runtime.errors import Forbidden
from rulewright.runtime.graphs import components
from rulewright.runtime.values import as_json
from rulewright.syntax import ast, parse
from rulewright.variants import Book, merge

_serial = count()
_ANSWER = "answer"
_TUNABLE = ("whole", "number", "quantity", "dice", "yes/no", "choice")


class Posed(Game):
    """A game for one question. Settings of the `fixed` numbers are passed over, as those of another side."""

    def __init__(
        self,
        compilation: Compilation,
        question: str,
        fixed: Collection[str] = (),
        unknown: Collection[str] = (),
    ) -> None:
        """The question's calls lose their arguments for the `unknown` facts, which only a variant has."""
        self._compilation, self._fixed, self._unknown = compilation, fixed, unknown
        rules = compilation.require()
        self.question = " ".join(question.split())
        self._is_name = _is_name(rules, self.question)
        self._tuned: dict[tuple[tuple[str, str], ...], Game] = {}
        rules = rules if self._is_name else self._rules_with({})
        super().__init__(rules, only=item_named(rules, self.question))

    def close(self) -> None:
        """Frees what is this question's alone."""
        for game in (*self._tuned.values(), *([] if self._is_name else [self])):
            unload_package(game.package)

    def place(self, item: model.Callable, key: str) -> Place:
        try:
            return super().place(item, key)
        except UnknownKey:
            found = self.rules.items.get(known_name(key, self.rules.items) or "")
            if not (isinstance(found, model.Formula) and found.constant and found.type.kind in _TUNABLE):
                raise
        return Place(model.Slot(found.span, found.name, found.title, found.type, found.constant), (), found.type)

    def values(self, item: model.Callable, settings: Iterable[Setting], lenient: bool = False) -> dict[str, Any]:
        plain, numbers = [], {}
        for setting in settings:
            if name := self.number_named(item, setting.key):
                numbers[name] = self._read(name, self.rules.items[name].type, setting.value, lenient)
            else:
                plain.append(setting)
        return super().values(item, plain, lenient) | {n: v for n, v in numbers.items() if n not in self._fixed}

    def number_named(self, item: model.Callable, key: str) -> str | None:
        with suppress(InputError):
            root = self.place(item, key).root
            if isinstance(root, model.Slot) and root not in item.parameters:
                return root.name
        return None

    def unread(self, item: model.Callable, settings: Iterable[Setting]) -> list[str]:
        settings = list(settings)
        numbers = [name for setting in settings if (name := self.number_named(item, setting.key))]
        idle = [name for name in numbers if name not in self._mentioned(item)]
        return [*super().unread(item, settings), *idle]

    def call(self, module: str, item: model.Callable, values: Mapping[str, Any], **options: Any) -> Any:
        numbers = {name: _written(value) for name, value in values.items() if self.number_named(item, name)}
        if not numbers:
            return super().call(module, item, values, **options)
        if (key := tuple(numbers.items())) not in self._tuned:
            try:
                rules = self._rules_with(numbers)
            except InputError as error:
                raise Forbidden(f"The rules would be in error. {error}") from None
            self._tuned[key] = Game(rules, only=rules.items[item.key])
        game = self._tuned[key]
        facts = {name: as_json(value) for name, value in values.items() if name not in numbers}
        return game.call(module, game.rules.items[item.key], facts, **options)

    def _mentioned(self, item: model.Callable) -> set[str]:
        """Going by the text, since a number that is a row's weight has left no other trace."""
        assert self._compilation.merged
        named = (each for each in self._compilation.merged.declarations if isinstance(each, ast.Named))
        uses = {each.name.key: {n.key for n in ast.walk(each) if isinstance(n, ast.Name)} for each in named}
        first = [item.name, *re.findall(r"\w+", self.question.lower())]
        return {name for group in components(first, lambda name: uses.get(name, ())) for name in group}

    def _rules_with(self, numbers: Mapping[str, str]) -> model.RuleSet:
        """Raises InputError."""
        lines = [f"replace rule {name} = {value}" for name, value in numbers.items()]
        lines.append(f"# {next(_serial)}")  # A package is named for its text, and no other question may share this one.
        source = Source("the question", "\n".join([*lines, "" if self._is_name else f"rule x = {self.question}", ""]))
        book, old = self._compilation.book, self._compilation.require()
        assert book
        with deep_recursion():
            file, problems = parse(source)
            _refuse(problems)
            declarations = list(file.declarations)
            if not self._is_name:
                declarations[-1] = self._asked(declarations[-1])
            layer = Layer(old.name, old.title, [source], [book.layer])
            merged, problems = merge(Book(layer, None, tuple(declarations), (book,)))
            kept = (each for each in merged.declarations if not isinstance(each, ast.Example | ast.Sheet))
            checked = check(replace(merged, declarations=tuple(kept)))
            _refuse([*problems, *checked.diagnostics])
        assert checked.rules
        return checked.rules if self._is_name else _resolving_once(checked.rules)

    def _asked(self, formula: Any) -> ast.Formula:
        """A rule that is mentioned bare hands its parameters on to the question, so that KEY=VALUE can give them."""
        assert self._compilation.merged
        rules, slots = self._compilation.require(), dict[str, ast.Slot]()
        named = {e.name.key: e for e in self._compilation.merged.declarations if isinstance(e, ast.Named)}

        def passing(node: Any) -> Any:
            if isinstance(node, ast.Name) and node.key in rules.items:
                own = [slot for slot in named[node.key].parameters if slot.name.key not in rules.facts]
                slots.update({slot.name.key: slot for slot in own if slot.name.key not in slots})
                names = (replace(slot.name, span=node.span) for slot in own)
                return ast.Call(node.span, node, tuple(ast.Argument(n.span, n, n) for n in names)) if own else node
            if type(node) is tuple:
                kept = (each for each in node if getattr(getattr(each, "name", None), "key", "") not in self._unknown)
                return tuple(map(passing, kept))
            if not isinstance(node, ast.Node) or isinstance(node, ast.Name):
                return node
            bound = {"name", "variable", *(["callee"] if isinstance(getattr(node, "callee", None), ast.Name) else [])}
            return replace(
                node, **{f.name: passing(getattr(node, f.name)) for f in fields(node) if f.name not in bound}
            )

        value, name = passing(formula.value), ast.Name(formula.name.span, ASKED, ASKED)
        return ast.Formula(
            formula.span, name=name, title=self.question, parameters=(*slots.values(),), type=None, value=value
        )


def _is_name(rules: model.RuleSet, text: str) -> bool:
    """A name may be typed with spaces or hyphens. What could only be a name is one, even if it is unknown."""
    if (
        re.fullmatch(r"(?![dD][0-9])[^\W\d][\w.]*|", text)
        or item_named(rules, text) is None
        and _is_setting(rules, text)
    ):
        return True
    with suppress(InputError):
        return bool(re.fullmatch(r"\w+(?:[-. ]\w+)*", text) and find_target(rules, text))
    return False


def _is_setting(rules: model.RuleSet, text: str) -> bool:
    found = re.fullmatch(r"(\w+)[\w.]*=\S*", text)
    return bool(found and known_name(found[1], rules.facts))


def _written(value: object) -> str:
    return "yes" if value is True else "no" if value is False else str(as_json(value))


def _refuse(problems: Sequence[Diagnostic]) -> None:
    for found in problems:
        if found.severity == "error":
            is_ours = found.span.source.name == "the question"
            where = "In the question: " if is_ours else f"In {found.file}, line {found.line}: "
            hint = found.hint if not (is_ours and "declare it" in found.hint) else "`rulewright show` lists the names."
            raise InputError(where + found.message, hint)


def _resolving_once(rules: model.RuleSet) -> model.RuleSet:
    """Makes the question a procedure that resolves just once each procedure that it mentions. Bare dice are rolled."""
    asked = rules.items[ASKED]
    assert isinstance(asked, model.Formula)
    inner = {
        id(n)
        for query in model.walk(asked.value)
        if isinstance(query, model.Query)
        for n in model.walk(query.body, query.test)
    }
    calls = (node for node in model.walk(asked.value) if isinstance(node, model.Call) and id(node) not in inner)
    times = Counter(c for c in calls if c.type.kind == "record" and rules.records[c.type.name].origin == "results")
    names: dict[model.Expression, str] = {}
    body: list[model.Statement] = []

    def once(node: model.Expression) -> model.Expression:
        if not isinstance(node, model.Call) or times[node] < 2 or id(node) in inner:
            return model.rebuild(node, once)
        if node not in names:
            value = model.rebuild(node, once)
            names[node] = f"resolution {len(names) + 1}"
            body.append(model.Assign(node.span, names[node], value))
        return model.Local(node.span, node.type, names[node])

    span, value = asked.span, once(asked.value)
    if value.type == model.DICE:
        value = model.Roll(span, model.WHOLE, value, False, asked.title)
    result = model.Slot(
        span, _ANSWER, "", value.type.unbounded.or_nothing(""), model.Constant(span, model.NOTHING, None)
    )
    type = model.Type("record", f"{ASKED}()")
    procedure = model.Procedure(
        span,
        name=ASKED,
        key=ASKED,
        title=asked.title,
        parameters=asked.parameters,
        type=type,
        results=(result,),
        body=(*body, model.Assign(span, _ANSWER, value)),
        locals={name: call.type for call, name in names.items()},
    )
    field = replace(result, default=None)
    record = model.Record(
        span, name=type.name, title=asked.title, spelling="question", fields=(field,), origin="results"
    )
    contents = tuple(procedure if each is asked else each for each in rules.contents)
    items, records = {**rules.items, ASKED: procedure}, {**rules.records, type.name: record}
    return replace(rules, contents=contents, items=items, records=records)
