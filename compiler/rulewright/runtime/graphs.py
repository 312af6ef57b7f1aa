"""Orders a directed graph by its cycles."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import filterfalse
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def components(starts: Iterable[_Node], successors: Callable[[_Node], Iterable[_Node]]) -> list[list[_Node]]:
    """The strongly connected components that `starts` can reach, each after all that it leads to.

    This is Tarjan's algorithm with an explicit stack, so a long chain cannot overflow Python's.
    """
    done: set[_Node] = set()
    low: dict[_Node, int] = {}
    open_nodes: list[_Node] = []
    found: list[list[_Node]] = []
    for start in starts:
        if start in low:
            continue
        low[start] = 0
        open_nodes.append(start)
        path = [(start, 0, filterfalse(done.__contains__, successors(start)))]
        while path:
            node, position, rest = path[-1]
            for successor in rest:
                if successor not in low:
                    low[successor] = len(open_nodes)
                    path.append((successor, len(open_nodes), filterfalse(done.__contains__, successors(successor))))
                    open_nodes.append(successor)
                    break
                low[node] = min(low[node], low[successor])
            else:
                path.pop()
                if low[node] == position:
                    found.append(open_nodes[position:])
                    del open_nodes[position:]
                    done.update(found[-1])
                elif low[node] < low[path[-1][0]]:
                    low[path[-1][0]] = low[node]
    return found
