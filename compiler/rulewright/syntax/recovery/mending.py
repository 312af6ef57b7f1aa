"""Goes once through a declaration that does not parse. Each faulty line is reported, and is repaired or set aside.

Only the parser's states are followed, so going back to the start of a line costs nothing.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rulewright.base.diagnostics import Diagnostic
from rulewright.syntax import ast
from rulewright.syntax.fitting import misfit
from rulewright.syntax.grammar import Probe
from rulewright.syntax.lines import Line
from rulewright.syntax.recovery import mistakes
from rulewright.syntax.recovery.sites import Site, Slip
from rulewright.syntax.tokens import RESERVED, lexeme, rules_grammar, scan

MOST_SYNTAX_ERRORS = 100

_MOST_REPAIRS = 8
_MOST_STUDIED = 300  # Some mistakes go unreported, as repeats, but each takes time.
# The lines under a broken one are read as if they were under whichever of these suits them best.
_STAND_INS = ("rule x:", "modifier x:", 'example "x":', "change x:", "record x:", "sheet x:", "rule x =", "choice x:")
_INNER_STAND_INS = ("if x:", '"x":', "x =", 'section "x":', 'add "x":', 'add step "x":')


@dataclass
class Mender:
    problems: list[Diagnostic]
    bad_names: set[str] = field(default_factory=set)
    doubts: list[ast.Broken] = field(default_factory=list)  # Repaired text, which the checker should not fault.
    _kind: str = ""
    _studied: int = 0

    def mend(self, root: Line) -> None:
        self._line(Probe.of(rules_grammar().start("start")), root, None)

    def _line(self, start: Probe, line: Line, parent: Line | None) -> Probe | None:
        """The parser after a line and its block, or None if they are set aside."""
        if parent is None:
            self._kind = _kind_of(line)
        site = Site(line, start, parent, self._kind, self.bad_names)
        while not line.broken and site.is_stuck():
            self._repair(site)
            self._kind = site.kind = _kind_of(line) if parent is None else site.kind
        if line.broken:
            self._under_broken(start, line, parent)
            return None
        probe = self._block(site.probe, line) if line.children else site.probe
        line.broken |= probe is None
        return probe

    def _block(self, probe: Probe, line: Line) -> Probe | None:
        is_whole, follows_broken = True, False
        for child in line.children:
            if follows_broken and child.tokens[0].word in ("else", "elif"):
                probe = _after(probe, "if x: stop", child, has_block=False) or probe
            after = self._line(probe, child, line)
            follows_broken = after is None
            # A broken line cannot stand everywhere, such as among a table's rows. Its whole block then goes with it.
            is_whole &= after is not None or probe.take("BROKEN")
            probe = after or probe
        return probe if is_whole and probe.take("_DEDENT") else None

    def _repair(self, site: Site) -> None:
        line = site.line
        self._studied += 1
        if (
            len(self.problems) >= MOST_SYNTAX_ERRORS
            or self._studied > _MOST_STUDIED
            or len(site.edits) >= _MOST_REPAIRS
        ):
            line.broken = True
            return
        slip = mistakes.explain(site)
        if site.index > len(line.tokens) and line.children and not slip.edit:
            self._report(site, _stray_block(line))
            self.doubts.append(ast.Broken(line.children[0].span, tuple(n for c in line.children for n in c.words[:2])))
            line.children = []
            return
        # After one repair, what cannot be explained is more likely a flaw in that repair than a second mistake.
        if slip.edit or not site.edits:
            self._report(site, slip)
        if slip.edit and slip.trust != "guess":
            site.apply(slip.edit)
            if slip.trust == "likely":
                self.doubts.append(ast.Broken(line.span))
        elif not _blank_out_test(site):
            line.broken = True

    def _report(self, site: Site, slip: Slip) -> None:
        is_repeat = slip.name in self.bad_names or (slip.code == "reserved-word" and bool(site.edits))
        if not is_repeat:
            # A name must be changed wherever it is used, so one edit would not do.
            self.problems.append(replace(slip.diagnostic, edit=None) if slip.name in RESERVED else slip.diagnostic)
        if slip.name:
            self.bad_names.add(slip.name)
            self.doubts.append(ast.Broken(slip.span, (slip.name, *slip.name.split("_"))))
        if slip.edit and slip.span.text == "{":
            self.bad_names.add("end of block")

    def _under_broken(self, start: Probe, line: Line, parent: Line | None) -> None:
        """Looks for mistakes in the block of a broken line, if most of that block makes sense."""
        sample = line.children[:10]
        best, most = None, len(sample) / 2
        for heading in sorted(_INNER_STAND_INS if parent else _STAND_INS, key=lambda h: not h.startswith(self._kind)):
            if probe := sample and _after(start, heading, line, has_block=True):
                fitting = sum(misfit(probe.copy(), child) is None for child in sample)
                if fitting >= most or (fitting and not best and heading.startswith(f"{self._kind} ")):
                    best, most = probe, fitting + 1
        if best and len(self.problems) < MOST_SYNTAX_ERRORS and not any(p.code == "limit" for p in self.problems[-1:]):
            self._block(best, line)


def _kind_of(root: Line) -> str:
    words = root.words
    return (words[1] if words[0] == "replace" and len(words) > 1 else words[0]) or "row"


def _after(start: Probe, text: str, line: Line, has_block: bool) -> Probe | None:
    probe = start.copy()
    stand_in = Line("", scan(line.span.source, text, 0), children=[line] if has_block else [])
    return probe if misfit(probe, stand_in) is None else None


def _blank_out_test(site: Site) -> bool:
    """Keeps an `if` or a `while` whose test is broken, so that the lines under it are still checked."""
    line = site.line
    kept = 2 if line.words[:2] == ["else", "if"] else int(line.words[0] in ("if", "while"))
    if not (kept and line.children and site.start.accepts("IF")) or site.type(kept) == "BROKEN_VALUE":
        return False
    value = lexeme("BROKEN_VALUE", "", line.span)
    value.extra = ()
    mended = [*line.tokens[:kept], value, lexeme("COLON", ":", site.gap(len(line.tokens)), ":")]
    if misfit(site.start.copy(), replace(line, tokens=mended)) is not None:
        return False
    line.tokens = mended
    return True


def _stray_block(line: Line) -> Slip:
    first = line.children[0]
    if first.is_row:
        hint = "Put a line such as `table fumbles:` above the rows."
        return Slip("misplaced-line", first.span, "This row is not in a table.", hint)
    message = "This line is indented, but the line above it is complete, and takes nothing under it."
    hint = "Start a note with `>`. To go on with a value, end the line above in its `=`, or use parentheses."
    return Slip("indentation", first.tokens[0].span, message, hint)
