"""The addresses of the live page. All are GET, and each is worked out in a thread, so a slow one holds up no other."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from rulewright import model
from rulewright.diagnostics import Problem, nearest
from rulewright.editor.live.answers import answer
from rulewright.editor.live.chances import chances
from rulewright.editor.live.forms import form_for
from rulewright.editor.live.guard import OwnPagesOnly
from rulewright.editor.live.pages import render
from rulewright.editor.live.situation import Situation
from rulewright.editor.live.watching import Edition, LiveRules, State, apology
from rulewright.project import deep_recursion
from rulewright.runtime.values import folded

_View = Callable[["_Visit"], Response]

_LOOK_EVERY = 0.05  # In seconds: how often a slow request looks whether anyone still waits for it.
_MEDIA = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def live_app(live: LiveRules, is_closing: Callable[[], bool] = lambda: False) -> Starlette:
    def route(path: str, view: _View) -> Route:
        async def endpoint(request: Request) -> Response:
            unwanted = threading.Event()
            work = asyncio.ensure_future(run_in_threadpool(_respond, view, live, request, unwanted))
            try:
                while not (await asyncio.wait([work], timeout=_LOOK_EVERY))[0]:
                    if is_closing() or await request.is_disconnected():
                        unwanted.set()
                return work.result()
            finally:
                unwanted.set()

        return Route(path, endpoint)

    views: dict[str, _View] = {
        "/": _sheet,
        "/revision": lambda visit: PlainTextResponse(visit.state.revision),
        "/sheet.pdf": partial(_pdf, whole=False),
        "/reference.pdf": partial(_pdf, whole=True),
        "/play/{name}": _play,
        "/answer/{name}": _answer,
        "/odds/{name}": _odds,
    }
    # Our own files each have a route, so no part of an address ever becomes a path.
    for file in files(__package__).joinpath("static").iterdir():
        if media := _MEDIA.get(file.name.rpartition(".")[2]):
            views[f"/static/{file.name}"] = partial(_static, file.read_bytes(), media)
    views["/{anything:path}"] = _nowhere
    return Starlette(routes=[route(*each) for each in views.items()], middleware=[Middleware(OwnPagesOnly)])


class _Abandoned(Exception):
    pass


class _Visit:
    """One request, and the version of the rules that answers it."""

    def __init__(self, live: LiveRules, request: Request, unwanted: threading.Event) -> None:
        self.state: State = live.current()
        self.query = request.query_params
        self.name = folded(request.path_params.get("name", ""))
        self._title = self.state.edition.rules.title if self.state.edition else live.source
        self._unwanted = unwanted

    @property
    def edition(self) -> Edition:
        if self.state.edition is None:
            raise HTTPException(200)
        return self.state.edition

    @property
    def item(self) -> model.Callable:
        if item := self.edition.item(self.name):
            return item
        raise HTTPException(404, f"{self._title} has no rule, table, modifier or condition called `{self.name}`.")

    @property
    def sheet(self) -> str:
        name = folded(self.query.get("-sheet", ""))
        if name and name not in self.edition.rules.sheets:
            raise HTTPException(404, f"{self._title} has no sheet called `{name}`.")
        return name

    @property
    def situation(self) -> Situation:
        return Situation(self.edition, self.item, self.query.multi_items())

    def give_up_if_unwanted(self, *_: object) -> None:
        if self._unwanted.is_set():
            raise _Abandoned

    def page(self, template: str, status: int = 200, **context: object) -> Response:
        frame = {"state": self.state, "title": self._title, "find": self.query.get("-find", ""), "sheet": ""}
        return HTMLResponse(render(template, **frame | context), status)

    def message(self, status: int, heading: str, message: str = "", **context: object) -> Response:
        return self.page(
            "page.html", status, heading=heading, message=message, **{"found": None, "nearest": ()} | context
        )


def _respond(view: _View, live: LiveRules, request: Request, unwanted: threading.Event) -> Response:
    with deep_recursion():
        visit = _Visit(live, request, unwanted)
        try:
            return view(visit)
        except _Abandoned:
            return PlainTextResponse("Nobody was waiting for this any more.\n", 503)
        except Problem as problem:
            return visit.message(422, "This cannot be printed", found=problem.diagnostic)
        except HTTPException as refusal:
            if (edition := visit.state.edition) is None:
                advice = "Mend what is listed above and save. The sheet will appear here by itself."
                return visit.message(refusal.status_code, "There is no sheet to show yet", advice)
            near = filter(None, map(edition.item, nearest(visit.name, edition.rules.items) if visit.name else ()))
            return visit.message(refusal.status_code, "Not found", refusal.detail, nearest=near)
        except Exception as error:  # noqa: BLE001 (A page that says so is better than one that waits for ever.)
            return visit.message(500, "Something went wrong", apology(error))


def _sheet(visit: _Visit) -> Response:
    return visit.page("sheet.html", sheet=visit.sheet, document=visit.edition.document(visit.sheet))


def _pdf(visit: _Visit, whole: bool) -> Response:
    from rulewright.printing.pdf import to_pdf  # Typst is loaded only by those who print.

    edition = visit.edition
    sheet = "" if whole else visit.sheet or next(iter(edition.rules.sheets), "")
    if sheet not in edition.pdfs:
        edition.pdfs[sheet] = to_pdf(edition.document(sheet))
    name = quote("-".join(filter(None, [edition.rules.name, sheet])))
    headers = {"Content-Disposition": f"inline; filename*=UTF-8''{name}.pdf"}
    return Response(edition.pdfs[sheet], media_type="application/pdf", headers=headers)


def _play(visit: _Visit) -> Response:
    situation = visit.situation
    entry = visit.edition.entry(visit.item)
    return visit.page("play.html", item=visit.item, entry=entry, situation=situation, form=form_for(situation))


def _answer(visit: _Visit) -> Response:
    situation = visit.situation
    return HTMLResponse(render("answer.html", situation=situation, answer=answer(situation)))


def _odds(visit: _Visit) -> Response:
    return HTMLResponse(render("odds.html", odds=chances(visit.situation, visit.give_up_if_unwanted)))


def _static(content: bytes, media: str, _: _Visit) -> Response:
    return Response(content, media_type=media)


def _nowhere(_: _Visit) -> Response:
    raise HTTPException(404, "There is no page at this address.")
