"""Save payloads through the real hook script, and start no worker."""

import json
import os
import subprocess

from tests.support.programs import REPOSITORY


def deliver(payload, project):
    subprocess.run(
        [REPOSITORY / "hooks/record", "save"],
        input=json.dumps(payload).encode(),
        env=os.environ | {"CLAUDE_PROJECT_DIR": str(project)},
        check=True,
    )


def task_payloads(
    session_id, calls=3, request="Fix the rounding error in the cart total"
):
    """A whole session. Each command is unlike any other."""

    def hook(event, **fields):
        return {
            "session_id": session_id,
            "hook_event_name": event,
            "prompt_id": "p",
            **fields,
        }

    yield hook("SessionStart", source="startup")
    yield hook("UserPromptSubmit", prompt=request)
    for number in range(calls):
        yield hook(
            "PostToolUse",
            tool_name="Bash",
            tool_use_id=f"{session_id}-{number}",
            tool_input={"command": f"echo {session_id} {number}"},
            tool_response={"stdout": "fine"},
        )
    yield hook("Stop", last_assistant_message="Done.")
    yield hook("SessionEnd", reason="other")
