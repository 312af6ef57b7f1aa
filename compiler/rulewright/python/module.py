"""What the modules of one package share (Package), and what one module has used so far (Module)."""

from __future__ import annotations

import builtins
import re
from fractions import Fraction
from functools import cached_property

from rulewright import model
from rulewright.model import Type
from rulewright.model.usage import Part
from rulewright.python import bodies
from rulewright.python.lowered import Key
from rulewright.python.lowering import Lowering
from rulewright.python.naming import Names, Namespace
from rulewright.python.text import called, quote, tuple_of
from rulewright.runtime import operations
from rulewright.runtime.dice import Dice
from rulewright.runtime.units import Unit

_HOMES = {
    "bisect": "bisect_left bisect_right",
    "collections.abc": "Iterable Mapping Sequence",
    "fractions": "Fraction",
    "importlib": "import_module",
    "typing": "TYPE_CHECKING Any Final NamedTuple TypedDict Unpack",
    "._runtime": "inputs",
    "._runtime.budget": "Budget",
    "._runtime.chances": "count_reading faces_reading sum_reading",
    "._runtime.dice": "Dice",
    "._runtime.errors": "FactError Forbidden LimitError MissingFact MissingRoll RuleError",
    "._runtime.inputs": "Amount Inputs Numeric",
    "._runtime.odds.answers": "Odds Of certain no_dice odds_of",
    "._runtime.odds.questions": "always_refused",
    "._runtime.odds.steps": "Call Case Cases ForEach Let Roll RollEach Step Stop While program",
    "._runtime.operations": " ".join(
        n for n, f in vars(operations).items() if getattr(f, "__module__", "") == operations.__name__
    ),
    "._runtime.situations": "BaseSituation Random counted derived required roll_each spend weigh with_those_set",
    "._runtime.tables": "ANY Between Key Table",
    "._runtime.trace": "Trace Tracer",
    "._runtime.units": "Quantity Unit by_spelling",
    "._runtime.values": "ABSENT Choice Number tidy",
    "._types": "Facts UNITS",
    "._rules": "NO_FACTS Situation",
}
HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
RESERVED = frozenset({*HOME_OF, *dir(builtins), "s", "t", "annotations"})

_PLAIN = {"whole": "int", "yes/no": "bool", "text": "str", "nothing": "None"}


class Package:
    def __init__(self, rules: model.RuleSet) -> None:
        self.rules = rules
        self.names = Names(rules)
        self.lowering = Lowering(rules)
        self.functions = bodies.lower(self.lowering)
        self.private = Namespace(RESERVED | self.names.class_names)
        for key in self.functions:
            self.function(key)

    def function(self, key: Key) -> str:
        kind, name, column = key.part
        name = f"original_{name.partition('@')[0]}" if "@" in name else name
        return self.private(key, "_".join(filter(None, ("default" * (kind == "fact"), name, column, key.role))))

    def data(self, part: Part) -> str:
        """The name of a constant, a table, or a column of a choice."""
        return self.private(("data", part), self._upper(part))

    def unit(self, unit: Unit) -> str:
        return self.private(unit, _constant_name("UNIT", unit.singular))

    @cached_property
    def changed_facts(self) -> frozenset[str]:
        """The facts that some call changes."""
        nodes = model.walk(*(statement for function in self.functions.values() for statement in function.body))
        return frozenset(node.name for node in nodes if isinstance(node, model.Argument) and node.is_fact)

    def _upper(self, part: Part) -> str:
        name, replaced, _ = part.name.partition("@")
        return _constant_name("DATA", "_".join(filter(None, (replaced and "original", name, part.column))))


