from fractions import Fraction

from diagnostics.fixtures import compiled
from rulewright.python import load_package


def test_a_total_that_starts_at_zero_takes_the_unit_of_what_is_added():
    text = """
rule march:
  result distance: feet = 0
  moved = 0
  repeat 3 times: moved = moved + 1 yd - 1 ft
  distance = moved
"""
    assert load_package(compiled(text).require()).march().distance.amount == 6


def test_a_group_counts_in_the_unit_of_its_modifier():
    text = """
modifier reach:
  "Arm": 1 yd
  "Weapon", highest only:
    "Knife": 6 inches
    "Sword": 2 ft
"""
    reach = load_package(compiled(text).require()).reach()
    assert (reach.amount, reach.unit) == (Fraction(5, 3), "yd")
