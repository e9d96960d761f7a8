"""The files that the real clients wrote."""

import json
import re

import pytest

from recorder.agents import registry
from recorder.agents.claude.events import read_turn
from recorder.agents.discovery import discover
from recorder.agents.reading import read
from recorder.agents.registry import agent
from recorder.core.events import ApiError, Prompt, Reply, ToolCall
from tests.support.clients.samples import CLAUDE_CASES, labels, sample

each_case = pytest.mark.parametrize("case", CLAUDE_CASES)
NOISE = re.compile(r"<(system-reminder|command-|local-command|environment_)|# AGENTS")


def transcripts(claude=None, codex=None):
    return {
        files.id: read(files) for files in discover({"claude": claude, "codex": codex})
    }


@each_case
def test_every_marker_has_its_expected_status(case):
    found = transcripts(sample(case))
    for id, markers in labels(case).items():
        for marker, status in markers.items():
            holders = [
                e for e in found[id].events if re.search(rf"{marker}\b", repr(e))
            ]
            assert {event.status for event in holders} == {status}, marker


@each_case
def test_the_transcript_tells_what_the_hooks_told(case):
    found = transcripts(sample(case))
    payloads = map(json.loads, (sample(case) / "hooks.jsonl").read_text().splitlines())
    for payload in payloads:
        hook = registry.live("claude").hook(payload, {})
        told = hook and hook.event
        if not isinstance(told, Prompt | Reply | ToolCall | ApiError):
            continue
        id = told.agent_id or payload["session_id"]
        turn = [e for e in found[id].events if e.prompt_id == hook.prompt_id]
        same = [event for event in turn if type(event) is type(told)]
        if isinstance(told, ToolCall):
            (call,) = (event for event in same if event.call_id == told.call_id)
            assert (call.output, call.result) == (told.output, told.result)
            # The client fills in defaults for hooks, and a subagent's file has no response.
            assert call.input.items() <= told.input.items()
            assert told.agent_id or call.response == told.response
        else:
            fields = ("text", "origin", "final")
            forms = [[getattr(e, name, None) for name in fields] for e in [told, *same]]
            assert forms[1:].count(forms[0]) == 1


@each_case
def test_each_turn_reads_alone_as_it_does_in_the_whole(case):
    for files in agent("claude").discover(sample(case)):
        events, offset = read(files).events, 0
        prompts = [event for event in events if isinstance(event, Prompt)]
        for prompt in [] if files.parent_id else prompts:
            turn, offset = read_turn(files.paths[0], prompt.prompt_id, offset)
            whole = [event for event in events if event.prompt_id == prompt.prompt_id]
            for event in whole:
                event.status, event.opens_branch = "live", False
            assert repr(turn) == repr(whole)


def test_the_cases_have_every_status():
    sessions = [markers for case in CLAUDE_CASES for markers in labels(case).values()]
    statuses = {status for markers in sessions for status in markers.values()}
    assert statuses == {"live", "compacted", "rewound"}


def test_every_file_reads_whole_and_without_noise():
    found = transcripts(codex=sample("codex"))
    for case in CLAUDE_CASES:
        found |= transcripts(sample(case))
    assert len(found) == 7
    for transcript in found.values():
        events = transcript.events
        assert transcript.title and transcript.project and transcript.started_at
        assert (transcript.damaged_records, transcript.unknown_records) == (0, 0)
        assert len({event.id for event in events}) == len(events) > 0
        assert not any(NOISE.match(e.text) for e in events if isinstance(e, Prompt))


def test_codex_scripts_read_as_the_calls_within_them():
    [fix] = transcripts(codex=sample("codex")).values()
    calls = [event for event in fix.events if isinstance(event, ToolCall)]
    story = " ".join(f"{call.name}:{call.result}" for call in calls)
    assert story == "Bash:failed Bash:ok Edit:failed Edit:ok Bash:ok"
