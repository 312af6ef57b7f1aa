"""Where the grammars and the bundled rules are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent.parent

GRAMMAR = _ROOT / "grammar"
RULES = _ROOT / "rules"
