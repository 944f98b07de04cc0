"""`nearfield open`: serve the workbench on the loopback address."""

import logging
import os
import socket
import threading
from pathlib import Path

import click

LOOPBACK = "127.0.0.1"
# A form or a pasted row is far smaller. Files are uploaded over HTTP, within their own limits.
MOST_MESSAGE_BYTES = 5_000_000


@click.command("open")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Print the address, and open no browser.")
def open_workbench(folder: Path, port: int, no_browser: bool) -> None:
    """Work on a folder in the browser."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise click.ClickException(f"Port {port} cannot be used ({reason}). Leave out --port.") from None
    with listener:
        folder.mkdir(parents=True, exist_ok=True)
        # Messages and saved commands then name each file as it is called in the folder.
        os.chdir(folder)
        # Threaded linear algebra crawls while a fit has the cores.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        _serve(listener, browser=not no_browser)


def _serve(listener: socket.socket, browser: bool) -> None:
    import webbrowser

    import uvicorn

    from nearfield.web.app import build_app
    from nearfield.web.guard import Guard
    from nearfield.web.workspace import Workspace

    # Notices are shown in the page.
    logging.getLogger("nearfield").handlers = [logging.NullHandler()]
    port = listener.getsockname()[1]
    app = Guard(build_app(Workspace(Path.cwd())), port)
    address = f"http://{LOOPBACK}:{port}{app.home}/?token={app.token}"
    click.echo(address)
    click.echo(f"The workbench is open on {Path.cwd()}. Stop it with Ctrl+C.", err=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    settings = uvicorn.Config(
        app,
        log_level="error",
        proxy_headers=False,
        ws_max_size=MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    try:
        uvicorn.Server(settings).run([listener])
    except KeyboardInterrupt:
        click.echo("The workbench is closed.", err=True)
