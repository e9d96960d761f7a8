"""A session's events, redacted, through the blocks of a template."""

import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from recorder.agents import registry
from recorder.agents.prompts import inside
from recorder.agents.transcript import Transcript
from recorder.core import actions, events, processes
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.history.exporting import TITLE_LIMIT, Selection, describe
from recorder.history.markdown.blocks import BUILT_IN, Blocks, overrides
from recorder.redaction.exits import Exit
from recorder.store.files import store_folder
from recorder.text.escaping import inline, prose
from recorder.text.json_text import map_texts
from recorder.text.prose import cut

# The text of a whole file or cell is cut short, and more so an edit's two sides.
CONTENT_LIMIT = 500
SIDE_LIMIT = 200
PREVIEW_LIMIT = 300
# What a template of the user's own may spend. Each grows with the session's size.
SECONDS = 5
BYTES_A_SECOND = 2_000_000
MEMORY = 100_000_000
OUTPUT = 5_000_000
GROWTH = 8
EVENT_OVERHEAD = 500
# Recorded text must not drive the terminal that shows the file.
CONTROLS = bytes({*range(32), 127} - {9, 10})
INERT = bytes.maketrans(CONTROLS, b" " * len(CONTROLS))
HIGH_CONTROLS = rb"\xc2[\x80-\x9f]"
CHUNK_SIZE = 100_000


