"""The frame around the screens. Each screen is a page of its own, whose address says what it shows."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from urllib.parse import parse_qs

from htmltools import TagList, head_content, tags
from shiny import App, Inputs, Outputs, Session, reactive
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount

from nearfield.errors import InputError
from nearfield.web.parts import Query, address, asked, notice
from nearfield.web.transfers import transfer_routes
from nearfield.web.workspace import Workspace

# Each module has a `page` and a `server`. It is imported when first shown, so that the first page comes quickly.
_SCREENS = {
    "start": "screens.start",
    "study": "screens.study",
    "explore": "explore.screen",
    "decide": "screens.form",
    "diffusion": "screens.form",
    "result": "screens.result",
}


def build_app(workspace: Workspace) -> Starlette:
    def page(request: Request) -> TagList:
        return _framed(workspace, parse_qs(request.url.query))

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        with reactive.isolate():
            query = parse_qs(session.clientdata.url_search().removeprefix("?"))
        _screen(query).server(input, session, workspace, query)

    screens = App(page, server, static_assets={"/static": Path(__file__).parent / "static"})
    handlers: dict[type, Callable] = {InputError: _refused}
    return Starlette(routes=[*transfer_routes(workspace), Mount("/", screens)], exception_handlers=handlers)


def _refused(request: Request, error: InputError) -> Response:
    return PlainTextResponse(str(error), 400)


def _screen(query: Query) -> ModuleType:
    return import_module(f"nearfield.web.{_SCREENS.get(asked(query, 'screen'), _SCREENS['start'])}")


def _framed(workspace: Workspace, query: Query) -> TagList:
    current = asked(query, "screen", "start")
    try:
        content = _screen(query).page(workspace, query)
    except InputError as error:
        content = notice(str(error), "error")
    links = [
        tags.a(name.capitalize(), {"aria-current": "page" if name == current else None}, href=address(name))
        for name in _SCREENS
        if name != "result"
    ]
    head = head_content(
        tags.title(f"{current.capitalize() if current in _SCREENS else 'Start'} · nearfield"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.link(rel="icon", href="data:,"),
        tags.link(rel="stylesheet", href="static/workbench.css"),
        tags.script(src="static/workbench.js", type="module"),
    )
    folder = tags.span(workspace.root.name, title=str(workspace.root), class_="folder")
    top = tags.header(tags.strong("nearfield"), tags.nav(links), folder, class_="top")
    alarm = tags.p(id="alarm", class_="notice error", role="alert")
    return TagList(head, top, alarm, tags.main(content))
