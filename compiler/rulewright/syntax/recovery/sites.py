"""The place where a line stopped fitting the grammar, and the means to try a repair there."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from rulewright.base.diagnostics import Diagnostic, Edit
from rulewright.base.source import Span
from rulewright.syntax import ast
from rulewright.syntax.fitting import misfit
from rulewright.syntax.grammar import Probe
from rulewright.syntax.lines import Line
from rulewright.syntax.tokens import RESERVED, Lexeme, lexeme, rules_grammar, scan


@dataclass(frozen=True)
class Slip:
    """One explanation of a mistake. If it has an edit, it is believed only when the line fits after that edit.

    A `sure` one is also believed when the line only gets further. A `guess` is not offered, nor is the line kept.
    """

    code: str
    span: Span
    message: str
    hint: str
    edit: Edit | None = None
    trust: Literal["sure", "likely", "guess"] = "likely"
    name: str = ""  # A name that cannot be one. It is reported where it is declared, and let pass elsewhere.

    @property
    def diagnostic(self) -> Diagnostic:
        edit = None if self.trust == "guess" else self.edit
        return Diagnostic(self.code, self.span, self.message, self.hint, edit=edit)


@dataclass
class Site:
    line: Line
    start: Probe  # The parser before the line.
    parent: Line | None
    kind: str  # The first word of the declaration; empty between braces.
    bad_names: set[str]
    index: int = 0
    probe: Probe = field(init=False)  # The parser where it stuck.
    edits: list[Edit] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._typed = self.line.tokens

    @property
    def tokens(self) -> list[Lexeme]:
        return self.line.tokens

    @property
    def is_root(self) -> bool:
        return self.parent is None and bool(self.kind)

    def is_stuck(self) -> bool:
        self.probe = self.start.copy()
        index = misfit(self.probe, self.line, "_NL" if self.kind else "$END")
        self.index = index or 0
        return index is not None

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def type(self, index: int) -> str:
        return self.tokens[index].type if 0 <= index < len(self.tokens) else ""

    def is_name(self, index: int) -> bool:
        return self.type(index) == "NAME" and self.word(index) not in RESERVED

    def touches(self, index: int) -> bool:
        """Whether no space parts a token from the one before it."""
        return 0 < index < len(self.tokens) and self.tokens[index - 1].span.end == self.tokens[index].span.start

    def span(self, first: int, last: int | None = None) -> Span:
        return self.tokens[first].span.through(self.tokens[first if last is None else last].span)

    def gap(self, index: int) -> Span:
        """The empty place before a token, close up to the one before it."""
        offset = self.tokens[index - 1].span.end if index else self.tokens[0].span.start
        return Span(self.line.span.source, offset, offset)

    def back(self, most: int = 4) -> range:
        """The place where the parser stuck and those before it, nearest first. A slip often shows only later."""
        return range(min(self.index, len(self.tokens) - 1), max(-1, self.index - most - 1), -1)

    def believes(self, slip: Slip) -> bool:
        if slip.edit is None:
            return True
        tokens = self._edited([*self.edits, slip.edit])
        if not tokens:
            return False
        index = misfit(self.start.copy(), replace(self.line, tokens=tokens), "_NL" if self.kind else "$END")
        if index is None or slip.trust != "sure":
            return index is None
        reached = max(slip.edit.span.end, self.tokens[min(self.index, len(self.tokens) - 1)].span.end)
        return tokens[index].span.start >= reached if index < len(tokens) else self.index < len(self.tokens)

    def apply(self, edit: Edit) -> None:
        self.edits.append(edit)
        self.line.tokens = self._edited(self.edits)

    def _edited(self, edits: list[Edit]) -> list[Lexeme]:
        """The line's tokens after some edits, each still placed in the text as typed. Empty if the edits collide."""
        source, start, end = self._typed[0].span.through(self._typed[-1].span)
        typed = [" "] * (end - start)
        for token in self._typed:
            typed[token.span.start - start : token.span.end - start] = token.span.text
        text, places, done = "", [], start
        for span, new in [*sorted(edits, key=lambda edit: edit.span[1:]), Edit(Span(source, end, end), "")]:
            if span.start < done:
                return []
            text += "".join(typed[done - start : span.start - start]) + new
            places += [(place, place + 1) for place in range(done, span.start)] + [(span.start, span.end)] * len(new)
            done = span.end
        known = {(token.span, str(token)): token for token in self._typed}
        spelled = rules_grammar().spelled
        keywords = {span for span, new in edits if new.islower() and "=" not in new and "(" not in new}
        tokens: list[Lexeme] = []
        for token in scan(source, text.replace("\n", " ").replace("\r", " "), 0):
            token.span = Span(source, places[token.span.start][0], places[token.span.end - 1][1])
            if token.type == "STRING":
                token.extra = ast.Text(token.span, (token[1:-1],)), [], []
                token = known.get((token.span, str(token)), token)
            elif token.type == "NAME" and token.word[:-1] in RESERVED and token.span.text == token[:-1]:
                token = lexeme("NAME", token[:-1], token.span, token.word)
            elif token.type == "NAME" and token.span in keywords:
                # A keyword that was put in must fit as that keyword, and not as a name.
                if token.word in ("more", "less") and tokens and tokens[-1].word == "or":
                    token = lexeme(f"_OR_{token.word.upper()}", token, tokens.pop().span.through(token.span))
                elif token.word in spelled:
                    token.type = spelled[token.word]
            if token.type != "COMMENT":
                tokens.append(token)
        return tokens
