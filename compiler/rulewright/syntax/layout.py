"""Arranges a file's logical lines into a tree for each declaration.

Indentation becomes nesting. Indentation that makes no sense is reported here, and read in the likeliest way so that
parsing can go on.
"""

from __future__ import annotations

from rulewright.base.diagnostics import Diagnostic, Edit, Label, is_slip_for
from rulewright.base.source import Source, Span
from rulewright.syntax.lines import INNER_WORDS, Line, logical_lines, width
from rulewright.syntax.tokens import DECLARATION_WORDS, lexeme

__all__ = ["Line", "lay_out"]

MOST_NESTED_BLOCKS = 16

_LEANS_BACK = frozenset({"and", "or", "then", "else", "but", "when", "rounded", "*", "/"})
_NEVER_VALUED = frozenset(
    {"choice", "record", "table", "modifier", "sheet", "example", "change", "step", "add", "else"}
)
_BLOCK_WORDS = _NEVER_VALUED | {"condition", "rule", "if", "repeat", "for", "while", "section", "elif", "replace"}


def lay_out(source: Source, problems: list[Diagnostic]) -> tuple[list[Line], list[Span]]:
    """The declarations and the comments of a file."""
    comments: list[Span] = []
    lines = logical_lines(source, comments, problems)
    margin = min((width(line.indent) for line in lines if line.starts_with(DECLARATION_WORDS)), default=0)
    groups: list[list[Line]] = []
    for index, line in enumerate(lines):
        below = lines[index + 1] if index + 1 < len(lines) else None
        if not groups or _starts_declaration(line, groups[-1], below, margin, problems):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        _check_opening(group, problems)
    return [_nest(_leaners_joined(_values_joined(group), problems), problems) for group in groups], comments


def _starts_declaration(
    line: Line, group: list[Line], below: Line | None, margin: int, problems: list[Diagnostic]
) -> bool:
    if line.is_row:
        return False
    root, first = group[0], line.tokens[0]
    has_block = root.opens_block or len(group) > 1 or root.tokens[0].word in ("sheet", "change")
    if width(line.indent) > margin:
        # A few declaration words also start lines inside a `change` or a `sheet`, and any can be a field's name.
        is_inner = first.word in ("replace", "remove", "section") and has_block
        is_inner |= (
            has_block and line.tokens[-1] is not first and line.tokens[1].type != "NAME" and first.word != "example"
        )
        if line.starts_with(DECLARATION_WORDS) and not is_inner and not (len(group) == 1 and root.opens_block):
            hint = "Move it to the left edge, like the other declarations."
            problems.append(_uneven(line, f"A `{first.word}` line cannot be indented.", hint, " " * margin))
            return True
        # After a blank line, one stray space is more likely before a new declaration than part of a block.
        is_stray = width(line.indent) == margin + 1 and len(group) > 1 and width(group[1].indent) > margin + 1
        return is_stray and not _looks_inner(line, group)
    if not (has_block and _looks_inner(line, group)):
        return True
    above = group[-1]
    is_alone = below is None or width(below.indent) > margin or not _looks_inner(below, [*group[:2], line])
    indent = _likely_indent(line, above, below, root) if is_alone else None
    if not root.broken:
        message = "This line belongs to the declaration above it, so it must be indented."
        problems.append(_uneven(line, message, "Start it with spaces, like every line of that block.", indent))
    # Where a whole block was typed at the margin, its nesting is lost. One report serves for all of its lines.
    root.broken |= indent is None
    line.indent = indent or line.indent
    return False


def _looks_inner(line: Line, group: list[Line]) -> bool:
    """Whether a line at the margin is more likely part of the declaration above than a new one."""
    root, first = group[0], line.tokens[0]
    kind = root.tokens[0].word
    if first.word in ("replace", "remove", "section") and kind == ("sheet" if first.word == "section" else "change"):
        rest = line.tokens[1:2]
        return line.has(":") if kind == "sheet" else any(t.type == "STRING" or t.word == "step" for t in rest)
    if (first.word in DECLARATION_WORDS or first.word in ("use", "gained")) and line.words[1:2] != ["="]:
        return False
    if first.word in INNER_WORDS or first.word in ("if", "else", "stop", "otherwise"):
        return True
    is_named = len(line.tokens) > 1 and line.tokens[1].type in ("NAME", "STRING")
    if is_named and any(is_slip_for(first.word, word) for word in DECLARATION_WORDS):
        return False
    above = (group[-1].notes or group[-1].tokens)[-1].span
    is_close = first.span.line - above.source.position(above.end)[0] <= 1
    return len(group) == 1 or (not group[-1].is_row and (is_close or (first.type == "STRING" and kind != "example")))


def _likely_indent(line: Line, above: Line, below: Line | None, root: Line) -> str:
    under = below.indent if below and width(below.indent) > width(root.indent) else ""
    if above.opens_block:
        return under if width(under) > width(above.indent) and not line.opens_block else above.indent + "  "
    if line.opens_block and under:
        return under.removesuffix("\t") if under.endswith("\t") else under[:-2] or above.indent
    return above.indent if above is not root else under or above.indent + "  "


