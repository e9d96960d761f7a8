"""One Markdown file for each session: whole, private, and gone when forgotten."""

import json
import os

import pytest

from recorder.agents.discovery import session_files
from recorder.core.events import Prompt, Reply, ToolCall
from recorder.core.settings import Settings
from recorder.history.indexing import archive_session
from recorder.history.markdown import saved as saved_files
from recorder.history.markdown.saving import save_transcript
from recorder.store import error_log, pauses
from tests.support.transcripts import ClaudeSession


@pytest.fixture
def session(project):
    session = ClaudeSession(cwd=project)
    session.turn("Fix the cart", "Done.")
    return session


@pytest.fixture
def save(session, home, project):
    def run(*pending, path=None):
        path = path or session.save(home / ".claude")
        settings = Settings(project, lenient=True)
        return save_transcript(
            session.id, path, settings, pending, agent="claude", lenient=True
        )

    return run


def configure(folder, **values):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude/session-recorder.json").write_text(json.dumps(values))


def test_one_private_file_is_brought_up_to_date(session, save, home):
    first = save()
    session.turn("Now the tax", "Taxed.")
    assert [save()] == [first] == list((home / ".claude/transcripts").iterdir())
    assert "Taxed." in first.read_text()
    assert first.stat().st_mode & 0o777 == 0o600


def test_what_the_transcript_lacks_comes_from_the_hooks_once(session, save):
    session.prompt("Run both", "turn-2")
    session.call("Bash", {"command": "make one"}, "c1")
    calls = [
        ToolCall(
            call_id=id,
            name="Bash",
            input={"command": f"make {word}"},
            output=f"{word} built",
            prompt_id="turn-2",
        )
        for id, word in (("c1", "one"), ("c2", "two"))
    ]
    text = save(
        Prompt(text="Run both", prompt_id="turn-2"),
        *calls,
        Reply(text="Done.", prompt_id="turn-2"),
    ).read_text()
    parts = ("Run both", "make one", "one built", "make two", "two built", "Done.")
    assert [text.count(part) for part in parts] == [1, 1, 1, 1, 1, 2]


def test_a_repeated_prompt_that_is_not_yet_written_is_kept(session, save):
    session.turn("go on", "Went on.")
    assert save(Prompt(text="go on", prompt_id="new")).read_text().count("go on") == 2


def test_without_a_transcript_the_hooks_give_the_turn(save, home):
    saved = save(Prompt(text="Only hooks saw this"), path=home / "missing.jsonl")
    assert "Only hooks saw this" in saved.read_text()


def test_a_lost_transcript_does_not_empty_the_file(save, home):
    saved = save()
    save(Prompt(text="Later"), path=home / "missing.jsonl")
    assert "Fix the cart" in saved.read_text()


def test_the_archive_supplies_what_the_client_dropped(session, save, home):
    session.turn("Now the tax", "Taxed.")
    archive_session(session_files(session.save(home / ".claude")))
    del session.records[2:]
    assert "Taxed." in save().read_text()


def test_a_paused_turn_and_its_summary_are_not_saved(session, save):
    session.prompt("About my illness", "paused")
    session.reply("Noted the illness.")
    pauses.mark_turn(session.id, "paused")
    session.turn("Back to work", "Working.")
    session.compact("They spoke of an illness.")
    text = save(Prompt(text="illness again", prompt_id="paused")).read_text()
    assert "illness" not in text and "Fix the cart" in text and "Working." in text


def test_an_excluded_project_is_not_saved(save, home, project):
    configure(home, exclude=[str(project)])
    assert save(Prompt(text="More")) is None
    assert not (home / ".claude/transcripts").exists()


def test_a_forgotten_session_loses_all_its_files_for_good(session, save, project):
    first = save()
    configure(project, output_dir="notes")
    second = save()
    pauses.mark_sessions(session.id)
    assert first.exists() and second.exists() and first != second
    saved_files.forget([session.id])
    assert save(Prompt(text="More")) is None
    assert not first.exists() and not second.exists()


def test_a_broken_template_is_logged_and_the_default_serves(save, project):
    (project / "own.tmpl").write_text("{% block user %}\n{{ 1 // 0 }}{% endblock %}")
    configure(project, template="own.tmpl")
    assert save().read_text().count("# Session Transcript") == 1
    assert f"{project / 'own.tmpl'}:2" in error_log.recent(1)[0]["error"]


@pytest.mark.parametrize("owner", ["home", "project"])
def test_a_repository_s_link_leads_no_file_out_of_it(
    save, home, project, tmp_path, owner
):
    outside = tmp_path / "outside"
    outside.mkdir()
    (project / "notes").symlink_to(outside)
    configure({"home": home, "project": project}[owner], output_dir="./notes")
    assert save().parent == home / ".claude/transcripts"
    assert not list(outside.iterdir())


def test_a_link_in_place_of_the_file_is_replaced(save, tmp_path):
    saved, other = save(), tmp_path / "other"
    other.write_text("mine")
    saved.unlink()
    saved.symlink_to(other)
    assert not save().is_symlink()
    assert other.read_text() == "mine"


@pytest.mark.parametrize("then", ["save", "forget"])
def test_a_killed_first_save_leaves_nothing_for_long(session, save, home, then):
    if not (child := os.fork()):
        os.replace = lambda *_: os._exit(9)
        try:
            save()
        finally:
            os._exit(1)
    os.waitpid(child, 0)
    folder = home / ".claude/transcripts"
    [left] = folder.iterdir()
    assert "Fix the cart" in left.read_text()
    if then == "forget":
        saved_files.forget([session.id])
    expected = [save()] if then == "save" else []
    assert list(folder.iterdir()) == expected
