"""Looking into the history that a test has built."""

import io

import zstandard

from recorder.agents.registry import agent
from recorder.core import places
from recorder.history.indexing import catch_up
from recorder.history.sessions import Filters, open_history


def save(*sessions):
    """Write sessions into their client's folder; returns the first one's path."""
    paths = [
        session.save(
            agent("codex").home()
            if hasattr(session, "rollout")
            else places.settings_folder()
        )
        for session in sessions
    ]
    return paths[0]


def index(**options):
    outcome = catch_up(**options)
    assert outcome.failures == []
    return outcome


def ask(method, *arguments, **options):
    """Catch up, then call one method of History."""
    index()
    with open_history() as history:
        return getattr(history, method)(*arguments, **options)


def search(query, **filters):
    return ask("search", query, Filters(**filters))


def snippets(query, **filters):
    return [hit.snippet for hit in search(query, **filters)]


def texts(session_id):
    events = ask("load", session_id).events
    return [event.text for event in events if hasattr(event, "text")]


# All that the index says, without the numbers of its rows.
CONTENTS = (
    "SELECT * FROM sessions",
    "SELECT * FROM spending",
    "SELECT * FROM responses",
    "SELECT first, checksum FROM blocks",
    "SELECT position, key, kind, status, time, failed, inherited, looked FROM messages",
    "SELECT position, turn, size FROM passages",
    "SELECT position, hunks.ts, path, text FROM hunks JOIN messages ON id = message",
    "SELECT term, offset, position FROM stem_places LEFT JOIN messages ON id = doc",
)


def contents():
    with open_history() as history:
        tables = [history.database.execute(query).fetchall() for query in CONTENTS]
    rows = ([dict(row) | {"bookmark": 0} for row in table] for table in tables)
    return [sorted(table, key=repr) for table in rows]


def unpacked(data):
    reader = zstandard.ZstdDecompressor().stream_reader(
        io.BytesIO(data), read_across_frames=True
    )
    return reader.read()


def traces(text):
    """The files of the store that hold `text`, as it is or compressed."""
    found = []
    for path in filter(lambda path: path.is_file(), places.store().rglob("*")):
        data = path.read_bytes()
        pieces = [data, *_frames(data)]
        if any(text.lower().encode() in piece.lower() for piece in pieces):
            found.append(path.name)
    return found


def _frames(data):
    start = data.find(zstandard.FRAME_HEADER)
    while start >= 0:
        try:
            yield zstandard.ZstdDecompressor().decompressobj().decompress(data[start:])
        except zstandard.ZstdError:
            yield b""
        start = data.find(zstandard.FRAME_HEADER, start + 1)
