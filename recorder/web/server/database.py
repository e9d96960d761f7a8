"""The server's database."""

from recorder.core import places
from recorder.solutions.library import Library, open_library


def open_server_library(url: str | None) -> Library:
    """By default server.db in the store: never the operator's own library."""
    return open_library(url or f"sqlite:///{places.store() / 'server.db'}")
