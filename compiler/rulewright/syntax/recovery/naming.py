"""Recognises what cannot be a name, and words that lack their quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from rulewright.base.diagnostics import Edit
from rulewright.runtime.units import by_spelling
from rulewright.runtime.values import name_from
from rulewright.syntax.lines import INNER_WORDS, Line
from rulewright.syntax.recovery.sites import Site, Slip
from rulewright.syntax.tokens import DECLARATION_WORDS, RESERVED, Lexeme

_TYPES = frozenset({"whole", "number", "text", "dice", "yes", "list", *by_spelling()})
_NAMING_WORDS = (DECLARATION_WORDS - {"section", "example"}) | {"result", "each", "given"}
_AFTER_LABEL = frozenset({":", "when", ",", "after", "before"})
_AFTER_NAME = frozenset({":", "=", ",", "(", ")", "in"})
_INSIDE_NAME = frozenset({"-", "'", "’", "&", "/", "?", "!", "$", "@", "."})


def names_in(line: Line) -> list[str]:
    """The names that a broken line and its block seem to declare or set."""
    if line.is_row:
        cell = line.tokens[0].strip("| ").partition("|")[0]
        return [name_from(cell), name_from(cell.partition('"')[0])]
    tokens = line.tokens[line.tokens[0].word == "replace" :] or line.tokens
    words = [token.word for token in tokens]
    names = [word for word, following in pairwise(words) if following == "="]
    lists_members = words[0] not in DECLARATION_WORDS - {"choice", "unit"} and not line.has("=", "when")
    named = tokens if lists_members or words[0] == "unit" else tokens[:3]
    names += [token.word for token in named if token.type == "NAME"]
    names += [f"{first.word}_{second.word}" for first, second in pairwise(named) if first.type == second.type == "NAME"]
    names += [name_from(token) for token in tokens[1:2] if token.type == "STRING"]
    has_own_names = words[0] in DECLARATION_WORDS - {"choice", "change"}
    return names + [name for child in line.children if not has_own_names for name in names_in(child)]


def is_type(site: Site, place: int) -> bool:
    """Whether a word is more likely a type than the rest of the name before it."""
    if site.type(place) != "NAME":
        return False
    is_capital = site.tokens[place][0].isupper() and not site.tokens[place - 1][0].isupper()
    return site.word(place) in _TYPES or is_capital


def runs_on(site: Site, place: int) -> bool:
    """Whether the token at `place` seems to go on with a name, so that no colon is missing before it."""
    if not (_is_declared(site, place - 1) and site.word(0) != "choice"):
        return False
    if site.word(0) == "rule" and place == 2 and site.word(place + 1) != "=":
        return True
    return (site.is_name(place) and not is_type(site, place)) or (site.word(place) == "-" and site.touches(place))


def known_bad_names(site: Site) -> Iterator[Slip]:
    """The uses of a name that was reported where it was declared."""
    for place in site.back():
        if site.word(place) in site.bad_names and site.word(place) in RESERVED:
            yield _reserved(site.tokens[place])
        for last in range(place + 1, min(place + 5, len(site.tokens))):
            if (
                name_from(site.span(place, last).text) in site.bad_names
                and site.type(place) == site.type(last) == "NAME"
            ):
                yield _respelled(site, place, last)


def reserved_words(site: Site) -> Iterator[Slip]:
    for place in site.back(2):
        is_whole_name = site.type(place + 1) in ("", "STRING", "PAGE") or site.word(place + 1) in _AFTER_NAME
        if site.type(place) == "NAME" and site.word(place) in RESERVED and is_whole_name and _is_declared(site, place):
            yield _reserved(site.tokens[place])


def _reserved(token: Lexeme) -> Slip:
    message = f"`{token}` has a meaning of its own in the rules, so it cannot be a name."
    hint = f"Choose another name, such as `{token}_value` or `the_{token}`."
    return Slip("reserved-word", token.span, message, hint, Edit(token.span, f"{token}_"), "sure", token.word)


def _is_declared(site: Site, place: int) -> bool:
    """Whether a name that starts at `place` is being declared or set, rather than used."""
    before = site.word(place - 1)
    if place == 0 and site.parent:
        words = site.line.words
        if site.kind in ("choice", "record"):
            return site.kind == "choice" or ":" in words
        is_set = "=" in words[1:4] and not site.line.has(":", "when") and words[0] not in INNER_WORDS
        return is_set and (words[1] == "=" or words[0] not in RESERVED)
    if place <= 2 and before in _NAMING_WORDS:
        return True
    if site.kind in ("choice", "unit") or (site.word(0) == "add" and not site.line.has(":")):
        return before in (":", ",", "add")
    return site.is_root and before in ("(", ",") and site.word(2) == "(" and ")" not in site.line.words[:place]


def bad_names(site: Site) -> Iterator[Slip]:
    for first in reversed(site.back()):
        if not _is_declared(site, first) or site.word(first) in _NAMING_WORDS and first == 0:
            continue
        last = first
        while site.type(last + 1) in ("NAME", "NUMBER") or site.word(last + 1) in _INSIDE_NAME:
            last += 1
        span = site.span(first, last)
        if site.type(first) == "STRING" and site.word(first - 1) in _NAMING_WORDS:
            name = name_from(site.tokens[first]) or "my_name"
            message, hint = "A name comes before the title in quotes.", f"Write `{name} {site.tokens[first]}`."
            yield Slip("bad-name", site.span(first), message, hint, Edit(site.gap(first), f" {name}"), "sure")
        elif site.type(first) in ("DICE", "NUMBER"):
            fault = "looks like dice" if site.type(first) == "DICE" else "starts with a digit"
            hint = f"Start it with a word, as in `the_{name_from(span.text)}`."
            yield Slip("bad-name", span, f"`{span.text}` {fault}, so it cannot be a name.", hint)
        elif site.type(first) == "NAME" and first < last and first <= site.index <= last:
            is_base = site.kind == "variant" and not site.line.has("of")
            yield from (
                _respelled(site, first, end) for end in range(last, max(first, site.index - 1), -1) if not is_base
            )
    for first in site.back(3):
        for last in range(max(first + 1, site.index), min(first + 4, len(site.tokens))):
            if all(site.type(place) == "NAME" for place in range(first, last + 1)):
                name = re.escape(name_from(site.span(first, last).text))
                if re.search(f"(?i)\\b{name}\\b", site.line.span.source.text[:200_000]):
                    yield _respelled(site, first, last, is_use=True)
    if site.is_name(site.index) and site.is_name(site.index - 1) and site.probe.accepts("STAR") and site.index > 1:
        span = site.span(site.index - 1, site.index)
        hint = f"If they are one name, write `{name_from(span.text)}`. If not, put a sign or a keyword between them."
        yield Slip("bad-name", span, f"`{span.text}` is two names side by side.", hint)


def _respelled(site: Site, first: int, last: int, is_use: bool = False) -> Slip:
    span = site.span(first, last)
    name = "_".join(re.findall(r"\w+", span.text))
    odd = next((token for token in site.tokens[first : last + 1] if token.word in _INSIDE_NAME), None)
    message = f"A name cannot have {f'`{odd}`' if odd else 'a space'} in it."
    hint, edit = f"Write `{name}`.", Edit(span, name)
    is_sure = not is_use and site.type(first + 1) != "NUMBER"
    if site.kind == "ruleset":
        hint, edit = f'Write `{name.lower()} "{span.text}"`.', Edit(span, name.lower())
    if site.kind == "choice" and (first != 1 or not site.is_root):
        hint = f'Write `{name}`, or `{name_from(name)} "{span.text}"`. If these are separate members, add a comma.'
        return Slip("bad-name", span, message, hint, edit, "guess", name_from(name))
    return Slip(
        "bad-name", span, message, hint, edit, "sure" if is_sure else "likely", "" if is_use else name_from(name)
    )


def unquoted(site: Site) -> Iterator[Slip]:
    """A label, a title or a reason that has no quotes round it."""
    words = site.line.words
    for first in reversed(site.back(3)):
        before = site.word(first - 1)
        is_label = first == 0 and site.kind in ("modifier", "condition", "change") and not site.is_root
        is_label &= words[0] not in ("add", "replace", "remove", "require", "result", "if")
        follows = before in ("section", "example", "step", "add", "after", "before", "remove", "replace") and first < 4
        follows &= not (site.is_root and before in ("remove", "replace")) and words[first] not in ("step", "require")
        is_title = site.is_root and (first == 2 or before == ")") and is_type(site, first) and words[0] != "choice"
        is_reason = before == "else" and words[0] == "require"
        if site.type(first) == "STRING" or not (is_label or follows or is_title or is_reason):
            continue
        ends = [n for n in range(first + 1, len(words)) if words[n] in _AFTER_LABEL or site.type(n) == "PAGE"]
        for end in [len(words)] if is_reason else [*ends[:6], *([len(words)] if not is_label else [])]:
            span = site.span(first, end - 1)
            what = "reason" if is_reason else "title" if is_title or before in ("section", "example") else "label"
            quoted = f'"{span.text}"'
            yield Slip("missing-quote", span, f"A {what} goes in quotes.", f"Write `{quoted}`.", Edit(span, quoted))
    if site.index <= 1 and site.kind in ("modifier", "condition") and site.parent and not site.line.has(":"):
        message, hint = "Each line here starts with a label in quotes.", f'Write `"Label": {site.line.span.text[:50]}`.'
        yield Slip("missing-quote", site.span(0), message, hint, Edit(site.gap(0), '"Label": '), "guess")
