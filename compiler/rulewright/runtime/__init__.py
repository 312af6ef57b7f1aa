"""What generated code runs on. These are ordinary modules of the standard library alone, copied into each package.

Importing this package loads neither `trace` nor `odds`.
"""

from .dice import Dice
from .errors import (
    FactError,
    Forbidden,
    LimitError,
    MissingFact,
    MissingRoll,
    RuleError,
)
from .units import Quantity

__all__ = ["Dice", "FactError", "Forbidden", "LimitError", "MissingFact", "MissingRoll", "Quantity", "RuleError"]
