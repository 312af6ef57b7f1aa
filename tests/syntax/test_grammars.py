import json
import shutil

import pytest
from lark import Lark, Token, Tree

from rulewright.base.bundled import GRAMMAR
from rulewright.syntax import grammar
from rulewright.syntax.tabulating import STARTS, tables_text


def lark_parser(name, **options):
    text = (GRAMMAR / f"{name}.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer="basic", start=STARTS[name], **options)


class Trees:
    def __getattr__(self, rule):
        return lambda *parts: Tree(rule, list(parts))


@pytest.mark.parametrize("name", STARTS)
def test_the_grammar_has_no_conflicts(name):
    assert {rule.origin.name for rule in lark_parser(name, strict=True).rules} >= set(STARTS[name])


@pytest.mark.parametrize("name", STARTS)
def test_the_saved_tables_are_fresh(name):
    is_fresh = (GRAMMAR / f"{name}.tables.json").read_text(encoding="utf-8") == tables_text(name)
    assert is_fresh, "Run `python -m rulewright.syntax.tabulating`."


def test_the_tables_build_the_trees_that_lark_builds():
    theirs, ours = lark_parser("rules"), grammar.Grammar("rules", Trees())
    for start, terminals in [
        ("start", ""),
        ("start", "UNIT NAME COMMA NAME COMMA NAME _NL NOTE_LINE NOTE_LINE SECTION STRING PAGE _NL"),
        ("start", "CHANGE NAME COLON _NL _INDENT ROW BROKEN ROW REMOVE STRING _NL _DEDENT"),
        ("braced", "SIGN NAME DOT NAME LPAR NAME COLON NUMBER COMMA YES RPAR STAR LPAR DICE COMMA RPAR"),
        ("type", "LIST OF SIGN NUMBER TO NUMBER NAME"),
    ]:
        expected, found = theirs.parse_interactive("", start), ours.start(start)
        for place, terminal in enumerate(terminals.split()):
            expected.feed_token(Token(terminal, str(place)))
            found.feed(terminal, str(place))
        assert found.finish() == expected.feed_eof()


def test_tables_made_from_another_text_are_not_used(tmp_path, monkeypatch):
    shutil.copy(GRAMMAR / "cells.lark", tmp_path)
    saved = json.loads((GRAMMAR / "cells.tables.json").read_bytes())
    (tmp_path / "cells.tables.json").write_text(json.dumps(saved | {"checksum": 0, "spelled": []}))
    monkeypatch.setattr(grammar, "GRAMMAR", tmp_path)
    assert grammar.Grammar("cells", Trees()).spelled == dict(saved["spelled"])