def _check_opening(lines: list[Line], problems: list[Diagnostic]) -> None:
    """A rule or a condition may end in `:` or in `=`. Only the lines under it show when the wrong one was typed."""
    root, under = lines[0], lines[1:]
    kind = root.words[root.tokens[0].word == "replace" :][:1]
    if not under or root.broken or kind not in (["rule"], ["condition"]):
        return
    first = under[0]
    if kind == ["condition"]:
        has_lines = first.tokens[0].type == "STRING" and first.words[1:2] == [":"]
        has_value = len(under) == 1 and not first.has(":") and first.tokens[0].type == "NAME"
    else:
        has_lines = first.starts_with(frozenset({"result", "step"}))
        has_cases = first.has("when") and not first.has(":") and any(line.has("otherwise") for line in under)
        is_sum = len(under) == 1 and not first.has(":", "=", "stop", "return", *INNER_WORDS) and not first.is_row
        has_value = has_cases or is_sum
    mark = root.tokens[root.last]
    if not root.opens_block:
        if (
            has_value
            and not root.has("=")
            and first.tokens[0].word not in _LEANS_BACK
            and mark.type in ("NAME", "STRING", "RPAR")
        ):
            end = Span(mark.span.source, root.span.end, root.span.end)
            message = "This line has its value under it, so it must end in `=`."
            problems.append(Diagnostic("missing-word", end, message, "Add `=` here.", edit=Edit(end, " =")))
            root.tokens.append(lexeme("EQUAL", "=", end, "="))
        return
    if has_lines and mark.word == "=":
        kind_of_mark, right, message = "COLON", ":", f"This {kind[0]} has lines under it, so it ends in `:`, not `=`."
    elif has_value and not has_lines and mark.word == ":":
        kind_of_mark, right, message = "EQUAL", "=", f"This {kind[0]} gives one value, so it ends in `=`, not `:`."
    else:
        return
    edit = Edit(mark.span, " =" if right == "=" else right)
    problems.append(Diagnostic("wrong-sign", mark.span, message, f"Write `{right}` here.", edit=edit))
    root.tokens[root.last] = lexeme(kind_of_mark, right, mark.span, right)


def _values_joined(lines: list[Line]) -> list[Line]:
    """Lifts a value from the lines under an `=` onto its line, unless those are cases."""
    joined: list[Line] = []
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        joined.append(line)
        if line.last_word == "=" and _takes_value(line):
            while end < len(lines) and not lines[end].is_row and width(lines[end].indent) > width(line.indent):
                end += 1
            below = lines[index + 1 : end]
            has_cases = any(part.has("when", "otherwise") for part in below)
            for number, part in enumerate(below):
                if has_cases and not (number and _leans_on(part, joined[-1])):
                    joined.append(part)
                else:
                    joined[-1].tokens += part.tokens
                    joined[-1].notes += part.notes
        index = end
    return joined


def _takes_value(line: Line) -> bool:
    """False where `=` was typed for the colon of a block."""
    words = line.words[line.tokens[0].word == "replace" :]
    if line.tokens[0].type == "STRING":
        return False
    return len(words) < 3 or words[0] not in _BLOCK_WORDS - {"rule", "condition"} or ":" in words


def _leans_on(line: Line, above: Line) -> bool:
    first = line.tokens[0].word
    if first in ("else", "when"):
        return above.has("then") if first == "else" else not above.has("when", "otherwise") and not above.opens_block
    return first in _LEANS_BACK


def _leaners_joined(lines: list[Line], problems: list[Diagnostic]) -> list[Line]:
    """Reports a line that starts with the word or sign that should have ended the line above, and joins the two."""
    joined = lines[:1]
    reported = None
    for line in lines[1:]:
        above, first = joined[-1], line.tokens[0]
        is_deeper = width(line.indent) > width(above.indent)
        if first.word in ("when", "else", "+", "-"):
            leans = (
                is_deeper
                and not line.has(":")
                and not (first.type == "SIGN" and above.has("when") and line.has("when"))
            )
        else:
            leans = first.word in _LEANS_BACK and line.words[1:2] not in (["="], [":"])
        if not leans or above.opens_block or above.is_row or (line.has("when") and above is lines[0]):
            joined.append(line)
            continue
        if above is not reported:
            hint = "Move it to the end of the line above, or put the whole value in parentheses."
            if first.word not in ("and", "or", "+", "-", "*", "/"):
                hint = "Join it to the line above. A line only goes on after a comma, `and`, `or`, a sign or a `(`."
            problems.append(_uneven(line, f"A line cannot start with `{first}`.", hint))
        reported = above
        above.tokens += line.tokens
        above.notes += line.notes
    return joined


