"""Gemini CLI's chats and payloads, where the real client's tests do not reach."""

import hashlib
import json
import time

import pytest

from recorder.agents import reading, registry
from recorder.agents.gemini.chat import ACKNOWLEDGEMENT
from recorder.core import clock
from recorder.core.events import Compaction, Prompt, Reply
from recorder.history.archive import reading as archive
from recorder.store import pauses
from tests.support.history import index
from tests.support.transcripts import START, ClaudeSession, Clock, write_lines

ID = "5e551011-0000-4000-8000-000000000002"


class Chat(Clock):
    def __init__(self, home, start=START):
        super().__init__(start)
        self.path = (
            home / ".gemini/tmp/shop/chats/session-2026-12-01T09-00-5e551011.jsonl"
        )
        self.records = [{"sessionId": ID, "kind": "main"}]

    def append(self, kind, content, **fields):
        id = f"m{len(self.records)}"
        timed = {"id": id, "timestamp": fields.pop("timestamp", None) or self.tick()}
        self.records.append(timed | {"type": kind, "content": content} | fields)
        return id

    def turn(self, prompt, reply, **fields):
        ids = []
        for kind, content in (("user", [{"text": prompt}]), ("gemini", reply)):
            ids.append(self.append(kind, content, **fields))
            self.records.append({"$set": {"lastUpdated": ""}})
        return ids[0]

    def compress(self, summary, prompt, reply, **fields):
        """Returns the id of the kept prompt's copy."""
        removed = [record["id"] for record in self.records if "id" in record]
        self.records.append({"$set": {"sessionId": ID}})
        said = zip(
            ["user", "gemini"] * 2,
            [summary, ACKNOWLEDGEMENT, prompt, reply],
            strict=True,
        )
        ids = [self.append(kind, [{"text": text}], **fields) for kind, text in said]
        self.records.append({"$patch": {"removeIds": removed}})
        return ids[2]

    def read(self):
        write_lines(self.path, self.records)
        self.path.parent.with_name(".project_root").write_text("/shop")
        [files] = registry.agent("gemini").discover(self.path.parents[3])
        return reading.read(files)


def story(transcript):
    return [
        (event.summary if isinstance(event, Compaction) else event.text, event.status)
        for event in transcript.events
    ]


def test_a_kept_message_is_shown_once_and_is_rewound_through_its_copy(home):
    chat = Chat(home)
    chat.turn("one", "first")
    chat.turn("two", "second")
    copy = chat.compress("summary", "two", "second")
    assert [status[0] for _, status in story(chat.read())] == list("cclll")
    chat.records.append({"$rewindTo": copy})
    assert story(chat.read())[2:] == [
        ("two", "rewound"),
        ("second", "rewound"),
        ("summary", "live"),
    ]


def test_each_of_two_rewinds_in_a_row_opens_a_branch(home):
    chat = Chat(home)
    for prompt in ("one", "two"):
        chat.records.append({"$rewindTo": chat.turn(prompt, "answer")})
    assert [event.opens_branch for event in chat.read().events] == [True, False] * 2


def test_a_compression_after_a_pause_brings_no_paused_work_back(home):
    chat = Chat(home)
    chat.turn("one", "first")
    pauses.pause()
    chat.turn("quince", "more quince", timestamp=clock.now())
    # A pause does not cover the millisecond in which it ends.
    time.sleep(0.002)
    time.sleep(0.002)
    pauses.resume()
    later = {"timestamp": "2099-01-01T00:00:00.000Z"}
    chat.turn("three", "third", **later)
    chat.compress("about quince", "quince", "more quince", **later)
    chat.records.append({"$set": {"summary": "On quince"}})
    chat.read()
    index()
    kept = archive.read(ID)
    assert [text for text, _ in story(kept)] == ["one", "first", "three", "third", ""]
    assert "quince" not in kept.title


def test_an_earlier_versions_document_is_read_with_its_project(home):
    chat = Chat(home)
    chat.turn("Look at /srv/my shop/cart/totals.py", "It is fine.")
    project = hashlib.sha256(b"/srv/my shop").hexdigest()
    messages = [record for record in chat.records if "id" in record]
    path = (
        home / ".gemini/tmp" / project / "chats/session-2025-09-01T09-00-5e551011.json"
    )
    path.parent.mkdir(parents=True)
    whole = {"sessionId": ID, "projectHash": project, "messages": messages}
    path.write_text(json.dumps(whole, indent=2))
    index()
    path.unlink()
    kept = archive.read(ID)
    assert (kept.project, list(map(type, kept.events))) == (
        "/srv/my shop",
        [Prompt, Reply],
    )


def test_an_excluded_call_is_left_out_of_an_earlier_versions_document(home):
    chat = Chat(home)
    chat.turn("Look at the walrus", "It is fine.")
    chat.append("gemini", "")
    call = {"name": "read_file", "args": {"file_path": "/shop/legal/terms.txt"}}
    call |= {"status": "success", "timestamp": chat.tick()}
    call["result"] = [{"functionResponse": {"response": {"output": "medlar"}}}]
    chat.records[-1]["toolCalls"] = [call]
    messages = [record for record in chat.records if "id" in record]
    chat.path.parent.mkdir(parents=True)
    chat.path.parent.with_name(".project_root").write_text("/shop")
    whole = json.dumps({"sessionId": ID, "messages": messages})
    chat.path.with_suffix(".json").write_text(whole)
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["**/legal"]}')
    index()
    kept = repr(archive.read(ID).events)
    assert "walrus" in kept and "medlar" not in kept


