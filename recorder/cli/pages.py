"""`open`, `site` and `share`: the history as web pages."""

import secrets
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

import click

from recorder.cli.history import caught_up, session_named
from recorder.cli.markdown import destination, selection_options
from recorder.cli.output import print_text, progress_bar
from recorder.cli.session_options import filter_options, homes, source_options
from recorder.core.errors import RecorderError
from recorder.history import site_folder
from recorder.history.exporting import Selection
from recorder.history.sessions import Filters
from recorder.store.projects import work_tree
from recorder.text.prose import counted

HOST = "127.0.0.1"
IDLE_MINUTES = 30


@click.command("open")
@click.argument("session", metavar="[ID]", required=False)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="Listen on this port, not on a free one.",
)
@click.option(
    "--idle",
    type=click.FloatRange(0, min_open=True),
    default=IDLE_MINUTES,
    metavar="MINUTES",
    help=f"End after this long without use. Default: {IDLE_MINUTES}.",
)
@source_options
def open_command(session: str | None, no_open: bool, port: int, idle: float) -> None:
    """Browse and search your history in a browser.

    The viewer listens on loopback, and ends on Ctrl-C or when left idle.

    Example: session-recorder open latest
    """
    from recorder.pages.links import ViewerLinks
    from recorder.pages.listening import listen

    if session is not None:
        with caught_up() as history:
            session = session_named(history, session).id

    def url(token: str) -> str:
        links = ViewerLinks(token)
        path = links.session(session) if session else links.home
        return f"http://{HOST}:{listener.getsockname()[1]}{path}"

    # Other users can read a browser's command line, so it gets the ticket: good once.
    token, ticket = secrets.token_urlsafe(18), secrets.token_urlsafe(18)
    with listen(HOST, port) as listener, suppress(KeyboardInterrupt):
        click.echo(url(token))
        click.echo(f"Ends on Ctrl-C, or after {idle:g} idle minutes.", err=True)
        if not no_open:
            import webbrowser

            # Some browsers' commands return only when their window closes.
            Thread(target=webbrowser.open, args=[url(ticket)], daemon=True).start()
        from recorder.viewer.app import serve

        serve(listener, token, ticket, homes(), idle * 60)


@click.command("site")
@click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write to. Default: site/ in the private store.",
)
@filter_options
@source_options
def site_command(out: Path | None, **filters: Any) -> None:
    """Write your history as static pages.

    They need no server. Pages from an earlier run are replaced or removed; other files
    in the folder are left alone.

    Example: session-recorder site --out ~/history --project shop
    """
    from recorder.viewer.site import write_site

    with caught_up() as history:
        sessions = history.list(Filters(**filters))
        if not sessions and any(filters.values()):
            raise RecorderError(
                "no session fits these filters, so the site is as it was. "
                "`session-recorder list` shows the sessions and their projects."
            )
        with progress_bar("Writing") as progress:
            folder = out.expanduser().resolve() if out else site_folder.default_folder()
            index = write_site(history, sessions, folder, progress)
    click.echo(f"Wrote {counted(len(sessions), 'session')}.", err=True)
    print_text(str(index))


@click.command("share")
@click.argument("session", metavar="[ID]", default="latest")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write, or - for stdout. Default: session-ID.html here, or in the private store if this is a git work tree.",
)
@selection_options
@click.option("--images", is_flag=True, help="Include images. They are not redacted.")
@click.option("--no-redact", is_flag=True, help="Keep secrets, names and paths.")
@source_options
def share_command(
    session: str,
    output: Path | None,
    selection: Selection,
    images: bool,
    no_redact: bool,
) -> None:
    """Write one session as a page to send.

    Secrets, your name and the home path are removed, and the page loads nothing.

    Example: session-recorder share latest -o session.html
    """
    from recorder.viewer.share import share

    with caught_up() as history:
        info = session_named(history, session)
        options = (history, info, selection, images, not no_redact)
        if output == Path("-"):
            click.echo(share(sys.stdout.buffer, *options), err=True)
            return
        # There it would be committed, or packed with the project.
        folder = site_folder.shared_folder() if work_tree(Path.cwd()) else Path()
        path = (output or folder / site_folder.page_name(info.id)).expanduser()
        with destination(path) as file:
            account = share(file, *options)
    print_text(f"Wrote {path.absolute()}\n{account}")
