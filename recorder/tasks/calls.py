"""A tool call as log entries."""

import os
import re
from functools import lru_cache

from recorder.agents.registry import action_of
from recorder.core import actions, places
from recorder.core.actions import Action
from recorder.core.entries import (
    CONTENT_LIMIT,
    Call,
    Entry,
    Error,
    Interaction,
    SkillText,
)
from recorder.core.events import SkillLoaded, ToolCall
from recorder.core.own_tools import own_tool
from recorder.redaction.exits import PATH_LIMIT, Exit
from recorder.redaction.redactor import Redactor
from recorder.shell import parsing
from recorder.shell.effect import effect_of, shown
from recorder.shell.failures import Failure, ends, plain_ends, read_failure
from recorder.shell.symptoms import trouble_lines
from recorder.shell.verdicts import passed, summary_in
from recorder.tasks import dialogue, edits
from recorder.text.prose import clip, counted, heading

TARGET_LIMIT = 500
SUMMARY_LIMIT = 300
ERROR_LIMIT = 400
COMMAND_LIMIT = 4_000
OUTPUT_LIMIT = 1_000
FAILURE_LIMIT = 3_000
SEARCHED_OUTPUT = 20_000
ANSWER_LIMIT = 12_000
OFFER_FILE = rf"(?:^|/){re.escape(places.PROJECT_FOLDER)}/offers/[^/]+$"
NO_RESULT = "no result: the call was cut off"


def entries_for(call: ToolCall, project: str, redactor: Redactor) -> list[Entry]:
    """The `tool_call` line first, then what else the call tells of."""
    action = action_of(call)
    if _is_ours(action) or own_tool(call.name):
        return []
    exit = _exit(redactor, project, os.environ.get("HOME", ""))
    entry = _described(call, action, exit)
    if call.result == "rejected" and (words := dialogue.refusal_words(call.output)):
        entry.ok, entry.result_summary = False, dialogue.REFUSED
        return [
            entry,
            Interaction(action="refusal", content=exit.line(words, OUTPUT_LIMIT)),
        ]
    if failure := _failure(call, entry, exit):
        headline, cause = (clip(exit.relative(text), ERROR_LIMIT) for text in failure)
        entry.ok = False
        entry.result_summary = entry.error = headline or call.result
        entry.cause = cause
        return [entry, _error_entry(entry)]
    if call.result == "unanswered":
        entry.ok, entry.result_summary = False, NO_RESULT
        return [entry]
    entry.result_summary = _result(call, action, entry, exit)
    return [entry, *dialogue.entries_of(action, exit)]


def skill_entry(event: SkillLoaded, redactor: Redactor) -> Entry:
    return SkillText(
        skill=redactor.shorten(event.name, TARGET_LIMIT),
        directory=redactor.shorten(event.directory, COMMAND_LIMIT),
        content=redactor.shorten(event.content, CONTENT_LIMIT),
    )


@lru_cache(maxsize=4)
def _exit(redactor: Redactor, project: str, _home: str) -> Exit:
    """It resolves the home folder once."""
    return Exit("record", redactor, project)


def _is_ours(action: Action) -> bool:
    if isinstance(action, actions.Run):
        return parsing.is_own(action.command)
    is_read = isinstance(action, actions.ReadFile) and "/offers/" in action.path
    return is_read and bool(re.search(OFFER_FILE, action.target))


def _described(call: ToolCall, action: Action, exit: Exit) -> Call:
    """What was asked for, whatever came of it."""
    entry = Call(
        tool=call.name,
        call_id=call.call_id,
        result=call.result,
        subagent=bool(call.agent_id),
        bookkeeping=isinstance(action, dialogue.ACTIONS),
    )
    match action:
        case actions.Run():
            _describe_command(call, action, entry, exit)
            return entry
        case actions.Plan():
            entry.target = clip(
                heading(exit.start(action.text, OUTPUT_LIMIT)), PATH_LIMIT
            )
            return entry
    entry.target = exit.line(action.target, PATH_LIMIT)
    match action:
        case actions.ReadFile() | actions.EditFile():
            entry.kind = "edit" if isinstance(action, actions.EditFile) else "read"
            entry.paths = [entry.target] if entry.target else []
        case actions.Search(within="tools"):
            entry.bookkeeping = True
        case actions.Search() | actions.Fetch():
            entry.kind = "read"
        case actions.Other():
            entry.tool = exit.line(call.name, 200)
            entry.bookkeeping = action.bookkeeping
            entry.target = entry.target or _arguments(call, exit)
    return entry


def _arguments(call: ToolCall, exit: Exit) -> str:
    """Redacted under their names, which may be all that marks them as secret."""
    simple = {
        key: value
        for key, value in call.input.items()
        if not isinstance(value, dict | list)
    }
    pairs = ", ".join(f"{key}={value}" for key, value in exit.json(simple).items())
    return exit.line(pairs, PATH_LIMIT)


