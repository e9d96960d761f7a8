"""One ToolCall for each thing that Codex did, of which a rollout tells up to three times.

The request is a response item, or a line of a script. Its outcome is in the output that
the model saw and, in newer versions, more exactly in a completed item.
"""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from recorder.agents.codex import tools
from recorder.agents.codex.lines import Item
from recorder.agents.codex.tools import Outcome, as_object, outcome_of
from recorder.agents.fields import text_of
from recorder.agents.timeline import Timeline
from recorder.core.events import ToolCall
from recorder.text import json_text

# The tool calls in the JavaScript that Codex's `exec` runs, where they are literal.

# The closing quote is optional, so that no stretch of the script is scanned twice.
STRING = (
    r""" "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | `(?:[^`\\]++|\\.)*+`? """
)
# Strings and comments are matched too, so that a call quoted in one is passed over.
LANDMARK = re.compile(
    rf"""{STRING} | //[^\n]*
    | \btools\.(?P<tool>\w+)\(\s* | \b(?:const|let|var)\s+(?P<name>\w+)\s*=\s*""",
    re.VERBOSE | re.DOTALL,
)
TOKEN = re.compile(
    rf"\s*+(?:String\.(?P<raw>raw))?(?P<token>{STRING} | [\w.-]+ | [][{{}}:,])",
    re.VERBOSE | re.DOTALL,
)
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
END_OF_VALUE = re.compile(r"[ \t]*(?:[);,\n]|$)")


def nested_calls(script: str) -> Iterator[tuple[str, Any]]:
    """Each tool's name and argument. A computed argument is None."""
    constants: dict[str, Any] = {}
    for found in LANDMARK.finditer(script):
        if found["name"]:
            constants[found["name"]] = _literal(script, found.end(), constants)
        elif found["tool"]:
            yield found["tool"], _literal(script, found.end(), constants)


def _literal(script: str, position: int, constants: dict[str, Any]) -> Any:
    """Rewrite the value at `position` as JSON, and parse that."""
    pieces: list[str] = []
    depth = 0
    while found := TOKEN.match(script, position):
        token, position = found["token"], found.end()
        if token[0] == "`" and "${" in token:
            return None
        if token[0] in "\"'`":
            text = token[1:-1] if found["raw"] else ESCAPE.sub(_unescape, token[1:-1])
            token = json.dumps(text)
        elif script.startswith(":", position):
            token = json.dumps(token)
        elif isinstance(constants.get(token), str):
            token = json.dumps(constants[token])
        elif token in ("]", "}") and pieces[-1:] == [","]:
            pieces.pop()
        pieces.append(token)
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if depth <= 0:
            break
    try:
        whole = END_OF_VALUE.match(script, position)
        return json_text.loads("".join(pieces).encode()) if whole else None
    except ValueError:
        return None


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPED.get(code, code)


# These only wait for more output of an earlier call.
POLLS = ("write_stdin", "wait")


