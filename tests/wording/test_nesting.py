"""Every form of expression inside every other: two that print alike must give the same values."""

from collections import defaultdict
from itertools import product

from printed import rules_from
from rulewright.documents.build.entries import Writer
from rulewright.python import load_package
from rulewright.runtime.errors import RuleError

GAME = """
record Pair:
  n: whole = 1
fact a = 1
fact p = no
fact xs: list of whole = (1, 2)
fact pair: Pair = Pair()
fact dice = 1d4
rule g(u, v = 2) = u * 3 - v + a
rule h(u) = u * 2 + a
condition q(u) = u > a
"""

# A capital is a hole: for a number, a test, a list or dice. The operands are alike, so that only grouping differs.
LEAVES = {"N": ["a", "2"], "T": ["p"], "L": ["xs"], "D": ["dice", "1d6+1"]}
FORMS = {
    "N": """N + a; a + N; N - a; a - N; N * a; a * N; -N; N ^ 2; 2 ^ abs(N); N / a rounded down; a / N rounded up;
        N but at most a; a but at most N; N but at least 2; max(N, a); min(a, N); min(N, 2); abs(N); whole_root(N);
        if T then a else 2; if p then N else 2; if p then a else N; sum(L); count(L); highest(L); count(L > a);
        count(xs > N); default(nth(L, a), a); default(nth(xs, N), a); default(nth(xs, a), N); g(N); g(a, N); g(N, a);
        h(N); h(a, a: N); pair(n: N).n; D.maximum""",
    "T": """T and p; p and T; T or p; p or T; T and a > 2; a > 2 and T; T or a > 2; a > 2 or T; not T; T = p; p != T;
        N < a; a < N; N >= 2; N = a; a != N; a in L; a not in L; N in xs; a in N or more; 2 in a to N; q(N);
        if p then T else p; if T then p else no""",
    "L": "(N, a); (a, N); (N,); append(L, a); append(xs, N); highest(L, a); lowest(xs, N); replace_nth(xs, a, N)",
    "D": "D + a; dice + N; D * a; dice * N; -D; dice - D; Nd6; (a)dN",
}


def expressions(kind, depth):
    yield from LEAVES[kind]
    for form in map(str.strip, FORMS[kind].split(";")) if depth else ():
        (hole,) = set(form) & set(LEAVES)
        yield from (form.replace(hole, f"({inner})") for inner in expressions(hole, depth - 1))


def with_rules(folder, sources):
    return rules_from(folder, GAME + "".join(f"rule e{n} = {source}\n" for n, source in enumerate(sources)))


def values(function):
    for a, p, xs in product([-2, 0, 1, 3], [False, True], [(1, 2), (4, 1, 9)]):
        try:
            yield str(function(a=a, p=p, xs=xs))
        except RuleError:
            yield "fails"


def test_expressions_that_print_alike_give_the_same_values(tmp_path):
    sources = [source for kind in FORMS for source in expressions(kind, 2)]
    rules = with_rules(tmp_path, sources)
    by_print = defaultdict(list)
    for n, source in enumerate(sources):
        entry = Writer(rules, {}).entry(rules.items[f"e{n}"])
        by_print[" ".join(map(str, [entry.summary, *(block.text for block in entry.blocks)]))].append(source)
    alike = {said: group for said, group in by_print.items() if len(group) > 1}
    suspects = [source for group in alike.values() for source in group]
    package = load_package(with_rules(tmp_path, suspects))
    results = {source: tuple(values(getattr(package, f"e{n}"))) for n, source in enumerate(suspects)}
    assert len(by_print) > 2000
    assert {said: group for said, group in alike.items() if len({results[source] for source in group}) > 1} == {}
