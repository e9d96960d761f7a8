"""What each of Claude Code's tools does."""

from functools import partial

from recorder.agents import tools
from recorder.agents.fields import mapping, objects, text, text_of
from recorder.core import actions
from recorder.core.actions import Action
from recorder.core.events import ToolCall


def _read_notebook(call: ToolCall) -> Action:
    return actions.ReadFile(path=text(call.input, *tools.PATH), kind="notebook")


def _todo(call: ToolCall) -> Action:
    given = call.input.get("taskId") or mapping(call.response, "task").get("id")
    item = actions.Todo(
        id=str(given or ""),
        text=text(call.input, "content", "subject"),
        status=text(call.input, "status"),
    )
    if call.name == "TaskCreate":
        item.status = item.status or "pending"
    return actions.SetTodos(items=(item,), whole=False)


def _review(call: ToolCall) -> Action:
    findings = tuple(
        actions.Finding(
            place=":".join(str(item[key]) for key in ("file", "line") if item.get(key)),
            summary=text_of(item.get("summary")),
            scenario=text_of(item.get("failure_scenario")),
            severity=text(item, "severity"),
            resolution=text(item, "outcome"),
        )
        for item in objects(call.input.get("findings"))
    )
    return actions.Review(findings=findings)


READERS = tools.Readers(
    {
        tools.run: "Bash PowerShell",
        tools.read: "Read",
        tools.list_folder: "LS",
        _read_notebook: "NotebookRead",
        tools.search("text"): "Grep",
        tools.search("names"): "Glob",
        tools.search("web"): "WebSearch",
        tools.search("tools"): "ToolSearch",
        tools.fetch: "WebFetch",
        tools.edit: "Write Edit MultiEdit NotebookEdit",
        tools.delegate: "Agent Task",
        tools.use_skill: "Skill",
        partial(tools.use_skill, is_command=True): "SlashCommand",
        tools.set_todos: "TodoWrite",
        _todo: "TaskCreate TaskUpdate",
        tools.ask: "AskUserQuestion",
        tools.plan: "ExitPlanMode",
        _review: "ReportFindings",
        tools.bookkeeping: """BashOutput EnterPlanMode KillBash KillShell Monitor
            ScheduleWakeup SendMessage TaskGet TaskList TaskOutput TaskStop TodoRead""",
    }
)
