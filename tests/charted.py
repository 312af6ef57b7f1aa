"""Reads flowcharts back: the arrows from their Mermaid form, and the geometry from their SVG."""

import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

from rulewright import model
from rulewright.documents import build


def pressed(rules, name):
    press = build.Press(rules, [rules.items[name]], on_sheet=True)
    return press.writer, press.entry(rules.items[name])


def document(rules, name):
    return build.single(rules, model.SheetPart("flowchart", rules.items[name]))


def picture_of(rules, name="play"):
    return document(rules, name).sections[0].entries[0].blocks[0]


def said(svg):
    texts = ElementTree.fromstring(svg).findall("{*}text")
    return " ".join("".join(text.itertext()) for text in texts).replace("\xa0", " ")


class Graph:
    """`texts` has what each node says, `ways` its arrows by label, `firsts` what opens each frame, `homes` the rest."""

    def __init__(self, mermaid):
        self.texts, self.ways, self.firsts, self.homes, self.questions, frames = {}, {}, {}, {}, [], []
        for line in map(str.strip, mermaid.splitlines()):
            if found := re.fullmatch(r'(n\d+) -->(?:\|"(.*)"\|)? (n\d+)', line):
                label = re.sub(r"^\(\d+\) ", "", plain(found[2] or ""))
                assert label not in self.ways[found[1]]
                self.ways[found[1]][label] = found[3]
            elif found := re.fullmatch(r'(subgraph )?(n\d+) ?([(\[{]+)"(.*)"[)\]}]+', line):
                name = found[2]
                self.texts[name], self.ways[name], self.homes[name] = (
                    plain(found[4]),
                    {},
                    frames[-1] if frames else None,
                )
                self.firsts.setdefault(self.homes[name], name)
                self.questions += [name] if found[3] == "{" else []
                frames += [name] if found[1] else []
            elif line == "end":
                frames.pop()

    def forks(self):
        """For each question, what each answer leads to."""
        return [{label: self.texts[to] for label, to in self.ways[name].items()} for name in self.questions]


def plain(text):
    text = re.sub("</?b>", "", text.replace("<br>", " ")).replace("\xa0", " ")
    return re.sub(r"#(\d+);", lambda found: chr(int(found[1])), text)


def assert_tidy(svg):
    """Nothing overlaps or leaves the picture, no arrows cross, and each text is inside a shape or clear of them all."""
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.get("viewBox").split())
    diamonds = [_points(each) for each in root.findall("{*}polygon[@stroke]")]
    boxes = [_bounds(corners) for corners in diamonds]
    for each in root.findall("{*}rect[@stroke-dasharray]"):
        x, y, across, down = (float(each.get(key)) for key in ("x", "y", "width", "height"))
        boxes.append((x, y, x + across, y + down))
    lines = [_bounds(pair) for each in root.findall("{*}polyline") for pair in pairwise(_points(each))]
    texts = {}
    for text in root.findall("{*}text"):
        x, y, length = (float(text.get(key)) for key in ("x", "y", "textLength"))
        texts[x, y - 7, x + length, y + 2] = "".join(text.itertext())
    assert not any(_overlap(*pair) for pair in combinations(boxes, 2))
    assert not any(_overlap(*pair) for pair in combinations(lines, 2))
    assert not any(_overlap(*pair) for pair in combinations(texts, 2))
    assert not any(_overlap(line, other) for line in lines for other in (*boxes, *texts))
    assert all(_inside(each, (0, 0, width, height)) for each in (*boxes, *lines, *texts))
    for place, text in texts.items():
        assert all(_inside(place, box) for box in boxes[len(diamonds) :] if _overlap(place, box)), text
        for corners in diamonds:
            within = {_is_within((x, y), corners) for x in place[::2] for y in place[1::2]}
            assert len(within) == 1, text


def _points(element):
    return [tuple(map(float, pair.split(","))) for pair in element.get("points").split()]


def _bounds(corners):
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _overlap(a, b):
    return a[0] < b[2] - 0.6 and b[0] < a[2] - 0.6 and a[1] < b[3] - 0.6 and b[1] < a[3] - 0.6


def _inside(a, b):
    return b[0] <= a[0] and b[1] <= a[1] and a[2] <= b[2] and a[3] <= b[3]


def _is_within(point, corners):
    """Of a convex shape whose corners run clockwise."""
    x, y = point
    return all((x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in pairwise([*corners, corners[0]]))