def _describe_command(
    call: ToolCall, run: actions.Run, entry: Call, exit: Exit
) -> None:
    entry.kind = "command"
    entry.command = exit.start(run.command, COMMAND_LIMIT)
    entry.target = clip(entry.command, TARGET_LIMIT)
    entry.description = exit.line(run.description, 120)
    entry.background = run.background
    entry.milliseconds, entry.ended = call.milliseconds, call.result_ts
    if call.result in ("ok", "failed"):
        entry.output = exit.end(plain_ends(call.output), OUTPUT_LIMIT)
    if call.result == "ok":
        effect = effect_of(entry.command)
        if len(call.output) > OUTPUT_LIMIT and not effect.is_housekeeping:
            _keep_summary(entry, plain_ends(call.output), exit)
        entry.commit, entry.paths = effect.commits, list(effect.paths)
        edits.keep_here_document(entry, run.command, exit)


def _keep_summary(entry: Call, output: str, exit: Exit) -> None:
    """A table of coverage, or other packages without tests, may follow it."""
    if not summary_in(entry.output) and summary_in(output[-SEARCHED_OUTPUT:]):
        summary = summary_in(exit.end(output, SEARCHED_OUTPUT))
        entry.output = f"{clip(summary, SUMMARY_LIMIT)}\n{entry.output}"


def _failure(call: ToolCall, entry: Call, exit: Exit) -> Failure | None:
    if call.result == "rejected":
        # The client's words for the user's refusal instruct the model, as no report should.
        is_users = dialogue.is_users_refusal(call.output)
        return Failure(
            dialogue.REFUSED if is_users else exit.line(call.output, SUMMARY_LIMIT), ""
        )
    # `pytest | tail` exits with 0 whatever the tests say.
    if call.result != "failed" and not (entry.command and passed(entry) is False):
        return None
    output = exit.redact(plain_ends(call.output))
    if entry.kind == "command":
        entry.output = exit.relative(ends(output, FAILURE_LIMIT // 2)).rstrip()
        entry.troubles = list(map(exit.relative, trouble_lines(output)))
    if entry.kind == "command" or _line_count(output) > 10:
        return read_failure(output)
    # The client's advice after the reason differs between its versions.
    reason = re.split(r"\nString: | Note: your current", output, maxsplit=1)[0]
    return Failure(clip(reason, SUMMARY_LIMIT), "")


def _error_entry(call: Call) -> Error:
    named = clip(f"{call.tool} {call.target}", 160)
    return Error(
        source="tool_failure",
        content=call.error,
        context=shown(call.command) if call.command else named,
        call_id=call.call_id,
        result=call.result,
    )


def _result(call: ToolCall, action: Action, entry: Call, exit: Exit) -> str:
    """A success in a few words. What reports need of it goes into `entry`."""
    match action:
        case actions.Run():
            return _printed(entry, _line_count(call.output))
        case actions.EditFile():
            return edits.keep_edit(entry, action, exit)
        case actions.ReadFile(kind="notebook"):
            return "read the notebook"
        case actions.ReadFile():
            verb = "listed" if action.kind == "folder" else "read"
            return f"{verb} {counted(_line_count(call.output), 'line')}"
        case actions.Search(found=False) if action.within != "web":
            return "nothing found"
        case actions.Search() if action.within != "web":
            return counted(_line_count(call.output), "result")
        case actions.Delegate():
            entry.agent = exit.line(action.role, 80)
            entry.answer = exit.start(call.output, ANSWER_LIMIT)
            return clip(entry.answer, SUMMARY_LIMIT) or "started in the background"
        case actions.SetTodos():
            return clip(dialogue.keep_todos(entry, action, exit), SUMMARY_LIMIT)
        case actions.UseSkill():
            return "ran the command" if action.is_command else "loaded the skill"
        case actions.Plan():
            return "the plan was approved"
        case actions.Review():
            return counted(len(action.findings), "finding")
    return exit.line(plain_ends(call.output), SUMMARY_LIMIT) or "done"


def _printed(entry: Call, line_count: int) -> str:
    if entry.background:
        return "running in the background"
    # Without the rules and rows of dots that test runners draw.
    lines = [line for line in entry.output.splitlines() if line.strip(" -=._")]
    lines = lines or [entry.output]
    if len(entry.output) <= SUMMARY_LIMIT:
        return clip("\n".join(lines), SUMMARY_LIMIT) or "no output"
    ending = clip(" / ".join(lines[-2:]), SUMMARY_LIMIT)
    return f"{counted(line_count, 'line')}, ending: {ending}"


def _line_count(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0
