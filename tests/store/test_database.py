"""SQLite's journal suits the disk that the store is on."""

import sys
from contextlib import closing

import pytest

from recorder.store import database


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's list of mounts")
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs", "9p"])
def test_a_store_that_moves_to_a_network_leaves_the_write_ahead_log(
    home, store, monkeypatch, kind
):
    mounts = home / "mounts"
    monkeypatch.setattr(database, "MOUNTS", mounts)
    for mounted, expected in (("ext4", "wal"), (kind, "delete"), ("btrfs", "wal")):
        mounts.write_text(f"a / ext4 rw\nb {home} {mounted} rw\nc {home}x nfs rw\n")
        database.is_on_local_disk.cache_clear()
        with closing(database.open_database("a.db", ["CREATE TABLE a (b)"])) as opened:
            opened.execute("INSERT INTO a VALUES (1)")
            assert opened.execute("PRAGMA journal_mode").fetchone()[0] == expected
            count = opened.execute("SELECT count(*) FROM a").fetchone()[0]
    assert count == 3


@pytest.mark.parametrize("name", ["a b", "a?mode=ro", "a#b", "100%41", "购物车"])
def test_a_database_is_opened_at_its_own_path(store, name):
    with closing(database.open_database(f"{name}/a.db", ["CREATE TABLE a (b)"])) as db:
        assert db.execute("PRAGMA database_list").fetchone()["file"] == str(
            store.resolve() / name / "a.db"
        )
