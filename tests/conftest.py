import gc

import pytest

from rulewright.base.bundled import RULES
from rulewright.project import workspace

# The suite holds millions of long-lived objects, and at Python's usual pace the collector would go through them often.
gc.set_threshold(100_000, 10, 10)


@pytest.fixture(scope="session", autouse=True)
def parse_each_bundled_file_once():
    """Many tests compile a pack. Parses are never changed, which is what lets the language server keep them too."""
    parse, known = workspace.parse, {}

    def remembering(source):
        if not source.name.startswith(str(RULES)):
            return parse(source)
        if (key := (source.name, source.text)) not in known:
            known[key] = parse(source)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workspace, "parse", remembering)
        yield
