"""On random procedures, a reader who follows a chart's arrows meets what a naive interpreter meets."""

import random
import re
from itertools import count

import pytest

from charted import Graph, assert_tidy, pressed
from printed import rules_from
from rulewright.documents.build.flowcharts import chart_of, on_one_page, on_screen
from rulewright.documents.build.flowcharts.arranging import Arrangement
from rulewright.documents.build.flowcharts.mermaid import mermaid


def random_body(rng, numbers, depth=0, in_loop=False):
    """Statements as (kind, number, parts). Each test and step has a number of its own, by which its box is known."""
    body = []
    for _ in range(rng.randint(1, 3) + (not depth)):
        kind = rng.choice(["step", "step", "require", "if", "if", "case", "while"][: 3 if depth > 2 else 7])
        if kind in ("if", "case"):
            tests = [next(numbers) for _ in range(rng.randint(1, 4))] + [None] * rng.randint(0, 1)
            stops = [(rng.choice(["stop", "stop repeating"][: 1 + in_loop]), 0, ())]
            bodies = [[] if rng.random() < 0.3 else random_body(rng, numbers, depth + 2, in_loop) for _ in tests]
            ended = [each + stops * (not each or rng.random() < 0.2) for each in bodies]
            ended[0] = ended[0] if tests[-1] else [("step", next(numbers), ())]
            body.append((kind, 0, list(zip(tests, ended, strict=True))))
        else:
            body.append((kind, next(numbers), random_body(rng, numbers, depth + 1, True) if kind == "while" else ()))
    return body


def written(body, indent="  "):
    """The tests of a `case` share a subject, and those of an `if` do not."""
    for kind, number, parts in body:
        if kind in ("if", "case"):
            for index, (test, inner) in enumerate(parts):
                subject = "x" if kind == "case" else f"x + {'z + ' * index}z"
                yield f"{indent}{'else ' * bool(index)}{f'if {subject} = {test}' if test else ''}".rstrip() + ":"
                yield from written(inner, indent + "  ")
        elif kind == "step":
            yield f'{indent}step "Step {number}":\n{indent}  > {"Some words. " * (number % 5 + 1)}\n{indent}  y = y + 1'
        else:
            lines = {"while": f"while x = {number}:", "require": f'require x = {number} else "Never"'}
            yield indent + lines.get(kind, kind)
            yield from written(parts, indent + "  ")


def played(body, holds, seen):
    """Runs the statements naively, noting each number that is met. Gives what cut them short, if anything did."""
    for kind, number, parts in body:
        if kind == "step":
            seen.append(number)
        elif kind.startswith("stop") or (kind == "require" and not holds(number)):
            return kind
        elif kind in ("if", "case"):
            chosen = next((inner for test, inner in parts if not test or holds(test)), ())
            if cut := played(chosen, holds, seen):
                return cut
        while kind == "while" and holds(number):
            if (cut := played(parts, holds, seen)) == "stop repeating":
                break
            if cut:
                return cut
    return None


def followed(graph, holds, seen):
    at = "n0"
    while at:
        text, ways = graph.texts[at], graph.ways[at]
        number = int(found[0]) if (found := re.search(r"\d+", text.partition("Step")[2] or text)) else 0
        if at in graph.firsts:
            at = graph.firsts[at] if holds(number) else ways[""]
        elif set(ways) == {"yes", "no"}:
            at = ways["yes" if holds(number) else "no"]
        elif at in graph.questions:
            *tested, last = ways
            at = ways[next((label for label in tested if holds(int(re.search(r"\d+", label)[0]))), last)]
        else:
            seen += [number] if "Step" in text else []
            at = graph.homes[at] if text == "Next time round" else ways.get("")


def answers(seed, seen):
    rng = random.Random(seed)
    return lambda number: seen.append(number) or rng.random() < 0.55


@pytest.mark.parametrize("seed", range(25))
def test_the_arrows_lead_where_the_rule_goes(tmp_path, seed):
    body = random_body(random.Random(seed), count(1))
    rules = rules_from(tmp_path, "\n".join(["rule play(x, z):", "  result y = 0", *written(body), ""]))
    writer, entry = pressed(rules, "play")
    for is_flat in (False, True):
        graph = Graph(mermaid(Arrangement(chart_of(writer, entry), (), is_flat=is_flat).body))
        for game in range(40):
            expected, seen = [], []
            played(body, answers(game, expected), expected)
            followed(graph, answers(game, seen), seen)
            assert seen == expected
    assert_tidy(on_screen(writer, entry))
    assert_tidy(on_one_page(writer, entry).svg)
