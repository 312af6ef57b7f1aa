"""Keeps other websites out. A browser lets any site send requests to this computer, even under the site's own name."""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::[0-9]{1,5})?", re.IGNORECASE)
_REFUSAL = "This page answers only to this computer. Open the address that `rulewright serve` printed.\n"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class OwnPagesOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app if _is_ours(Headers(scope=scope)) else PlainTextResponse(_REFUSAL, 403)
        await app(scope, receive, send_guarded)


def _is_ours(headers: Headers) -> bool:
    hosts = headers.getlist("host")
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        return False
    if any(origin.lower() != f"http://{hosts[0].lower()}" for origin in headers.getlist("origin")):
        return False
    # Another site may link to a page. It may not embed one or fetch one, which sends no Origin in some modes.
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return not is_foreign or headers.get("sec-fetch-dest") == "document"
