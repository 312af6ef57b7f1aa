import http.client
import re
import shutil
import threading
from html import unescape
from pathlib import Path
from typing import NamedTuple

import pytest

from rulewright.live.server import HOST, listen, server_for
from rulewright.live.watching import LiveRules

EXAMPLES = Path(__file__).parents[1] / "examples"


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def html(self):
        return self.body.decode()

    @property
    def text(self):
        """The words of the page, with single spaces between them."""
        return " ".join(
            unescape(re.sub("<[^>]*>", " ", re.sub(r"</?(a|b|i|code|mark)\b[^>]*>", "", self.html))).split()
        )


class Served:
    """A real server on a free loopback port."""

    def __init__(self, source, variants=()):
        self.path = Path(source)
        self.listener = listen(0)
        self.port = self.listener.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        self.server = server_for(LiveRules(str(source), variants))
        self.thread = threading.Thread(target=self.server.run, args=[[self.listener]], daemon=True)
        self.thread.start()

    def begin(self, address, method="GET", **headers):
        connection = http.client.HTTPConnection(HOST, self.port, timeout=60)
        connection.request(method, address, headers={name.replace("_", "-"): text for name, text in headers.items()})
        return connection

    def get(self, address, method="GET", **headers):
        connection = self.begin(address, method, **headers)
        response = connection.getresponse()
        reply = Reply(response.status, response.headers, response.read())
        connection.close()
        return reply

    def edit(self, old, new, name=None):
        path = self.path.with_name(name) if name else self.path
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def stop(self):
        self.server.should_exit = True
        self.thread.join(60)
        self.listener.close()
        assert not self.thread.is_alive()


@pytest.fixture
def serve(tmp_path):
    """Serves some rules text; or with none, a copy of the night raid and its base."""
    started = []

    def start(text=None):
        if text is None:
            for name in ("skirmish.rules", "night_raid.rules"):
                path = shutil.copy(EXAMPLES / name, tmp_path)
        else:
            path = tmp_path / "game.rules"
            path.write_text(text, encoding="utf-8")
        started.append(Served(path))
        return started[-1]

    yield start
    for served in started:
        served.stop()


@pytest.fixture(scope="session")
def raid():
    """The night raid, for tests that change no file."""
    served = Served(EXAMPLES / "night_raid.rules")
    yield served
    served.stop()
