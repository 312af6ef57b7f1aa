"""The checked rule set: frozen, typed, every name bound. Only the checker makes one, so back ends never validate."""

from rulewright.model.constants import *  # noqa: F403
from rulewright.model.expressions import *  # noqa: F403
from rulewright.model.items import *  # noqa: F403
from rulewright.model.keys import *  # noqa: F403
from rulewright.model.kinds import *  # noqa: F403
from rulewright.model.rows import *  # noqa: F403
from rulewright.model.ruleset import *  # noqa: F403
from rulewright.model.types import *  # noqa: F403
