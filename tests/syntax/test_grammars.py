import pytest
from lark import Lark

from rulewright.bundled import GRAMMAR


@pytest.mark.parametrize(("name", "starts"), [("rules", ["start", "braced", "type"]), ("cells", ["start", "value"])])
def test_the_grammar_has_no_conflicts(name, starts):
    text = (GRAMMAR / f"{name}.lark").read_text(encoding="utf-8")
    parser = Lark(text, parser="lalr", lexer="basic", start=starts, strict=True)
    assert {rule.origin.name for rule in parser.rules} >= set(starts)