def test_a_chat_of_an_unknown_folder_waits_while_any_folder_is_excluded(home, cli):
    chat = Chat(home)
    chat.turn("Draft the zebrafish contract", "Here it is.")
    write_lines(chat.path, chat.records)
    settings = home / ".claude/session-recorder.json"
    settings.parent.mkdir()
    settings.write_text('{"exclude": ["~/legal"]}')
    index()
    assert not archive.locate(ID)
    for command in ("export", "save-transcript"):
        assert cli(command, ID, check=False).returncode == 1
    settings.unlink()
    index(thorough=True)
    assert archive.locate(ID)


def test_a_hash_is_known_by_a_folder_that_another_session_ran_in(home, project):
    other = ClaudeSession(cwd=project)
    other.turn("Sum the cart", "Done.")
    other.save(home / ".claude")
    (home / ".claude/session-recorder.json").write_text('{"exclude": ["~/legal"]}')
    index()
    chat = Chat(home)
    chat.records[0]["projectHash"] = hashlib.sha256(bytes(project)).hexdigest()
    chat.turn("Explain the totals", "They are sums.")
    write_lines(chat.path, chat.records)
    index()
    assert archive.read(ID).project == str(project)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", ("ok", "")),
        (
            "Output: no\nExit Code: 2\nProcess Group PGID: 7",
            ("failed", "Exit code 2\nno"),
        ),
        (
            "Output: (empty)\nSignal: 9\nProcess Group PGID: 7",
            ("failed", "Exit code 137"),
        ),
        (
            "Output: Exit Code: 3\nfine\nProcess Group PGID: 7",
            ("ok", "Exit Code: 3\nfine"),
        ),
        ("Output: a\nError: b\nExit Code: 1", ("failed", "Exit code 1\na\nError: b")),
        (
            "Command was cancelled by user.",
            ("rejected", "Cancelled by the user."),
        ),
    ],
)
def test_a_commands_result_is_read_from_its_last_lines(content, expected):
    response = {"llmContent": f"<untrusted_context>\n{content}\n</untrusted_context>"}
    payload = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command"}
    call = registry.live("gemini").hook(payload | {"tool_response": response}, {}).event
    assert (call.result, call.output) == expected


def test_a_prompt_is_what_was_typed():
    files = "--- Content from referenced files ---\nSECRET=1"
    prompt = f"<hook_context>The brief</hook_context>\n\nExplain @.env\n{files}"
    hook = registry.live("gemini").hook(
        {"hook_event_name": "BeforeAgent", "prompt": prompt}, {}
    )
    assert hook.event.text == "Explain @.env"


def test_a_call_is_that_of_the_subagent_whose_last_message_asked_for_it(home):
    def asks(chat, name, **arguments):
        chat.append("gemini", "", toolCalls=[{"name": name, "args": arguments}])
        return chat.records

    chat = Chat(home)
    asks(chat, "invoke_agent")
    chat.read()
    for name in ("first", "second"):
        records = asks(Chat(home, chat.time), "read_file", file_path=name)
        write_lines(chat.path.with_name(ID) / f"{name}.jsonl", records)

    def maker(name, **arguments):
        payload = {"hook_event_name": "AfterTool", "session_id": ID}
        payload |= {"transcript_path": str(chat.path), "timestamp": "2099"}
        payload |= {"tool_name": name, "tool_input": arguments}
        return registry.live("gemini").hook(payload, {}).event.agent_id

    assert maker("read_file", file_path="first") == "first"
    assert maker("read_file", file_path="second") == "second"
    assert maker("invoke_agent") == ""


def test_a_subagent_of_a_paused_turn_is_left_out_after_the_pause_too(home):
    chat = Chat(home)
    chat.turn("one", "first")
    pauses.pause()
    chat.turn("quince", "more quince", timestamp=clock.now())
    time.sleep(0.002)
    pauses.resume()
    chat.turn("three", "third", timestamp="2099-02-01T00:00:00.000Z")
    chat.read()
    for name, month in (("paused", 1), ("later", 3)):
        subagent = Chat(home, START.replace(year=2099, month=month))
        subagent.records[0]["sessionId"] = name
        subagent.turn("Look around", "Nothing")
        write_lines(chat.path.with_name(ID) / f"{name}.jsonl", subagent.records)
    index()
    assert archive.locate("later") and not archive.locate("paused")


def test_answers_belong_to_their_questions():
    questions = [{"question": "Which type?"}, {"question": "Which name?"}]
    payload = {"hook_event_name": "AfterTool", "tool_name": "ask_user"}
    payload |= {"tool_input": {"questions": questions}}
    payload |= {"tool_response": {"llmContent": '{"answers":{"1":"code"}}'}}
    call = registry.live("gemini").hook(payload, {}).event
    call.agent = "gemini"
    assert [each.answer for each in registry.action_of(call).questions] == ["", "code"]
