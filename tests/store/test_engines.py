from contextlib import closing

import pytest

from recorder.core.errors import RecorderError
from recorder.library.solutions import open_engine
from tests.support.postgres import running_postgres

FIRST = "CREATE TABLE notes (number {serial}, text TEXT, data {blob})"
SECOND = "ALTER TABLE notes ADD COLUMN kind TEXT; UPDATE notes SET kind = '100%'"


@pytest.fixture
def engine(database_url):
    with closing(open_engine(database_url)) as opened:
        opened.migrate("notes", [FIRST])
        yield opened


def notes(engine, columns="text"):
    return engine.rows(f"SELECT {columns} FROM notes ORDER BY number")


def test_a_migration_runs_once_and_keeps_the_data(engine):
    with engine.writing():
        engine.execute("INSERT INTO notes (text, data) VALUES (?, ?)", "a\0", b"\0\xff")
    for _ in range(2):
        engine.migrate("notes", [FIRST, SECOND])
    assert notes(engine, "text, data, kind") == [("a\ufffd", b"\0\xff", "100%")]
    with pytest.raises(RecorderError, match="newer"):
        engine.migrate("notes", [FIRST])


def test_an_inner_transaction_is_undone_with_the_outer(engine):
    with pytest.raises(KeyError), engine.writing("outer"):
        with engine.writing("inner"):
            engine.insert("notes", ["text"], [("a",), ("b",)])
        assert notes(engine) == [("a",), ("b",)]
        raise KeyError
    assert notes(engine) == []


@pytest.mark.parametrize(
    "url",
    [
        "",
        "mysql://user:{password}@127.0.0.1/name",
        "sqlite://",
        "sqlite:///{folder}",
        "postgresql://user:{password}@[",
        "postgresql://user:{password}@/name?host={folder}",
    ],
)
def test_a_bad_url_gets_one_line_without_its_password(url, tmp_path):
    password = "open" + "sesame"
    with pytest.raises(RecorderError) as raised:
        open_engine(url.format(password=password, folder=tmp_path))
    assert password not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_the_engine_outlives_a_restart_of_postgresql():
    with (
        running_postgres() as server,
        closing(open_engine(server.new_database())) as engine,
    ):
        engine.migrate("notes", [FIRST])
        server.stop()
        server.start()
        assert notes(engine) == []
