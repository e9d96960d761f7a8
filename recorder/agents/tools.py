"""What a tool call does. Agents have the same kinds of tool under other names, so each
lists its names for the readers here, which know every spelling of a field."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal

from recorder.agents.fields import mapping, number, objects, text, text_of
from recorder.agents.patches import hunks_of
from recorder.core import actions
from recorder.core.actions import Action, EditFile, Hunk, Replacement
from recorder.core.events import Json, ToolCall

Reader = Callable[[ToolCall], Action]

PATH = ("file_path", "filePath", "notebook_path", "absolute_path", "dir_path", "path")
OLD = ("old_string", "oldString", "old_str")
NEW = ("new_string", "newString", "new_str", "new_source")
WHOLE = ("content", "file_text")
EDIT_OPTIONS = ("edits", "instruction", "replace_all", "replaceAll", "allow_multiple")
SUBJECT = (
    *("file_path", "notebook_path", "path", "url", "query", "command"),
    *("title", "name", "description", "id"),
)
RUN_INPUTS = ("command", "description", "timeout", "initial_wait", "shellId", "delay")
# The fields of a response that name a command which was left running.
LEFT_RUNNING = ("backgroundTaskId", "shellId", "background")
NOTHING_FOUND = ("No files found", "No files matched", "No matches found")
SEARCH_COMMAND = r"""(?:rg|grep|git grep) (?:"[^"]*+"|'[^']*+'|[^;&|\n"'])*+"""


class Readers(dict[str, Reader]):
    """One agent's, by the tool's name. Each is given with its names, parted by spaces."""

    def __init__(self, names: Mapping[Reader, str]) -> None:
        for reader, listed in names.items():
            self.update(dict.fromkeys(listed.split(), reader))

    def __missing__(self, name: str) -> Reader:
        return other


def other(call: ToolCall, *, bookkeeping: bool = False) -> Action:
    return actions.Other(subject=text(call.input, *SUBJECT), bookkeeping=bookkeeping)


bookkeeping = partial(other, bookkeeping=True)


def run(call: ToolCall) -> Action:
    left_running = any(map(call.response.get, LEFT_RUNNING))
    return actions.Run(
        command=text(call.input, "command"),
        description=text(call.input, "description"),
        folder=text(call.input, "workdir", "dir_path"),
        background=left_running or bool(call.input.get("run_in_background")),
        covers=RUN_INPUTS,
    )


def settle_command(call: ToolCall, output: str, exit_code: int) -> None:
    """Give a command its result in Claude Code's form, where finding nothing is no failure."""
    call.output, call.result = output.strip("\n"), "ok"
    is_silent = exit_code == 1 and not call.output
    if is_silent and re.fullmatch(SEARCH_COMMAND, text(call.input, "command")):
        return
    if exit_code:
        call.output = f"Exit code {exit_code}\n{call.output}".rstrip()
        call.result = "failed"


def read(call: ToolCall) -> Action:
    ranges = ("offset", "limit", "view_range", "start_line", "end_line")
    return actions.ReadFile(path=text(call.input, *PATH), covers=(*PATH, *ranges))


def list_folder(call: ToolCall) -> Action:
    return actions.ReadFile(path=text(call.input, *PATH), kind="folder")


def search(within: Literal["text", "names", "web", "tools"]) -> Reader:
    return lambda call: actions.Search(
        query=text(call.input, "pattern", "query"),
        within=within,
        found=bool(call.output) and not call.output.startswith(NOTHING_FOUND),
    )


def fetch(call: ToolCall) -> Action:
    return actions.Fetch(url=text(call.input, "url", "prompt"))


