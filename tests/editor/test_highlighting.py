import json
import re
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String, Text

from rulewright.base.bundled import GRAMMAR
from rulewright.check.builtins import BUILTINS
from rulewright.editor.highlighting import RulesLexer
from rulewright.editor.vocabulary import FUNCTIONS
from rulewright.syntax.tokens import DECLARATION_WORDS, RESERVED

EXTENSION = GRAMMAR / "vscode"


@pytest.mark.parametrize(
    ("text", "word", "kind"),
    [
        ("replace rule dodge = 1", "dodge", Name.Function),
        ("fact a [p7]: whole", "[p7]", Name.Label),
        ("fact a: yes/no", "yes/no", Keyword.Type),
        ("  x = roll 4d6kh3  # Why.", "4d6kh3", Number),
        ("  x = roll 4d6kh3  # Why.", "# Why.", Comment.Single),
        ("  x = a not in b", "not", Operator.Word),
        ("  x = not_in", "not_in", Name),
        ("  x = a.roll", "roll", Name.Attribute),
        ('  step "A":', "step", Keyword),
        ("  step = 2", "step", Name),
        ('  "No. #1 when": 2', "No. #1 when", String),
        ("  | 3-5 | #1 if hit |", "#1 if hit ", Text),
        ("  | 3-5 | {roll 1d6} yd |", "roll", Keyword),
        ("> Roll #1 {limit}", " Roll #1 ", String.Doc),
        ('x = "open {a\nrule b = 1', "rule", Keyword.Declaration),
    ],
)
def test_colours(text, word, kind):
    assert (kind, word) in list(RulesLexer().get_tokens(text))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text('ad6 \n"{}|>#[]\\:.é', max_size=30))
def test_any_text_is_coloured_whole(text):
    tokens = list(RulesLexer().get_tokens_unprocessed(text))
    assert "".join(piece for _, _, piece in tokens) == text
    assert Error not in [kind for _, kind, _ in tokens]


def test_pygments_is_told_of_the_lexer():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lexer = EntryPoint("rules", project["entry-points"]["pygments.lexers"]["rules"], "pygments.lexers").load()
    assert "rules" in lexer.aliases


def test_the_textmate_grammar_knows_every_word_of_the_language():
    words = set(re.findall(r"\w+", (EXTENSION / "rules.tmLanguage.json").read_text(encoding="utf-8")))
    assert {*RESERVED, *DECLARATION_WORDS, *FUNCTIONS} - words == set()


def test_the_editor_knows_every_function():
    assert set(FUNCTIONS) == {*BUILTINS, "chance", "average"}


def test_the_extension_has_every_file_that_it_names():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    [language], [grammar] = manifest["contributes"]["languages"], manifest["contributes"]["grammars"]
    assert (EXTENSION / manifest["main"]).is_file()
    assert json.loads((EXTENSION / language["configuration"]).read_bytes())["comments"] == {"lineComment": "#"}
    assert json.loads((EXTENSION / grammar["path"]).read_bytes())["scopeName"] == grammar["scopeName"]
