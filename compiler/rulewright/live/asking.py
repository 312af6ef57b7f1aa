"""A designer's question, from the form on the live page."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping

from rulewright import questions
from rulewright.live.watching import Edition
from rulewright.play import InputError, read_settings
from rulewright.play.patience import Patience
from rulewright.questions import Asking, Findings

KINDS = {
    "odds": "How likely is it?",
    "best": "Which choice is best?",
    "worst": "Which choice is worst?",
    "aim": "What number gives...?",
    "matters": "What matters?",
    "diff": "What does my house rule do?",
    "where": "Where does my house rule bite?",
}
OF_A_VARIANT = ("diff", "where")


def findings(edition: Edition, form: Mapping[str, str], progress: Callable[[str], object]) -> Findings:
    """Raises RuleError. No file is read, whatever is typed."""
    kind, own = form.get("-kind", "odds"), edition.compilation
    if kind not in KINDS or (kind in OF_A_VARIANT and own.base is None):
        raise InputError("That cannot be asked of these rules.", "Choose another question.")
    try:
        settings, by = (read_settings(shlex.split(form.get(key, ""))) for key in ("-given", "-by"))
    except ValueError as error:
        raise error if isinstance(error, InputError) else InputError("A quotation mark has no partner.") from None
    sides = [own.base, own] if own.base and kind in OF_A_VARIANT else [own]
    with Asking(sides, form["-of"], settings, None, Patience(), progress) as asking:
        if kind in ("best", "worst"):
            return questions.best(asking, kind == "worst", next(iter(by), None))
        if kind == "aim":
            return questions.aim(asking, form.get("-aim", ""))
        return {"matters": questions.matters, "where": questions.where}.get(kind, questions.odds_table)(asking)
