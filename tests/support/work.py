"""A made-up session, run through the real tracker and compiler."""

from recorder.core import clock
from recorder.core.entries import Placement
from recorder.core.events import Note, Prompt, Reply, SessionEnded, ToolCall
from recorder.core.settings import Settings
from recorder.reports.compiler import compile_report
from recorder.reports.story.task import Origin
from recorder.reports.validation import validate_report
from recorder.store.known_secrets import redactor
from recorder.tasks.state import TaskState
from recorder.tasks.tracker import Tracker

START = clock.seconds("2026-03-02T09:00:00Z")


class Work:
    def __init__(self, request="Fix the rounding of cart totals", project="/srv/shop"):
        self.project = str(project)
        self.tracker = Tracker(TaskState("s1", self.project), redactor(), Settings())
        self.entries = []
        self.events = 0
        self.say(request)

    def happen(self, event):
        self.events += 1
        event.ts = clock.timestamp(START + 5 * self.events)
        for entry in self.tracker.apply(event):
            if isinstance(entry, Placement):
                for earlier in self.entries:
                    entry.take(earlier)
            else:
                self.entries.append(entry)
        return self

    def say(self, text, **more):
        return self.happen(Prompt(text=text, **more))

    def reply(self, text="The totals are rounded once now."):
        return self.happen(Reply(text=text))

    def note(self, type, **fields):
        return self.happen(Note(type=type, fields=fields))

    def call(self, name, output="", result="ok", response=None, **input):
        call = ToolCall(
            call_id=f"call-{self.events}",
            name=name,
            input=input,
            output=output,
            result=result,
            response=response or {},
        )
        return self.happen(call)

    def run(self, command, output="", **input):
        return self.call("Bash", output, command=command, **input)

    def fail(self, command, output="", **input):
        error = f"Exit code 1\n{output}"
        return self.call("Bash", error, "failed", command=command, **input)

    def read(self, path):
        return self.call("Read", "text\n", file_path=f"{self.project}/{path}")

    def write(self, path, content):
        return self.call("Write", file_path=f"{self.project}/{path}", content=content)

    def edit(self, path="cart.py", old="total = a - b", new="total = a + b"):
        file = f"{self.project}/{path}"
        return self.call("Edit", file_path=file, old_string=old, new_string=new)

    def task(self):
        """The entries of the last task."""
        number = self.tracker.session.task
        return [entry for entry in self.entries if entry.task == number]

    def report(self, report_id="r1", **origin):
        if not any(entry.type == "ai_response" for entry in self.task()):
            self.reply()
        self.happen(SessionEnded())
        origin = Origin(project=self.project, **origin)
        return validate_report(compile_report(self.task(), report_id, origin))
