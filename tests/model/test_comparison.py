"""The comparison of two checked rule sets, which here never share a file."""

import cProfile
import pstats
import random
from itertools import product

import pytest

from printed import EXAMPLES, rules_from
from rulewright import model
from rulewright.documents import build
from rulewright.model.changes import compare
from rulewright.model.changes.meaning import meaning
from rulewright.reports import diff


def altered(old, new):
    return [change.subject.name for change in compare(old, new).changes if change.alters]


def test_two_readings_of_one_text_are_the_same(tmp_path):
    text = (EXAMPLES / "skirmish.rules").read_text()
    old, new = rules_from(tmp_path, text), rules_from(tmp_path, f"# A line more.\n{text}")
    assert not any(pair.fields or pair.alters for change in compare(old, new).changes for pair in change.pairs)


def test_a_field_that_nobody_has_listed_is_compared(tmp_path):
    class Weighted(model.Stop):
        weight: int = 0

    rule = rules_from(tmp_path, "rule r = 1").items["r"]
    assert meaning(Weighted(rule.span, weight=1), rule) != meaning(Weighted(rule.span, weight=2), rule)


def test_the_order_of_members_and_texts_changes_no_table(tmp_path):
    game = "choice C: {}\ntable t(c: C, s: text):\n | c | s | p |\n{}\n | otherwise | | 3 |"
    rows = [" | a | Axe | 1 |", " | not a | Bow | 2 |"]
    old, new = (
        rules_from(tmp_path, game.format(*both))
        for both in [("a, b", "\n".join(rows)), ("b, a", "\n".join(rows[::-1]))]
    )
    assert altered(old, new) == ["c"]


def test_a_row_that_is_only_split_is_unchanged(tmp_path):
    heading = " | c | n up to | p |\n"
    rows = " | a, b | 6 | 2 |\n | otherwise | | 1 |"
    game = rules_from(tmp_path, f"choice C: a, b, c\ntable t(c: C, n: 1 to 6):\n{heading}{rows}")
    assert altered(game, rules_from(tmp_path, f"variant v of game\nchange t:\n{heading} | b | 4 | 2 |", "v")) == []
    assert altered(game, rules_from(tmp_path, f"variant v of game\nchange t:\n{heading} | b | 4 | 3 |", "v")) == ["t"]


def random_rows(rng):
    """Rows for `first match`, each with a range of n, a range of m and a result."""
    ends = [[sorted(rng.choices(range(1, 4), k=2)) for _ in "nm"] for _ in range(3)]
    return [(n, m, rng.randint(1, 2)) for n, m in ends]


def result(rows, *keys):
    fitting = (
        p for *ranges, p in rows if all(low <= key <= high for key, (low, high) in zip(keys, ranges, strict=True))
    )
    return next(fitting, 1)


@pytest.mark.parametrize("seed", range(8))
def test_tables_that_give_different_results_differ(tmp_path, seed):
    rng, compared = random.Random(seed), 0
    for _ in range(25):
        rows = random_rows(rng)
        others = rng.sample(rows, rng.randint(2, 3))
        others[: rng.randint(0, 1)] = random_rows(rng)[: rng.randint(0, 1)]
        heading = "table t(n: 1 to 3, m: 1 to 3), first match:\n | n | m | p |\n"
        texts = ("".join(f" | {a}-{b} | {c}-{d} | {p} |\n" for (a, b), (c, d), p in each) for each in (rows, others))
        if any(result(rows, *keys) != result(others, *keys) for keys in product(range(1, 4), repeat=2)):
            old, new = (rules_from(tmp_path, f"{heading}{text} | otherwise | | 1 |") for text in texts)
            assert altered(old, new) == altered(new, old) == ["t"]
            [change] = diff.compare(old, new).changes
            assert all(listed.detail.before != listed.detail.after for listed in change.details)
            compared += 1
    assert compared


def calls(work):
    profile = cProfile.Profile()
    profile.runcall(work)
    return pstats.Stats(profile).total_calls


def long_table(size, shift):
    rows = "".join(f" | {2 * n + shift}-{2 * n + shift + 1} | {n} |\n" for n in range(size))
    return f"table t(n):\n | n | p |\n{rows} | otherwise | 0 |"


def long_rule(size, shift):
    return "rule r:\n result n = 0\n" + "".join(f" n = n + {(n + shift) % 3}\n" for n in range(size))


def long_modifier(size, shift):
    return "modifier m:\n" + "".join(f' "L{n}": 1\n' for n in range(size)[:: -1 if shift else 1])


@pytest.mark.parametrize("declaration", [long_table, long_rule, long_modifier])
def test_work_follows_the_size_of_a_declaration(tmp_path, declaration):
    def work(size):
        game = rules_from(tmp_path, declaration(size, 0))
        rules = rules_from(tmp_path, f"variant v of game\nreplace {declaration(size, 1)}", "v")
        rules.game()
        return calls(lambda: (diff.compare(game, rules), build.changes(rules)))

    assert work(300) < 14 * work(30)


def test_work_follows_the_length_of_a_chain_of_originals(tmp_path):
    def work(depth):
        game = rules_from(tmp_path, "fact a = 1\nrule x = a", "v0")
        for n in range(1, depth + 1):
            (tmp_path / f"v{n}.rules").write_text(f"variant v{n} of v{n - 1}\nreplace rule x = original + original")
        rules = rules_from(tmp_path, f"variant top of v{depth}", "top")
        return calls(lambda: (diff.compare(game, rules), build.changes(rules)))

    assert work(48) < 14 * work(5)
