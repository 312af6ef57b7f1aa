"""Shows the answer to an odds question, as `text` or as a `chart`."""

from rulewright.printing.odds.chart import odds_chart
from rulewright.printing.odds.text import odds_text

__all__ = ["odds_chart", "odds_text"]
