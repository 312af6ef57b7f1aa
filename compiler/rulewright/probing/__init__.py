"""Hunts for the run-time errors that the checker cannot rule out, by running the rules in many situations.

`sites` makes a package that reports to a `watch`, and `bench` runs one try in it. `search` chooses the tries, from
`values` and `throws`. `findings` turns failures into holes, with `shrinking` and `commands`.
"""

from rulewright.probing.probing import probe
from rulewright.probing.report import Hole, Probe, Spot

__all__ = ["Hole", "Probe", "Spot", "probe"]
