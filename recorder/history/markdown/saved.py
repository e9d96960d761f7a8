"""The record of the Markdown files that we wrote, so that they can be forgotten."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from recorder.core import places
from recorder.store.database import open_database
from recorder.store.files import remove_unfinished, replacing
from recorder.store.locks import locked

if TYPE_CHECKING:
    from recorder.store.remembered import Remembered

NAME = "transcripts.db"
# Held while a file is written, so that it is not forgotten meanwhile.
LOCK = "saved-transcripts"
MIGRATIONS = [
    """
    CREATE TABLE files (
        session_id TEXT, path TEXT, PRIMARY KEY (session_id, path)
    ) WITHOUT ROWID
    """
]


@contextmanager
def writing(session_id: str, path: Path) -> Iterator[BinaryIO]:
    """Under LOCK. If it is killed, the next save or `forget` removes what it leaves."""
    _aside(path).unlink(missing_ok=True)
    with replacing(path, _aside(path)) as file:
        _execute("INSERT OR REPLACE INTO files VALUES (?, ?)", session_id, str(path))
        yield file


def files_of(session_id: str) -> list[Path]:
    """In whichever folders they were saved, or were about to be."""
    if not (places.store() / NAME).exists():
        return []
    paths = _execute("SELECT path FROM files WHERE session_id = ?", session_id)
    return list(map(Path, paths))


def scrub(session_id: str, remembered: "Remembered") -> None:
    """By paragraphs, so that one message is not read as the context of another."""
    # The uninstaller imports this module, and has only the standard library.
    from recorder.store.known_secrets import redactor

    with locked(LOCK):
        for path in filter(Path.is_file, files_of(session_id)):
            paragraphs = path.read_text("utf-8", "replace").split("\n\n")
            changed = list(map(redactor().redact, map(remembered.without, paragraphs)))
            if changed != paragraphs:
                with writing(session_id, path) as file:
                    file.write("\n\n".join(changed).encode())


def forget(session_ids: Iterable[str]) -> None:
    with locked(LOCK):
        for session_id in session_ids:
            for path in files_of(session_id):
                path.unlink(missing_ok=True)
                _aside(path).unlink(missing_ok=True)
                remove_unfinished(path.parent, deep=False)
                _execute("DELETE FROM files WHERE path = ?", str(path))


def forget_all() -> None:
    forget(_execute("SELECT DISTINCT session_id FROM files"))


def _aside(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")


def _execute(statement: str, *values: str) -> list[str]:
    with closing(open_database(NAME, MIGRATIONS)) as database:
        return [row[0] for row in database.execute(statement, values)]
