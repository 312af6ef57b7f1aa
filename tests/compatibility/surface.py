"""What Rulewright offers, seen from outside, in the form of the lists in `offered/`.

A list has entries such as `function shoot: target range=`: a subject, a colon, and its parts, quoted as for a shell.
An indented line goes on with the entry above. Lists only grow: add what a release adds, and never take a part out.
"""

import inspect
import json
import re
import shlex
from contextlib import chdir
from enum import Enum
from pathlib import Path

from commands import rulewright_command

HERE = Path(__file__).parent
STORED = HERE / "stored"

_JSON_COMMANDS = {
    "check": "check mistaken.rules",
    "run": "run harsh.rules volley --facts archer.toml --rolls 9,1,4,9,1,4",
    "odds": "odds raid.rules penalty distance=10",
    "odds refused": "odds raid.rules to_hit skill=9 distance=100..101",
    "odds estimated": "odds raid.rules volley.injury skill=12 --budget 5 --simulate 20",
    "diff": "diff harsh.rules",
    "diff of odds": "diff harsh.rules to_hit skill=12",
}


def offered(name):
    text = re.sub(r"\n +", " ", (HERE / "offered" / f"{name}.txt").read_text(encoding="utf-8"))
    entries = (line.partition(":") for line in text.splitlines() if line)
    return {subject.strip(): shlex.split(parts) for subject, _, parts in entries}


def lost(old, new):
    """What `new` no longer offers. New parts are welcome, but for parameters that old calls would not fill."""
    gone = [f"all of {subject}" for subject in old if subject not in new]
    for subject in (subject for subject in old if subject in new):
        before, after, kind = old[subject], new[subject], subject.split()[0]
        if kind in ("function", "arguments"):
            kept = len(after) >= len(before) and all(b in (a, a + "=") for a, b in zip(before, after, strict=False))
            kept = kept and all(each.endswith("=") for each in after[len(before) :])
        elif kind == "choice":  # Members compare by their order.
            kept = [each for each in after if each in before] == before
        else:
            gone += [f"{each} of {subject}" for each in before if each not in after]
            continue
        gone += [] if kept else [f"{subject} was {before}, and is {after}"]
    return gone


def names_of(package):
    """The public names of a module: each function's parameters by position, and each class's members or fields."""
    found = {"names": []}
    for name in getattr(package, "__all__", None) or [name for name in dir(package) if name[0] != "_"]:
        value = getattr(package, name)
        if inspect.isfunction(value):
            found[f"function {name}"] = parameters_of(value)
        elif name == "Facts":
            found["facts"] = list(value.__annotations__)
        elif hasattr(value, "_fields"):
            found[f"fields {name}"] = list(value._fields)
        elif inspect.isclass(value) and issubclass(value, Enum):
            found[f"choice {name}"] = [member.value for member in value]
        elif inspect.isclass(value) and issubclass(value, Exception):
            found[f"error {name}"] = [each.__name__ for each in value.__mro__[1:-2]]
        else:
            found["names"].append(name)
    return found


def parameters_of(function):
    """One that may be left out ends in `=`."""
    parameters = inspect.signature(function).parameters.values()
    by_position = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return [each.name if each.default is each.empty else f"{each.name}=" for each in by_position]


def command_line():
    """From the help. A flag that takes a value ends in `=`, as does an argument that may be left out."""
    found = {"commands": re.findall(r"(?m)^  ([a-z]+)  ", rulewright_command("--help").partition("Commands:")[2])}
    for command in ["", *found["commands"]]:
        head, _, options = rulewright_command(*command.split(), "--help").partition("\nOptions:")
        flags = []
        for spelt in re.findall(r"(?m)^  (-\S+(?: \S+)*)", options):
            takes_value = not spelt.split()[-1].startswith("-")
            flags += [flag + "=" if takes_value else flag for flag in re.findall(r"(?<!\S)--?[a-z-]+", spelt)]
        found[f"flags {command}".strip()] = flags
        if arguments := re.findall(r"(?m)^  (\[?)[A-Z]\S*?(\.\.\.)?\]?  ", head.partition("Arguments:")[2]):
            found[f"arguments {command}"] = [
                ("many" if many else "one") + ("=" if optional else "") for optional, many in arguments
            ]
    return found


def json_keys():
    """For each command, the path and the type of every value that it prints for the stored files."""
    found = {}
    for name, command in _JSON_COMMANDS.items():
        with chdir(STORED):
            lines = rulewright_command(*command.split(), "--json", status=int(name == "check")).splitlines()
        found[f"json {name}"] = sorted({path for line in lines for path in _paths(json.loads(line), "")})
    return found


def _paths(value, path):
    # The entries of a trace are alike at any depth. The shape of a VALUE is the rules', not the command's.
    path = path.replace("trace[].entries[]", "trace[]")
    if path.endswith((".value", ".facts")):
        yield path[1:]
    elif isinstance(value, dict):
        yield from (each for key, part in value.items() for each in _paths(part, f"{path}.{key}"))
    elif isinstance(value, list):
        yield f"{path[1:]}/list"
        yield from (each for part in value for each in _paths(part, f"{path}[]"))
    else:
        yield f"{path[1:]}/{type(value).__name__}"
