"""Shows the answer to an odds question, as `text` or as a `chart`."""

from rulewright.reports.odds.chart import odds_chart
from rulewright.reports.odds.text import odds_text

__all__ = ["odds_chart", "odds_text"]
