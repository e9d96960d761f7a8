"""Backups are taken and restored as the manual says."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from recorder.server.sharing import Sharing, Withdrawn
from recorder.server.tokens import open_server_library
from tests.support.postgres import FOLDERS
from tests.support.programs import need
from tests.support.server import a_fix, a_report


def copy(source, target):
    if source.startswith("sqlite"):
        paths = (url.removeprefix("sqlite:///") for url in (source, target))
        one, other = map(sqlite3.connect, paths)
        with closing(one), closing(other):
            one.backup(other)
    else:
        programs = need("initdb", folders=FOLDERS).resolve().parent
        dump = subprocess.check_output([programs / "pg_dump", "-Fc", source])
        restore = [programs / "pg_restore", "--no-owner", "--dbname", target]
        subprocess.run(restore, input=dump, check=True)


def share(sharing, id):
    context = {"report_id": id, "known_fixes": [a_fix("a"), a_fix("b")]}
    return sharing.share("ada", a_report(id, context=context), automatic=False)


def test_a_restore_brings_back_no_revoked_token_and_nothing_withdrawn(
    database_url, tmp_path, request
):
    def new_database(name):
        if database_url.startswith("sqlite"):
            return f"sqlite:///{tmp_path}/{name}.db"
        return request.getfixturevalue("postgres").new_database()

    backup = new_database("backup")
    with open_server_library(database_url) as library:
        sharing = Sharing(library)
        ada, gone = map(sharing.tokens.create, ("ada", "gone"))
        lead = sharing.tokens.member(sharing.tokens.create("lead", admin=True))
        kept, junk, _ = (share(sharing, id) for id in ("kept", "junk", "again"))
        copy(database_url, backup)

        sharing.tokens.revoke("gone")
        sharing.withdraw(lead, junk.id)
        sharing.withdraw(lead, share(sharing, "later").id)
        sharing.withdraw_fix(lead, "a" * 16)
        sharing.withdraw(sharing.tokens.member(ada), "again")
        log = [each["id"] for each in sharing.withdrawals(9)]

    with open_server_library(backup) as library:
        restored = Sharing(library)
        assert restored.tokens.member(ada) and not restored.tokens.member(gone)
        [solution] = library.newest(9)
        assert (solution.id, list(solution.fixes)) == (kept.id, ["b" * 16])
        assert sorted(each["id"] for each in restored.withdrawals(9)) == sorted(log)
        with pytest.raises(Withdrawn, match="by lead"):
            share(restored, "later")
        again = share(restored, "again")
        assert Sharing(library).library.get(again.id)

    # Another community on the same machine is its own.
    with open_server_library(new_database("other")) as library:
        other = Sharing(library)
        other.tokens.create("ada")
        other.keep_withdrawals()
        assert len(share(other, "junk").fixes) == 2
