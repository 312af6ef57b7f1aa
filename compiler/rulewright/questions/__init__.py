"""A designer's questions. Each is asked of an `Asking`, and answered as `Findings`, for every front end."""

from rulewright.questions.asking import Asking
from rulewright.questions.bites import where
from rulewright.questions.findings import Findings
from rulewright.questions.matters import matters
from rulewright.questions.ranking import aim, best
from rulewright.questions.tables import odds_table

__all__ = ["Asking", "Findings", "aim", "best", "matters", "odds_table", "where"]
