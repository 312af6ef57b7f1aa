"""Small slips in the text of one declaration. Many do not compile or change nothing, and the tests sort those out."""

import re
from collections import defaultdict

from faithful.declarations import blocks, unquoted

_SWAPS = {
    "operator": "+ -;* /;* +;< <=;> >=;< >;and or;min max;highest lowest;sum count;is is_not;in not_in",
    "limit": "at_most at_least;at_most becomes;lowest_only highest_only;up_to from;or_more or_less",
    "rounding": "rounded_down rounded_up;rounded_down rounded",
    "unit": "yd ft;yards feet;inches feet;hex yd;lb oz;pounds ounces;seconds minutes",
    "yes or no": "yes no",
}
_REWRITES = {
    "number": [(r"(?<![\w.])\d+(?![\w%])", lambda found: str(int(found[0]) + 1))],
    "sign": [(r"(?<=[ (|{])-(?=[\w(])", ""), (r"(?<=[:=] )(?=[a-z(]\w)", "-")],
    "dice": [
        (r"(?<=d)\d\b", lambda found: str(int(found[0]) + 2)),
        (r"\b\d(?=d\d|dF|d\b)", lambda found: str(int(found[0]) + 1)),
        (r"(?<=\d)k[hl]\d", ""),
        (r"(?<=\d)kh", "kl"),
        (r"(?<=\d)dl", "dh"),
        (r"(?<=\d)ro", "rr"),
        (r"(?<=\d)r[or][<>=]*\d", ""),
        (r"(?<=\dd\d)\b(?!!)", "!"),
    ],
    "condition": [
        (r" when [^\n:]*(?=:?$)", ""),
        (r"\b(when|if|while|require) ", r"\1 not "),
        (r"\bnot ", ""),
        (r" (and|or) [\w.]+(?= *[:)\n])", ""),
        (r"\belse if\b", "if"),
    ],
    "parentheses": [(r"(?<![\w.])[\w.]+ ([-+*/]|or|and) [\w.]+(?![\w.(])", r"(\g<0>)")],
    "option": [
        (r", (lowest only|highest only|first match)", ""),
        (r" rounded( down| up)?", ""),
        (r"(?<=stop) repeating", ""),
    ],
}


def mutant(declaration, peers, random):
    """The kind of a random slip, and the text with it. Each kind that fits is as likely as the others."""
    text, found = declaration.text, defaultdict(list)
    for kind, start, end, new in [*_in_words(text, peers), *_in_parentheses(text), *_in_lines(text)]:
        line = text[text.rfind("\n", 0, start) + 1 : start]
        is_default = re.match(r"(?: +result|fact) .*= |\w+ \w+\([^()]*= ", line)
        if new != text[start:end]:
            found["default" if is_default else kind].append((start, end, new))
    if not found:
        return "none", text
    kind = random.choice(sorted(found))
    start, end, new = random.choice(found[kind])
    return kind, text[:start] + new + text[end:]


def peers_in(declarations):
    """For each name, others that could stand for it: facts or fields that look alike, or members of one choice."""
    groups = defaultdict(list)
    for each in declarations:
        text = re.sub(r' "+', "", unquoted(each.text))
        if each.kind in ("fact", "record"):
            for name, type in re.findall(r"(?m)^(?:fact| ) (\w+)(: [^=\n]*| = \d| = [yn]|$)", text):
                groups[each.name if each.kind == "record" else "", re.sub(r"= [yn]|: yes/no", "?", type).strip()] += [
                    name
                ]
        elif each.kind == "choice":
            rows = re.findall(r"(?m)^ +\| ([\w -]+?) *[|\"]", text)[1:]
            groups[each.name] = [re.sub(r"\W+", "_", row.lower()) for row in rows] or re.findall(r"[:,]\s+(\w+)", text)
    return {name: group for group in groups.values() for name in group}


def _in_words(text, peers):
    bare = unquoted(text)
    for kind, pairs in _SWAPS.items():
        for pair in map(str.split, pairs.split(";")):
            for old, new in (pair, pair[::-1]):
                for found in re.finditer(rf"(?<=[ (]){re.escape(old.replace('_', ' '))}(?=[ ():,}}\n])", bare):
                    yield kind, *found.span(), new.replace("_", " ")
    for kind, rewrites in _REWRITES.items():
        for pattern, new in rewrites:
            for found in re.finditer(pattern, bare, re.MULTILINE):
                yield kind, *found.span(), new(found) if callable(new) else found.expand(new)
    own = re.findall(r"(?m)^ +(?:result )?(\w+)[^|\n]*? = ", bare) + re.findall(r"[(,] ?(\w+)", bare.partition("\n")[0])
    for found in re.finditer(r"(?<=[ (.{-])[a-z]\w*", bare):
        for other in (peers.get(found[0]) or (own if found[0] in own else []))[:6]:
            yield "name", *found.span(), other


def _in_parentheses(text):
    bare, opened = unquoted(text), []
    for found in re.finditer(r"[(),]", bare):
        if found[0] == "(":
            opened.append([found.start()])
        elif opened:
            opened[-1].append(found.start())
            if found[0] == ")":
                marks = opened.pop()
                is_call = bare[marks[0] - 1].isalnum()
                if len(marks) == 2 and not is_call:
                    yield "parentheses", marks[0], marks[1] + 1, text[marks[0] + 1 : marks[1]]
                for a, b, c in zip(marks, marks[1:], marks[2:], strict=False):
                    first, second = text[a + 1 : b], text[b + 1 : c]
                    yield "arguments", a + 1, c, f"{second.strip()}, {first.strip()}"
                    yield "arguments", b, c, ""
    for found in re.finditer(r"(?<![\w.])([\w.]+)( [-/<>] |, | \\ )([\w.]+)(?![\w.(])", bare):
        yield "operands", *found.span(), found[3] + found[2] + found[1]


def _in_lines(text):
    lines = text.splitlines(keepends=True)
    places = [sum(map(len, lines[:number])) for number in range(len(lines) + 1)]
    found = {start: (depth, end) for depth, start, end in blocks(lines)}
    for start, (depth, end) in found.items():
        block, (next_depth, next_end) = "".join(lines[start:end]), found.get(end, (0, end))
        yield "dropped line", places[start], places[end], ""
        if depth > 2 and next_depth < depth:
            yield "nesting", places[start], places[end], re.sub(r"(?m)^  ", "", block)
        if next_depth == depth:
            following = "".join(lines[end:next_end])
            yield "order", places[start], places[next_end], following + block
            if end > start + 1:
                yield "nesting", places[end], places[next_end], re.sub(r"(?m)^ ", "   ", following)
