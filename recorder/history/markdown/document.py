"""A session's events, redacted, through the blocks of a template."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from recorder.core import events
from recorder.core.errors import RecorderError
from recorder.history.markdown import escaping, template_files
from recorder.history.markdown.blocks import Blocks
from recorder.history.markdown.cleaning import Cleaner, describe
from recorder.history.markdown.selection import Selection
from recorder.sources.transcript import Transcript

TITLE_LIMIT = 100
PREVIEW_LIMIT = 300
# A template may write this much, plus so much for each event and each byte it is given.
OUTPUT_LIMIT = 5_000_000
OUTPUT_FOR_EVENT = 2_000
OUTPUT_FOR_CHARACTER = 10
AGENTS = {"claude": "Claude", "codex": "Codex"}
# Recorded text must not drive the terminal that shows the file.
CONTROLS = bytes({*range(32), 127} - {9, 10})
INERT = bytes.maketrans(CONTROLS, b" " * len(CONTROLS))
HIGH_CONTROLS = rb"\xc2[\x80-\x9f]"
CHUNK_SIZE = 100_000


@dataclass(kw_only=True)
class Document:
    transcript: Transcript
    selection: Selection
    cleaner: Cleaner
    source: Path | None = None

    def write(
        self, file: BinaryIO, template: str = "default", tools_dir: Path | None = None
    ) -> None:
        """Raises RecorderError if a template is broken, or spends too much."""
        own = template_files.overrides(tools_dir)
        if template in template_files.BUILT_IN and not own:
            self._write(file, Blocks(template, None), None, "")
            return
        from recorder.history.markdown.confinement import confined

        names = [template] * (template not in template_files.BUILT_IN) + [
            str(tools_dir)
        ] * bool(own)
        culprit = " or ".join(names)
        count = len(self.transcript.events)
        sizes = [len(describe(event)) for event in self.transcript.events]
        limit = (
            OUTPUT_LIMIT + OUTPUT_FOR_EVENT * count + OUTPUT_FOR_CHARACTER * sum(sizes)
        )
        file.flush()
        confined(
            lambda: self._write(file, Blocks(template, tools_dir), limit, culprit),
            count + sum(sizes) // 2_000,
            max(sizes, default=0),
            culprit,
        )

    def _write(
        self, file: BinaryIO, blocks: Blocks, limit: int | None, culprit: str
    ) -> None:
        written = 0
        for data in _chunks(Sections(self, blocks)):
            written += len(data)
            if limit and written > limit:
                raise RecorderError(
                    f"{culprit} writes more than {limit // 10**6} MB. Simplify the template."
                )
            data = data.translate(INERT)
            file.write(re.sub(HIGH_CONTROLS, b" ", data) if b"\xc2" in data else data)
        file.flush()


def _chunks(sections: Iterable[str]) -> Iterator[bytearray]:
    chunk = bytearray()
    for section in sections:
        if section and not section.isspace():
            chunk += section.encode(errors="replace")
            chunk += b"\n\n"
            if len(chunk) > CHUNK_SIZE:
                yield chunk
                chunk = bytearray()
    yield chunk


class Sections:
    """The rendered blocks, in order."""

    def __init__(self, document: Document, blocks: Blocks) -> None:
        self._document = document
        self._blocks = blocks
        self._render: Callable[..., str] = blocks.render
        self._clean = document.cleaner
        self._tool_blocks: dict[str, str] = {}
        self._markers = {
            "date": document.transcript.started_at[:10],
            "branch": "",
            "status": "",
        }
        self._speaker = ""

    def __iter__(self) -> Iterator[str]:
        yield self._header()
        for event in filter(
            self._document.selection.keeps, self._document.transcript.events
        ):
            yield from self._changes(event)
            if isinstance(event, events.ToolCall):
                yield from self._tool_call(event)
            else:
                yield self._message(event)

    def _header(self) -> str:
        transcript, clean = self._document.transcript, self._clean.text
        project = clean(transcript.project)
        return self._render(
            "header",
            ProjectName=escaping.inline(
                project.replace("\\", "/").rstrip("/").rpartition("/")[2]
            ),
            SessionStart=escaping.inline(transcript.started_at),
            Cwd=project,
            TranscriptPath=clean(str(self._document.source or "")),
            SessionId=transcript.id,
            Title=escaping.inline(self._clean.shortened(transcript.title, TITLE_LIMIT)),
        )

    def _changes(self, event: events.Event) -> list[str]:
        """Markers for a new day, another git branch, and the ends of a rewound part."""
        last = self._markers
        now = {
            "date": event.ts[:10] or last["date"],
            "branch": event.branch or last["branch"],
            "status": "rewound" if event.status == "rewound" else "",
        }
        if now == last:
            return []
        self._markers, self._speaker = now, ""
        return [
            self._render(
                name, **{name.title(): self._clean.text(value or event.status)}
            )
            for name, value in now.items()
            if value != last[name]
        ]

    def _message(self, event: events.Event) -> str:
        time, clean = _time(event.ts), self._clean.text
        match event:
            case events.Reply():
                return self._assistant(event, escaping.prose(clean(event.text)))
            case events.Thinking():
                text = clean(event.text)
                preview = (
                    text
                    if len(text) <= PREVIEW_LIMIT
                    else text[: PREVIEW_LIMIT - 1] + "…"
                )
                thought = self._render(
                    "thinking",
                    Content=escaping.prose(text),
                    Preview=escaping.prose(preview),
                )
                return self._assistant(event, thought) if thought.strip() else ""
            case events.Prompt() if event.origin != "notification":
                return self._turn(
                    "user", Timestamp=time, Content=escaping.prose(clean(event.text))
                )
            case events.LocalCommand():
                return self._turn(
                    "command",
                    Timestamp=time,
                    Command=clean(event.command),
                    Content=clean(event.output),
                )
            case events.Compaction():
                return self._turn(
                    "compaction",
                    Timestamp=time,
                    Content=escaping.prose(clean(event.summary)),
                )
            case events.Interrupted():
                kind, text = "interrupted", ""
            case events.ApiError():
                kind, text = "error", event.text
            case events.Image():
                kind, text = "image", event.media_type
            case _:
                return ""
        return self._render(
            "notice", Timestamp=time, Kind=kind, Content=escaping.inline(clean(text))
        )

    def _turn(self, block: str, **fields: Any) -> str:
        self._speaker = ""
        return self._render(block, **fields)

    def _assistant(self, event: events.Event, content: str) -> str:
        transcript = self._document.transcript
        is_inline = event.agent_id and not transcript.parent_id
        speaker = "Subagent" if is_inline else AGENTS[transcript.agent]
        continued, self._speaker = speaker == self._speaker, speaker
        return self._render(
            "assistant",
            Timestamp=_time(event.ts),
            Content=content,
            Agent=speaker,
            Continued=continued,
        )

    def _tool_call(self, call: events.ToolCall) -> Iterator[str]:
        if call.name not in self._tool_blocks:
            self._tool_blocks[call.name] = self._blocks.for_tool(call.name)
        name = (
            call.name
            if call.name.isalnum()
            else escaping.inline(self._clean.text(call.name))
        )
        request = self._render(
            self._tool_blocks[call.name],
            Name=name,
            Input=self._clean.tool_input(call),
            Subagent=call.subagent,
        )
        if not request.strip():
            return
        yield self._assistant(call, request)
        output = self._clean.text(call.output)
        output = "" if output.isspace() else output
        if output or call.result != "ok":
            time = _time(call.result_ts or call.ts)
            result = self._render(
                "tool_result",
                Content=output,
                Name=name,
                Result=call.result,
                Timestamp=time,
            )
            if result.strip():
                yield self._render("tool_response", Timestamp=time, Content=result)


def _time(stamp: str) -> str:
    time = stamp[11:19]
    return "" if time.strip("0123456789:") else time
