"""A variant that restates its base word for word changes neither the reference nor the list of changes."""

import json
import re
from random import Random

import pytest

from commands import rulewright_command
from faithful.declarations import CALLABLE, PACKS, SHARED, declarations, pack_text
from faithful.trials import printed
from oracle.generator import random_program
from oracle.seeds import noting, seeds


def replaced(declaration):
    return f"replace {declaration.text}"


def changed(declaration):
    """The same rows, lines or steps again. A table's notes stay out, since a `change` adds to the base's."""
    lines = [line for line in declaration.text.splitlines(keepends=True) if not line.lstrip().startswith(">")]
    if declaration.kind in ("table", "choice"):
        parts = [line for line in lines if line.startswith("  |")]
    else:
        tops = re.findall(r"(?m)^  [^ >].*\n(?:(?:   |  >).*\n)*", declaration.text)
        parts = [f"  replace {top[2:]}" for top in tops if re.match(r'  (step )?"', top)]
        parts = parts if re.search(r":\n  ", declaration.text) and not re.search(r"=\n", lines[0]) else []
    return f"change {declaration.kind} {declaration.name}:\n{''.join(parts)}" if parts else ""


def assert_nothing_changes(folder, text, ways):
    """`ways` gives the way in which each declaration is restated, for each variant."""
    rules = [each for each in declarations(text) if each.kind not in ("example", "sheet", "ruleset", "gained")]
    base, variant = folder / "game.rules", folder / "again.rules"
    base.write_text('section "First"\n' + "".join(each.text for each in rules), encoding="utf-8")
    reference = printed(base, "--all").partition("\n## ")[2]
    assert len(reference) > len(rules) * 20
    for way in ways:
        restated = [way(each) for each in rules if each.kind in (*CALLABLE, *SHARED)]
        assert any(restated)
        variant.write_text("variant again of game\n" + "".join(restated), encoding="utf-8")
        assert json.loads(rulewright_command("diff", variant, "--json"))["changes"] == []
        assert printed(variant, "--all").partition("\n## ")[2].splitlines() == reference.splitlines()
        assert "◆" not in printed(variant, "--changes")


def test_on_generated_rules(tmp_path):
    for seed in seeds(5):
        text = repr(random_program(Random(seed), 7))
        with noting(seed, text):
            assert_nothing_changes(tmp_path, text, [replaced, changed])


@pytest.mark.parametrize("pack", PACKS)
def test_on_a_pack(pack, tmp_path):
    """One variant, since a pack is slow to compile: it changes half of what it can by parts, and replaces the rest."""
    for seed in seeds(1):
        random = Random(seed)
        assert_nothing_changes(
            tmp_path,
            pack_text(pack),
            [lambda each, random=random: random.choice([changed, replaced])(each) or replaced(each)],
        )
