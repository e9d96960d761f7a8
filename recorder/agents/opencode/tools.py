"""The parts of OpenCode's messages, stored or sent by our plugin, and what its tools do."""

from recorder.agents import patches, tools
from recorder.agents.fields import bounded, mapping, number, text
from recorder.agents.prompts import without_injections
from recorder.core.events import ApiError, Event, Interrupted, Json, ToolCall

READERS = tools.Readers(
    {
        tools.run: "bash",
        tools.read: "read",
        tools.list_folder: "list",
        tools.edit: "edit write apply_patch",
        tools.search("text"): "grep",
        tools.search("names"): "glob",
        tools.search("web"): "websearch codesearch",
        tools.fetch: "webfetch",
        tools.delegate: "task",
        tools.use_skill: "skill",
        tools.set_todos: "todowrite",
        tools.ask: "question",
        tools.bookkeeping: "todoread plan_enter",
    }
)
REFUSALS = (
    *("The user rejected permission", "The user has specified a rule"),
    *("The user dismissed this question", "Tool execution aborted"),
)
STOPPED = "User aborted the command"
TIMED_OUT = 124
# The rest of a result's metadata copies its input, its output or a whole file.
KEPT_METADATA = ("diff", "exists", "answers")


def calls_of(part: Json, folder: str) -> list[ToolCall]:
    """A part of type "tool", stored or sent by our plugin. A patch is a call for each file."""
    state = mapping(part, "state")
    call = ToolCall(
        call_id=text(part, "callID"),
        name=text(part, "tool") or "unknown",
        input=bounded(mapping(state, "input")),
    )
    if state.get("status") == "completed":
        _answer(call, text(state, "output"), mapping(state, "metadata"))
    elif state.get("status") == "error":
        call.output = text(state, "error")
        call.result = "rejected" if call.output.startswith(REFUSALS) else "failed"
    else:
        call.result = "unanswered"
    if call.name == "apply_patch":
        return patches.by_file(call, text(call.input, "patchText"), folder)
    return [call]


def _answer(call: ToolCall, output: str, metadata: Json) -> None:
    # What we told the model is stored behind the result.
    call.output = without_injections(output).strip("\n")
    call.response = {
        key: bounded(metadata[key]) for key in KEPT_METADATA if key in metadata
    }
    match call.name:
        case "bash" if "exit" in metadata:
            _settle(call, number(metadata, "exit"))
        case "invalid":
            # The client's stand-in for a tool that is unknown, or was given wrong arguments.
            call.name = text(call.input, "tool") or call.name
            call.result, call.output = "failed", text(call.input, "error")
            call.input = {}
        case "task":
            call.subagent = text(metadata, "sessionId")


def _settle(call: ToolCall, exit_code: int | None) -> None:
    """A command that was stopped has no exit code."""
    if exit_code is None and STOPPED in call.output[-200:]:
        call.result = "rejected"
        call.output = STOPPED
    else:
        output = call.output.removeprefix("(no output)")
        tools.settle_command(
            call, output, TIMED_OUT if exit_code is None else exit_code
        )


def prompt_of(parts: list[Json]) -> str:
    """What the user typed. `opencode run "a b"` stores its argument with quotes."""
    said = "\n".join(
        text(part, "text")
        for part in parts
        if part.get("type") == "text"
        and not part.get("synthetic")
        and not part.get("ignored")
    ).strip()
    inside = said[1:-1]
    is_quoted = said[:1] == said[-1:] == '"' and '"' not in inside.replace('\\"', "")
    return inside.replace('\\"', '"') if is_quoted and " " in inside else said


def failure_of(error: Json) -> Event:
    """Why a turn ended without an answer."""
    if error.get("name") == "MessageAbortedError":
        return Interrupted()
    return ApiError(text=text(mapping(error, "data"), "message") or text(error, "name"))
