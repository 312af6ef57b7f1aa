"""Listens on this computer's loopback address, and nowhere else."""

from __future__ import annotations

import errno
import os
import socket
import threading

import uvicorn

from rulewright.editor.live.app import live_app
from rulewright.editor.live.watching import LiveRules

HOST = "127.0.0.1"
USUAL_PORT = 8420

_MOST_PORTS_TRIED = 20
_STACK_BYTES = 64 * 2**20  # Requests run in threads, and the passes recurse as deeply there as in the main one.


def listen(port: int | None = None) -> socket.socket:
    """A socket on `port`, or else on the first free one from the usual port up. Raises OSError."""
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + _MOST_PORTS_TRIED):
            try:
                return listen(usual)
            except OSError as error:
                if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                    raise
    return socket.create_server((HOST, port or 0))


def address_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def server_for(live: LiveRules) -> uvicorn.Server:
    """A server whose `run([listener])` returns after Ctrl-C, or once `should_exit` is set."""
    threading.stack_size(_STACK_BYTES)
    config = uvicorn.Config(
        live_app(live, is_closing=lambda: server.should_exit),
        log_config=None,
        log_level="info" if os.environ.get("RULEWRIGHT_DEBUG") else "error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    server: uvicorn.Server = uvicorn.Server(config)
    return server
