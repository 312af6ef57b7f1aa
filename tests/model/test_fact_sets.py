from itertools import combinations, product

from rulewright.model.fact_sets import FactSet

SUBSETS = [set(names) for size in range(4) for names in combinations("abc", size)]


def test_fact_sets_agree_with_ordinary_sets():
    for left, right in product(SUBSETS, repeat=2):
        empty = FactSet.empty()
        facts = empty.with_names(sorted(left))
        assert (set(facts), len(facts)) == (left, len(left))
        assert {name for name in "abcd" if name in facts} == left
        assert (set(facts - right), facts & right, facts | right) == (left - right, left & right, left | right)
        assert set(facts.joined(empty.with_names(sorted(right)))) == left | right
        assert not empty
