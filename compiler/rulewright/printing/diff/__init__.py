"""What `rulewright diff` says: `pieces` breaks declarations up, `changes` compares them, and `report` shows the result.

It lists only what a variant wrote. The marks on a sheet (`printing.house`) compare printed text instead, since a
reader there must see every place where a changed number shows.
"""

from rulewright.printing.diff.changes import compare
from rulewright.printing.diff.examples import upsets
from rulewright.printing.diff.report import report_json, report_text

__all__ = ["compare", "report_json", "report_text", "upsets"]
