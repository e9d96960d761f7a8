"""Codex threads read as the same events, in every format."""

import json

import pytest

from recorder.agents.reading import read
from recorder.agents.registry import agent
from recorder.core import events as kinds
from tests.support.transcripts import CodexSession, write_lines


@pytest.fixture
def load(home):
    def run(*rollouts, **options):
        for rollout in rollouts:
            rollout.save(home)
        found = {files.id: files for files in agent("codex").discover(home)}
        return read(found[rollouts[-1].id], locate=found.get, **options)

    return run


def story(transcript):
    return [
        f"{getattr(event, 'text', type(event).__name__)}:{event.status}"
        for event in transcript.events
    ]


def message(role, text):
    return {
        "type": "message",
        "role": role,
        "content": [{"type": "text", "text": text}],
    }


def old_turn(session, prompt, reply, total):
    """A turn as 0.98 writes it: no ids, and totals that repeat."""
    session.add("response_item", message("user", prompt))
    session.add("event_msg", {"type": "user_message", "message": prompt})
    session.add("event_msg", {"type": "agent_message", "message": reply})
    session.add("response_item", message("assistant", reply))
    info = {"total_token_usage": {"total_tokens": total}}
    info["last_token_usage"] = {"input_tokens": 90, "output_tokens": 10}
    for _ in range(2):
        session.add("event_msg", {"type": "token_count", "info": info})


def test_each_message_and_response_counts_once(load):
    session = CodexSession(git={"branch": "cart"})
    session.turn("Fix it", "Fixed")
    session.turn("Fix it", "Fixed")
    transcript = load(session)
    assert story(transcript) == ["Fix it:live", "Fixed:live"] * 2
    assert (transcript.project, transcript.events[0].branch) == (session.cwd, "cart")
    used = [(u.model, u.input_tokens, u.cache_read_tokens) for u in transcript.usage]
    assert used == [("gpt-5.5", 60, 40)] * 2


def test_injected_context_is_no_prompt(load):
    session = CodexSession()
    for text in (
        "# AGENTS.md instructions for /shop",
        "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>",
        "<turn_aborted>\nInterrupted\n</turn_aborted>",
    ):
        session.add("response_item", message("user", text))
    session.add("response_item", message("developer", "Be brief"))
    session.prompt("# Context from my IDE setup:\na.py\n## My request for Codex:\nWhy?")
    session.prompt("<my_tag> is what I typed")
    assert story(load(session)) == ["Why?:live", "<my_tag> is what I typed:live"]


def test_shell_commands_skills_and_pictures_of_the_user(load):
    session = CodexSession()
    session.item("CommandExecution", command=["ls"], source="user_shell")
    ran = "<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na.py\n</result>"
    session.add("response_item", message("user", f"<user_shell_command>\n{ran}"))
    skill = "<skill>\n<name>ship</name>\n<path>/s/ship/SKILL.md</path>\nShip.\n</skill>"
    session.add("response_item", message("user", skill))
    picture = {"type": "input_image", "image_url": "data:image/png;base64,QUJD"}
    session.response_item("message", role="user", content=[picture])
    command, loaded, _, image = load(session).events
    assert (command.command, command.output) == ("!ls", "a.py")
    assert (loaded.name, loaded.directory, loaded.content) == (
        "ship",
        "/s/ship",
        "Ship.",
    )
    assert (image.media_type, image.data) == ("image/png", "")
    assert load(session, images=True).events[-1].data == "QUJD"


def test_steering_interruptions_and_api_errors(load):
    session = CodexSession()
    session.prompt("One")
    session.item("UserMessage", content=[{"type": "text", "text": "Also"}])
    session.event("turn_aborted", reason="interrupted")
    session.prompt("Two")
    error = json.dumps({"error": {"message": "Overloaded"}})
    session.event("error", message=error)
    session.event("task_complete", error={"message": error})
    _, steering, interrupted, second, failure = load(session).events
    assert (steering.queued, second.queued) == (True, False)
    assert isinstance(interrupted, kinds.Interrupted)
    assert isinstance(failure, kinds.ApiError) and failure.text == "Overloaded"


def test_a_compaction_hides_all_but_the_prompts_that_it_keeps(load):
    session = CodexSession()
    session.turn("a", "b")
    session.turn("c", "d")
    session.add("response_item", message("assistant", "Sum"))["metadata"] = {
        "compaction_output": True
    }
    compacted = session.compact("Another language model started to solve this:\nSum")
    compacted["payload"]["replacement_history"] = [message("user", "c")]
    transcript = load(session)
    hidden = ["a:compacted", "b:compacted", "c:live", "d:compacted", "Compaction:live"]
    assert story(transcript) == hidden
    assert transcript.events[-1].summary == "Sum"


def test_rewinds_chain_across_files_and_undo_a_compaction(load):
    first = CodexSession()
    first.turn("a", "A")
    taken_back = first.turn("b", "B")
    first.compact("Sum")
    second = first.rewind(taken_back)
    second.turn("c", "C")
    third = second.rewind(second.turn("d", "D"))
    third.turn("e", "E")
    transcript = load(first, second, third)
    assert [line for line in story(transcript) if "rewound" not in line] == [
        f"{text}:live" for text in "aAcCeE"
    ]
    assert (len(transcript.events), len(transcript.usage)) == (11, 5)


def test_a_rewind_of_the_first_prompt_has_no_base(load):
    first = CodexSession()
    first.turn("a", "A")
    second = CodexSession(first.id, start=first.time, rollout="later")
    second.turn("b", "B")
    assert story(load(first, second)) == ["a:rewound", "A:rewound", "b:live", "B:live"]