def edit(call: ToolCall) -> Action:
    """Of a tool that replaces some of a file's text, or writes it whole."""
    input, response = call.input, call.response
    listed = input.get("edits")
    parts = objects(listed, None) if isinstance(listed, list) else [input]
    found = EditFile(
        path=text(input, *PATH),
        old_path=text(response, "movedFrom"),
        replacements=tuple(
            Replacement(old=text(part, *OLD), new=text(part, *NEW, *WHOLE))
            for part in parts
        ),
        covers=(*PATH, *OLD, *NEW, *WHOLE, *EDIT_OPTIONS),
    )
    if not input.keys().isdisjoint(WHOLE):
        found.content = text(input, *WHOLE)
        existed = response.get("type") == "update" or response.get("exists")
        if not existed and response.get("isNewFile") is not False:
            found.change = "create"
    if response.get("type") == "delete":
        found.change = "delete"
    elif found.old_path:
        found.change = "rename"
    found.hunks = _recorded_hunks(response) or tuple(
        Hunk.between(part.old, part.new, None if found.content is None else 1)
        for part in found.replacements
        if part.old or part.new
    )
    return found


def _recorded_hunks(response: Json) -> tuple[Hunk, ...]:
    if diff := text(response, "diff", "fileDiff"):
        return hunks_of(diff)
    return tuple(
        Hunk(
            lines=tuple(
                line
                for line in hunk["lines"]
                if isinstance(line, str) and not line.startswith("\\")
            ),
            old_start=number(hunk, "oldStart"),
            new_start=number(hunk, "newStart"),
        )
        for hunk in objects(response.get("structuredPatch"), None)
        if hunk.get("lines") and isinstance(hunk["lines"], list)
    )


def delegate(call: ToolCall) -> Action:
    return actions.Delegate(
        prompt=text(call.input, "prompt", "message"),
        description=text(call.input, "description"),
        role=text(call.input, "subagent_type", "agent_type", "agent_name"),
        covers=("prompt", "description"),
    )


def use_skill(call: ToolCall, *, is_command: bool = False) -> Action:
    typed = text(call.input, "skill", "command", "name").strip()
    name, _, arguments = typed.removeprefix("/").partition(" ")
    arguments = text(call.input, "args") or arguments
    return actions.UseSkill(name=name, arguments=arguments, is_command=is_command)


def set_todos(call: ToolCall) -> Action:
    items = tuple(
        actions.Todo(
            text=text(item, "content", "subject", "description"),
            status=text(item, "status") or "pending",
        )
        for item in objects(call.input.get("todos"))
    )
    return actions.SetTodos(items=items, covers=("todos",))


def plan(call: ToolCall) -> Action:
    said = text(call.input, "plan", "summary") or text(call.response, "plan")
    return actions.Plan(text=said, covers=("plan", "planFilePath", "summary"))


def ask(call: ToolCall) -> Action:
    questions = tuple(
        actions.Question(
            text=(asked := text_of(item.get("question"))),
            options=tuple(map(_option, objects(item.get("options")))),
            answer=_answer(call, asked, position),
        )
        for position, item in enumerate(objects(call.input.get("questions")))
    )
    return actions.Ask(questions=questions, covers=("questions",))


def _option(item: Json) -> actions.Option:
    label, description = text(item, "label"), text(item, "description")
    return actions.Option(label=label, description=description)


def _answer(call: ToolCall, question: str, position: int) -> str:
    """Answers go by their question's words or position. Older versions of Claude Code give
    them only in the text for the model."""
    answers = mapping(call.response, "answers")
    if isinstance(listed := call.response.get("answers"), list):
        answers = {str(place): said for place, said in enumerate(listed)}
    said = answers.get(question) or answers.get(str(position))
    if isinstance(said, list):
        return ", ".join(map(text_of, said))
    found = re.search(f'"{re.escape(question)}"="(.*?)"', call.output)
    return text_of(said) or (found[1] if found else "")


def call_id(name: str, input: Json, process: str = "") -> str:
    """For clients whose hooks name no call: the same in a hook and in the transcript."""
    from zlib import crc32

    content = ascii([name, sorted(input.items()), process])
    return f"{name[:40]}-{crc32(content.encode()):08x}"
