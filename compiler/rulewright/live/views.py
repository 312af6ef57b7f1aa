"""The addresses of the live page, as a plain function from a request to a response. Nothing here knows of a server."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from rulewright import model
from rulewright.base.diagnostics import Problem, nearest
from rulewright.live.answers import answer
from rulewright.live.chances import chances
from rulewright.live.forms import form_for
from rulewright.live.pages import render
from rulewright.live.situation import Situation
from rulewright.live.watching import Edition, LiveRules, State, apology
from rulewright.project import deep_recursion
from rulewright.runtime.values import folded

_MEDIA = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class Request(NamedTuple):
    path: str
    query: Sequence[tuple[str, str]] = ()
    is_unwanted: Callable[[], bool] = lambda: False  # A slow view asks now and then, and gives up if so.


class Response(NamedTuple):
    body: str | bytes
    status: int = 200
    media: str = "text/html"
    headers: Mapping[str, str] = {}


def respond(live: LiveRules, request: Request) -> Response:
    if static := _static().get(request.path):
        return static
    with deep_recursion():
        visit = _Visit(live, request)
        try:
            return _VIEWS.get(visit.route, _nowhere)(visit)
        except _Abandoned:
            return Response("Nobody was waiting for this any more.\n", 503, "text/plain")
        except Problem as problem:
            return visit.message(422, "This cannot be printed", found=problem.diagnostic)
        except _NotFound as refusal:
            if (edition := visit.state.edition) is None:
                advice = "Mend what is listed above and save. The sheet will appear here by itself."
                return visit.message(404 if refusal.args else 200, "There is no sheet to show yet", advice)
            near = filter(None, map(edition.item, nearest(visit.name, edition.rules.items) if visit.name else ()))
            return visit.message(404, "Not found", str(refusal), nearest=near)
        except Exception as error:  # noqa: BLE001 (A page that says so is better than one that waits for ever.)
            return visit.message(500, "Something went wrong", apology(error))


class _Abandoned(Exception):
    pass


class _NotFound(Exception):
    pass


class _Visit:
    """One request, and the version of the rules that answers it."""

    def __init__(self, live: LiveRules, request: Request) -> None:
        self.state: State = live.current()
        self.query = dict(request.query)
        folder, _, name = request.path.rpartition("/")
        self.route, self.name = (f"{folder}/NAME", folded(name)) if folder else (request.path, "")
        self._title = self.state.edition.rules.title if self.state.edition else live.source
        self._request = request

    @property
    def edition(self) -> Edition:
        if self.state.edition is None:
            raise _NotFound
        return self.state.edition

    @property
    def item(self) -> model.Callable:
        if item := self.edition.item(self.name):
            return item
        raise _NotFound(f"{self._title} has no rule, table, modifier or condition called `{self.name}`.")

    @property
    def sheet(self) -> str:
        name = folded(self.query.get("-sheet", ""))
        if name and name not in self.edition.rules.sheets:
            raise _NotFound(f"{self._title} has no sheet called `{name}`.")
        return name

    @property
    def situation(self) -> Situation:
        return Situation(self.edition, self.item, self._request.query)

    def give_up_if_unwanted(self, *_: object) -> None:
        if self._request.is_unwanted():
            raise _Abandoned

    def page(self, template: str, status: int = 200, **context: object) -> Response:
        frame = {"state": self.state, "title": self._title, "find": self.query.get("-find", ""), "sheet": ""}
        return Response(render(template, **frame | context), status)

    def message(self, status: int, heading: str, message: str = "", **context: object) -> Response:
        return self.page(
            "page.html", status, heading=heading, message=message, **{"found": None, "nearest": ()} | context
        )


def _sheet(visit: _Visit) -> Response:
    return visit.page("sheet.html", sheet=visit.sheet, document=visit.edition.document(visit.sheet))


def _pdf(visit: _Visit, whole: bool) -> Response:
    from rulewright.documents.render.pdf import to_pdf  # Typst is loaded only by those who print.

    edition = visit.edition
    sheet = "" if whole else visit.sheet or next(iter(edition.rules.sheets), "")
    if sheet not in edition.pdfs:
        edition.pdfs[sheet] = to_pdf(edition.document(sheet))
    name = quote("-".join(filter(None, [edition.rules.name, sheet])))
    headers = {"Content-Disposition": f"inline; filename*=UTF-8''{name}.pdf"}
    return Response(edition.pdfs[sheet], media="application/pdf", headers=headers)


def _play(visit: _Visit) -> Response:
    situation = visit.situation
    entry = visit.edition.entry(visit.item)
    return visit.page("play.html", item=visit.item, entry=entry, situation=situation, form=form_for(situation))


def _answer(visit: _Visit) -> Response:
    situation = visit.situation
    return Response(render("answer.html", situation=situation, answer=answer(situation)))


def _odds(visit: _Visit) -> Response:
    return Response(render("odds.html", odds=chances(visit.situation, visit.give_up_if_unwanted)))


def _nowhere(_: _Visit) -> Response:
    raise _NotFound("There is no page at this address.")


@cache
def _static() -> dict[str, Response]:
    """Our own files by their addresses, so that no part of an address ever becomes a path."""
    return {
        f"/static/{file.name}": Response(file.read_bytes(), media=media)
        for file in files(__package__).joinpath("static").iterdir()
        if (media := _MEDIA.get(file.name.rpartition(".")[2]))
    }


_VIEWS: dict[str, Callable[[_Visit], Response]] = {
    "/": _sheet,
    "/revision": lambda visit: Response(visit.state.revision, media="text/plain"),
    "/sheet.pdf": partial(_pdf, whole=False),
    "/reference.pdf": partial(_pdf, whole=True),
    "/play/NAME": _play,
    "/answer/NAME": _answer,
    "/odds/NAME": _odds,
}
