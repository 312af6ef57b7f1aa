"""Model to Python. One lowering feeds the resolver, `explain` and `odds`, and one emitter writes their expressions."""

from rulewright.python.examples import Verdict, run_examples
from rulewright.python.loading import evaluate, load_package, unload_package
from rulewright.python.naming import Names, package_name_fault
from rulewright.python.package import emit_package

__all__ = [
    "Names",
    "Verdict",
    "emit_package",
    "evaluate",
    "load_package",
    "package_name_fault",
    "run_examples",
    "unload_package",
]
