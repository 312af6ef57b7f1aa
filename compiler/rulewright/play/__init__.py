"""Plays a checked rule set from what a person typed: names, KEY=VALUE, facts files, thrown dice and sweeps.

All of it runs the generated package. A mistake in the input raises a RuleError; an InputError also has a `hint`.
"""

from rulewright.play.asking import Player, play, read_rolls
from rulewright.play.enquiries import Answer, Enquiry, Point, Report
from rulewright.play.facts_files import read_facts
from rulewright.play.game import Game
from rulewright.play.needs import Need, allowed, needs_of
from rulewright.play.settings import InputError, Setting, read_settings
from rulewright.play.targets import Target, find_target

__all__ = [
    "Answer",
    "Enquiry",
    "Game",
    "InputError",
    "Need",
    "Player",
    "Point",
    "Report",
    "Setting",
    "Target",
    "allowed",
    "find_target",
    "needs_of",
    "play",
    "read_facts",
    "read_rolls",
    "read_settings",
]
