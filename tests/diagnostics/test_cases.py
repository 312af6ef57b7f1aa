import re

import pytest

from diagnostics.fixtures import HERE, assert_stored, codes, compiled, edited, faults, read_cases
from rulewright.syntax.tokens import rules_grammar

FILES = {path.stem: read_cases(path.read_text(encoding="utf-8")) for path in sorted((HERE / "cases").glob("*.txt"))}
CASES = [pytest.param(case, id=f"{stem}/{case.name}") for stem, cases in FILES.items() for case in cases]


@pytest.mark.parametrize("case", CASES)
def test_a_case_gives_exactly_what_it_expects(case):
    assert not faults(case), "\n".join(faults(case))


@pytest.mark.parametrize("case", CASES)
def test_every_diagnostic_has_advice_in_plain_words_and_every_edit_mends_its_mistake(case):
    diagnostics = compiled(case.files).diagnostics
    for found in diagnostics:
        assert found.hint
        assert not set(re.findall(r"\b_?[A-Z_]{3,}\b", found.message + found.hint)) & _token_names()
        if found.edit:
            same = [(each.code, each.line) for each in diagnostics].count((found.code, found.line))
            after = [(each.code, each.line) for each in compiled(edited(case.files, found.edit)).diagnostics]
            assert after.count((found.code, found.line)) < same, found


def _token_names():
    return {*rules_grammar().spelled.values(), "STRING", "NUMBER", "DICE", "SIGN", "STRAY", "_NL", "_INDENT", "_DEDENT"}


@pytest.mark.parametrize("stem", [stem for stem, cases in FILES.items() if any(case.expected for case in cases)])
def test_the_full_text_is_as_stored(stem):
    shown = [
        f"=== {case.name}\n" + "".join(f"{found}\n\n" for found in compiled(case.files).diagnostics)
        for case in FILES[stem]
        if case.expected
    ]
    assert_stored(HERE / "snapshots" / f"{stem}.txt", "".join(shown).rstrip() + "\n")


@pytest.mark.parametrize(
    ("expectation", "complaints"),
    [
        ("#        ^^^^ error[unknown-name]: `nope`", []),
        ("", ["not expected"]),
        ("#         ^^^^ error[unknown-name]: `nope`", ["missing", "not expected"]),
        ("#        ^^^ error[unknown-name]: `nope`", ["missing", "not expected"]),
        ("#        ^^^^ error[unknown-type]: `nope`", ["missing", "not expected"]),
        ("#        ^^^^ error[unknown-name]: other words", ["missing", "not expected"]),
        ("#        ^^^^ error[unknown-name]: `nope`\n#<^^ error[syntax]: rule", ["missing"]),
    ],
)
def test_the_runner_refuses_a_missing_extra_or_misplaced_diagnostic(expectation, complaints):
    (case,) = read_cases(f"=== one\nrule r = nope\n{expectation}\n")
    assert [fault.partition(":")[0] for fault in faults(case)] == complaints


def test_an_unknown_name_used_many_times_is_one_error_but_each_slip_for_a_name_in_use_is_its_own():
    assert codes("rule a = luck\nrule b = luck + luck\n") == ["unknown-name"]
    assert codes("rule luck = 1\nrule a = luck + lukc\nrule b = lukc\n") == ["unknown-name"] * 2
