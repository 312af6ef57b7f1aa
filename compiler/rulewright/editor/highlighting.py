"""A Pygments lexer for rules, known to Pygments as `rules`. It colours any text, broken or not, and never fails."""

# Pygments declares no types for `bygroups`, and reads a lexer's settings from plain class attributes.
# mypy: allow-untyped-calls
# ruff: noqa: RUF012

from __future__ import annotations

import re

from pygments.lexer import RegexLexer, bygroups, default, include
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from rulewright.editor.vocabulary import CONSTANTS, FUNCTIONS

_NAME = r"[^\W\d]\w*"
_DICE = r"(?:[0-9]*d(?:[0-9]+|[%f])(?:r[or][<>]?=?[0-9]+)?(?:!(?!=))?(?:(?:k[hl]?|d[hl])[0-9]*)?|[0-9]+d)(?!\w)"
_NUMBER = r"(?:[0-9]*[¼-¾⅐-⅞]|[0-9]+(?:\.[0-9]+)?|\.[0-9]+)%?"
_KINDS = "note|unit|fact|table|modifier|condition|rule|sheet"
_LINE_WORDS = "result|step|repeat|for|while|require|given|rolls|expect|section|flowchart|cards"
_TYPE = r"(?:whole|number|yes/no|text|dice|list of)\b"


class RulesLexer(RegexLexer):
    name = "Rulewright"
    aliases = ["rules", "rulewright"]
    filenames = ["*.rules"]
    flags = re.MULTILINE | re.IGNORECASE

    tokens = {
        "root": [
            (r"^([^\S\n]*)(>)", bygroups(Whitespace, String.Doc), "note"),
            (r"^([^\S\n]*)(\|[|: ]*-[-|:+ ]*)$", bygroups(Whitespace, Punctuation)),
            (r"^([^\S\n]*)(\|)", bygroups(Whitespace, Punctuation), "row"),
            (
                rf"^((?:(?:replace|change|remove) +)?(?:choice|record))( +)({_NAME})",
                bygroups(Keyword.Declaration, Whitespace, Name.Class),
            ),
            (
                rf"^((?:(?:replace|change|remove) +)?(?:{_KINDS})|ruleset|variant|change|remove)( +)({_NAME})",
                bygroups(Keyword.Declaration, Whitespace, Name.Function),
            ),
            (r"^(?:section|example|use|gained)\b", Keyword.Declaration),
            # These words are names too, as in `step = 2`.
            (
                rf"^([^\S\n]*)((?:add|replace|remove)(?: +(?:step|require))?|{_LINE_WORDS})\b(?! *[=:,.])",
                bygroups(Whitespace, Keyword),
            ),
            (r"#.*", Comment.Single),
            (r"\[[^\]\n]*\]", Name.Label),
            (r'["“”„]', String, "quotes"),
            (r'(?:after|before)(?= +")|stop(?: +repeating)?(?= *(?:$|[#\[]))|times(?= *:)', Keyword),
            (r"first match|weighted(?= *[:,])|(?:low|high)est only", Keyword),
            (r'(?<=[\w"] )(?:of|with|by)(?= +[\w"])', Keyword),
            (rf"(:)( *)({_TYPE})(?! *[(.+*])", bygroups(Punctuation, Whitespace, Keyword.Type)),
            (r"\n", Whitespace),
            include("expression"),
        ],
        "expression": [
            (r"[^\S\n]+", Whitespace),
            (_DICE, Number),
            (_NUMBER, Number),
            (rf"(\.)({_NAME})", bygroups(Punctuation, Name.Attribute)),
            (rf"(?:{'|'.join(CONSTANTS)})\b", Keyword.Constant),
            (r"(?:or (?:more|less)|and|or|not|is|in|to|about)\b", Operator.Word),
            (r"(?:if|then|else|when|otherwise|but|at (?:most|least)|becomes|forbidden)\b", Keyword),
            (r"(?:rounded(?: down| up)?|roll|(?:for +)?each)\b", Keyword),
            (rf"(?:{'|'.join(FUNCTIONS)})(?=\()", Name.Builtin),
            (_NAME, Name),
            (r"[-+*/^=<>!−–×÷≤≥≠]+", Operator),
            (r"[(),:]", Punctuation),
            (r".", Text),
        ],
        "quotes": [
            (r'["“”]', String, "#pop"),
            (r"\\.|\{\{|\}\}", String.Escape),
            (r"\{", String.Interpol, "braces"),
            (r'[^"“”\\{}\n]+|.', String),
            default("#pop"),
        ],
        "note": [
            (r"\{\{|[^{\n]+", String.Doc),
            (r"\{", String.Interpol, "braces"),
            default("#pop"),
        ],
        "row": [
            (r"\|", Punctuation),
            (r"[^\S\n]+", Whitespace),
            (r"(?=[^|\n]*[0-9])(?:[-+−–x<>=,.%/!d0-9]| (?! *\|)|to|or more|or less)+(?= *\|)", Number),
            (r"\{(?!\{)", String.Interpol, "braces"),
            (r"(?:\{\{|\\\||[^|{\n])+", Text),
            default("#pop"),
        ],
        "braces": [
            (r"\}", String.Interpol, "#pop"),
            (r'\\?"[^"\n]*"', String),
            include("expression"),
            default("#pop"),
        ],
    }
