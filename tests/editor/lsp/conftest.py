import json
import queue
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

GAME = """\
ruleset duel "Duel"

section "Fighters"

choice Stance [p7]:
  | stance     | attack | reach |
  | Guard      | 0      | 1     |
  | Lying down | -4     | 0     |

choice Limb: head, arm, leg

record Fighter:
  nerve "Nerve": 1 to 6
  held: Stance = guard

fact skill "Weapon skill" [p3]: 0 to 20
> As on the **character** sheet.
fact stance: Stance = guard
fact foe: Fighter = nothing

section "Blows"

table where_hit "Hit location" [p9]:
  | 2d6       | limb: Limb |
  | 2-3       | Head       |
  | 7         | Arm        |
  | otherwise | Leg        |

modifier to_hit:
  "Skill": skill
  "Footing":
    "Stance": stance.attack
  "Nerve": 1 when foe.nerve < 3

rule strike(bonus: whole = 0) "A strike":
  result limb: Limb = nothing
  step "Attack":
    total = roll 3d6
    if total > to_hit + bonus: stop
  step "Location":
    limb = roll where_hit
"""


class Editor:
    """A client that speaks the protocol to a real `rulewright lsp`. In a text, `§` marks the cursor."""

    def __init__(self, capabilities=None):
        command = [sys.executable, "-c", "from rulewright.cli import main; main()", "lsp", "--stdio"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        self.number = 0
        self.texts, self.cursors, self.published, self.asked = {}, {}, {}, []
        self.folder = Path()
        self.abilities = self.request("initialize", processId=None, rootUri=None, capabilities=capabilities or {})
        self.encoding = self.abilities["capabilities"]["positionEncoding"]
        self.notify("initialized")

    def stop(self):
        self.request("shutdown")
        self.notify("exit")
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def _listen(self):
        length = 0
        for line in self.process.stdout:
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self.inbox.put(json.loads(self.process.stdout.read(length)))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _until(self, is_wanted):
        while True:
            message = self.inbox.get(timeout=30)
            assert "error" not in message
            assert message.get("method") != "window/showMessage", message
            if message.get("method") == "textDocument/publishDiagnostics":
                self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
            elif "method" in message and "id" in message:
                self.asked.append(message)
                self._send(id=message["id"], result=None)
            if is_wanted(message):
                return message

    def notify(self, method, **params):
        self._send(method=method, **({"params": params} if method != "exit" else {}))

    def request(self, method, **params):
        self.number += 1
        self._send(id=self.number, method=method, **({"params": params} if params else {}))
        return self._until(lambda message: message.get("id") == self.number and "method" not in message)["result"]

    def uri(self, name):
        return name if name.startswith("untitled:") else (self.folder / name).as_uri()

    def save(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def type(self, name, text):
        """Opens a file with this text, or puts the text in place of what the open file had."""
        lines = text.partition("§")[0].split("\n")
        width = len(lines[-1].encode("utf-16-le")) // 2 if self.encoding == "utf-16" else len(lines[-1].encode())
        self.cursors[name] = {"line": len(lines) - 1, "character": width}
        text = text.replace("§", "")
        if name in self.texts:
            self.change(name, {"text": text})
        else:
            self.number += 1
            document = {"uri": self.uri(name), "languageId": "rules", "version": self.number, "text": text}
            self.notify("textDocument/didOpen", textDocument=document)
        self.texts[name] = text

    def change(self, name, *changes):
        self.number += 1
        document = {"uri": self.uri(name), "version": self.number}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def close(self, name):
        del self.texts[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def settle(self):
        """Waits for the problems that follow from the last text typed."""
        self._until(lambda message: message.get("params", {}).get("version") == self.number)
        self.ask("documentSymbol", next(iter(self.texts)))

    def problems(self, name):
        found = self.published.get(self.uri(name), [])
        return [(each["code"], each["range"]["start"]["line"] + 1) for each in found if each["severity"] == 1]

    def ask(self, method, name, **params):
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, **params)

    def at(self, method, name, text, **params):
        self.type(name, text)
        return self.ask(method, name, position=self.cursors[name], **params)

    def places(self, locations):
        """Each as its file's name, its line from 1, and the ASCII text that it covers."""
        found = []
        for location in locations:
            path = Path(url2pathname(urlparse(location["uri"]).path))
            opened = (text for name, text in self.texts.items() if self.uri(name) == location["uri"])
            start, end = location["range"]["start"], location["range"]["end"]
            line = (next(opened, None) or path.read_text(encoding="utf-8")).split("\n")[start["line"]]
            found.append((path.name, start["line"] + 1, line[start["character"] : end["character"]]))
        return found


@pytest.fixture(scope="session")
def running_editor():
    editor = Editor()
    yield editor
    assert editor.stop() == 0


@pytest.fixture
def editor(running_editor, tmp_path):
    """An editor on a folder that holds duel.rules."""
    running_editor.folder = tmp_path / "my rulés"
    running_editor.save("duel.rules", GAME)
    yield running_editor
    for name in list(running_editor.texts):
        running_editor.close(name)


@pytest.fixture
def new_editor():
    return Editor


@pytest.fixture
def game():
    return GAME
