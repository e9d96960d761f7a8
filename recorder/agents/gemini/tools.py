"""What each of Gemini CLI's tools does, and what came of a call."""

import posixpath
import re
from typing import Any

from recorder.agents import tools
from recorder.agents.fields import bounded, json_object, text, text_of
from recorder.core.events import Json, ToolCall

SHELL = "run_shell_command"
READERS = tools.Readers(
    {
        tools.run: SHELL,
        tools.read: "read_file",
        tools.list_folder: "list_directory",
        tools.edit: "replace write_file",
        tools.search("text"): "grep_search search_file_content",
        tools.search("names"): "glob",
        tools.search("web"): "google_web_search",
        tools.fetch: "web_fetch",
        tools.delegate: "invoke_agent",
        tools.use_skill: "activate_skill",
        tools.set_todos: "write_todos",
        tools.ask: "ask_user",
        tools.bookkeeping: """update_topic enter_plan_mode complete_task
            list_background_processes read_background_output""",
    }
)
# The lines that follow a command's output.
STATUS = (
    r"(Exit Code|Signal|Background PIDs|Process Group PGID): (-?\d{1,9}|\(none\)).*"
)
CANCELLATIONS = ("[Operation Cancelled]", "Command was cancelled by user")
CANCELLED = "Cancelled by the user."
REFUSALS = (
    *CANCELLATIONS,
    *("Tool execution denied", "Tool execution blocked", "Tool execution for "),
)
# The model got only both ends of the output.
CUT = "Output too large."
KILLED = 128


def call_of(name: str, arguments: Json, project: str) -> ToolCall:
    input = bounded(arguments)
    input.pop("wait_for_previous", None)
    if path := text(input, "file_path"):
        input["file_path"] = posixpath.normpath(posixpath.join(project, path))
    call = ToolCall(call_id="", name=name or "unknown", input=input)
    call.call_id, call.result = tools.call_id(call.name, input), "unanswered"
    return call


def answer(call: ToolCall, output: str, error: str, display: Any) -> None:
    """`output` and `error` are what the model got, and `display` what the user saw."""
    result = _unwrapped(error or output)
    call.output, call.result = result, "failed" if error else "ok"
    if result.startswith(REFUSALS) and (error or call.name == SHELL):
        call.result = "rejected"
        # A hook and the chat put it differently.
        call.output = CANCELLED if result.startswith(CANCELLATIONS) else result
    elif call.name == SHELL:
        _settle(call, result, display if result.startswith(CUT) else "")
    elif call.name == "ask_user":
        call.response = bounded(json_object(result))
    elif isinstance(display, dict) and "fileDiff" in display and not error:
        call.output = ""
        call.response = {key: display.get(key) for key in ("fileDiff", "isNewFile")}


def _unwrapped(result: str) -> str:
    if result.endswith("</hook_context>"):
        result = result.rpartition("\n\n<hook_context>")[0] or result
    inside = result.removeprefix("<untrusted_context>\n")
    return inside.removesuffix("\n</untrusted_context>")


def _settle(call: ToolCall, result: str, whole: Any) -> None:
    """A command that fails is no error of the tool: only a line of its result tells."""
    if result.startswith("Command moved to background"):
        call.response = {"background": True}
    elif result.startswith("Command was automatically cancelled"):
        call.result = "failed"
    status: dict[str, int] = {}
    lines = result.split("\n")
    while len(lines) > 1 and (found := re.fullmatch(STATUS, lines[-1])):
        # The command's own last line may look like one of these.
        if found[1] in status:
            break
        status[found[1]] = 0 if found[2] == "(none)" else int(found[2])
        lines.pop()
    if process := status.get("Process Group PGID"):
        call.call_id = tools.call_id(call.name, call.input, str(process))
    if status and call.result == "ok":
        output = text_of(whole) or "\n".join(lines).removeprefix("Output: ")
        killed = KILLED + status["Signal"] if status.get("Signal") else 0
        exit_code = status.get("Exit Code") or killed
        tools.settle_command(call, "" if output == "(empty)" else output, exit_code)