class Module:
    """Gives the code for names, types and constants, and remembers what must be imported or defined for them."""

    def __init__(self, package: Package, name: str) -> None:
        self.package, self.rules, self.names = package, package.rules, package.names
        self.name = name
        self.used: dict[str, set[str]] = {}
        self.literals: dict[str, str] = {}  # Values that are made once, by the name that they are given.

    def use(self, name: str, home: str | None = None) -> str:
        home = home or HOME_OF[name]
        if home != f".{self.name}":
            self.used.setdefault(home, set()).add(name)
        return f"_{name}" if self._is_aliased(name) else name

    def _is_aliased(self, name: str) -> bool:
        """In a public module, every name in lower case is the author's. In the class of facts, a fact's name is."""
        if name in ("required", "derived"):
            return name in self.rules.facts
        return self.name in ("__init__", "explain", "odds") and name[0].islower()

    def imports(self) -> str:
        """The imports, in the order and shape that ruff's sorter wants at any line length."""
        blocks: list[list[str]] = [["from __future__ import annotations"], [], []]
        for home in sorted(self.used):
            names = sorted(self.used[home], key=import_order)
            plain = [name for name in names if not self._is_aliased(name)]
            line = f"from {home} import {', '.join(plain)}"
            if len(line) > 79:
                line = "\n".join([f"from {home} import (", *(f"    {name}," for name in plain), ")"])
            aliased = [f"from {home} import {name} as _{name}" for name in names if self._is_aliased(name)]
            blocks[1 + home.startswith(".")] += [line] * bool(plain) + aliased
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def class_of(self, key: str) -> str:
        return self.use(self.names.type(key), "._types")

    def unit(self, unit: Unit) -> str:
        return self.use(self.package.unit(unit), "._types")

    def data(self, part: Part) -> str:
        return self.use(self.package.data(part), "._rules")

    def annotation(self, type: Type, boxed: bool = False) -> str:
        """Inside the rules an amount is a plain number. It is `boxed` as a Quantity wherever a caller sees it."""
        if type.item:
            text = f"tuple[{self.annotation(type.item, boxed)}, ...]"
        elif type.name:
            text = self.class_of(type.name)
        elif type.kind in _PLAIN:
            text = _PLAIN[type.kind]
        else:
            text = self.use(
                {"dice": "Dice", "unknown": "Any"}.get(type.kind, "Quantity" if boxed and type.unit else "Number")
            )
        return f"{text} | None" if type.optional and type.kind != "nothing" else text

    def accepted(self, type: Type) -> str:
        """The annotation for what a caller may pass."""
        if type.item:
            one = self.accepted(type.item)
            text = f"{self.use('Sequence')}[{one}] | {one}"
        elif type.name:
            other = "str" if type.kind == "choice" else f"{self.use('Mapping')}[str, object]"
            text = f"{self.class_of(type.name)} | {other}"
        elif type.kind == "dice":
            text = f"{self.use('Dice')} | str | int"
        else:
            text = _PLAIN.get(type.kind) or self.use({"quantity": "Amount", "number": "Numeric"}.get(type.kind, "Any"))
        return f"{text} | None" if type.optional and not text.endswith("None") else text

    def constant(self, node: model.Expression, boxed: bool = False, inline: bool = False) -> str:
        """The code for what `model.constant_of` gave. Unless `inline`, what is costly to make is made once."""
        if isinstance(node, model.ListOf):
            return tuple_of([self.constant(item, boxed, inline) for item in node.items])
        if isinstance(node, model.Construct):
            fields = [
                f"{self.names.field(node.type.name, f.name)}={self.constant(f.value, True, inline)}"
                for f in node.fields
            ]
            return called(self.class_of(node.type.name), fields)
        assert isinstance(node, model.Constant)
        if boxed and node.type.unit and node.value is not None:
            amount = self.value(node.value, inline=inline)
            return called(self.use("Quantity"), [amount, self.unit(node.type.unit), self.use("UNITS")])
        return self.value(node.value, node.type, inline)

    def value(self, value: model.Value, type: Type = model.UNKNOWN, inline: bool = False) -> str:
        if isinstance(value, model.Member):
            return f"{self.class_of(type.name)}.{self.names.member(type.name, value.name)}"
        if isinstance(value, Dice):
            code = f"{self.use('Dice')}.parse({quote(str(value))})"
            name = f"DICE_{str(value).replace('+', '_plus_').replace('-', '_minus_').replace('!', '_exploding')[:60]}"
        elif isinstance(value, Fraction):
            code = f"{self.use('Fraction')}({value.numerator}, {value.denominator})"
            name = f"{'minus_' * (value < 0)}fraction_{abs(value.numerator)}_{value.denominator}"[:60]
        else:
            return quote(value) if isinstance(value, str) else repr(value)
        if not inline:
            self.literals[name := self.package.private(code, name.upper())] = code
        return code if inline else name


def _constant_name(kind: str, name: str) -> str:
    """A capital is what keeps a constant from being hidden by a variable, so a script that has none gets a prefix."""
    return name.upper() if name.upper().isupper() else f"{kind}_{name.upper()}"


def import_order(name: str, folds_case: bool = True) -> tuple[int, str]:
    """Constants, then classes, then the rest; and ROW_3 before ROW_10."""
    kind = 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2
    return kind, re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.lower() if folds_case else name)
