"""Says why a line does not parse, in the author's words.

Each recogniser proposes explanations, most with an edit. The first whose edit makes the line fit is the one reported.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator

from rulewright.base.diagnostics import Edit, is_slip_for, listing
from rulewright.syntax.lines import GOES_ON
from rulewright.syntax.recovery import habits, lists, naming, pairs
from rulewright.syntax.recovery.sites import Site, Slip
from rulewright.syntax.tokens import DECLARATION_WORDS, rules_grammar

_LONGEST_STUDIED = 2000
_COMPARING = frozenset({"=", "!=", "<", "<=", ">", ">=", "is"})
_NEEDS_MORE = (
    GOES_ON
    | _COMPARING
    | {
        "forbidden",
        "expect",
        "require",
        "becomes",
        "^",
        "not",
        "when",
        "in",
        "to",
        "then",
        "else",
        "if",
        "otherwise",
        "most",
        "least",
    }
)
_BLOCK_WORDS = ("if", "while", "repeat", "for", "step")
_HOMES = {
    "result": "among the lines of a rule, outside any step or `if`",
    **dict.fromkeys(("step", "if", "repeat", "for", "while", "stop"), "in a rule that ends in a colon"),
    "require": "in a rule or a modifier",
    **dict.fromkeys(("given", "rolls", "expect"), "in an `example`, outside any `if` or loop"),
    "add": "under a `change` line",
    "else": "straight after the lines of an `if`, lined up with that `if`",
    "otherwise": "last among the cases under a line that ends in `=`",
    **dict.fromkeys(("flowchart", "cards"), "in a `sheet`"),
}
_FORMS = {
    "ruleset": 'ruleset my_game "My game"',
    "variant": "variant our_rules of my_game",
    "section": 'section "Shooting"',
    "note": 'note stunning "Stunning"',
    "unit": "unit hex, hexes = 1 yd",
    "fact": "fact armor: whole = 0",
    "choice": "choice Outcome: missed, hit",
    "record": "record Figure:",
    "table": "table wounding(location):",
    "modifier": "modifier shooting:",
    "condition": "condition wounded = injury > 0",
    "rule": "rule dodge = speed + 3",
    "sheet": "sheet screen, a4:",
    "example": 'example "A clean hit":',
    "change": "change shooting:",
    "replace": "replace rule dodge = 8",
    "remove": "remove dodge",
}
_INNER_FORMS = {
    "record": "nerve: 1 to 6",
    "table": "| 1-3 | The weapon jams. |",
    "choice": "missed, dodged, hit",
    "modifier": '"Smoke": -4 when smoke',
    "condition": '"Saw it coming": not surprised',
    "rule": "result injury = 0",
    "sheet": 'section "Shooting": shooting, range_penalty',
    "example": "expect dodge = 8",
    "change": 'add "Rain": -2 when raining',
}
_WANTED = {
    "NUMBER": "a value",
    "NAME": "a name",
    "STRING": "words in quotes",
    "THEN": "`then`",
    "ELSE": "`else`",
    "TIMES": "`times`",
    "IN": "`in`",
    "OF": "`of`",
    "AT": "`at most` or `at least`",
    "MOST": "`most` or `least`",
    "WHEN": "`when`",
    "RPAR": "`)`",
    "COLON": "`:`",
    "EQUAL": "`=`",
}


def explain(site: Site) -> Slip:
    if site.line.span.end - site.line.span.start <= _LONGEST_STUDIED and not site.line.is_row:
        for recogniser in _RECOGNISERS:
            for slip in recogniser(site):
                if site.believes(slip):
                    return slip
    return _unexpected(site)


def _misspelt_keywords(site: Site) -> Iterator[Slip]:
    keywords = [word for word in (*rules_grammar().spelled, "more", "less") if word[0].isalpha()]
    for place in dict.fromkeys([0, *site.back()]):
        if site.is_name(place) and site.word(place) not in DECLARATION_WORDS:
            token = site.tokens[place]
            for keyword in sorted(keywords, key=lambda keyword: len(set(keyword) ^ set(token.word))):
                if is_slip_for(token.word, keyword):
                    is_sure = site.is_root and place == 0 and len(site.tokens) > 1 and site.is_name(1)
                    message, hint = f"I do not know the word `{token}` here.", f"Did you mean `{keyword}`?"
                    edit = Edit(token.span, keyword)
                    yield Slip("unknown-keyword", token.span, message, hint, edit, "sure" if is_sure else "likely")


def _swapped_marks(site: Site) -> Iterator[Slip]:
    for place in site.back(len(site.tokens)):
        word, span = site.word(place), site.span(place)
        if word == "=" and not (site.line.children and site.word(0) in ("if", "while") and site.word(place + 1)):
            edit = Edit(site.gap(place).through(span), ":")
            yield Slip("wrong-sign", span, "A colon is needed here, not `=`.", "Write `:`.", edit)
        elif word == ":" and not _starts_type(site, place + 1):
            edit = Edit(span, " =" if site.touches(place) else "=")
            yield Slip("wrong-sign", span, "A value is given with `=`, not with a colon.", "Write `=`.", edit)
    if site.word(site.index) == "=" and site.is_root and site.word(0) in ("table", "modifier", "record"):
        message = f"A {site.word(0)} has its lines under it, so it cannot be given a value with `=`."
        hint = f"Write `{_FORMS[site.word(0)]}`, or use `rule` for a single value."
        yield Slip("syntax", site.span(site.index), message, hint)


def _starts_type(site: Site, place: int) -> bool:
    has_type = site.word(0) in ("fact", "result", "rule") or site.kind == "record"
    is_first = ":" not in site.line.words[: place - 1]
    return has_type and is_first and (naming.is_type(site, place) or "=" in site.line.words[place:])


def _missing_colon(site: Site) -> Iterator[Slip]:
    end = len(site.tokens)
    if site.line.children and site.index >= end - 1:
        gap = site.gap(end)
        if site.line.children[0].has("when", "otherwise") and site.line.children[0].tokens[0].type != "STRING":
            message = "This line has cases under it, so it must end in `=`."
            yield Slip("missing-word", gap, message, "Add `=` here.", Edit(gap, " ="))
        message = "This line has a block under it, so it must end in a colon."
        yield Slip("missing-colon", gap, message, "Add `:` here.", Edit(gap, ":"))
    for place in site.back(2):
        if place and not naming.runs_on(site, place):
            gap = site.gap(place)
            message = f"A colon is missing after `{site.tokens[place - 1][:40]}`."
            yield Slip("missing-colon", gap, message, "Add `:` here.", Edit(gap, ":"))


def _missing_word(site: Site) -> Iterator[Slip]:
    for word in (
        "=",
        "each",
        "times",
        "then",
        "when",
        "of",
        "but",
        "at",
        "to",
        "in",
        "else",
        "step",
        "add",
        "otherwise",
        ",",
    ):
        for place in range(min(site.index, len(site.tokens)), max(-1, site.index - 2), -1):
            sets = site.word(0) in ("fact", "rule", "condition", "result") or (place == 1 and site.is_name(0))
            is_comparing = word == "=" and (site.line.has("=") or not sets) and site.word(0) != "given"
            if (
                is_comparing
                or (word == "in" and site.word(0) != "for")
                or (word == "," and not site.probe.accepts("COMMA"))
            ):
                continue
            gap = site.gap(place)
            new = word if word == "," else f" {word}" if place else f"{word} "
            where = f"after `{site.tokens[place - 1][:40]}`" if place else "at the start of this line"
            message = f"{'A comma' if word == ',' else f'`{word}`'} seems to be missing {where}."
            is_guess = word in ("otherwise", "else", "=", "add", "step") or (word == "," and site.probe.accepts("STAR"))
            hint = f"Add `{word}` here{', or a sign such as `+`' if word == ',' and is_guess else ''}."
            yield Slip("missing-word", gap, message, hint, Edit(gap, new), "guess" if is_guess else "likely")


def _missing_kind(site: Site) -> Iterator[Slip]:
    if site.is_root and site.is_name(0) and site.word(0) not in DECLARATION_WORDS and site.line.has(":", "="):
        under = site.line.children[0] if site.line.children else None
        kinds = ["rule", "fact", "choice"] if site.word(1) != ":" else ["fact", "choice", "rule"]
        if under and site.line.last_word == ":":
            kinds = ["table"] if under.is_row else ["modifier"] if under.tokens[0].type == "STRING" else ["rule"]
        for kind in kinds:
            message = f"This line does not say what kind of thing `{site.tokens[0]}` is."
            hint = f"Start it with a word such as `{kind}`: `{kind} {site.line.span.text[:50]}`."
            yield Slip("missing-word", site.span(0), message, hint, Edit(site.gap(0), f"{kind} "), "guess")


def _missing_value(site: Site) -> Iterator[Slip]:
    place = min(site.index, len(site.tokens))
    before = site.word(place - 1)
    if site.index > len(site.tokens) or not place:
        return
    if before == "roll" and site.word(place) != "each":
        yield Slip("missing-value", site.span(place - 1), "`roll` needs dice or a roll table.", "Write `roll 3d6`.")
    elif place == 1 and before in DECLARATION_WORDS and site.probe.accepts("NAME") and not site.is_name(place):
        yield Slip(
            "missing-word", site.span(0), f"A name is missing after `{before}`.", f"Write it as `{_form(site)}`."
        )
    elif before == ":" and (place == len(site.tokens) or site.word(place) in (")", ",", "=")):
        hint = "Add a type, such as `whole`." if site.probe.accepts("LIST") else "Add a value."
        yield Slip("missing-value", site.span(place - 1), "Nothing follows this colon.", hint)
    elif before in _NEEDS_MORE and site.type(place) != "STRAY" and (site.probe.accepts("NUMBER") or before == ","):
        if site.word(place) in ("if", "not", "forbidden"):
            message = f"`{site.word(place)}` cannot follow `{before}` without parentheses."
            hint = f"Put parentheses round the part that starts with `{site.word(place)}`."
            yield Slip("needs-parentheses", site.span(place), message, hint)
        if before == "," and place == len(site.tokens):
            span = site.span(place - 1)
            yield Slip("missing-value", span, "Nothing follows this comma.", "Remove it.", Edit(span, ""))
        if before != "," or not site.is_name(place):
            message = f"A value is missing after `{site.tokens[place - 1]}`."
            yield Slip(
                "missing-value", site.span(place - 1), message, f"Add one, or remove `{site.tokens[place - 1]}`."
            )


def _chained_comparison(site: Site) -> Iterator[Slip]:
    place = site.index
    earlier = [index for index in range(min(place, len(site.tokens))) if site.word(index) in _COMPARING]
    if site.word(place) in _COMPARING and earlier and earlier[-1] < place - 1 and site.probe.accepts("AND"):
        middle = site.span(earlier[-1] + 1, place - 1).text
        hint = f"Compare twice, joined by `and {middle}`, or test a range, as in `{middle} in 3 to 6`."
        edit = Edit(site.gap(place), f" and {middle}")
        is_guess = site.line.has("roll", "not") or site.word(place) in ("=", "is")
        message = "Comparisons cannot be chained."
        yield Slip("chained-comparison", site.span(place), message, hint, edit, "guess" if is_guess else "likely")


def _inverted(site: Site) -> Iterator[Slip]:
    """A test and its value in the wrong order."""
    words = site.line.words
    colon = next((place for place, word in enumerate(words[:-1]) if word in (":", "then")), 0)
    if words[0] in ("when", "if") and colon > 1 and site.parent and site.parent.last_word == "=":
        ours = f"{site.span(colon + 1, len(words) - 1).text} when {site.span(1, colon - 1).text}"
        message = "In a case, the value comes first, and then its test."
        yield Slip("syntax", site.span(0), message, f"Write `{ours}`.", Edit(site.line.span, ours), "guess")
    if site.word(site.index) == ":" and site.probe.accepts("THEN"):
        span = site.span(site.index)
        message = "Inside a value, `if` goes on with `then`, not with a colon."
        yield Slip("wrong-sign", span, message, "Write `if test then a else b`.", Edit(span, " then"), "sure")
    if site.word(site.index - 1) == ":" and site.word(site.index) in _BLOCK_WORDS and site.probe.accepts("STOP"):
        message = f"`{site.word(site.index)}` opens a block, so it cannot follow a colon on the same line."
        yield Slip("misplaced-line", site.span(site.index), message, "Move it to an indented line of its own.")
    if site.index == len(words) and site.probe.accepts("ELSE") and site.line.has("then"):
        message = "This `if` does not say what the value is when its test fails."
        yield Slip("missing-word", site.gap(site.index), message, "Add `else` and that value.")


def _misplaced_line(site: Site) -> Iterator[Slip]:
    first = site.word(0)
    if not site.kind or site.index > 1 or site.word(1) == "=":
        return
    keyword = rules_grammar().spelled.get(first, "")
    if first in _HOMES and not site.start.accepts(keyword):
        hint = f"It belongs {_HOMES[first]}."
        if first == "if" and site.kind in ("modifier", "condition"):
            hint = f"Put the test after the line's value, as in `{_INNER_FORMS['modifier']}`."
        elif first == "if" and site.parent and site.parent.last_word == "=":
            hint = "Write each case as `value when test`."
        yield Slip("misplaced-line", site.span(0), f"A line that starts with `{first}` cannot stand here.", hint)
    elif first in DECLARATION_WORDS and site.parent and not site.start.accepts(keyword):
        message = f"A `{first}` cannot stand inside another declaration."
        yield Slip("misplaced-line", site.span(0), message, "Move it to the left edge, after that declaration ends.")


def _doubled_word(site: Site) -> Iterator[Slip]:
    for place in site.back(2):
        if place and site.tokens[place] == site.tokens[place - 1] and site.word(place - 2) != "/":
            span = site.span(place)
            edit = Edit(site.gap(place).through(span), "")
            yield Slip("syntax", span, f"`{span.text[:40]}` is typed twice.", "Remove one.", edit)


def _invisible_character(site: Site) -> Iterator[Slip]:
    if site.type(site.index) == "STRAY" and not site.tokens[site.index].isprintable():
        yield from _stray_character(site)


def _stray_character(site: Site) -> Iterator[Slip]:
    if site.type(site.index) == "STRAY":
        token = site.tokens[site.index]
        odd = next((character for character in token if not f"a{character}".isidentifier()), token[0])
        shown = f"`{odd}`" if odd.isprintable() else f"An invisible character (U+{ord(odd):04X})"
        if odd.isprintable() and not odd.isascii():
            shown += f" ({unicodedata.name(odd, 'a symbol').lower()})"
        message, hint = f"{shown} has no meaning here.", "Remove it. Any character can stand inside quotes or a note."
        yield Slip("stray-character", token.span, message, hint, Edit(token.span, ""), "guess")
        yield Slip("stray-character", token.span, message, hint)


def _unexpected(site: Site) -> Slip:
    line, place = site.line, site.index
    form = f"A line here looks like `{_form(site)}`." if _form(site) else ""
    if line.is_row:
        hint = "Put a line such as `table fumbles:` above the rows."
        return Slip("misplaced-line", line.span, "This row is not in a table.", hint, name=f"rows of {id(site.parent)}")
    if place > len(line.tokens) and not line.children:
        if line.last_word == "=":
            hint = "Put it after the `=`, or on indented lines below."
            return Slip("missing-value", site.span(line.last), "A value is missing after `=`.", hint)
        hint = "Indent the lines that belong to it further than this one."
        return Slip("empty-block", line.span, "This line opens a block, but nothing is indented under it.", hint)
    if place == 0 and site.parent and site.start.accepts("ROW") and not site.start.accepts("NAME"):
        hint = f"Write a row as `{_INNER_FORMS['table']}`, and start a note with `>`."
        message = "This line is in a table, but it has no bars."
        return Slip("missing-bar", line.span, message, hint, name=f"rows of {id(site.parent)}")
    if place == 0 and site.is_root:
        hint = "Start it with `fact`, `table`, `rule` or the like; with `>` for a note; or with `#` for a comment."
        message = f"No declaration starts with `{line.tokens[0][:40]}`."
        return Slip("unknown-keyword", site.span(0), message, hint, name=_paragraph(site))
    wanted = [words for kind, words in _WANTED.items() if site.probe.accepts(kind)]
    if site.probe.accepts("LIST"):
        wanted = ["a type, such as `whole`, `yes/no` or `0 to 10`"]
    elif site.probe.accepts("STAR"):
        wanted = [words for words in wanted if words[0] == "`" and words not in ("`in`", "`=`")]
        wanted = wanted if place >= len(line.tokens) else ["a sign such as `+`", *wanted[:1]]
    wanted = wanted[:1] if wanted[:1] == ["a value"] else wanted[:2]
    hint = f"I expected {listing(wanted, 'or')} here." if wanted else "The line should end before it."
    if place >= len(line.tokens):
        return Slip("syntax", site.gap(len(line.tokens)), "This line ends too soon.", f"{hint} {form}".strip())
    if site.word(place) == "to":
        hint = "A range is a type, as in `fact armor: 0 to 5`, or follows `in`, as in `x in 3 to 6`."
    elif site.word(place) == "when" and line.has("="):
        hint = "Cases go on lines of their own under the `=`, and end with `otherwise`. Or write `if a then b else c`."
    elif site.word(place) == "if" and site.probe.accepts("STAR"):
        hint = "The test comes first: `if a then b else c`."
    else:
        hint = f"{hint} {form}".strip()
    return Slip("syntax", site.span(place), f"I did not expect `{line.tokens[place][:40]}` here.", hint)


def _paragraph(site: Site) -> str:
    """A name for a line of prose. It counts as reported if the line above was, so a paragraph gets one error."""
    span = site.line.span
    name = f"prose to line {span.source.position(span.end)[0]}"
    if f"prose to line {span.line - 1}" in site.bad_names:
        site.bad_names.add(name)
    return name


def _form(site: Site) -> str:
    if site.is_root or not site.kind:
        return _FORMS.get(site.kind, "")
    if site.parent and site.parent.last_word == "=":
        return "success when total <= target"
    return "" if site.kind in ("rule", "example") and site.word(0) != "result" else _INNER_FORMS.get(site.kind, "")


_RECOGNISERS: tuple[Callable[[Site], Iterator[Slip]], ...] = (
    _invisible_character,
    pairs.quotes,
    pairs.brackets,
    habits.notation,
    lists.queries,
    lists.in_words,
    lists.items,
    lists.named_values,
    naming.known_bad_names,
    habits.statements,
    naming.reserved_words,
    habits.spellings,
    _misspelt_keywords,
    habits.signs,
    _doubled_word,
    _misplaced_line,
    _missing_colon,
    _swapped_marks,
    _chained_comparison,
    naming.unquoted,
    naming.bad_names,
    _missing_kind,
    _inverted,
    _missing_value,
    _missing_word,
    _stray_character,
)
