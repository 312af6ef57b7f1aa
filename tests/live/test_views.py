"""The views, and all that they stand on, work where there is no Typst and no web server, as in a browser."""

import subprocess
import sys

RULES = """
rule hit:
  result harm = 0
  step "Swing":
    if roll 1d6 < 4: stop
  step "Hurt":
    harm = roll 2d6
sheet screen:
  flowchart hit
"""
SCRIPT = """
import sys
sys.modules.update(dict.fromkeys(["typst", "starlette", "uvicorn", "typer", "pygls", "mkdocs"]))
import rulewright
from rulewright.documents import reference_markdown
from rulewright.documents.render.html import to_html
from rulewright.live.views import Request, respond
from rulewright.live.watching import LiveRules

assert rulewright.load("game.rules").hit(rolls=[4, 7]).harm == 7
live = LiveRules("game.rules")
edition = live.current().edition
assert "Swing" in reference_markdown(edition.rules) and "<img" in to_html(edition.document("screen"))
for path, words in [("/", "Swing"), ("/play/hit", "Hurt"), ("/answer/hit", "Harm"), ("/odds/hit", "<svg")]:
    response = respond(live, Request(path, [("-seed", "1")]))
    assert response.status == 200 and words in response.body, response
response = respond(live, Request("/ask", [("-of", "hit.harm >= 12"), ("-given", "")]))
assert "1.4%" in response.body and "hit.harm &gt;= 12" in response.body, response  # Half of 1 in 36.
assert "yes,0.01388888889" in respond(live, Request("/ask.csv", [("-of", "hit.harm >= 12")])).body
assert "Did you mean" in respond(live, Request("/ask", [("-of", "hit.hram"), ("-kind", "matters")])).body
"""


def test_without_typst_or_a_server(tmp_path):
    (tmp_path / "game.rules").write_text(RULES)
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
