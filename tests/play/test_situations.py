import pytest

from rulewright.play import Game, InputError, needs_of, read_facts, read_settings
from rulewright.project import compile_rules
from rulewright.runtime.errors import MissingFact
from rulewright.runtime.values import as_json

RULES = """
record Gun:
  range: yards = 10 yd
record Figure:
  rep: 1 to 6
  class: whole = 0
  gun: Gun = Gun(range: 20 yd)
fact shooter: Figure = Figure(rep: 4, class: 2)
fact target: Figure = shooter
fact squad: list of Figure = (shooter,)
fact boss: Figure
fact weight: number = 1
fact name: text = ""
rule aim(who: Figure = target) = who.rep + boss.rep + count(squad) + weight
"""
TOML = 'weight = 0.1\nname = "Zoë\u00a0B"\n[shooter]\nrep = 5\n'
JSON = '{"weight": 0.1,\n"name": "Zoë\u00a0B", "shooter": {"rep": 5}}'


def figure(rep, rank=0, reach="20 yd"):
    return {"rep": rep, "class": rank, "gun": {"range": reach}}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "game.rules"
    path.write_text(RULES)
    return Game(compile_rules(path).require())


@pytest.fixture
def read(game, tmp_path):
    def values(*words, data=None, file="facts.toml"):
        (tmp_path / file).write_bytes(data or b"")
        settings = [*read_facts(tmp_path / file), *read_settings(words)]
        return {name: as_json(value) for name, value in game.values(game.rules.items["aim"], settings).items()}

    return values


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        (["shooter.rep=3"], "shooter", figure(3, 2)),
        (["Shooter.Gun.Range=9ft"], "shooter", figure(4, 2, "3 yd")),
        (["target.class=7", "shooter.rep=1"], "target", figure(1, 7)),
        (["who.rep=6", "shooter.class=5"], "who", figure(6, 5)),
        (["shooter.class=1", "shooter=rep: 2"], "shooter", figure(2, 1)),
        (["squad.2.rep=1"], "squad", [figure(4, 2), figure(1)]),
        (
            ["squad=(Figure(rep: 3), Figure(rep: 2, gun: (range: 1,000)))"],
            "squad",
            [figure(3), figure(2, 0, "1000 yd")],
        ),
        (['squad=[{"rep": 3, "class": 1}]'], "squad", [figure(3, 1)]),
        (["squad=rep: 3, class: 1"], "squad", [figure(3, 1)]),
        (["squad=()"], "squad", []),
        (["name=a=b"], "name", "a=b"),
    ],
)
def test_a_field_is_laid_over_the_default(read, words, name, value):
    assert read(*words)[name] == value


def test_a_field_is_laid_over_the_files_record(read):
    assert read("shooter.class=1", data=b"[shooter]\nrep = 5\n")["shooter"] == figure(5, 1)


def test_a_missing_record_is_missed_field_by_field(game):
    with pytest.raises(MissingFact) as raised:
        game.call("explain", game.rules.items["aim"], {})
    assert raised.value.name == "boss.rep"


def test_needs_start_with_what_is_required(game):
    needs = needs_of(game.rules, game.rules.items["aim"])
    assert [need.subject.name for need in needs] == ["boss", "who", "shooter", "target", "squad", "weight"]
    assert [need.is_required for need in needs[:2]] == [True, False]


@pytest.mark.parametrize(("text", "file"), [(TOML, "a.toml"), (JSON, "a.json"), (JSON, "a.txt"), (TOML, "a.json")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(read, text, file, encoding):
    pasted = "```\n" + text.replace(" 0.1", "\u00a00.1") + "\n```\n"
    for form in (text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), pasted):
        found = read(data=form.encode(encoding), file=file)
        assert found == {"weight": "1/10", "name": "Zoë\u00a0B", "shooter": figure(5)}


def test_a_decimal_is_read_as_written(read):
    assert read(data=b"weight = 1.00000000000000000001")["weight"] == f"{10**20 + 1}/{10**20}"


@pytest.mark.parametrize(
    ("data", "wanted"),
    [
        (b"weight = 1\nweight = 2", "line 2, `weight` is given twice"),
        (b"weight = 1\nWeight = 2", "`weight` is given twice"),
        (b'{"shooter": {"rep": 1, "rep": 2}}', "`rep` is given twice"),
        (b'{"shooter": {"rep": 1, "Rep": 2}}', "`shooter.rep` is given twice"),
        (b"wieght = 1", "Did you mean `weight`"),
        (b"weight = 1,5", "decimal with a point"),
        (b"name = Ann Lee", 'name = "Ann Lee"'),
        (b"shooter.rep = 2.5", "not 2.5"),
        (b'{"weight": NaN}', "not NaN"),
        (b'{"weight": null}', "not null"),
        (b"weight = true", "not true"),
        (b"weight = 2024-01-02", "not 2024-01-02"),
        (b'{"weight": [1.5, {"a": false}]}', 'not [1.5, {"a": false}]'),
        (b'{"weight": 1,}', "not valid JSON"),
        (b"weight = " + b"9" * 5000, "too large"),
        (b"weight = " + b"[" * 5000, "too many brackets"),
        (b"\x89PNG\0\1\x81", "not a text file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_named_with_the_cause(read, data, wanted):
    with pytest.raises(InputError) as raised:
        read(data=data)
    assert "facts.toml" in str(raised.value) and wanted in f"{raised.value} {raised.value.hint}"


def test_a_game_for_one_item_loads_only_what_it_needs(tmp_path):
    path = tmp_path / "game.rules"
    path.write_text(
        "fact near = base + 1\nfact far = 2\nrule base = far * 10\nrule twice = 2 * near\n"
        "rule asked = twice + 1\nrule other = far + 5\n"
    )
    rules = compile_rules(path).require()
    game = Game(rules, only=rules.items["asked"])
    assert game.call("", rules.items["asked"], {"far": 3}) == 2 * (3 * 10 + 1) + 1
    assert [name for name in rules.items if hasattr(game.package, name)] == ["asked"]
    assert Game(rules).call("", rules.items["other"], {}) == 7
