"""Generated packages stand alone, and pass the checks that a developer would run on their own code."""

import subprocess
import sys
from pathlib import Path

import pytest

from rulewright.project import compile_rules
from rulewright.python import emit_package

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    for name, text in emit_package(compile_rules(ROOT / "tests/examples/night_raid.rules").require()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def run(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_packs_and_a_variant_pass_ruff_and_strict_mypy(built, tmp_path):
    packages = [built / "night_raid", *(folder / folder.name for folder in sorted((ROOT / "generated").iterdir()))]
    assert len(packages) == 5
    run("-m", "ruff", "check", "--isolated", "--no-cache", "--target-version=py311", *packages, cwd=tmp_path)
    (tmp_path / "bot.py").write_text(
        "from fractions import Fraction\nfrom typing import assert_type\n\nimport night_raid\n\n"
        "assert_type(night_raid.explain.dodge_score().value, int)\n"
        "assert_type(night_raid.odds.hit_location().unresolved, Fraction)\n"
    )
    run("-m", "mypy", "--strict", *packages, "bot.py", cwd=tmp_path)


def test_a_package_needs_only_the_standard_library_and_loads_no_more_than_it_must(built):
    program = (
        "import sys, night_raid\n"
        "print(night_raid.shoot(skill=20, rolls=[7, 15, 6, 6]).injury)\n"
        "print([name for name in sys.modules if name.endswith(('explain', 'odds', 'trace', 'chances'))])\n"
        "print(night_raid.odds.hit_location()['head'], night_raid.explain.dodge_score().value)\n"
    )
    # -S leaves out every installed package. A head hit triples 6 + 1, and 3d6 shows 6 or less 20 times in 216.
    assert run("-S", "-c", program, cwd=built).splitlines() == ["21", "[]", "5/54 7"]


def test_a_package_works_under_multiprocessing(built):
    (built / "pooled.py").write_text(
        "import multiprocessing, random, night_raid\n"
        "def shot(seed):\n"
        "    try:\n"
        "        return night_raid.shoot(rng=random.Random(seed), **({'skill': 14} if seed else {}))\n"
        "    except night_raid.MissingFact as error:\n"
        "        return error\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.get_context('spawn').Pool(2) as pool:\n"
        "        error, *shots = pool.map(shot, range(40))\n"
        "    print(error.name, shots == [shot(seed) for seed in range(1, 40)])\n"
    )
    assert run("pooled.py", cwd=built) == "skill True\n"
