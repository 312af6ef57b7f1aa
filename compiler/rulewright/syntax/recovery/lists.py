"""Recognises lists, list queries and values by member that are written as they would be elsewhere."""

from __future__ import annotations

from collections.abc import Iterator

from rulewright.base.diagnostics import Edit
from rulewright.syntax.lines import depth
from rulewright.syntax.recovery.sites import Site, Slip

_QUERY = "`(f for each f in squad when f.alive)`"


def queries(site: Site) -> Iterator[Slip]:
    """A list query that lacks its parentheses, or some of its words."""
    place, words = site.index, site.line.words
    start = _opening(site) + 1
    if place and words[place : place + 2] == ["for", "each"] and site.word(place - 1) != ":":
        if site.word(place + 3) == "in" or not site.probe.accepts("BY"):
            hint = "Put parentheses round it all, as in `(f.rep for each f in squad when f.alive)`."
            yield Slip("needs-parentheses", site.span(place), "A list query stands in parentheses of its own.", hint)
    elif site.word(place) == "," and "for" in words[1:place] and site.probe.accepts("RPAR"):
        hint = "Put parentheses round the query, as in `highest((f.rep for each f in squad), 2)`."
        yield Slip("needs-parentheses", site.span(place), "A list query beside other values needs parentheses.", hint)
    elif site.word(place) in ("when", "where") and not start and words[:2] == ["for", "each"] and place > 4:
        item, end = site.tokens[2], words.index(":", place) if ":" in words[place:] else len(words)
        hint = f"Put an `if` under it, or go through a query: `({item} for each {site.span(2, end - 1).text})`."
        yield Slip("syntax", site.span(place), f"A loop has no `{words[place]}` of its own.", hint)
    elif site.word(place) == "when" and start and "for" in words[place:] and "for" not in words[start:place]:
        yield Slip("syntax", site.span(place), "In a list query, `when` comes last.", f"Write it as {_QUERY}.")
    elif start and (site.word(place) in ("when", "where") or site.word(place - 1) in ("for", "each")):
        name = next((at for at in range(start, place + 2) if site.word(at) not in ("for", "each")), start)
        message = "A list query says what to give, and then `for each`."
        if site.is_name(name) and site.word(name + 1) == "in":
            span, ours = site.span(start, name), f"{site.tokens[name]} for each {site.tokens[name]}"
            yield Slip("missing-word", span, message, f"Write `{ours} in ...`.", Edit(span, ours), "sure")
        elif place == start + 1 and site.is_name(start) and site.word(place) in ("when", "where"):
            yield Slip("missing-word", site.span(place), message, f"Name each item, as in {_QUERY}.")


def in_words(site: Site) -> Iterator[Slip]:
    """What is done to a list, said in plain English."""
    place = site.index
    word, before, after = site.word(place), site.word(place - 1), site.word(place + 1)
    if word == "by" and after != ":" and site.word(_opening(site) - 1) in ("sorted", "highest", "lowest"):
        message = "`by` takes a comma before it, and a colon after."
        yield Slip("missing-word", site.span(place), message, f"Write `, by: {after}`.")
    elif word in ("contains", "includes", "has") and site.is_name(place - 1) and site.is_name(place + 1):
        hint = f"The item comes first, as in `{site.tokens[place + 1]} in {site.tokens[place - 1]}`."
        yield Slip("unknown-keyword", site.span(place), f"The rules have no `{word}`.", hint)
    elif before == "draw" and site.probe.accepts("STAR") and (word == "from" or after in ("from", "cards")):
        hint = "Write `draw(deck, 2)`, or `draw(deck)` for one item."
        yield Slip("syntax", site.span(place - 1), "`draw` takes its list in parentheses.", hint)


def items(site: Site) -> Iterator[Slip]:
    """An item that is picked as in `squad[1].hp` or `squad.1`, or that is set through `nth`."""
    place, word = site.index, site.word(site.index)
    is_numbered = site.type(place) == "PAGE" or (site.type(place) == "NUMBER" and word[0] == ".")
    if is_numbered and site.is_name(place - 1) and site.touches(place) and site.word(place + 1) != ":":
        name, inside = site.tokens[place - 1], site.tokens[place].strip("[].")
        hint = f"Read an item as `nth({name}, {inside})`, and set one as `{name} = replace_nth({name}, {inside}, new)`."
        hint += "" if inside.isdecimal() else f" For one member's value, write `{name}({inside})`."
        if not site.is_root or "=" in site.line.words[:place]:
            yield Slip("wrong-sign", site.span(place), "An item of a list is not picked in this way.", hint)
    elif word == "," and site.word(place - 3) == "nth" and site.word(place - 4) in ("", ":") and site.line.has("="):
        name = site.tokens[place - 1]
        hint = f"Put a changed copy in its place, as in `{name} = replace_nth({name}, 1, nth({name}, 1)(hp: 0))`."
        yield Slip("wrong-target", site.span(place - 3), "`nth` only reads an item, so it cannot set one.", hint)


def named_values(site: Site) -> Iterator[Slip]:
    """`(head: 1, body: 2)` or the same in braces, with nothing before it."""
    words = site.line.words
    place = site.index if site.word(site.index) == "{" else site.index - 2
    if site.word(place) in ("(", "{") and site.word(place + 2) == ":" and site.word(place - 1) in ("=", ":", "(", ","):
        choice = site.tokens[words.index("by") + 1] if "by" in words[: place - 1] else ""
        hint = by_member_hint(choice or "Location")
        hint = hint if choice else f"For a record, put its name first, as in `Figure(rep: 4)`. {hint}"
        yield Slip("syntax", site.span(place, place + 2), "Named values cannot stand by themselves.", hint)


def by_member_hint(choice: str) -> str:
    return (
        f"For a value by member, name a table that has a row for each, such as `table usual(key: {choice}):`. "
        f"Or declare `rule zero: whole by {choice} = 0`, and write `zero(member: 1, ...)`."
    )


def _opening(site: Site) -> int:
    """The place of the innermost parenthesis that is open where the parser stuck, or -1."""
    opened = 0
    for place in reversed(range(min(site.index, len(site.tokens)))):
        if (opened := opened + depth([site.tokens[place]])) > 0:
            return place
    return -1
