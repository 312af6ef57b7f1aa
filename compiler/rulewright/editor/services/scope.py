"""What is known at the cursor: the declaration that it is in, its locals, and the types of names and dotted chains.

The line being typed seldom parses, so all of this is read from the text, with the types of declared names taken from
the last model that had them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from rulewright import model
from rulewright.base.source import Source
from rulewright.editor.services.navigation import WORD, code_before
from rulewright.runtime.values import folded
from rulewright.syntax.tokens import DECLARATION_WORDS

NAME = rf"(?!\d){WORD.pattern}"
CHAIN = rf"{NAME}(?:\(\))?(?:\.{NAME}(?:\(\))?)*"

_DECLARATION = re.compile(rf"\ufeff?(?:replace\s+)?({'|'.join(DECLARATION_WORDS)})\s+(?:({NAME})(?:\s+({NAME}))?)?")
_LONGEST_CHAIN = 20


@dataclass(frozen=True)
class Scope:
    rules: model.RuleSet | None
    source: Source
    offset: int

    @cached_property
    def lines(self) -> list[str]:
        """From the first line of the declaration up to the cursor, folded."""
        number, column = self.source.position(self.offset)
        lines = [folded(self.source.line(number)[: column - 1])]
        while number > 1 and not _DECLARATION.match(lines[-1]):
            number -= 1
            lines.append(folded(self.source.line(number)))
        return lines[::-1]

    @cached_property
    def heading(self) -> tuple[str, str]:
        """The kind and the name of the declaration."""
        found = _DECLARATION.match(self.lines[0])
        return (found[1], (found[3] if found[1] == "change" else "") or found[2] or "") if found else ("", "")

    @cached_property
    def code(self) -> str | None:
        """The code before the cursor, with the lines that it continues. None in plain text."""
        code = code_before(self.lines[-1])
        if code is None or self.lines[-1].lstrip().startswith(("|", ">")):
            return code
        for line in reversed(self.lines[:-1]):
            above = (code_before(line.partition(" #")[0]) or "").rstrip()
            if not re.search(r"(?:[,(+*/-]|\band|\bor)$", above):
                break
            code = f"{above} {code}"
        return code

    @cached_property
    def locals(self) -> dict[str, model.Type]:
        """The parameters, results and locals so far. In a `change`, those of the rule that it changes too."""
        kind, name = self.heading
        known: dict[str, model.Type] = {}
        item = self.rules.items.get(name) if self.rules and kind != "example" else None
        if item:
            known |= {slot.name: slot.type for slot in item.parameters}
        if isinstance(item, model.Procedure):
            known |= {slot.name: slot.type for slot in item.results}
            known |= {name: type for name, type in item.locals.items() if kind == "change" and name.isidentifier()}
        plain = [re.sub(r'"[^"]*"|\[[^\]]*\]|#.*', "", line) for line in self.lines]
        if parameters := re.match(rf"[^(:=]*{NAME}\s*\(([^)]*)\)", plain[0]):
            for slot in re.finditer(rf"(?:^|,)\s*({NAME})\s*(?::([^,=]*))?", parameters[1]):
                known[slot[1]] = self.written_type(slot[2] or "") or self._type(slot[1], known)
        for line in (without_arguments(line) for line in plain[1:-1] if not line.lstrip().startswith(("|", ">"))):
            if found := re.match(rf"\s+result\s+({NAME})\s*(?::([^=]*))?", line):
                known[found[1]] = self.written_type(found[2] or "") or self._type(found[1], known)
            elif found := re.match(rf"\s+for each ({NAME}) in ({CHAIN})?", line):
                known[found[1]] = self._type(found[2] or "", known).items
            elif found := re.match(rf"\s+({NAME})\s*:([^=]*)=", line):
                known[found[1]] = self.written_type(found[2]) or self._type(found[1], known)
            elif found := re.search(rf"(?:^|:)\s*({NAME})\s*=\s*(?:(?:roll )?({CHAIN})\s*$)?", line):
                checked = item.locals.get(found[1]) if isinstance(item, model.Procedure) else None
                guessed = self._type(found[2] or "", known)
                known.setdefault(found[1], guessed if guessed != model.UNKNOWN else checked or guessed)
        # A query's variable is read before it is named, so the rest of the line counts too.
        whole_line = folded(self.source.line(self.source.position(self.offset)[0]))
        for found in re.finditer(rf"(?<=\S) +for each ({NAME}) in ({CHAIN})?", f"{self.code or ''} | {whole_line}"):
            known[found[1]] = self._type(found[2] or "", known).items
        return known

    def type_of(self, chain: str) -> model.Type:
        """Of a name or a dotted chain, whose calls have `()` for their arguments."""
        return self._type(chain, self.locals)

    def written_type(self, text: str) -> model.Type | None:
        """The choice, record, dice or list of them that a type's name stands for."""
        name = text.strip()
        if self.rules and (by := name.rpartition(" by "))[2] in self.rules.choices and by[0]:
            return model.by_choice(self.written_type(by[0]) or model.WHOLE, by[2])
        if name.startswith("list of "):
            return model.list_of(self.written_type(name.removeprefix("list of ")) or model.UNKNOWN)
        if self.rules and (name in self.rules.choices or name in self.rules.records):
            return model.Type("choice" if name in self.rules.choices else "record", name)
        return {"dice": model.DICE, "yes/no": model.YES_NO}.get(name)

    def fields(self, type: model.Type) -> dict[str, model.Type]:
        """What may follow a dot after a value."""
        if type.item:
            return {name: model.list_of(each) for name, each in self.fields(type.item).items()}
        if type.entry:
            return {member.name: type.entry for member in self.members(model.Type("choice", type.by))}
        if type.kind == "dice":
            return dict.fromkeys(("count", "sides", "bonus", "minimum", "maximum"), model.WHOLE)
        if self.rules and type.kind == "choice" and type.name in self.rules.choices:
            return {slot.name: slot.type for slot in self.rules.choices[type.name].columns}
        if self.rules and type.kind == "record" and type.name in self.rules.records:
            return {slot.name: slot.type for slot in self.rules.records[type.name].fields}
        return {}

    def members(self, type: model.Type) -> tuple[model.Member, ...]:
        type = type.item or type
        choice = self.rules.choices.get(type.name) if self.rules and type.kind == "choice" else None
        return choice.members if choice else ()

    def _type(self, chain: str, locals: dict[str, model.Type]) -> model.Type:
        first, *rest = chain.replace("()", "").split(".")[:_LONGEST_CHAIN]
        declared = (self.rules.facts.get(first) or self.rules.items.get(first)) if self.rules else None
        type = locals.get(first) or (declared.type if declared else self.written_type(first)) or model.UNKNOWN
        for name in rest:
            is_member = any(member.name == name for member in self.members(type))
            type = type if is_member else self.fields(type).get(name, model.UNKNOWN)
        return type


def without_arguments(code: str) -> str:
    """Code with each closed pair of parentheses emptied, so that only the ones still open have anything in them."""
    kept: list[str] = []
    opened: list[int] = []
    for character in code:
        if character == ")" and opened:
            del kept[opened.pop() + 1 :]
        elif character == "(":
            opened.append(len(kept))
        kept.append(character)
    return "".join(kept)
