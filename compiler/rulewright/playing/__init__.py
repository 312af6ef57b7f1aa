"""Plays a checked rule set from what a person typed: names, KEY=VALUE, facts files, thrown dice and sweeps.

All of it runs the generated package. A mistake in the input raises a RuleError; an InputError also has a `hint`.
"""

from rulewright.playing.asking import Player, play, read_rolls
from rulewright.playing.enquiries import Answer, Enquiry, Point, Report
from rulewright.playing.facts_files import read_facts
from rulewright.playing.game import Game
from rulewright.playing.needs import Need, allowed, needs_of
from rulewright.playing.settings import InputError, Setting, read_settings
from rulewright.playing.targets import Target, find_target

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
