"""Files on their way into and out of the folder."""

import filecmp
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from nearfield.errors import InputError
from nearfield.web.drawing import draw
from nearfield.web.workspace import TABLE_ENDINGS, Workspace

# A report gets an origin of its own and no network, so that nothing in it can act with the token.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:; form-action 'none'; frame-ancestors 'self'"
)
LONGEST_NAME = 150


def transfer_routes(workspace: Workspace) -> list[Route]:
    async def upload(request: Request) -> Response:
        name = PureWindowsPath(request.query_params.get("name", "")).name
        most = _most_bytes(name)
        too_large = PlainTextResponse(f"{name}: is larger than the limit of {most / 1e6:,.0f} MB. Split it.", 413)
        if int(request.headers.get("content-length", 0)) > most:
            return too_large
        part = workspace.own(f"upload-{os.urandom(4).hex()}")
        part.parent.mkdir(exist_ok=True)
        try:
            with part.open("xb") as stream:
                async for chunk in request.stream():
                    if stream.tell() + len(chunk) > most:
                        return too_large
                    stream.write(chunk)
            earlier = workspace.root / name
            if earlier.is_symlink() or not (earlier.is_file() and filecmp.cmp(earlier, part, shallow=False)):
                name = workspace.fresh(name)
                part.replace(workspace.inside(name))
        finally:
            part.unlink(missing_ok=True)
        return JSONResponse({"name": name})

    def report(request: Request) -> Response:
        headers = {"content-security-policy": _REPORT_POLICY, "cache-control": "no-cache"}
        return FileResponse(_file(workspace, request), media_type="text/html", headers=headers)

    def download(request: Request) -> Response:
        path = _file(workspace, request)
        ending = request.query_params.get("as")
        if convert := _CONVERSIONS.get((path.suffix, ending or "")):
            return attachment(convert(path), f"{path.stem}.{ending}")
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)

    def vega(request: Request) -> Response:
        return Response(_script(), media_type="text/javascript", headers={"cache-control": "private, max-age=86400"})

    def no_other_upload(request: Request) -> Response:
        return PlainTextResponse("Files are taken at /upload alone.", 403)

    return [
        Route("/upload", upload, methods=["PUT"]),
        Route("/report", report),
        Route("/download", download),
        Route("/vega.js", vega),
        # Shiny's own upload has no limit on size, and writes outside the folder.
        Route("/session/{rest:path}", no_other_upload, methods=["POST"]),
    ]


def attachment(content: bytes, name: str) -> Response:
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _file(workspace: Workspace, request: Request) -> Path:
    name = request.query_params.get("file", "")
    if not os.path.isfile(path := workspace.inside(name)):  # noqa: PTH113 (Path.is_file raises on a long text)
        raise InputError(f"{name}: no such file.")
    return path


def _most_bytes(name: str) -> int:
    from nearfield.tables import limits

    sizes = dict.fromkeys(TABLE_ENDINGS, limits.MAX_TEXT_BYTES)
    sizes |= dict.fromkeys(limits.WORKBOOK_SUFFIXES, limits.MAX_WORKBOOK_BYTES)
    sizes |= {".toml": limits.MAX_SETTINGS_BYTES, ".nearfield": limits.MAX_TEXT_BYTES}
    if Path(name).suffix.lower() not in sizes:
        raise InputError(f"{name}: is not a kind of file that nearfield reads. Those end in {', '.join(sizes)}.")
    if name.startswith((".", "-")) or ":" in name or not name.isprintable() or len(name.encode()) > LONGEST_NAME:
        raise InputError(f"{name}: give the file a plainer name.")
    return sizes[Path(name).suffix.lower()]


def _as_workbook(path: Path) -> bytes:
    from nearfield.api.outputs import read_output_table
    from nearfield.tables import xlsx_bytes

    return xlsx_bytes(read_output_table(path))


@cache
def _script() -> bytes:
    return draw("script")


_CONVERSIONS: dict[tuple[str, str], Callable[[Path], bytes]] = {
    (".csv", "xlsx"): _as_workbook,
    (".svg", "pdf"): lambda path: draw("svg as pdf", path.read_text(encoding="utf-8")),
}
