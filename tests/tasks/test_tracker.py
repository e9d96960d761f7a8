"""Events become log lines and tasks, the same way whatever their source."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.core import events
from recorder.core.entries import CONTENT_LIMIT
from recorder.core.events import Done, Note, Prompt, Reply, SessionEnded, ToolCall
from recorder.core.settings import Settings
from recorder.jobs.compiling import replay
from recorder.redaction.redactor import Redactor
from recorder.reports.story.digest import digest
from recorder.tasks.state import TaskState
from recorder.tasks.tracker import Tracker

REQUEST = Prompt(text="Add a CSV export to the invoice list")
UNCLEAR = Prompt(text="Add a currency symbol picker", id="second")
REPLY = Reply(text="Done.")


def edit(path="export.py", name="Edit"):
    return ToolCall(call_id=path, name=name, input={"file_path": f"/shop/{path}"})


def run(command, result="ok"):
    return ToolCall(
        call_id=command, name="Bash", input={"command": command}, result=result
    )


def track(*script, stored_between=False):
    session, entries = TaskState("s", "/shop"), []
    redactor, settings = Redactor(), Settings()
    for event in script:
        entries += Tracker(session, redactor, settings).apply(event)
        if stored_between:
            session = TaskState.from_json(json.loads(json.dumps(session.as_json())))
    return session, entries


def of_type(type, entries):
    return [entry for entry in entries if entry.type == type]


def changes(entries):
    return [(entry.task, entry.after) for entry in of_type("state_change", entries)]


def test_a_task_is_logged_from_its_request_to_its_close():
    _, entries = track(REQUEST, edit(), REPLY, Prompt(text="thanks"), REPLY)
    assert [(entry.type, entry.turn, entry.task) for entry in entries] == [
        ("user_message", 1, 1),
        ("state_change", 1, 1),
        ("goal_extracted", 1, 1),
        ("tool_call", 1, 1),
        ("ai_response", 1, 1),
        ("user_message", 2, 1),
        ("state_change", 2, 1),
        ("ai_response", 2, 0),
    ]
    assert entries[6].line_fields() == {
        "from": "ACTIVE",
        "to": "DONE",
        "content": "closing words",
    }


@pytest.mark.parametrize(
    ("event", "source"),
    [
        (Prompt(text="it still crashes"), "user_reported"),
        (Prompt(text="no, I meant tabs"), "user_correction"),
        (events.Interrupted(), "runtime_error"),
        (events.ApiError(text="Overloaded"), "runtime_error"),
        (run("pytest", "failed"), "tool_failure"),
    ],
)
def test_each_error_is_logged_once_with_its_source(event, source):
    _, entries = track(REQUEST, REPLY, event)
    assert [entry.source for entry in of_type("error", entries)] == [source]


def test_no_as_an_answer_is_no_correction():
    question = Reply(text="Should the file have a header row?")
    _, entries = track(REQUEST, question, Prompt(text="no, just the values"))
    assert of_type("error", entries) == []


def test_a_secret_across_the_cut_is_redacted_first():
    secret = "ghp_" + "a1B2c3" * 6
    text = "x " * (CONTENT_LIMIT // 2 - 10) + secret + " y" * 100
    session, entries = track(Prompt(text=text), Reply(text=text))
    for entry in entries:
        if entry.type != "state_change":
            assert len(entry.content) == CONTENT_LIMIT
            assert entry.content_truncated is True
    assert "ghp_" not in str(entries) + str(session.as_json())


def test_content_that_fits_is_whole_and_unmarked():
    text = "x " * (CONTENT_LIMIT // 2)
    _, entries = track(Prompt(text=text))
    assert entries[0].line_fields() == {"content": text}


def test_our_own_skills_stay_out_of_the_task_but_their_notes_count():
    summary = Note(type="goal_updated", fields={"content": "Export invoices as CSV"})
    script = [Prompt(text="/report"), run("ls"), summary, Reply(text="Noted.")]
    session, entries = track(REQUEST, REPLY, Prompt(text="thanks"), *script)
    assert [entry.task for entry in entries[-4:]] == [0, 0, 1, 0]
    assert (session.state, session.goal) == ("DONE", "Export invoices as CSV")


@pytest.mark.parametrize(
    "typed", ["/report sales", "/session-recorder:solution-replay"]
)
@pytest.mark.parametrize(
    "before", [[], [REQUEST, edit(), run("git commit -am Export"), REPLY]]
)
def test_edits_get_a_task_whatever_the_skill_is_called(typed, before):
    session, _ = track(*before, Prompt(text=typed), edit("sales.py"), REPLY)
    assert (session.task, session.subject.changed) == (1 + bool(before), ["sales.py"])


def test_another_plugins_skill_is_not_ours():
    _, entries = track(Prompt(text="/report:weekly sales"))
    assert of_type("skill_invoked", entries)[0].skill == "report:weekly"


def test_a_typed_skill_is_logged():
    _, entries = track(Prompt(text="/deploy staging"))
    assert of_type("skill_invoked", entries)[0].skill == "deploy"


def test_done_is_no_evidence_and_done_failed_overrules_thanks():
    assert digest(track(REQUEST, edit(), Done())[1]).outcome == "unverified"
    _, entries = track(REQUEST, REPLY, Prompt(text="works, thanks"), Done(failed=True))
    assert digest(entries).outcome == "failed"
    assert track(Done(failed=True))[1] == []


def test_work_in_a_session_that_seemed_dead_reopens_its_task():
    _, entries = track(REQUEST, SessionEnded(reason="crashed"), run("pytest"), REPLY)
    assert changes(entries) == [(1, "ACTIVE"), (1, "DONE"), (1, "ACTIVE")]
    assert digest(entries).outcome == "verified"


def test_a_subagent_that_works_on_after_the_reply_cuts_nothing_off():
    late = run("ls")
    late.agent_id = "a1"
    assert (
        digest(track(REQUEST, REPLY, late, SessionEnded())[1]).outcome == "unverified"
    )


def test_a_later_turn_is_logged_at_once_and_joins_its_task_when_it_ends():
    before = (REQUEST, edit(), REPLY, UNCLEAR, edit("prefs.py", "Read"))
    session, entries = track(*before)
    assert (session.task, entries[-1].task, entries[-1].logged) == (1, 0, True)
    assert session.may_open and session.running_task == 1

    session, _ = track(*before, edit("prefs.py"))
    assert session.opening == (2, 2, UNCLEAR.text, 2)

    transcript = SimpleNamespace(id="s", project="/shop", started_at="")
    _, second = replay(transcript, [*before, edit("prefs.py"), REPLY], Settings())
    assert (second[0].content, second[0].intent) == (UNCLEAR.text, "request")
    assert of_type("goal_extracted", second)[0].event_id == "second"
    assert [call.tool for call in of_type("tool_call", second)] == ["Read", "Edit"]


def test_the_state_of_a_long_session_stays_small():
    script = []
    for number in range(60):
        script += [Prompt(text=f"New task: {number} " + "word " * 3_000)]
        script += [edit(f"{number}/{file}.py") for file in range(3)]
        script += [Reply(text="answer " * 3_000)]
    session, _ = track(*script)
    assert session.task == 60
    assert len(json.dumps(session.as_json())) < 25_000


PROMPTS = (
    *(REQUEST.text, UNCLEAR.text, "hi", "thanks", "never mind", "still broken", "yes"),
    *("Write a Dockerfile for the worker", "back to the invoice export", "/recall x"),
    *("works, now set up Sentry", "算了", "提交一下", "/deploy"),
)
STEPS = st.one_of(
    st.builds(Prompt, text=st.sampled_from(PROMPTS) | st.text(), queued=st.booleans()),
    st.builds(Prompt, text=st.sampled_from(PROMPTS)),
    st.builds(Reply, text=st.sampled_from(["Done.", "Which one?", "Shall I?", ""])),
    st.builds(
        edit, st.sampled_from(["export.py", "b.py"]), st.sampled_from(["Edit", "Read"])
    ),
    st.builds(
        run, st.sampled_from(["pytest", "ls"]), st.sampled_from(["ok", "failed"])
    ),
    st.builds(SessionEnded, reason=st.sampled_from(["other", "crashed"])),
    st.builds(Done, failed=st.booleans()),
    st.just(events.Interrupted()),
    st.just(Note(type="decision", fields={"content": "Use CSV"})),
)
SCRIPTS = st.lists(STEPS, max_size=25)


@given(SCRIPTS)
def test_tasks_open_and_end_in_turn_and_are_numbered_in_order(script):
    session, entries = track(*script, SessionEnded())
    found = changes(entries)
    assert [to for _, to in found] == ["ACTIVE", "DONE"] * (len(found) // 2)
    assert [task for task, _ in found[::2]] == [task for task, _ in found[1::2]]
    opened = [entry.task for entry in of_type("goal_extracted", entries)]
    assert opened == list(range(1, session.task_count + 1))


@given(SCRIPTS)
def test_every_prompt_and_call_is_logged_exactly_once(script):
    _, entries = track(*script)
    logged = [entry for entry in entries if entry.logged]
    for type, kind in (("user_message", Prompt), ("tool_call", ToolCall)):
        assert len(of_type(type, logged)) == sum(isinstance(e, kind) for e in script)


@given(SCRIPTS)
def test_storing_the_session_between_events_changes_nothing(script):
    assert str(track(*script, stored_between=True)[1]) == str(track(*script)[1])


@given(SCRIPTS)
def test_what_only_a_transcript_tells_changes_nothing(script):
    unseen = [
        events.Thinking(text="Is this done?"),
        Reply(text="Which file?", final=False),
        events.LocalCommand(command="!pytest"),
        Prompt(text="Write a Dockerfile", agent_id="a1"),
    ]
    richer = [event for step in script for event in (step, *unseen)]
    assert str(track(*richer)[1]) == str(track(*script)[1])


@pytest.mark.parametrize(
    ("stored", "stage"),
    [
        ({}, "ACTIVE"),
        ({"state": "DONE", "ended_by": "closing"}, "DONE_closed"),
        (
            {"state": "DONE", "ended_by": "session_end", "presumed_dead": True},
            "DONE_lost",
        ),
    ],
)
def test_a_turn_that_version_1_left_undecided_is_judged(stored, stage):
    said = {"type": "user_message", "fields": {"content": UNCLEAR.text}}
    subject = {"task": 1, "goal": REQUEST.text, "asked": "", "edited": ["export.py"]}
    session = TaskState.from_json(
        {
            **{"v": 1, "id": "s", "project": "/shop", "turn": 2, "task_count": 1},
            **{
                "state": "ACTIVE",
                "ended_by": "",
                "presumed_dead": False,
                "aside": False,
            },
            **{"subject": subject, "earlier": [], "committed": False, "ending": ""},
            "undecided": {"entries": [said]},
            **stored,
        }
    )
    assert session.stage == stage
    tracker = Tracker(session, Redactor(), Settings())
    entries = tracker.apply(edit("prefs.py")) + tracker.apply(REPLY)
    [placement] = of_type("placement", entries)
    assert (placement.task, placement.first_turn, session.goal) == (2, 2, UNCLEAR.text)


def test_a_question_that_was_turned_back_is_no_error():
    given = {"questions": [{"question": "Which store?"}]}
    question = ToolCall(
        call_id="q", name="AskUserQuestion", input=given, result="rejected"
    )
    _, entries = track(REQUEST, question)
    assert (entries[-1].tool, of_type("error", entries)) == ("AskUserQuestion", [])
