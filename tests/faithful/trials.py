"""Mutates rules, finds which mutations change a result, and says which of those the print or `diff` keeps quiet about.

The reference of a variant has marks that would give any change away. So the references compared are those of two whole
rule sets, and the variant is used for `diff` and `--changes`.
"""

import json
import re
from difflib import unified_diff
from typing import NamedTuple

import rulewright
from commands import rulewright_command
from faithful.declarations import CALLABLE, Declaration, joined
from faithful.mutations import mutant, peers_in
from faithful.results import IDLE_RULE, Situations


class Case(NamedTuple):
    kind: str
    old: Declaration
    new: str

    def complaint(self, quiet, evidence):
        lines = list(unified_diff(self.old.text.splitlines(), self.new.splitlines(), lineterm="", n=2))[2:]
        return "\n".join([f"{' and '.join(quiet)} did not show this {self.kind} in {self.old.name}:", *lines, evidence])


def many_at_once(folder, rules, count, random, changed):
    """Each mutation gets its own copy of a declaration, in its own section, so that one compilation judges them all.

    Gives the complaints, and counts in `changed` the kinds of the mutations that changed a result.
    """
    peers, cases = peers_in(rules), []
    subjects = [each for each in rules if each.kind in CALLABLE]
    for number, each in enumerate(random.choices(subjects, [min(len(each.text), 400) for each in subjects], k=count)):
        name = f"{each.name}_copy{number}"
        text = each.text.replace(f" {each.name}", f" {name}", 1)
        cases.append(Case(*_mutated(Declaration(each.kind, name, text), peers, random)))
    other, cases = _those_that_compile(folder, rules, cases)
    package = rulewright.load(_written(folder, "game", _with_copies(rules, cases, lambda case: case.old.text)))
    situations = Situations(package, random)
    evidence = [situations.tell_apart(other, case.old.name, case.old.words()) for case in cases]
    old, new, marked, listed = _what_is_shown(folder, cases)
    old, new, marked = map(_sections, (old, new, marked))
    complaints = [f"diff lists {name}, which is untouched." for name in listed.keys() - {c.old.name for c in cases}]
    for case, why in zip(cases, evidence, strict=True):
        if why:
            changed[case.kind] += 1
            name = case.old.name
            if quiet := _quiet(old[name], new[name], marked.get(name, ""), listed.get(name)):
                complaints.append(case.complaint(quiet, why))
    rulewright.unload(package)
    rulewright.unload(other)
    return complaints


def one_in_place(folder, rules, subject, random, changed):
    """For a unit, a type or a fact, whose mutation shows only in the results of the rules that use it."""
    case = Case(*_mutated(subject, peers_in(rules), random))
    text = IDLE_RULE + joined(rules)
    try:
        other = rulewright.load(_written(folder, "mutant/game", text.replace(subject.text, case.new)))
    except rulewright.CompileError:
        return []
    situations = Situations(rulewright.load(_written(folder, "game", text)), random)
    found = (situations.tell_apart(other, each.name, each.words()) for each in rules if each.kind in CALLABLE)
    if not (why := next(filter(None, found), None)):
        return []
    changed[subject.kind] += 1
    old, new, marked, listed = _what_is_shown(folder, [case])
    quiet = _quiet(old, new, marked, listed.get(subject.name.lower()))
    return [case.complaint(quiet, why)] if quiet else []


def printed(source, flag):
    output = source.with_suffix(".md")
    rulewright_command("sheet", source, flag, "-o", output)
    return output.read_text(encoding="utf-8").partition("-->")[2]


def _mutated(declaration, peers, random):
    kind, text = mutant(declaration, peers, random)
    return kind, declaration, text


def _those_that_compile(folder, rules, cases):
    cases = [case for case in cases if case.new != case.old.text]
    while True:
        text = _with_copies(rules, cases, lambda case: case.new)
        try:
            return rulewright.load(_written(folder, "mutant/game", text)), cases
        except rulewright.CompileError as error:
            lines = text.splitlines()
            before = ["\n".join(lines[: each.line]) for each in error.diagnostics if each.severity == "error"]
            names = {name for each in before for name in re.findall(r'(?m)^section "(.*)"', each)[-1:]}
            if not names:
                raise
            cases = [case for case in cases if case.old.name not in names]


def _with_copies(rules, cases, text_of):
    return IDLE_RULE + joined(rules) + "".join(f'section "{case.old.name}"\n{text_of(case)}' for case in cases)


def _written(folder, name, text):
    path = folder / f"{name}.rules"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def _what_is_shown(folder, cases):
    variant = _written(folder, "house", "variant house of game\n" + "".join(f"replace {case.new}" for case in cases))
    listed = {change["name"]: change for change in json.loads(rulewright_command("diff", variant, "--json"))["changes"]}
    old, new = (printed(path / "game.rules", "--all") for path in (folder, folder / "mutant"))
    return old, new, printed(variant, "--changes"), listed


def _sections(markdown):
    parts = re.split(r"(?m)^## (.*)\n", markdown)
    return {title.replace("\\", ""): body for title, body in zip(parts[1::2], parts[2::2], strict=True)}


def _quiet(old, new, marked, change):
    is_listed = change and any(detail["before"] != detail["after"] for detail in change["details"])
    shown = {"the reference": old != new, "--changes": "◆" in marked, "diff": is_listed}
    return [where for where, is_shown in shown.items() if not is_shown]
