"""The disk: finds rule sets and their bases, reads them and compiles them. `files` writes."""

from rulewright.base.stack import deep_recursion
from rulewright.project.compilation import Compilation, compile_rules
from rulewright.project.finding import bundled_rules
from rulewright.project.workspace import Workspace

__all__ = ["Compilation", "Workspace", "bundled_rules", "compile_rules", "deep_recursion"]
