"""The archive is a full copy, and whatever the client does, it never shrinks."""

import json
import shutil
import stat

import pytest
import zstandard

from recorder.history.archive import folders as archive
from tests.support.history import ask, index, save, search, snippets, texts, unpacked
from tests.support.transcripts import ClaudeSession, CodexSession, write_lines


def copy_of(session):
    [copy] = archive.folder_of(session.id).glob("*.jsonl.zst")
    return copy


@pytest.fixture
def session():
    session = ClaudeSession()
    session.turn("Plant the apple", "Planted")
    session.turn("Water the birch", "Watered")
    return session


def test_the_copy_is_private_and_has_every_byte_after_each_growth(session, store):
    for number in range(3):
        session.turn(f"Step {number}", "Done")
        path = save(session)
        index()
        assert unpacked(copy_of(session).read_bytes()) == path.read_bytes()
    names = {entry.name for entry in copy_of(session).parent.iterdir()}
    assert names == {copy_of(session).name}
    modes = {stat.S_IMODE(path.stat().st_mode) for path in store.rglob("*")}
    assert modes == {0o700, 0o600}


def test_a_line_that_was_half_written_is_completed(session):
    path = save(session)
    whole = path.read_bytes()
    path.write_bytes(whole[:-40])
    assert ask("get", session.id).damaged_records == 1
    path.write_bytes(whole)
    assert ask("get", session.id).damaged_records == 0
    assert unpacked(copy_of(session).read_bytes()) == whole


def test_a_deleted_session_is_still_listed_found_and_loaded_after_a_rebuild(session):
    child = session.subagent("Count the cedars", "Seven cedars")
    path = save(session, child)
    meta = path.with_suffix("") / f"subagents/agent-{child.agent_id}.meta.json"
    meta.write_text(json.dumps({"description": "Tree census"}))
    index()
    shutil.rmtree(path.parent)
    index(rebuild=True)
    assert [info.id for info in ask("list")] == [session.id]
    assert snippets("birch") == ["Water the birch"]
    assert [info.title for info in ask("children", session.id)] == ["Tree census"]
    assert len(ask("load", session.id, images=True).events) == 5


@pytest.mark.parametrize("lines_left", [0, 2])
def test_truncation_loses_nothing(session, lines_left):
    path = save(session)
    index()
    write_lines(path, session.records[:lines_left])
    index()
    index(rebuild=True)
    assert texts(session.id) == [
        "Plant the apple",
        "Planted",
        "Water the birch",
        "Watered",
    ]


def test_a_rewritten_file_keeps_its_old_messages_beside_its_new_ones_once_each(session):
    save(session)
    index()
    del session.records[2:]
    session.leaf = session.records[-1]["uuid"]
    session.turn("Prune the cedar", "Pruned")
    save(session)
    index()
    session.turn("Fell the elm", "Felled")
    save(session)
    expected = ["Planted", "Watered", "Pruned", "Felled"]
    assert texts(session.id)[1::2] == expected
    index(rebuild=True)
    assert texts(session.id)[1::2] == expected
    assert ask("stats", session.id).output_tokens == 40


def test_a_moved_session_stays_one_session(session):
    path = save(session)
    index()
    path.unlink()
    session.cwd = "/home/user/shop-worktree"
    session.turn("Prune the cedar", "Pruned")
    save(session)
    assert [info.prompts for info in ask("list")] == [3]
    assert len(search("apple")) == 1


def test_a_rollout_that_codex_compresses_is_kept_once():
    session = CodexSession()
    session.turn("Plant the apple", "Planted")
    path = save(session)
    index()
    packed = path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    assert len(ask("list")) == 1
    path.unlink()
    assert texts(session.id) == ["Plant the apple", "Planted"]
    assert unpacked(copy_of(session).read_bytes()) == unpacked(packed.read_bytes())


def test_codex_titles_and_rewinds_outlive_the_clients_folder(home):
    session = CodexSession()
    session.turn("Plant the apple", "Planted")
    later = session.rewind(session.turn("Water the birch", "Watered"))
    later.turn("Prune the cedar", "Pruned")
    save(session, later)
    write_lines(
        home / ".codex/session_index.jsonl",
        [{"id": session.id, "thread_name": "Orchard"}],
    )
    index()
    shutil.rmtree(home / ".codex")
    index(rebuild=True)
    [hit] = search("birch")
    assert (hit.status, hit.session.title) == ("rewound", "Orchard")


def test_a_long_output_is_exported_archived_and_searched_to_its_end(session, home, cli):
    folder = save(session).with_suffix("") / "tool-results"
    folder.mkdir(parents=True)
    (folder / "b1.txt").write_text("line\n" * 10_000 + "walrus")
    response = {"stdout": "line\n", "persistedOutputPath": str(folder / "b1.txt")}
    session.tool("Bash", {"command": "make"}, "line", response)
    save(session)
    assert "walrus" in cli("export", session.id, "--format", "json").stdout
    assert len(search("walrus")) == 1
    shutil.rmtree(home / ".claude")
    index(rebuild=True)
    assert len(search("walrus")) == 1


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[:-30],
        lambda data: data[:20] + b"?" * 20 + data[40:],
        lambda data: b"",
    ],
)
def test_a_damaged_copy_is_made_again_from_the_clients_file(session, harm):
    save(session)
    index()
    copy_of(session).write_bytes(harm(copy_of(session).read_bytes()))
    session.turn("Prune the cedar", "Pruned")
    path = save(session)
    assert len(texts(session.id)) == 6
    assert unpacked(copy_of(session).read_bytes()) == path.read_bytes()


def test_index_copies_again_what_was_deleted_from_the_archive(session):
    save(session)
    index()
    shutil.rmtree(archive.root())
    index(thorough=True)
    assert copy_of(session).exists()


def test_nothing_is_written_into_the_clients_folder(session, home):
    def state():
        return {path: path.stat().st_mtime_ns for path in (home / ".claude").rglob("*")}

    save(session)
    before = state()
    index(rebuild=True)
    ask("forget", [session.id])
    assert state() == before
