"""Codex's tools under Claude's names, and the outcomes written in their output."""

import posixpath
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from recorder.agents import patches, tools
from recorder.agents.claude import tools as claude_tools
from recorder.agents.fields import bounded, json_object, objects, text_of
from recorder.core.actions import Hunk
from recorder.core.events import Json, ToolCall
from recorder.text import json_text

READERS = tools.Readers({tools.bookkeeping: "close_agent wait wait_agent write_stdin"})
READERS.update(claude_tools.READERS)
SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
SHELL_FLAGS = ("-c", "-lc", "-Command")
APPLIES_PATCH = r"(?s)(?:cd \S+ && )?apply_?patch\b.*\*\*\* Begin Patch"
# Codex's name: (Claude's name, {Claude's field: Codex's fields})
RENAMED: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = {
    "spawn_agent": (
        "Agent",
        {"description": ("task_name", "agent_type"), "prompt": ("message",)},
    ),
    "view_image": ("Read", {"file_path": ("path",)}),
    "read_file": ("Read", {"file_path": ("file_path", "path")}),
    "request_user_input": ("AskUserQuestion", {"questions": ("questions",)}),
    "web_search": ("WebSearch", {"query": ("query", "queries", "url")}),
    "image_generation": ("image_generation", {"description": ("revised_prompt",)}),
    "tool_search": ("ToolSearch", {"query": ("query",)}),
}
BLOCK_TYPES = ("text", "image", "input_text", "input_image")
HEADER = re.compile(r"Chunk ID: |Exit code: |Wall time|Script |Process ")
EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d{1,9})")
RUNNING = re.compile(r"Process running with session ID (\d+)")
SANDBOX_FAILURE = re.compile(r"failed in sandbox .*?exit code: (-?\d{1,9}), stdout: ")
REFUSALS = ("rejected by user", "aborted by user", "reject command", "patch rejected")
PATCH_FAILURE = "apply_patch verification failed"
FAILURES = (
    PATCH_FAILURE,
    "error:",
    "execution error",
    "exec_command failed",
    "write_stdin failed",
    "failed ",
    "unsupported call",
    "Script error:",
    "command timed out",
)


@dataclass
class Outcome:
    text: str
    exit_code: int | None = None
    # Set while the command is still running.
    process: str = ""
    failed: bool = False


def as_object(value: Any) -> Json:
    found: Json = bounded(json_object(value))
    return found


def as_blocks(output: Any) -> Any:
    """Older versions write a list of blocks, pictures and all, as one JSON string."""
    if isinstance(output, str) and output.startswith('[{"'):
        with suppress(ValueError):
            blocks = json_text.loads(output.encode())
            if all(as_object(block).get("type") in BLOCK_TYPES for block in blocks):
                return blocks
    return output


def command_line(command: Any) -> str:
    if not isinstance(command, list):
        return text_of(command)
    words = [text_of(word) for word in command]
    if 3 <= len(words) <= 4 and words[-2] in SHELL_FLAGS and "sh" in words[0]:
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def translate(name: str, argument: Any, cwd: str) -> list[ToolCall]:
    """The calls, without ids or results, that Claude would have made for this one."""
    fields = as_object(argument)
    if name == "apply_patch":
        patch = text_of(fields.get("input") or argument)
        return patches.calls_in(patch, cwd) or [_call("Edit", {"patch": patch})]
    if name in SHELLS:
        command = command_line(fields.get("cmd") or fields.get("command"))
        folder = text_of(fields.get("workdir"))
        patch = command if re.match(APPLIES_PATCH, command) else ""
        edits = patches.calls_in(patch, posixpath.join(cwd, folder))
        return edits or [command_call(command, folder, cwd)]
    if name == "update_plan":
        return [_call("TodoWrite", {"todos": _todos(fields.get("plan"))})]
    if name in RENAMED:
        claude_name, sources = RENAMED[name]
        input = {
            field: next((fields[key] for key in keys if fields.get(key)), "")
            for field, keys in sources.items()
        }
        return [_call(claude_name, input)]
    if not fields and isinstance(argument, str) and argument.strip(" {}"):
        fields = {"input": argument}
    return [_call(name, fields)]


