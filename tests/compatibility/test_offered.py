"""Nothing that a release offered has gone. The lists in `offered/` were recorded from commit eced846."""

import tomllib

import pytest

import rulewright
from compatibility.surface import HERE, STORED, command_line, json_keys, lost, names_of, offered

PACKS = sorted(path.stem for path in (HERE / "offered" / "packs").iterdir())

# A package does not show these parts. For each kind: what a variant can write only while the part is there.
PROBES = {
    "lines": 'change modifier {owner}:\n  add "Probe {n}" before "{part}": nothing',
    "tests": 'change condition {owner}:\n  add "Probe {n}" before "{part}": yes',
    "steps": 'change rule {owner}:\n  add step "Probe {n}" before "{part}":\n    probe_{n} = 0',
    "requirements": 'change rule {owner}:\n  remove "{part}"',
    "refusals": 'change modifier {owner}:\n  remove "{part}"',
    "columns": "rule probe_{n}(member: {owner}) = member.{part}",
    "units": "fact probe_{n}: {part}",
    "notes": "remove note {part}",
    "sheets": "remove sheet {part}",
}


def test_the_top_level_names():
    assert lost(offered("python"), names_of(rulewright)) == []


def test_the_commands_and_their_flags():
    assert lost(offered("commands"), command_line()) == []


def test_the_json_keys():
    assert lost(offered("json"), json_keys()) == []


def test_the_error_codes():
    """tests/diagnostics shows that the compiler gives each code of this registry, and for what."""
    files = (HERE.parent / "diagnostics" / "codes").glob("*.toml")
    codes = [code for path in files for code in tomllib.loads(path.read_text(encoding="utf-8"))]
    assert lost(offered("codes"), {"codes": codes}) == []


def test_the_names_in_a_generated_package():
    package, names = rulewright.load(STORED / "raid.rules"), offered("package")
    assert lost(names, names_of(package)) == []
    functions = {subject: parts for subject, parts in names.items() if subject.startswith("function")}
    assert lost(functions, names_of(package.explain)) == lost(functions, names_of(package.odds)) == []


@pytest.mark.parametrize("pack", PACKS)
def test_the_names_and_labels_of_a_pack(pack, tmp_path):
    """A variant's list holds only what differs from its base's."""
    names, probes = offered(f"packs/{pack}"), {}
    for subject in [subject for subject in names if subject.split()[0] in PROBES]:
        kind, _, owner = subject.partition(" ")
        for part in names.pop(subject):
            number = sum(map(len, probes.values()))
            head, _, body = PROBES[kind].format(owner=owner, n=number, part=part).partition("\n")
            probes.setdefault(head, []).append(body)
    blocks = ["\n".join([head, *bodies]) for head, bodies in probes.items()]
    (tmp_path / "probe.rules").write_text("\n".join([f"variant probe of {pack}", *blocks, ""]), encoding="utf-8")
    package = rulewright.load(tmp_path / "probe.rules")
    assert lost(names, names_of(package)) == []
    rulewright.unload(package)


def test_a_loss_is_noticed_and_an_addition_is_not():
    old = {"function f": ["a", "b="], "choice C": ["x", "y"], "fields R": ["p"]}
    assert lost(old, {"function f": ["a=", "b=", "c="], "choice C": ["x", "z", "y"], "fields R": ["q", "p"]}) == []
    for subject, parts in [
        ("function f", ["a"]),
        ("function f", ["a", "b"]),
        ("function f", ["b=", "a"]),
        ("function f", ["a", "b=", "c"]),
        ("choice C", ["y", "x"]),
        ("fields R", ["q"]),
    ]:
        assert len(lost(old, old | {subject: parts})) == 1
    assert len(lost(old, {})) == 3