class Document(NamedTuple):
    transcript: Transcript
    selection: Selection
    cleaner: Exit
    source: Path | None = None

    def write(
        self, file: IO[bytes], template: str = "default", tools_dir: Path | None = None
    ) -> None:
        """Raises RecorderError if a template is broken, or spends too much."""
        own = [] if template in BUILT_IN else [template]
        if overrides(tools_dir):
            own.append(str(tools_dir))
        if own:
            self._write_confined(file, template, tools_dir, " or ".join(own))
        else:
            self._write_shared(file, Sections(self, Blocks(template, None)))

    def _write_shared(self, file: IO[bytes], sections: "Sections") -> None:
        """Of a long session, another core takes the turns of the second half."""
        shown = sections.shown
        later = range(len(shown) // 2, len(shown))
        middle = next((place for place in later if _opens_turn(shown[place])), 0)
        if len(shown) < processes.SHARED_FROM or not middle:
            _write(file, sections.between(0, None))
            return
        with TemporaryFile(dir=store_folder()) as rest:
            processes.side_by_side(
                lambda: _write(file, sections.between(0, middle)),
                lambda: _write(rest, sections.between(middle, None)),
                "rendering the Markdown was stopped. Check the free memory.",
            )
            rest.seek(0)
            shutil.copyfileobj(rest, file)
        file.flush()

    def _write_confined(
        self, file: IO[bytes], template: str, tools_dir: Path | None, culprit: str
    ) -> None:
        """Jinja's sandbox guards what a template can reach, not what it can spend."""
        sizes = [
            len(describe(event)) + EVENT_OVERHEAD for event in self.transcript.events
        ]
        limit = OUTPUT + GROWTH * sum(sizes)
        seconds = SECONDS + sum(sizes) // BYTES_A_SECOND
        # A character can take four bytes.
        memory = MEMORY + 4 * GROWTH * max(sizes, default=0)

        def within_limit() -> Iterator[bytes]:
            written = 0
            for section in Sections(self, Blocks(template, tools_dir)).between(0, None):
                written += len(section)
                if written > limit:
                    raise RecorderError(
                        f"{culprit} writes more than {limit // 10**6} MB. Simplify the template."
                    )
                yield section

        file.flush()
        failure = f"{culprit} took more than {seconds} seconds, or too much memory. Simplify the template."
        processes.confined(
            lambda: _write(file, within_limit()), seconds, memory, failure
        )


def _opens_turn(event: events.Event) -> bool:
    return isinstance(event, events.Prompt) and event.origin == "human"


def _write(file: IO[bytes], sections: Iterable[bytes]) -> None:
    chunk = bytearray()
    for section in sections:
        chunk += section
        if len(chunk) > CHUNK_SIZE:
            file.write(_inert(chunk))
            chunk.clear()
    file.write(_inert(chunk))
    file.flush()


def _inert(chunk: bytearray) -> bytes | bytearray:
    data = chunk.translate(INERT)
    return re.sub(HIGH_CONTROLS, b" ", data) if b"\xc2" in data else data


class Sections:
    """Which blocks an event fills, and with what."""

    def __init__(self, document: Document, blocks: Blocks) -> None:
        self._document = document
        self._transcript = transcript = document.transcript
        self._clean = document.cleaner.text
        self._render = blocks.render
        self._tool_block = cache(blocks.for_tool)
        self._model = registry.agent(transcript.agent).speaker
        self._markers = {"date": transcript.started_at[:10], "branch": "", "status": ""}
        self._speaker = ""
        self.shown = list(filter(document.selection.keeps, transcript.events))

    def between(self, start: int, stop: int | None) -> Iterator[bytes]:
        """The part of the document that belongs to `shown[start:stop]`."""
        sections = [] if start else [self._header()]
        for event in self.shown[:start]:
            self._markers = self._markers_at(event)
        for event in self.shown[start:stop]:
            sections += self._changes(event)
            if isinstance(event, events.ToolCall):
                sections += self._tool_call(event)
            else:
                sections.append(self._message(event))
            yield _joined(sections)
            sections.clear()
        yield _joined(sections)

    def _header(self) -> str:
        transcript, clean = self._transcript, self._clean
        project = clean(transcript.project)
        name = project.replace("\\", "/").rstrip("/").rpartition("/")[2]
        return self._render(
            "header",
            ProjectName=inline(name),
            SessionStart=inline(transcript.started_at),
            Cwd=project,
            TranscriptPath=clean(str(self._document.source or "")),
            SessionId=transcript.id,
            Title=inline(clean(transcript.title, TITLE_LIMIT)),
        )

    def _markers_at(self, event: events.Event) -> dict[str, str]:
        return {
            "date": event.ts[:10] or self._markers["date"],
            "branch": event.branch or self._markers["branch"],
            "status": "rewound" if event.status == "rewound" else "",
        }

    def _changes(self, event: events.Event) -> list[str]:
        """Markers for a new day, another git branch, and the ends of a rewound part."""
        last, now = self._markers, self._markers_at(event)
        if now == last:
            return []
        self._markers, self._speaker = now, ""
        return [
            self._render(name, **{name.title(): self._clean(value or event.status)})
            for name, value in now.items()
            if value != last[name]
        ]

    def _message(self, event: events.Event) -> str:
        clean = self._clean
        match event:
            case events.Reply():
                return self._assistant(event, prose(clean(event.text)))
            case events.Thinking():
                text = clean(event.text)
                preview = prose(cut(text, PREVIEW_LIMIT))
                thought = self._render("thinking", Content=prose(text), Preview=preview)
                return self._assistant(event, thought) if thought.strip() else ""
            case events.Prompt(origin="notification"):
                return self._notification(event, clean(event.text))
            case events.Prompt():
                return self._turn("user", event, prose(clean(event.text)))
            case events.LocalCommand():
                command = clean(event.command)
                return self._turn(
                    "command", event, clean(event.output), Command=command
                )
            case events.Compaction():
                return self._turn("compaction", event, prose(clean(event.summary)))
            case events.Interrupted():
                kind, text = "interrupted", ""
            case events.ApiError():
                kind, text = "error", event.text
            case events.Image():
                kind, text = "image", event.media_type
            case _:
                return ""
        return self._render(
            "notice", Timestamp=_time(event.ts), Kind=kind, Content=inline(clean(text))
        )

    def _notification(self, event: events.Event, text: str) -> str:
        """A subagent in the background gives its answer only here."""
        summary, result = inside("summary", text), inside("result", text)
        if not summary and not result:
            return ""
        return self._turn(
            "notification", event, result.strip(), Summary=inline(summary)
        )

    def _turn(self, block: str, event: events.Event, content: str, **more: Any) -> str:
        self._speaker = ""
        return self._render(block, Timestamp=_time(event.ts), Content=content, **more)

    def _assistant(self, event: events.Event, content: str) -> str:
        is_inline = event.agent_id and not self._transcript.parent_id
        speaker = "Subagent" if is_inline else self._model
        continued, self._speaker = speaker == self._speaker, speaker
        return self._render(
            "assistant",
            Timestamp=_time(event.ts),
            Content=content,
            Agent=speaker,
            Continued=continued,
        )

    def _tool_call(self, call: events.ToolCall) -> list[str]:
        action = registry.action_of(call)
        tool, input = call.name, call.input
        if not registry.agent(call.agent).has_template_names:
            tool, input = _in_template_terms(call, action)
        name = call.name if call.name.isalnum() else inline(self._clean(call.name))
        old_path = getattr(action, "old_path", "")
        request = self._render(
            self._tool_block(tool),
            Name=name,
            Input=_shortened(self._document.cleaner.json(input), input, action),
            Change=getattr(action, "change", ""),
            OldPath=old_path and self._clean(old_path),
            Subagent=call.subagent,
        )
        if not request.strip():
            return []
        return [self._assistant(call, request), self._result(call, name)]

    def _result(self, call: events.ToolCall, name: str) -> str:
        output = self._clean(call.output)
        output = "" if output.isspace() else output
        if not output and call.result == "ok":
            return ""
        time = _time(call.result_ts or call.ts)
        result = self._render(
            "tool_result", Content=output, Name=name, Result=call.result, Timestamp=time
        )
        if not result.strip():
            return ""
        return self._render("tool_response", Timestamp=time, Content=result)


def _joined(sections: list[str]) -> bytes:
    filled = [section for section in sections if section and not section.isspace()]
    return "\n\n".join([*filled, ""]).encode(errors="replace")


def _time(stamp: str) -> str:
    time = stamp[11:19]
    return "" if time.strip("0123456789:") else time


def _shortened(clean: Json, input: Json, action: actions.Action) -> Json:
    if not isinstance(action, actions.EditFile):
        return clean
    is_whole = action.content is not None or action.path.endswith(".ipynb")
    shortened = partial(cut, limit=CONTENT_LIMIT if is_whole else SIDE_LIMIT)
    return clean | {
        key: map_texts(clean[key], shortened)
        for key in (*action.covers, "content", "old_string", "new_string")
        if key in clean and input[key] != action.path
    }


def _in_template_terms(
    call: events.ToolCall, action: actions.Action
) -> tuple[str, Json]:
    """The tool whose template shows such an action, and the input that it expects."""
    terms: Json
    match action:
        case actions.Run(command=command, description=description):
            tool, terms = "Bash", {"command": command, "description": description}
        case actions.ReadFile(path=path):
            tool, terms = "Read", {"file_path": path}
        case actions.Search(query=query):
            tool, terms = "Grep", {"pattern": query}
        case actions.Fetch(url=url):
            tool, terms = "WebFetch", {"url": url}
        case actions.EditFile(path=path, content=str(content)):
            tool, terms = "Write", {"file_path": path, "content": content}
        case actions.EditFile(path=path, hunks=hunks):
            tool, terms = "Edit", {"file_path": path}
            terms["old_string"] = "".join(hunk.old for hunk in hunks)
            terms["new_string"] = "".join(hunk.new for hunk in hunks)
        case actions.Plan(text=text):
            tool, terms = "ExitPlanMode", {"plan": text}
        case actions.Ask(questions=questions):
            asked = [
                {"question": each.text, "options": list(map(vars, each.options))}
                for each in questions
            ]
            tool, terms = "AskUserQuestion", {"questions": asked}
        case actions.Delegate(prompt=prompt, description=description):
            tool, terms = "Agent", {"prompt": prompt, "description": description}
        case actions.SetTodos(items=items):
            todos = [{"content": item.text, "status": item.status} for item in items]
            tool, terms = "TodoWrite", {"todos": todos}
        case actions.UseSkill(name=name):
            tool, terms = "Skill", {"skill": name}
        case _:
            tool, terms = call.name, {}
    return tool, call.input | terms
