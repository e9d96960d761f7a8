"""What each of Copilot CLI's tools does, and what came of a call."""

import re
from collections.abc import Callable
from typing import Any

from recorder.agents import patches, tools
from recorder.agents.fields import bounded, json_object, text, text_of
from recorder.core import actions
from recorder.core.actions import Action
from recorder.core.events import ToolCall

SHELLS = ("bash", "powershell")
# They wait for a command that went on running, and tell how it ended.
SHELL_READERS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
# The last line of a command's result.
ENDED = r"<(?:shellId: (\S+) completed|exited) with exit code (-?\d{1,9})>"
RUNNING = r"<command [^<>]*?shellId: ([\w.-]+)[^<>]*>"
# What hooks told the model is stored behind the result.
GUIDANCE = r'\n+(?:Tool "[^"\n]+" \w+\. )?Additional guidance from postToolUse'

# Finds the command that runs in the shell of this id.
Shells = Callable[[str], str | None]


def call_of(name: str, arguments: Any) -> ToolCall:
    """Some versions give the arguments as JSON text, and a patch is plain text."""
    input = json_object(arguments)
    if not input and (said := text_of(arguments)).strip("{}"):
        input = {"input": said}
    call = ToolCall(call_id="", name=name or "unknown", input=bounded(input))
    call.call_id, call.result = tools.call_id(call.name, call.input), "unanswered"
    return call


def answer(call: ToolCall, result: str, shells: Shells) -> None:
    """The client counts a command as a success whatever its exit code."""
    result = re.split(GUIDANCE, result, maxsplit=1)[0]
    call.output, call.result = result, "ok"
    if call.name not in (*SHELLS, *SHELL_READERS):
        return
    output, _, last_line = result.rstrip().rpartition("\n")
    if ended := re.fullmatch(ENDED, last_line):
        call.call_id = tools.call_id(call.name, call.input, ended[1] or "")
        if call.name in SHELL_READERS:
            if not (command := shells(text(call.input, "shellId", "sessionId"))):
                return
            call.input = call.input | {"command": command}
        tools.settle_command(call, output, int(ended[2]))
    elif call.name in SHELLS and (running := re.fullmatch(RUNNING, last_line)):
        call.response = {"shellId": running[1].rstrip(".")}


def fail(call: ToolCall, error: str, *, refused: bool = False) -> None:
    call.output = re.split(GUIDANCE, error, maxsplit=1)[0]
    call.result = "rejected" if refused else "failed"


def by_file(call: ToolCall, folder: str) -> list[ToolCall]:
    if call.name != "apply_patch":
        return [call]
    return patches.by_file(call, text(call.input, "input", "patch"), folder)


def _wait(call: ToolCall) -> Action:
    """The call that sees a command end stands for that command."""
    return tools.run(call) if "command" in call.input else tools.bookkeeping(call)


def _editor(call: ToolCall) -> Action:
    is_view = call.input.get("command") == "view"
    return tools.read(call) if is_view else tools.edit(call)


def _ask(call: ToolCall) -> Action:
    choices = text_of(call.input.get("choices")).splitlines()
    said = re.match(r"(?s)User (?:responded|selected): (.*)", call.output)
    question = actions.Question(
        text=text(call.input, "message", "question"),
        options=tuple(actions.Option(label=choice) for choice in choices),
        answer=said[1] if said else "",
    )
    return actions.Ask(questions=(question,), covers=("message", "question", "choices"))


READERS = tools.Readers(
    {
        tools.run: " ".join(SHELLS),
        _wait: " ".join(SHELL_READERS),
        tools.read: "view",
        tools.edit: "create edit str_replace insert apply_patch",
        _editor: "str_replace_editor",
        tools.search("text"): "grep rg",
        tools.search("names"): "glob",
        tools.search("web"): "web_search",
        tools.fetch: "web_fetch",
        tools.delegate: "task",
        tools.use_skill: "skill",
        tools.plan: "exit_plan_mode",
        _ask: "ask_user",
        tools.bookkeeping: """stop_bash list_bash read_agent list_agents write_agent sql
            update_todo report_intent task_complete""",
    }
)
