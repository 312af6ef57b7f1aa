"""Every pack and variant that we ship is sound, and keeps the entry points that programs rely on."""

import inspect

import pytest

import rulewright
from rulewright.base.bundled import RULES
from rulewright.project import compile_rules
from rulewright.python import run_examples

PACKS = sorted(path.name for path in RULES.iterdir() if path.name != "variants")
VARIANTS = sorted(path.stem for path in (RULES / "variants").glob("*.rules"))

GURPS = {"attack": [], "speed_range": ["yards"], "size_modifier": ["yards"], "success_roll": ["target"]}
GURPS |= {"thrust": ["st"], "swing": ["st"]}
ENTRY_POINTS = {
    "gurps3e": GURPS | {"burst_hits": ["rounds", "margin"], "feint": ["skill", "foe_skill"]},
    "gurps4e": GURPS | {"rapid_fire_bonus": ["shots"], "slam_damage": ["hp", "velocity"]},
    "aces_and_eights": {"wound_modifiers": ["lost", "maximum"], "to_hit": ["accuracy"], "gunfight": []},
    "nuts": {"passing_dice": ["rep", "dice_thrown"], "damage_roll": ["impact"], "fire": [], "exchange": []},
}


@pytest.mark.parametrize("name", PACKS + VARIANTS)
def test_it_checks_without_a_warning_and_passes_its_examples(name):
    compilation = compile_rules(name)
    assert [str(diagnostic) for diagnostic in compilation.diagnostics] == []
    verdicts = list(run_examples(compilation.rules))
    assert verdicts
    assert [str(failure) for verdict in verdicts for failure in verdict.failures] == []


@pytest.mark.parametrize("pack", PACKS)
def test_the_entry_points_take_their_parameters_in_order(pack):
    package = rulewright.load(pack)
    for name, wanted in ENTRY_POINTS[pack].items():
        parameters = inspect.signature(getattr(package, name)).parameters.values()
        by_position = [p.name.rstrip("_") for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        assert by_position[: len(wanted)] == wanted


def test_the_compiler_knows_no_game():
    for path in [*(RULES.parent / "compiler").rglob("*.py"), *(RULES.parent / "grammar").glob("*.lark")]:
        text = path.read_text(encoding="utf-8").lower()
        assert not [pack for pack in PACKS if pack in text], path
    assert [path for path in RULES.rglob("*") if path.is_file() and path.suffix not in (".rules", ".toml")] == []