class Calls:
    def __init__(self, timeline: Timeline, emit: Callable[[ToolCall], None]) -> None:
        self.cwd = ""
        self._timeline = timeline
        self._emit = emit
        self._requested: dict[str, list[ToolCall]] = {}
        self._scripts: dict[str, str] = {}
        self._script_ts = ""
        # A script's calls by what they do, for items, whose ids match no request.
        self._expected: dict[str, deque[ToolCall]] = {}
        self._unexpected_items = 0
        self._running: dict[str, ToolCall] = {}
        self._polls: dict[str, str] = {}
        self._exact: set[ToolCall] = set()

    def request(self, call_id: str, name: str, argument: Any) -> None:
        self._requested.pop(call_id, None)
        if name == "exec" and isinstance(argument, str):
            self._script(call_id, argument)
        elif name in POLLS and not as_object(argument).get("chars"):
            self._polls[call_id] = str(as_object(argument).get("session_id"))
        else:
            self._add(call_id, tools.translate(name, argument, self.cwd))

    def output(self, call_id: str, output: Any) -> None:
        outcome = outcome_of(output)
        calls = self._inexact(call_id)
        if call_id in self._polls:
            self._more_output(self._polls.pop(call_id), outcome)
        elif call_id in self._scripts:
            self._script_output(call_id, calls, outcome)
        elif call_id not in self._requested:
            self._timeline.loose_ends += 1
        elif outcome.failed or outcome.exit_code:
            self._blame(calls, outcome)
        else:
            for call in calls:
                self._settle(call, outcome)

    def command_ended(self, item: Item[Any]) -> None:
        command = tools.command_line(item.get("command"))
        folder = unquote(item.get("cwd", "").removeprefix("file://"))
        ended = tools.command_call(command, folder, self.cwd)
        text = item.get("aggregated_output") or ""
        self._complete(item, ended, Outcome(text, item.get("exit_code")))

    def files_changed(self, item: Item[Any]) -> None:
        for path, change in item.get("changes", {}).items():
            ended = tools.from_change(path, as_object(change))
            self._complete(item, ended, Outcome(item.get("stderr") or ""))

    def mcp_ended(self, item: Item[Any]) -> None:
        asked = as_object(item.get("invocation")) or item
        name = f"mcp__{asked.get('server')}__{asked.get('tool')}"
        ended = ToolCall(call_id="", name=name, input=as_object(asked.get("arguments")))
        result = as_object(item.get("result"))
        error = result.get("Err") or as_object(item.get("error")).get("message")
        result = as_object(result.get("Ok")) or result
        failed = bool(error or result.get("isError"))
        self._complete(item, ended, Outcome(text_of(error or result), failed=failed))

    def searched(self, item: Item[Any]) -> None:
        """A web search is written twice, under two ids."""
        asked = as_object(item.get("action")) | {"query": item.get("query")}
        asked["query"] = asked["query"] or as_object(item.get("action")).get("query")
        (call,) = tools.translate("web_search", asked, self.cwd)
        last = self._timeline.events[-1] if self._timeline.events else None
        if isinstance(last, ToolCall) and last.input == call.input:
            call = last
        else:
            self._add(_id_of(item), [call])
        self._settle(call, Outcome(text_of(item.get("results")) or call.output))

    def drew(self, item: Item[Any]) -> None:
        calls = tools.translate("image_generation", item, self.cwd)
        self._add(_id_of(item), calls)
        self._settle(calls[0], Outcome("", failed=item.get("status") == "failed"))

    def agent_started(self, item: Item[Any]) -> None:
        thread = item.get("agent_thread_id") or item.get("new_thread_id") or ""
        if item.get("kind", "started") == "started":
            call = self._request_of(item, ToolCall(call_id="", name="Agent"))
            if call and call.name == "Agent":
                call.subagent = thread

    def _add(self, call_id: str, calls: list[ToolCall]) -> None:
        requested = self._requested.setdefault(call_id, [])
        for call in calls:
            call.call_id = f"{call_id}:{len(requested)}" if requested else call_id
            call.result = "unanswered"
            requested.append(call)
            self._emit(call)

    def _script(self, call_id: str, script: str) -> None:
        self._scripts[call_id], self._script_ts = script, self._timeline.ts
        self._unexpected_items = 0
        expected: defaultdict[str, deque[ToolCall]] = defaultdict(deque)
        for name, argument in nested_calls(script):
            if name in POLLS:
                self._scripts[call_id] = ""
            elif argument is not None:
                calls = tools.translate(name, argument, self.cwd)
                self._add(call_id, calls)
                for call in calls:
                    expected[_deed(call)].append(call)
        # An earlier script's call that never ran must not take this one's outcome.
        self._expected |= expected

    def _script_output(
        self, call_id: str, calls: list[ToolCall], outcome: Outcome
    ) -> None:
        """Settle what no item has. "Script completed" says nothing of its commands."""
        script = self._scripts.pop(call_id)
        told = self._requested.get(call_id) or self._unexpected_items or not script
        if not calls and script and (outcome.failed or not told):
            calls = tools.translate("exec", {"code": script}, self.cwd)
            self._add(call_id, calls)
        if outcome.failed:
            self._blame(calls, outcome)
            if "aborted by user" not in outcome.text:
                for call in calls:
                    self._expected.pop(_deed(call), None)
            return
        if tools.PATCH_FAILURE in outcome.text:
            # The script caught the error, and printed it.
            edits = [call for call in calls if call.name in ("Edit", "Write")]
            self._blame(edits, Outcome(outcome.text, failed=True))
            calls = [call for call in calls if call not in edits]
        alone = len(self._requested.get(call_id, ())) == 1
        printed = outcome_of(outcome.text.strip()) if alone else Outcome("")
        for call in calls:
            unknown = printed.exit_code is None and not printed.process
            if call.name == "Bash" and unknown:
                call.output = printed.text
            else:
                self._settle(call, printed)

    def _blame(self, calls: list[ToolCall], outcome: Outcome) -> None:
        """One error is one failure: that of the file that it names, or of the first call."""
        named = (
            call
            for call in calls
            if call.name == "Edit"
            and text_of(call.input.get("file_path")) in outcome.text
        )
        acting = (call for call in calls if call.name != "TodoWrite")
        for call in calls:
            call.response = {}
        if calls:
            self._settle(next(named, None) or next(acting, calls[0]), outcome)

    def _more_output(self, process: str, outcome: Outcome) -> None:
        call = self._running.pop(process, None)
        self._timeline.loose_ends += call is None
        if call and call not in self._exact:
            outcome.text = "\n".join(filter(None, (call.output, outcome.text)))
            self._settle(call, outcome)

    def _complete(self, item: Item[Any], ended: ToolCall, outcome: Outcome) -> None:
        call = self._request_of(item, ended)
        if call is None:
            self._unexpected_items += 1
            self._add(_id_of(item), [call := ended])
            # It began with the script that computed its argument.
            call.ts = self._script_ts if self._scripts else call.ts
        elif call.result == "rejected":
            return
        call.name, call.input, call.response = ended.name, ended.input, ended.response
        outcome.failed = outcome.failed or item.get("status") in ("failed", "declined")
        self._settle(call, outcome)
        if item.get("status") == "declined":
            call.result = "rejected"
        self._exact.add(call)

    def _request_of(self, item: Item[Any], ended: ToolCall) -> ToolCall | None:
        deed = _deed(ended)
        if calls := self._inexact(_id_of(item)):
            return next((call for call in calls if _deed(call) == deed), calls[0])
        running = self._running.pop(item.get("process_id") or "", None)
        if running and _deed(running) == deed:
            return running
        waiting = self._expected.get(deed)
        while waiting and waiting[0] in self._exact:
            waiting.popleft()
        return waiting.popleft() if waiting else None

    def _inexact(self, call_id: str) -> list[ToolCall]:
        """The calls of a request that no item has completed."""
        requested = self._requested.get(call_id, ())
        return [call for call in requested if call not in self._exact]

    def _settle(self, call: ToolCall, outcome: Outcome) -> None:
        tools.settle(call, outcome)
        call.result_ts = self._timeline.ts
        if outcome.process:
            self._running[outcome.process] = call


def _id_of(item: Item[Any]) -> str:
    return item.get("call_id") or item.get("id") or item.get("event_id") or ""


def _deed(call: ToolCall) -> str:
    if call.name in ("Bash", "Edit", "Write"):
        return f"{call.name} {call.input.get('command') or call.input.get('file_path')}"
    return call.name
