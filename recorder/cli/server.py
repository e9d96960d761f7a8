"""`serve` and `token`: run a community server, and admit its members."""

from pathlib import Path

import click

from recorder import texts
from recorder.cli.output import json_option, print_listing, print_text
from recorder.community.client import is_loopback
from recorder.server.tokens import DEFAULT_RATE, Tokens, open_server_library

PORT = click.IntRange(0, 65535)
PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

database_option = click.option(
    "--database",
    metavar="URL",
    envvar="SESSION_RECORDER_DATABASE",
    show_envvar=True,
    help="sqlite:///FILE or postgresql://USER@HOST/NAME. Default: server.db in the store.",
)


@click.command("serve", context_settings={"show_default": True})
@database_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=PORT, default=8737, help="0 takes a free one.")
@click.option(
    "--rate",
    type=click.IntRange(min=1),
    default=DEFAULT_RATE,
    help="Writes a minute for each token, and as many reads.",
)
@click.option("--tls-cert", type=PEM_FILE, help="Serve HTTPS with this certificate.")
@click.option("--tls-key", type=PEM_FILE, help="Its key, if that is another file.")
def serve_command(
    database: str | None,
    host: str,
    port: int,
    rate: int,
    tls_cert: Path | None,
    tls_key: Path | None,
) -> None:
    """Run a community server until Ctrl-C.

    Example: session-recorder serve --port 8737
    """
    from recorder.server.app import serve
    from recorder.server.sharing import Sharing

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    sharing = Sharing(open_server_library(database))

    def announce(url: str) -> None:
        print_text(f"Serving at {url}")
        if not tls_cert and not is_loopback(url):
            print_text("Members can join only over HTTPS: use a proxy or --tls-cert.")
        if all(token["revoked_at"] for token in sharing.tokens.listing()):
            # The URL itself may hold a password.
            option = " --database URL   (the same URL as here)" if database else ""
            print_text(texts.render("server_first_token", database=option, url=url))

    serve(sharing, rate, (host, port), tls_cert, tls_key, announce)


@click.group("token")
def token_command() -> None:
    """Create, list and revoke the tokens of a server's members.

    Example: session-recorder token create ada
    """


@token_command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="NAME may withdraw any report or fix.")
@database_option
def create(name: str, admin: bool, database: str | None) -> None:
    """Print a new token.

    Only its hash is kept, so it cannot be shown again. Tokens of one NAME are one
    member, with one vote and one set of reports.

    Example: session-recorder token create ada --admin
    """
    with open_server_library(database) as library:
        tokens = Tokens(library.engine)
        known = tokens.known_as(name.strip())
        click.echo(tokens.create(known or name.strip(), admin=admin))
    if known:
        click.echo(f"{known} had a token before: both are one member.", err=True)


@token_command.command("list")
@database_option
@json_option
def list_tokens(database: str | None, as_json: bool) -> None:
    """List the tokens by id and name.

    Example: session-recorder token list --json
    """
    with open_server_library(database, create=False) as library:
        listing = Tokens(library.engine).listing()
    heading = ("ID", "NAME", "CREATED", "REVOKED", "ADMIN")
    rows = (
        ["yes" if value is True else value or "" for value in token.values()]
        for token in listing
    )
    empty = "No tokens. Make one with `session-recorder token create NAME`."
    print_listing(as_json, listing, heading, rows, empty)


@token_command.command()
@click.argument("which", metavar="NAME|ID|TOKEN")
@database_option
def revoke(which: str, database: str | None) -> None:
    """Revoke a token, or all of one name.

    This holds at once on every replica. Its reports and votes stay.

    Example: session-recorder token revoke ada
    """
    with open_server_library(database, create=False) as library:
        for token in Tokens(library.engine).revoke(which.strip()):
            print_text(f"Revoked {token['id']} ({token['name']}).")
