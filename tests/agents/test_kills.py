"""Five agents work at once while the worker is killed: no event or letter is lost,
doubled or told to another session.

SESSION_RECORDER_KILLS sets the number of kills.
"""

import json
import random
import shutil
import subprocess
from collections import Counter
from uuid import uuid4

from recorder.agents import registry
from recorder.agents.installing import hook_command
from recorder.core import clock
from recorder.jobs import syncing
from recorder.library import offers
from recorder.live import inbox, ledger, mailbox
from recorder.live.journal import open_journal
from tests.support.hooks import HookedSession, faults, log_of, reports_of
from tests.support.kills import killed_at_random
from tests.support.programs import KILLS_WANTED, REPOSITORY
from tests.support.transcripts import CodexSession

REQUEST = "Fix the rounding error in the cart total"
# Later than this, a task is offered nothing.
MOST_CALLS = 5


class Session:
    """Sends its agent's payloads through the real hook, and keeps what that prints."""

    id_key = "session_id"

    def __init__(self, project):
        self.id, self.project = str(uuid4()), project
        self.commands, self.heard = [], []

    def fire(self, payload, moment=""):
        payload = {self.id_key: self.id, "cwd": str(self.project)} | payload
        hook = hook_command(
            REPOSITORY, self.agent, "save", moment=moment, session_key=self.id_key
        )
        printed = subprocess.run(
            ["/bin/sh", "-c", hook],
            input=json.dumps(payload),
            capture_output=True,
            text=True,
        ).stdout
        if printed:
            self.heard.append(printed)

    def begin(self):
        self.fire(self.start())
        self.fire(self.prompt())
        self.run()

    def run(self):
        self.commands.append(f"echo {self.id} {len(self.commands)} >> cart.py")
        self.fire(self.call(self.commands[-1], str(uuid4())), "tool")

    def finish(self):
        self.fire(self.stop())
        self.fire(self.end())


class Claude(Session):
    agent = "claude"

    def hook(self, name, **fields):
        return {"hook_event_name": name, "prompt_id": "p", **fields}

    def start(self):
        return self.hook("SessionStart")

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt=REQUEST)

    def call(self, command, id):
        given = {"tool_input": {"command": command}, "tool_use_id": id}
        return self.hook("PostToolUse", tool_name="Bash", tool_response={}, **given)

    def stop(self):
        return self.hook("Stop", last_assistant_message="Done.")

    def end(self):
        return self.hook("SessionEnd")


class Codex(Claude):
    """Its calls are taken from its rollout."""

    agent = "codex"

    def __init__(self, project):
        super().__init__(project)
        self.rollout = CodexSession(self.id, project)
        self.rollout.tick = clock.now

    def hook(self, name, **fields):
        path = self.rollout.save(self.project.parent / ".codex")
        told = {"turn_id": self.rollout.turn_id, "transcript_path": str(path)}
        return {"hook_event_name": name, **told, **fields}

    def prompt(self):
        self.rollout.prompt(REQUEST)
        return super().prompt()

    def call(self, command, id):
        return super().call(
            command, self.rollout.bash(command)["payload"]["item"]["id"]
        )

    def stop(self):
        self.rollout.reply("Done.")
        return super().stop()


class Gemini(Claude):
    agent = "gemini"

    def hook(self, name, **fields):
        return {"hook_event_name": name, "timestamp": clock.now(), **fields}

    def prompt(self):
        return self.hook("BeforeAgent", prompt=REQUEST)

    def call(self, command, id):
        given = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return self.hook("AfterTool", tool_response={"llmContent": "fine"}, **given)

    def stop(self):
        return self.hook("AfterAgent", prompt_response="Done.")


class Copilot(Session):
    agent, id_key = "copilot", "sessionId"

    def hook(self, **fields):
        # Long ago, so that the worker does not wait for the client's file.
        return {"timestamp": 1_700_000_000_000, **fields}

    def start(self):
        return self.hook(source="new")

    def prompt(self):
        return self.hook(prompt=REQUEST)

    def call(self, command, id):
        given = {"toolName": "bash", "toolArgs": {"command": command}}
        return self.hook(toolResult={"resultType": "success"}, **given)

    def stop(self):
        return self.hook(stopReason="end_turn")

    def end(self):
        return self.hook(reason="complete")


class OpenCode(Session):
    agent = "opencode"

    def hook(self, name, **fields):
        return {"event": name, "prompt_id": "p", **fields}

    def start(self):
        return self.hook("start")

    def prompt(self):
        return self.hook("prompt", parts=[{"type": "text", "text": REQUEST}])

    def call(self, command, id):
        state = {"status": "completed", "input": {"command": command}}
        return self.hook("tool", part={"tool": "bash", "callID": id, "state": state})

    def stop(self):
        return self.hook("idle", answer="Done.")

    def end(self):
        return self.hook("end")


KINDS = (Claude, Codex, Gemini, Copilot, OpenCode)


def test_kills_while_every_agent_works_and_gets_mail(project, store, monkeypatch):
    assert {kind.agent for kind in KINDS} == set(registry.NAMES)
    HookedSession(project).solve(REQUEST)
    offered = reports_of(project)[0]["context"]["report_id"]
    # Among many reports of one wording, the ranker rightly offers none.
    monkeypatch.setattr(
        offers.OwnReports, "likeliest", lambda own, _: own.library.get(offered)
    )
    # The only worker is the one that is killed.
    (store / "runtime/python").write_text(f"{shutil.which('true')}\n")
    chance = random.Random(1)
    running, ended = [], []

    def finish_all():
        for session in running:
            # One call for each letter that may still wait.
            session.run()
            session.run()
            session.finish()
        ended.extend(running)
        running.clear()

    def add_work():
        finish_all()
        running.extend(kind(project) for kind in KINDS)
        with open_journal() as journal:
            for session in running:
                session.begin()
                mailbox.post(journal, session.id, "notice", f"For {session.id}")

    def go_on():
        for session in chance.sample(running, 2):
            if len(session.commands) < MOST_CALLS:
                session.run()

    killed_at_random(syncing.sync, add_work, KILLS_WANTED or 8, go_on)
    syncing.sync()
    finish_all()
    syncing.sync()

    lines = log_of(project)
    assert len({(line["session_id"], line["seq"]) for line in lines}) == len(lines)
    reports = Counter(each["context"]["session_id"] for each in reports_of(project))
    for session in ended:
        own = [line for line in lines if line["session_id"] == session.id]
        targets = [line["target"] for line in own if line["type"] == "tool_call"]
        assert targets == session.commands, session.agent
        assert [line["to"] for line in own if "to" in line] == ["ACTIVE", "DONE"]
        assert reports[session.id] == 1
        with open_journal() as journal:
            told = ledger.of_session(journal, session.id)
        assert [each.kind for each in told] == ["notice", "offer"], session.agent
        notice, offer = session.heard
        assert f"For {session.id}" in notice and offered in offer
    assert not inbox.names() and not list((store / "mail").iterdir()) and not faults()
