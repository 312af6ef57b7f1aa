"""The compiler itself: how fast it starts, and how it grows with the text. Each figure is of a whole process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import Ratio

RULEWRIGHT = [sys.executable, "-c", "from rulewright.cli import main; main()"]

PART = """
section "Part N"
choice KindN: light, medium, heavy
fact kind_N: KindN = light
fact bonus_N: 0 to 10 = 0

table loot_N:
  | 2d6  | find            | worth |
  | 2-5  | A rusty nail    | 1     |
  | 6-9  | A length of rope | 5    |
  | 10+  | A silver cup    | 40    |

modifier skill_N:
  "Base": 10
  "Bonus": bonus_N
  "Heavy load": -2 when kind_N is heavy

rule search_N:
  result worth = 0
  step "Look":
    if roll 3d6 > skill_N: stop
  step "Find":
    worth = roll loot_N.worth
"""


def usage(commands, rounds, bytecode):
    """For each command, the least CPU time and the least peak memory over some rounds, taken in turns.

    The first round leaves bytecode in a folder for the others, as an install does, however this Python is set up.
    """
    environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    best = [(float("inf"), float("inf"))] * len(commands)
    for _ in range(rounds):
        for place, command in enumerate(commands):
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
            _, status, used = os.wait4(process.pid, 0)
            process.returncode = status
            assert status == 0, command
            best[place] = min(best[place][0], used.ru_utime + used.ru_stime), min(best[place][1], used.ru_maxrss)
    return best


def ratios():
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as bytecode:
        commands = [[*RULEWRIGHT, "check", "gurps3e"], [sys.executable, "-c", "import lark"]]
        (ours, _), (lark, _) = usage(commands, 9, bytecode)
        yield Ratio("`rulewright check gurps3e`", "importing Lark", ours, lark, 10)
        files = [Path(folder, "large.rules"), Path(folder, "small.rules")]
        for file, parts in zip(files, (1000, 100), strict=True):
            file.write_text("".join(PART.replace("N", str(number)) for number in range(parts)))
        for verb, options in (("check", []), ("build", ["-o", folder])):
            large, small = usage([[*RULEWRIGHT, verb, file, *options] for file in files], 2, bytecode)
            yield Ratio(f"`{verb}` of ten times the text, time", "the smaller run", large[0], small[0], 12)
            yield Ratio(f"`{verb}` of ten times the text, memory", "the smaller run", large[1], small[1], 12)