def command_call(command: str, folder: str, cwd: str) -> ToolCall:
    elsewhere = {"workdir": folder} if folder not in ("", cwd) else {}
    return _call("Bash", {"command": command} | elsewhere)


def from_change(path: str, change: Json) -> ToolCall:
    """The call for one file of a FileChange."""
    kind, content = change.get("type"), text_of(change.get("content"))
    if kind == "add":
        return patches.creation(path, content)
    if kind == "delete":
        return patches.change(path, (Hunk.between(content, "", 1),), type="delete")
    hunks = patches.hunks_of(text_of(change.get("unified_diff")))
    if target := text_of(change.get("move_path")):
        return patches.change(target, hunks, movedFrom=path)
    return patches.change(path, hunks)


def outcome_of(output: Any) -> Outcome:
    """Read the exit status, which each version puts somewhere else."""
    text = text_of(output)
    fields = as_object(text)
    if "output" in fields and not {"metadata", "wall_time_seconds"}.isdisjoint(fields):
        code = as_object(fields.get("metadata", fields)).get("exit_code")
        if isinstance(code, int):
            return Outcome(text_of(fields["output"]), code)
        return Outcome(text_of(fields["output"]), process=str(fields.get("session_id")))
    header, marker, body = text.partition("\nOutput:")
    if marker and HEADER.match(header):
        code, running = EXIT_CODE.search(header), RUNNING.search(header)
        return Outcome(
            body.removeprefix("\n"),
            int(code[1]) if code else None,
            running[1] if running else "",
            failed=header.startswith("Script failed"),
        )
    if denied := SANDBOX_FAILURE.match(text):
        stdout, _, stderr = text[denied.end() :].partition(", stderr: ")
        return Outcome(stdout + stderr, int(denied[1]))
    return Outcome(text, failed=text.startswith(FAILURES) or _is_refusal(text))


def settle(call: ToolCall, outcome: Outcome) -> None:
    """Give a call its result, in the form that Claude's would have."""
    text = outcome.text.strip("\n")
    if outcome.exit_code or outcome.failed:
        text = text.removeprefix("Script error:\n")
        refused = not outcome.exit_code and _is_refusal(text)
        call.result = "rejected" if refused else "failed"
        call.output, call.response = text, {}
        if call.name == "Bash" and outcome.exit_code:
            tools.settle_command(call, text, outcome.exit_code)
        return
    call.result = "ok"
    call.output = "" if call.name in ("Edit", "Write", "TodoWrite") else text
    if call.name == "Bash":
        call.response = {"backgroundTaskId": outcome.process} if outcome.process else {}
    elif call.name == "TodoWrite":
        call.response = {"newTodos": call.input["todos"]}
    elif call.name == "Agent":
        call.subagent = call.subagent or text_of(as_object(text).get("agent_id"))
    elif call.name == "AskUserQuestion":
        call.response = _answers(call.input["questions"], as_object(text))


def _call(name: str, input: Json) -> ToolCall:
    return ToolCall(call_id="", name=name, input=input)


def _is_refusal(text: str) -> bool:
    first_line = text[:300].partition("\n")[0]
    return any(phrase in first_line for phrase in REFUSALS)


def _todos(plan: Any) -> list[Json]:
    return [
        {"content": text_of(step.get("step")), "status": text_of(step.get("status"))}
        for step in objects(plan)
    ]


def _answers(questions: Any, output: Json) -> Json:
    """Codex keys answers by the question's id, and Claude by its words."""
    given = as_object(output.get("answers"))
    answers = {}
    for question in objects(questions):
        labels = as_object(given.get(text_of(question.get("id")))).get("answers")
        answers[text_of(question.get("question"))] = text_of(labels).replace("\n", ", ")
    return {"questions": questions, "answers": answers}
