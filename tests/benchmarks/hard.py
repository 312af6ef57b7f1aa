"""Questions that are too large for plain enumeration, asked as the command asks them for a person."""

import gc
import time

from measuring import freshly_loaded

from rulewright.play.patience import Patience

QUESTIONS = {
    "Who wins a duel at 100 hit points each": ("duel", "won"),
    "How many rounds three fighters against four last": ("melee", "rounds"),
    "Who wins a fight with rolled initiative": ("initiative", "won"),
    "60 dice that reroll ones, then wound, then save": ("unsaved", "wounds"),
    "Two 20-missile volleys spread over hit locations": ("volleys", None),
    "The duel at 200 hit points each": ("duel", "won", 200),
    "The duel at 1,000 hit points each": ("duel", "won", 1000),
    "The highest of three `d10!`": ("best_of_three", None),
}


def rows():
    gc.set_threshold(500_000, 2, 2)  # As the command does.
    yield "| Question | Answered | Time |\n|---|---|--:|"
    for question, (name, of, *arguments) in QUESTIONS.items():
        ask = getattr(freshly_loaded("hard.rules").odds, name)
        start = time.process_time()
        estimate = ask(*arguments, of=of, approximate=Patience()).estimate
        yield f"| {question} | {estimate.method if estimate else 'exactly'} | {time.process_time() - start:.2g} s |"
