"""OpenCode's database, where the real client's tests do not reach."""

import json
import sqlite3
from contextlib import closing

import pytest

from recorder.agents import reading, registry
from recorder.agents.opencode import database
from recorder.agents.opencode.transcript import Conversation
from recorder.history.archive import reading as archive
from tests.support.history import index, save, search
from tests.support.transcripts import ClaudeSession

TIME = 1_796_000_000_000
SCHEMA = """
CREATE TABLE session (id, parent_id, directory, title, revert, time_created, time_updated);
CREATE TABLE message (id, session_id, time_created, data);
CREATE TABLE part (id, message_id, time_updated, data);
CREATE TABLE credential (value);
"""


@pytest.fixture
def path(home):
    """From before the client kept events: a fork, whose last prompt is undone."""
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(SCHEMA)
        revert = json.dumps({"messageID": "m2"})
        session = (
            "ses_1",
            None,
            "/shop",
            "New session - today",
            revert,
            TIME + 1,
            TIME,
        )
        connection.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", session)
        for number, said in enumerate(["copied", '"say \\"walrus\\" twice"', "undone"]):
            message = json.dumps({"role": "user", "time": {"created": TIME + number}})
            row = (f"m{number}", "ses_1", TIME + number, message)
            connection.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
            row = (
                f"p{number}",
                f"m{number}",
                TIME,
                json.dumps({"type": "text", "text": said}),
            )
            connection.execute("INSERT INTO part VALUES (?, ?, ?, ?)", row)
    return path


def test_a_session_that_has_only_rows_is_read(path):
    [files] = registry.agent("opencode").discover(path.parent)
    transcript = reading.read(files)
    assert [(e.text, e.inherited, e.status) for e in transcript.events] == [
        ("copied", True, "live"),
        ('say "walrus" twice', False, "live"),
        ("undone", False, "rewound"),
    ]
    assert (transcript.project, transcript.title) == ("/shop", 'say "walrus" twice')


def test_each_of_two_undos_in_a_row_opens_a_branch():
    records = []
    for id in ("m1", "m2"):
        records += [
            {"message": {"id": id, "role": "user"}},
            {"part": {"id": f"p-{id}", "messageID": id, "type": "text", "text": id}},
            {"session": {"revert": id}},
            {"removed": {"messageID": id}},
            {"session": {"revert": ""}},
        ]
    events = Conversation(records, False).events
    assert [(each.status, each.opens_branch) for each in events] == [
        ("rewound", True)
    ] * 2


def test_our_connection_cannot_read_credentials(path):
    with (
        pytest.raises(OSError, match="prohibited"),
        database.opened(path) as connection,
    ):
        connection.execute("SELECT value FROM credential")


def test_a_damaged_database_costs_no_other_history(path):
    path.write_bytes(b"not a database" * 100)
    session = ClaudeSession()
    session.turn("Feed the pelican", "Fed.")
    save(session)
    index()
    assert search("pelican")


def test_an_excluded_call_is_left_out_though_its_row_was_written_later(path, home):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["**/legal"]}')
    state = {"status": "completed", "output": "medlar", "time": {"start": TIME + 4}}
    state["input"] = {"filePath": "/shop/legal/terms.txt"}
    message = json.dumps({"role": "assistant", "time": {"created": TIME + 3}})
    part = json.dumps({"type": "tool", "tool": "read", "state": state})
    with closing(sqlite3.connect(path)) as connection, connection:
        row = ("m3", "ses_1", TIME + 3, message)
        connection.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
        row = ("p3", "m3", TIME + 5, part)
        connection.execute("INSERT INTO part VALUES (?, ?, ?, ?)", row)
    index()
    kept = repr(archive.read("ses_1").events)
    assert "walrus" in kept and "medlar" not in kept
