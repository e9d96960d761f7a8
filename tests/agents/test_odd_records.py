"""Whatever a field holds, no reader raises."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recorder.agents import reading, registry
from recorder.agents.files import SessionFiles
from recorder.core.events import ToolCall

TIME = "2026-12-01T09:00:00.000Z"
INPUT = {
    "command": "ls",
    "questions": [{"question": "?"}],
    "view_range": [1],
    "todos": [{}],
}
TOOLS = {
    "copilot": ["bash", "read_bash", "view", "edit", "apply_patch", "ask_user"],
    "gemini": ["run_shell_command", "replace", "write_file", "ask_user", "write_todos"],
    "opencode": ["bash", "edit", "write", "apply_patch", "question", "todowrite"],
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


def copilot(tool):
    request = {"toolCallId": "c", "name": tool, "arguments": INPUT}
    data = {
        "session.start": {"context": {"cwd": "/shop"}},
        "hook.start": {"hookType": "userPromptSubmitted", "input": {"timestamp": 1}},
        "user.message": {"content": "Go", "attachments": [{"mimeType": "image/png"}]},
        "assistant.message": {"content": "Yes", "toolRequests": [request]},
        "tool.execution_complete": {
            "toolCallId": "c",
            "success": True,
            "result": {"content": ""},
        },
        "session.usage_record": {"usage": {"inputTokens": 1}},
        "session.compaction_complete": {"success": True},
    }
    records = [
        {"type": kind, "data": data[kind], "id": kind, "timestamp": TIME}
        for kind in data
    ]
    result = {"resultType": "success", "textResultForLlm": ""}
    return records, {
        "toolName": tool,
        "toolArgs": INPUT,
        "toolResult": result,
        "timestamp": 1,
    }


def gemini(tool):
    result = [{"functionResponse": {"response": {"output": "{}"}}}]
    call = {"name": tool, "args": INPUT, "status": "success", "result": result}
    records = [
        {"sessionId": "s", "projectHash": "", "messages": []},
        {"id": "a", "type": "user", "content": [{"text": "Go"}], "timestamp": TIME},
        {"id": "b", "type": "gemini", "toolCalls": [call], "tokens": {"input": 1}},
        {"$set": {"summary": "Work"}},
        {"id": "c", "type": "user", "content": "Go"},
        {"$patch": {"removeIds": ["a"]}},
        {"$rewindTo": "a"},
    ]
    response = {"llmContent": "", "returnDisplay": {"fileDiff": "@@"}}
    called = {"tool_name": tool, "tool_input": INPUT, "tool_response": response}
    return records, {"hook_event_name": "AfterTool"} | called


def opencode(tool):
    metadata = {"exit": 1, "answers": [["a"]], "diff": "@@"}
    state = {
        "status": "completed",
        "input": INPUT,
        "metadata": metadata,
        "time": {"end": 1},
    }
    part = {"id": "q", "messageID": "b", "type": "tool", "tool": tool, "state": state}
    records = [
        {"session": {"directory": "/shop", "revert": "b"}, "timestamp": TIME},
        {"message": {"id": "a", "role": "user", "time": {"created": 1}}},
        {"part": {"id": "p", "messageID": "a", "type": "text", "text": "Go"}},
        {
            "message": {
                "id": "b",
                "role": "assistant",
                "tokens": {"input": 1},
                "error": {"name": ""},
            }
        },
        {"part": part},
        {"removed": {"messageID": "a"}},
    ]
    return records, {"event": "tool", "part": part}


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.parametrize("make", [copilot, gemini, opencode])
@settings(max_examples=200)
@given(data=st.data())
def test_any_value_in_any_field(make, data):
    name = make.__name__
    sample = json.loads(json.dumps(make(data.draw(st.sampled_from(TOOLS[name])))))
    places = [*places_in(sample[0]), *places_in(sample[1])]
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(VALUES)
    records, payload = sample

    lines = [json.dumps(record).encode() + b"\n" for record in records]
    events = reading.read(SessionFiles("s", name, (), export=lambda: lines)).events
    if hook := registry.live(name).hook(payload, {}):
        events.append(hook.event)
    for call in events:
        if isinstance(call, ToolCall):
            call.agent = name
            assert isinstance(registry.action_of(call).target, str)

    whole = [record for record in records if isinstance(record, dict)]
    rules = registry.agent(name).pause_rules(lambda: iter(whole))
    for record in whole:
        rules.times_of(record)
        rules.turn_opened_by(record)
        assert '"Go"' not in json.dumps(rules.kept(record, True, True))
