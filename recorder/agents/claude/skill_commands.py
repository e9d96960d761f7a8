"""Runs the skills' commands that write. The client's sandbox makes the store read-only for
the model's shell, but hooks run outside it.

Only two things get here: a skill that the user typed, and one of a few commands that the
model ran with the client's leave. All of them write nothing but our own records.
"""

import json
import shlex
import subprocess
import sys

from recorder import texts
from recorder.agents import fields
from recorder.core.events import Json

COMMAND = [sys.executable, "-I", "-m", "recorder"]
TYPED = ("share", "save-transcript", "open")
# Not `resume`: only the user may end a pause.
RELAYED = ("note", "done", "pause", "prefs")
# How hooks/command begins its answer when it could not do the work itself.
DEFERRED = "The store is read-only here"


def main(own_path: str) -> None:
    payload = json.load(sys.stdin.buffer)
    if words := _typed(payload) or _relayed(payload, own_path):
        result = _open(words) if words[0] == "open" else _run(words)
        context = texts.render("skill-result", command=words[0], result=result.strip())
        output = {
            "hookEventName": payload["hook_event_name"],
            "additionalContext": context,
        }
        print(json.dumps({"hookSpecificOutput": output}))


def _typed(payload: Json) -> list[str]:
    skill = fields.text(payload, "command_name").removeprefix("session-recorder:")
    return [skill, payload["session_id"]] if skill in TYPED else []


def _relayed(payload: Json, own_path: str) -> list[str]:
    output = fields.text(fields.mapping(payload, "tool_response"), "stdout")
    try:
        words = shlex.split(
            fields.text(fields.mapping(payload, "tool_input"), "command")
        )
    except ValueError:
        return []
    is_alone = output.startswith(DEFERRED) and "\n" not in output.strip()
    if not is_alone or words[:1] != [own_path] or not set(words[1:2]) & set(RELAYED):
        return []
    session = ["--session", payload["session_id"]] * (words[1] in ("note", "done"))
    return [words[1], *session, *words[2:]]


def _run(words: list[str]) -> str:
    done = subprocess.run([*COMMAND, *words], capture_output=True, check=False)
    return (done.stdout + done.stderr).decode(errors="replace")


def _open(words: list[str]) -> str:
    """The viewer outlives the hook, and ends when it is left idle."""
    viewer = subprocess.Popen(
        [*COMMAND, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert viewer.stdout
    said = (viewer.stdout.readline() + viewer.stdout.readline()).decode(
        errors="replace"
    )
    # The address holds the key to all of the history, which the model must not have.
    return "The viewer is open." if "http://" in said else said


if __name__ == "__main__":
    main(sys.argv[1])
