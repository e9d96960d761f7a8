"""A tool call as log entries."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache

from recorder.agents.registry import action_of
from recorder.core import actions, entries
from recorder.core.actions import Action
from recorder.core.entries import CONTENT_LIMIT, Call, Entry, Interaction
from recorder.core.events import ToolCall, own_tool
from recorder.redaction.exits import PATH_LIMIT, Exit
from recorder.redaction.redactor import Redactor
from recorder.shell import parsing
from recorder.shell.effect import effect_of, shown
from recorder.shell.failures import (
    Failure,
    ends,
    plain_ends,
    read_failure,
    trouble_lines,
)
from recorder.shell.verdicts import passed, summary_in
from recorder.tasks import edits
from recorder.text.prose import clip, counted, heading

TARGET_LIMIT = 500
SUMMARY_LIMIT = 300
ERROR_LIMIT = 400
COMMAND_LIMIT = 4_000
OUTPUT_LIMIT = TEXT_LIMIT = 1_000
FAILURE_LIMIT = 3_000
SEARCHED_OUTPUT = 20_000
ANSWER_LIMIT = 12_000
NO_RESULT = "no result: the call was cut off"
USER_REFUSAL = (
    r"(?:Error: )?(?:The user doesn't want|User rejected|\[?(?:Request i|I)nterrupted)"
)
REFUSED = "the user refused or interrupted the call"


def entries_for(call: ToolCall, project: str, redactor: Redactor) -> list[Entry]:
    """The `tool_call` line first, then what else the call tells of."""
    action = action_of(call)
    is_ours = isinstance(action, actions.Run) and parsing.is_own(action.command)
    if is_ours or own_tool(call.name):
        return []
    exit = _exit(redactor, project, os.environ.get("HOME", ""))
    entry = _described(call, action, exit)
    if call.result == "rejected" and (words := refusal_words(call.output)):
        entry.ok, entry.result_summary = False, REFUSED
        said = Interaction(action="refusal", content=exit.line(words, TEXT_LIMIT))
        return [entry, said]
    if failure := _failure(call, entry, exit):
        headline, cause = (clip(exit.relative(text), ERROR_LIMIT) for text in failure)
        entry.ok, entry.cause = False, cause
        entry.result_summary = entry.error = headline or call.result
        # Auto-execute turned a question back, or the user dismissed it. Neither is an error.
        is_dismissed = call.result == "rejected" and isinstance(action, actions.Ask)
        return [entry] if is_dismissed else [entry, _error_entry(entry)]
    if call.result == "unanswered":
        entry.ok, entry.result_summary = False, NO_RESULT
        return [entry]
    entry.result_summary = _result(call, action, entry, exit)
    return [entry, *_dialogue(action, exit)]


def is_users_refusal(output: str) -> bool:
    return bool(re.match(USER_REFUSAL, output))


def refusal_words(output: str) -> str:
    """What the user typed when refusing a call. It is their word, and no error."""
    reason = re.search(r"(?s)(?:the user said|reason for the rejection):(.+)", output)
    return reason[1].strip() if reason and is_users_refusal(output) else ""


@lru_cache(maxsize=4)
def _exit(redactor: Redactor, project: str, _home: str) -> Exit:
    """It resolves the home folder once."""
    return Exit("record", redactor, project)


def _described(call: ToolCall, action: Action, exit: Exit) -> Call:
    """What was asked for, whatever came of it."""
    entry = Call(tool=call.name, call_id=call.call_id, result=call.result)
    entry.subagent = bool(call.agent_id)
    if isinstance(action, actions.Run):
        _describe_command(call, action, entry, exit)
        return entry
    entry.target = exit.line(action.target, PATH_LIMIT)
    match action:
        case actions.ReadFile() | actions.EditFile():
            entry.kind = "edit" if isinstance(action, actions.EditFile) else "read"
            entry.paths = [entry.target] if entry.target else []
        case actions.Search(within="text" | "names" | "web") | actions.Fetch():
            entry.kind = "read"
        case actions.Plan():
            entry.bookkeeping = True
            entry.target = clip(
                heading(exit.start(action.text, TEXT_LIMIT)), PATH_LIMIT
            )
        case actions.Other():
            entry.tool, entry.bookkeeping = (
                exit.line(call.name, 200),
                action.bookkeeping,
            )
            entry.target = entry.target or _arguments(call, exit)
        case _:
            entry.bookkeeping = not isinstance(action, actions.Delegate)
    return entry


def _arguments(call: ToolCall, exit: Exit) -> str:
    """Redacted under their names, which may be all that marks them as secret."""
    given = call.input.items()
    simple = {key: value for key, value in given if not isinstance(value, dict | list)}
    pairs = ", ".join(f"{key}={value}" for key, value in exit.json(simple).items())
    return exit.line(pairs, PATH_LIMIT)


def _describe_command(
    call: ToolCall, run: actions.Run, entry: Call, exit: Exit
) -> None:
    entry.kind = "command"
    is_elsewhere = exit.relative(run.folder).rstrip("/") not in ("", ".")
    way = f"cd {shlex.quote(run.folder)} && " * is_elsewhere
    entry.command = exit.start(way + run.command, COMMAND_LIMIT)
    entry.target = clip(entry.command, TARGET_LIMIT)
    entry.background = run.background
    entry.milliseconds, entry.ended = call.milliseconds, call.result_ts
    if call.result != "ok":
        return
    effect, output = effect_of(entry.command), plain_ends(call.output)
    entry.output = exit.end(output, OUTPUT_LIMIT)
    entry.commit, entry.paths = effect.commits, list(effect.paths)
    edits.keep_here_document(entry, run.command, exit)
    # A table of coverage, or other packages without tests, may follow the tests' summary.
    if len(output) <= OUTPUT_LIMIT or effect.is_housekeeping:
        return
    if not summary_in(entry.output) and summary_in(output[-SEARCHED_OUTPUT:]):
        summary = summary_in(exit.end(output, SEARCHED_OUTPUT))
        entry.output = f"{clip(summary, SUMMARY_LIMIT)}\n{entry.output}"


def _failure(call: ToolCall, entry: Call, exit: Exit) -> Failure | None:
    if call.result == "rejected":
        # The client's words for the user's refusal instruct the model, as no report should.
        if is_users_refusal(call.output):
            return Failure(REFUSED, "")
        return Failure(exit.line(call.output, SUMMARY_LIMIT), "")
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


def _error_entry(call: Call) -> Entry:
    named = clip(f"{call.tool} {call.target}", 160)
    return entries.Error(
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
            return clip(_keep_todos(entry, action, exit), SUMMARY_LIMIT)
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


def _keep_todos(entry: Call, action: actions.SetTodos, exit: Exit) -> str:
    """Returns the items, as the log tells them."""
    todos, told = [], []
    for item in action.items:
        id, text = exit.line(item.id, 40), exit.line(item.text, 160)
        status = exit.line(item.status, 20)
        todos.append(entries.Todo(id=id, text=text, status=status))
        told.append(f"{status or 'updated'}: {text or id}")
    entry.todos, entry.whole_list = todos, action.whole
    return "; ".join(told) or "cleared the list"


def _dialogue(action: Action, exit: Exit) -> Iterator[Entry]:
    """Through some tools the model talks with the user: questions, plans, findings."""
    match action:
        case actions.UseSkill() if action.name:
            name, given = exit.line(action.name, 300), exit.line(action.arguments, 300)
            yield entries.SkillUse(source="tool", skill=name, description=given)
        case actions.Ask():
            yield from (_question(question, exit) for question in action.questions)
        case actions.Plan() if action.text:
            plan = exit.start(action.text, CONTENT_LIMIT)
            title = clip(heading(plan) or plan, 300)
            yield Interaction(action="plan_approved", content=title, plan=plan)
        case actions.Review():
            yield from (_finding(finding, exit) for finding in action.findings)


def _question(asked: actions.Question, exit: Exit) -> Interaction:
    question = exit.line(asked.text, TEXT_LIMIT)
    answer = exit.line(asked.answer, TEXT_LIMIT)
    options = [
        [exit.line(option.label, 300), exit.line(option.description, 300)]
        for option in asked.options
    ]
    labels = " / ".join(label for label, _ in options)
    return Interaction(
        action="question",
        content=f"Q: {question}\nOptions: {labels}\nA: {answer}",
        question=question,
        options=options,
        answer=answer,
    )


def _finding(found: actions.Finding, exit: Exit) -> Entry:
    parts = filter(None, (found.summary, found.scenario))
    told = ". ".join(text.rstrip(". ") for text in parts)
    told = f"{found.place}: {told}" if found.place else told
    return entries.Finding(
        source="tool",
        severity=exit.line(found.severity, 40),
        finding=exit.line(told, TEXT_LIMIT),
        resolution=exit.line(found.resolution, TEXT_LIMIT),
    )
