"""Serves the views on this computer's loopback address, and nowhere else."""

from __future__ import annotations

import asyncio
import errno
import os
import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rulewright.live import views
from rulewright.live.guard import OwnPagesOnly
from rulewright.live.watching import LiveRules

HOST = "127.0.0.1"
USUAL_PORT = 8420

_MOST_PORTS_TRIED = 20
_LOOK_EVERY = 0.05  # In seconds: how often a slow request looks whether anyone still waits for it.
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

    async def endpoint(request: Request) -> Response:
        """Each is worked out in a thread, so a slow one holds up no other."""
        unwanted = threading.Event()
        asked = views.Request(f"/{request.path_params['path']}", request.query_params.multi_items(), unwanted.is_set)
        work = asyncio.ensure_future(run_in_threadpool(views.respond, live, asked))
        try:
            while not (await asyncio.wait([work], timeout=_LOOK_EVERY))[0]:
                if server.should_exit or await request.is_disconnected():
                    unwanted.set()
            reply = work.result()
            return Response(reply.body, reply.status, reply.headers, reply.media)
        finally:
            unwanted.set()

    threading.stack_size(_STACK_BYTES)
    config = uvicorn.Config(
        Starlette(routes=[Route("/{path:path}", endpoint)], middleware=[Middleware(OwnPagesOnly)]),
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
