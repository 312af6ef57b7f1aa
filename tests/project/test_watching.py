import pytest

from rulewright.project import compile_rules
from rulewright.project.watching import Watch


@pytest.fixture
def watch(tmp_path):
    (tmp_path / "draft.rules").write_text("ruleset other\n")
    (tmp_path / "house.rules").write_text("variant house of tiny\n")
    watch = Watch(tmp_path / "out" / "packages")
    watch.follow([compile_rules(tmp_path / "house.rules")])
    return watch


def test_a_neighbour_that_takes_the_name_of_the_base_is_seen_once(watch, tmp_path):
    (tmp_path / "draft.rules").write_text("ruleset tiny\n")
    assert [watch.has_changed(), watch.has_changed()] == [True, False]


def test_a_new_folder_is_seen_unless_it_is_the_output(watch, tmp_path):
    (tmp_path / "out" / "packages").mkdir(parents=True)
    (tmp_path / "house.pdf").write_text("")
    assert not watch.has_changed()
    (tmp_path / "tiny").mkdir()
    assert watch.has_changed()


def test_a_save_during_a_compile_is_not_lost(watch, tmp_path):
    compilation = compile_rules(tmp_path / "house.rules")
    (tmp_path / "house.rules").write_text("variant house of other\n")
    watch.follow([compilation])
    assert watch.has_changed()