def _nest(lines: list[Line], problems: list[Diagnostic]) -> Line:
    if lines[0].broken:
        return lines[0]
    # Where tabs and spaces are mixed, any tab width that makes sense will do, provided that all such widths agree.
    indents = "".join(line.indent for line in lines if not line.is_row)
    readings = [_parents(lines, tab) for tab in ((8, 4, 2) if "\t" in indents and indents.strip("\t") else (8,))]
    parents, faults = min(readings, key=lambda reading: len(reading[1]))
    for other, other_faults in readings:
        if not faults and not other_faults and other != parents:
            line = next(line for line, a, b in zip(lines[1:], parents, other, strict=True) if a is not b)
            message = "Tabs and spaces are mixed here, so it is unclear which block this line is in."
            faults = [_uneven(line, message, "Indent the whole declaration with spaces alone.")]
    problems += faults
    for line, parent in zip(lines[1:], parents, strict=True):
        parent.children.append(line)
    return lines[0]


def _parents(lines: list[Line], tab: int) -> tuple[list[Line], list[Diagnostic]]:
    """The line that each line after the first is nested in."""
    parents: list[Line] = []
    faults: list[Diagnostic] = []
    blocks: list[tuple[Line, Line]] = []  # Each open block's heading, and the line that shows its width.
    above, above_width = lines[0], width(lines[0].indent, tab)
    forgiven = None  # An odd width that has been reported, so that its next lines are not.
    for index, line in enumerate(lines[1:], 1):
        own = width(line.indent, tab)
        below = lines[index + 1] if index + 1 < len(lines) else line
        is_sunken = above.opens_block and own <= above_width < width(below.indent, tab)
        if is_sunken and blocks and not (line.is_row or line.opens_block or _lacks_colon(line) or below.is_row):
            faults.append(_misaligned(line, below))
            blocks.append((above, below))
            parents.append(above)
            above, above_width = line, width(below.indent, tab)
            continue
        deeper = own > above_width
        if not blocks or (above.opens_block and (deeper or line.is_row)) or (deeper and _lacks_colon(above)):
            blocks.append((above, line))
            if len(blocks) > MOST_NESTED_BLOCKS + 1:
                message = f"Blocks can be nested {MOST_NESTED_BLOCKS} deep at most."
                faults.append(Diagnostic("limit", above.span, message, "Move the inner part into a rule of its own."))
                lines[0].broken = True
                return [lines[0]] * (len(lines) - 1), faults
        elif not line.is_row:
            widths = [width(first.indent, tab) for _, first in blocks]
            level = min(range(len(blocks)), key=lambda n: (abs(widths[n] - own), _misfit(line, blocks[n][1]), -n))
            heading, first = blocks[-1]
            outer = width(heading.indent, tab)
            if outer < own != widths[-1] and not first.is_row and first is _last_in(heading, lines, parents):
                # A block's second line differs from its first, and either may be the one that is wrong.
                level = len(blocks) - 1
                if (widths[-1] - outer) % 2 > (own - outer) % 2 or _outvotes(lines[index : index + 40], first, tab):
                    faults.append(_misaligned(first, line))
                    blocks[level], widths[level] = (heading, line), own
            del blocks[level + 1 :]
            heading, first = blocks[level]
            if first.is_row:
                blocks[level] = heading, line
            elif widths[level] != own:
                if own != forgiven:
                    faults.append(_misaligned(line, first))
                forgiven, own = own, min(own, widths[level])
        parents.append(blocks[-1][0])
        above, above_width = line, own
    return parents, faults


def _misfit(line: Line, first: Line) -> bool:
    """Between two blocks that are equally near, a step goes with steps."""
    return (line.tokens[0].word == "step") != (first.tokens[0].word == "step")


def _last_in(heading: Line, lines: list[Line], parents: list[Line]) -> Line:
    return lines[next(index for index in range(len(parents), 0, -1) if parents[index - 1] is heading)]


def _outvotes(lines: list[Line], first: Line, tab: int) -> bool:
    """Whether the second line of a block has more of the later lines on its side than the `first` has."""
    widths = [width(line.indent, tab) for line in lines]
    end = next((index for index, each in enumerate(widths) if each < widths[0]), len(widths))
    own = width(first.indent, tab)
    return widths[0] < own and widths[:end].count(widths[0]) > 1 + widths[:end].count(own)


def _lacks_colon(line: Line) -> bool:
    """Whether a line looks like the heading of a block, but does not end in a colon."""
    first = line.tokens[0]
    if line.is_row or line.words[1:2] == ["="] or (line.has(":") and line.last_word not in ("{", ";")):
        return False
    return first.word in _BLOCK_WORDS or first.type in ("STRING", "STRAY") or line.last_word == "{"


def _misaligned(line: Line, first: Line) -> Diagnostic:
    return Diagnostic(
        "indentation",
        line.tokens[0].span,
        "This line is not lined up with the others in its block.",
        "Start it with the same spaces as the lines beside it.",
        (Label(first.tokens[0].span, "line it up with this one"),),
        _indenting(line, first.indent),
    )


def _uneven(line: Line, message: str, hint: str, indent: str | None = None) -> Diagnostic:
    edit = None if indent is None else _indenting(line, indent)
    return Diagnostic("indentation", line.tokens[0].span, message, hint, edit=edit)


def _indenting(line: Line, indent: str) -> Edit:
    source, start, _ = line.span
    return Edit(Span(source, start - line.span.column + 1, start), indent)