def test_a_fork_inherits_its_origin_as_it_was_and_none_of_its_tokens(load):
    origin = CodexSession()
    origin.turn("a", "A")
    fork = origin.fork()
    origin.turn("later", "Later")
    fork.turn("b", "B")
    grandchild = fork.fork()
    grandchild.turn("c", "C")
    assert story(load(grandchild)) == ["c:live", "C:live"]
    transcript = load(origin, fork, grandchild)
    assert story(transcript) == [f"{text}:live" for text in "aAbBcC"]
    assert [event.inherited for event in transcript.events] == [True] * 4 + [False] * 2
    assert transcript.events[0].id == load(origin).events[0].id
    assert (transcript.forked_from, transcript.title) == (fork.id, "c")
    assert len(transcript.usage) == 1


def test_an_old_fork_copies_lines_and_so_shares_ids(load):
    origin = CodexSession()
    old_turn(origin, "a", "A", 100)
    fork = CodexSession(cwd="/fork", forked_from_id=origin.id)
    for record in origin.records:
        fork.add(record["type"], record["payload"])
    old_turn(fork, "a", "A", 200)
    stranger = CodexSession()
    old_turn(stranger, "a", "A", 100)
    first, copy, other = load(origin), load(fork), load(stranger)
    assert (copy.id, copy.project, copy.forked_from) == (fork.id, "/fork", origin.id)
    for part in ("events", "usage"):
        ids = [[item.id for item in getattr(t, part)] for t in (first, copy, other)]
        assert ids[1][: len(ids[0])] == ids[0]
        assert len(set(ids[1])) == 2 * len(ids[0])
        assert not set(ids[0]) & set(ids[2])


def test_an_old_rollback_takes_back_whole_turns(load):
    session = CodexSession()
    for number, text in enumerate("abc", 1):
        old_turn(session, text, text.upper(), number * 100)
    session.add("event_msg", {"type": "thread_rolled_back", "num_turns": 2})
    statuses = [event.status for event in load(session).events]
    assert statuses == ["live"] * 2 + ["rewound"] * 4


def test_a_subagent_has_its_own_work_and_links_both_ways(load):
    parent = CodexSession()
    parent.prompt("Delegate")
    child = CodexSession(
        parent_thread_id=parent.id,
        forked_from_id=parent.id,
        subagent_history_start_ordinal=len(parent.records) + 1,
    )
    for record in parent.records:
        child.add(record["type"], record["payload"])
    task = [{"type": "input_text", "text": "Message Type: NEW_TASK\nPayload:\nCount"}]
    child.response_item("agent_message", content=task)
    child.reply("Two")
    arguments = json.dumps({"message": "Count"})
    parent.response_item(
        "function_call", name="spawn_agent", call_id="c", arguments=arguments
    )
    parent.item("SubAgentActivity", id="c", kind="started", agent_thread_id=child.id)
    call, transcript = load(parent).events[-1], load(child)
    assert (call.name, call.input["prompt"], call.subagent) == (
        "Agent",
        "Count",
        child.id,
    )
    assert story(transcript) == ["Count:live", "Two:live"]
    assert (transcript.parent_id, transcript.forked_from) == (parent.id, "")


def test_the_format_without_an_envelope(home):
    write_lines(
        home / "sessions/rollout-old.jsonl",
        [
            {"id": "abc-123", "timestamp": "2025-09-01T10:00:00.000Z"},
            {"record_type": "state"},
            message(
                "user", "<environment_context><cwd>/shop</cwd></environment_context>"
            ),
            message("user", "Hello"),
            message("assistant", "Hi"),
            {"type": "never_seen"},
        ],
    )
    transcript = read(*agent("codex").discover(home))
    assert story(transcript) == ["Hello:live", "Hi:live"]
    assert (transcript.id, transcript.project) == ("abc-123", "/shop")
    assert (transcript.started_at[:10], transcript.unknown_records) == ("2025-09-01", 1)


def test_a_proposed_plan_comes_without_its_tags(load):
    session = CodexSession()
    session.turn("Plan it", "<proposed_plan>\n# Plan\n\n- Sum\n</proposed_plan>")
    assert story(load(session)) == ["Plan it:live", "# Plan\n\n- Sum:live"]


def test_an_answer_comes_without_its_citations_of_the_clients_memory(load):
    session = CodexSession()
    cited = (
        "<oai-mem-citation>\n<citation_entries>\nMEMORY.md:1-4\n</citation_entries>\n"
    )
    session.turn("Sum it", f"It adds up.\n\n{cited}</oai-mem-citation>")
    assert story(load(session)) == ["Sum it:live", "It adds up.:live"]


def test_messages_between_agents_and_spoken_ones_are_read(load):
    session = CodexSession()
    session.prompt("Count the lines")
    answer = "Message Type: FINAL_ANSWER\nPayload:\nTwo lines."
    session.add("inter_agent_communication", {"author": "/root/a", "content": answer})
    session.add("security_risk_score", {})
    session.reply("Two.")
    session.add("realtime_item", {"role": "user", "text": "And the tests?"})
    transcript = load(session)
    _, told, _, spoken = transcript.events
    assert told.origin == "notification" and "Two lines." in told.text
    assert (spoken.origin, spoken.text) == ("human", "And the tests?")
    assert transcript.unknown_records == 0


@pytest.mark.parametrize("parent", [{}, {"session_id": "the-parent"}])
def test_an_approval_reviewer_is_no_session_of_the_users(cli, home, parent):
    reviewer = CodexSession(source={"subagent": {"other": "guardian"}}, **parent)
    reviewer.turn("The following is the agent's history", '{"outcome": "allow"}')
    reviewer.save(home / ".codex")
    assert cli("list", "--json").json() == []
    assert cli("search", "history", "--json", check=False).json() == []
