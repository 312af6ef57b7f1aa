"""Recognises quotes, parentheses and square brackets that have lost their partners."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rulewright.base.diagnostics import Edit
from rulewright.base.source import Span
from rulewright.syntax.recovery.sites import Site, Slip
from rulewright.syntax.tokens import opens

_DOUBLE = '"“”„'
_SINGLE_QUOTED = re.compile(r"(?<!\w)['‘’`«](.+?)['‘’`»](?!\w)")
# A quote that was left out most likely closes before one of these, in this order of likelihood.
_CLOSINGS = [r" +\[[^\[\]]*\]", r" (?:after|before) [\"“]", r" when .*:$|, (?:lowest|highest) only|, version| of \w+$"]
_CLOSINGS += [r"(?<=\S), (?=a4|letter|landscape|first match|with chances)", r":(?= |$)", r" =", "$", r"[,)]", r" "]
_OPENINGS = re.compile(r"(?<![^ (])(?!(?:add|replace|remove|step|require) )[^ (]")
_MOST_TRIED = 12


def quotes(site: Site) -> Iterator[Slip]:
    source, start, _ = site.line.span
    text = site.line.span.text
    strays = [token for token in site.tokens if token.type == "STRAY"]
    if strays and strays[0] in "'‘’`«" and (found := _SINGLE_QUOTED.match(text, strays[0].span.start - start)):
        span, ours = Span(source, start + found.start(), start + found.end()), f'"{found[1]}"'
        message = "Words go in double quotes here."
        yield Slip("missing-quote", span, message, f"Write `{ours}`.", Edit(span, ours), "sure")
    lone = next((token for token in strays if token in _DOUBLE), None)
    if lone is None:
        return
    marks = [found.start() for found in re.finditer(f"(?<!\\\\)[{_DOUBLE}]", text)][:_MOST_TRIED]
    for mark, following in zip(marks, [*marks[1:], len(text)], strict=False):
        here = Span(source, start + mark, start + mark + 1)
        if mark == 0 or (text[mark - 1] in " (\t" and text[mark + 1 : mark + 2].strip()):
            places = (f.start() for pattern in _CLOSINGS for f in re.compile(pattern).finditer(text, mark + 2))
            for place in list(dict.fromkeys(place for place in places if place <= following))[:_MOST_TRIED]:
                hint = f'Add `"` after `{text[mark + 1 : place][-40:]}`.'
                edit = Edit(Span(source, start + place, start + place), '"')
                yield Slip("missing-quote", here, "This quote is never closed.", hint, edit)
        else:
            for found in list(_OPENINGS.finditer(text[:mark]))[:_MOST_TRIED]:
                hint = f'Add `"` before `{text[found.start() : mark][:40]}`.'
                edit = Edit(Span(source, start + found.start(), start + found.start()), '"')
                yield Slip("missing-quote", here, "This quote closes words that no quote opens.", hint, edit)
    hint = 'Quotes come in pairs, on one line. Write a quote inside quotes as \\".'
    yield Slip("missing-quote", lone.span, "This quote has no partner.", hint)


def brackets(site: Site) -> Iterator[Slip]:
    for place, token in enumerate(site.tokens):
        if token.word == "[":
            ends = [index for index in range(place + 2, len(site.tokens)) if site.word(index) in (":", "=")]
            message = "This page reference is never closed."
            for end in [*ends[:2], len(site.tokens), min(place + 2, len(site.tokens))]:
                hint = f"Add `]` after `{site.tokens[end - 1][:40]}`."
                yield Slip("unmatched-bracket", token.span, message, hint, Edit(site.gap(end), "]"))
            yield Slip("unmatched-bracket", token.span, message, "Close it with `]`, as in `[p12]`.")
        elif token.word == "]":
            hint = "Write a page reference as `[p12]`."
            yield Slip("unmatched-bracket", token.span, "This `]` has no `[` before it.", hint)
    opened = []
    for token in site.tokens:
        if opens(token):
            opened.append(token)
        elif token.word == ")" and not (opened and opened.pop()):
            hint = "Remove it, or add the `(` that it closes."
            yield Slip("unmatched-bracket", token.span, "This `)` has no `(` before it.", hint)
    if opened:
        place, span, message = min(site.index, len(site.tokens)), opened[-1].span, "This `(` is never closed."
        for end in range(place, max(0, place - 3), -1):
            hint = f"Add `)` where it should end, perhaps after `{site.tokens[end - 1][:40]}`."
            yield Slip("unmatched-bracket", span, message, hint, Edit(site.gap(end), ")"), "guess")
        yield Slip("unmatched-bracket", span, message, "Add `)` where it should end.")
