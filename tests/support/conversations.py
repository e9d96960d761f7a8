"""Short conversations, written as text and run through the real tracker.

A conversation begins with `=` and the outcome of each of its tasks. Every other line
is a turn: the number of the prompt's task (`.` if it neither opens nor reopens one;
`q` after it if it was typed mid-turn), the prompt, then steps after `;;`:

    E path     an edit               R path    a read
    $ command  it succeeds           ! command it fails (both may add `=> output`)
    < text     the final reply       CUT       there is none (else it is "Done.")
    ESC        the user interrupts   API       the model cannot be reached
    END        the session ends      PAUSE     three hours pass
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace

from recorder.agents.prompts import prompt_origin
from recorder.core import clock, events
from recorder.core.entries import Message
from recorder.core.settings import Settings
from recorder.jobs.compiling import replay
from recorder.reports.story.digest import digest

PROJECT = "/home/user/project"
START = 1_790_000_000


@dataclass
class Conversation:
    place: str
    outcomes: list[str]
    script: list[events.Event] = field(default_factory=list)
    # For each prompt, its task, or None where it must open nothing.
    tasks: list[int | None] = field(default_factory=list)
    seconds: int = START

    def add_turn(self, line: str) -> None:
        label, _, rest = line.replace("\\n", "\n").partition(" ")
        text, *steps = rest.split(" ;; ")
        self.tasks.append(None if label[0] == "." else int(label.rstrip("q")))
        origin = prompt_origin(text)
        self._add(events.Prompt(text=text, origin=origin, queued=label.endswith("q")))
        has_ending = any(step.startswith(("<", "CUT", "ESC", "API")) for step in steps)
        if not has_ending:
            afterwards = sum(step in ("END", "PAUSE") for step in steps)
            steps.insert(len(steps) - afterwards, "< Done.")
        for step in steps:
            self._step(*step.partition(" ")[::2])

    def _step(self, kind: str, text: str) -> None:
        call_id = str(len(self.script))
        match kind:
            case "E" | "R":
                name = "Edit" if kind == "E" else "Read"
                given = {"file_path": f"{PROJECT}/{text}"}
                self._add(events.ToolCall(call_id=call_id, name=name, input=given))
            case "$" | "!":
                command, _, output = text.partition(" => ")
                call = events.ToolCall(call_id=call_id, name="Bash", output=output)
                call.input = {"command": command}
                call.result = "ok" if kind == "$" else "failed"
                self._add(call)
            case "<":
                self._add(events.Reply(text=text))
            case "ESC":
                self._add(events.Interrupted())
            case "API":
                self._add(events.ApiError(text="API Error: 529 Overloaded"))
            case "END":
                self._add(events.SessionEnded())
            case "PAUSE":
                self.seconds += 3 * 3_600
            case _:
                assert kind == "CUT", f"{self.place}: {kind} is no step"

    def _add(self, event: events.Event) -> None:
        self.seconds += 20
        event.ts = clock.timestamp(self.seconds)
        self.script.append(event)


def parse(text: str, name: str = "") -> Iterator[Conversation]:
    conversation = None
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("="):
            if conversation:
                yield conversation
            conversation = Conversation(f"{name}:{number}", line.split()[1:])
        elif conversation and line:
            conversation.add_turn(line)
    if conversation:
        yield conversation


def tasks_of(conversation: Conversation):
    """The entries of each task."""
    transcript = SimpleNamespace(id="s", project=PROJECT, started_at="")
    return replay(transcript, conversation.script, Settings())


def mistakes(conversation: Conversation) -> list[str]:
    """Empty when every prompt is in its task, and every outcome is right. `?` is any."""
    tasks = tasks_of(conversation)
    placed = {
        entry.ts: entry.task
        for entries in tasks
        for entry in entries
        if isinstance(entry, Message) and entry.intent in ("request", "follow_up")
    }
    prompts = [
        event for event in conversation.script if isinstance(event, events.Prompt)
    ]
    for prompt, label in zip(prompts, conversation.tasks, strict=True):
        if placed.get(prompt.ts) != label:
            return [f"task {placed.get(prompt.ts)}, not {label}: {prompt.text}"]
    found = [digest(entries).outcome for entries in tasks]
    wanted = conversation.outcomes
    is_right = len(found) == len(wanted) and all(
        want in ("?", got) for want, got in zip(wanted, found, strict=True)
    )
    return [] if is_right else [f"{found}, not {wanted}"]
