"""A session's events, redacted, through the blocks of a template."""

import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from recorder.agents.transcript import Transcript
from recorder.core import processes
from recorder.core.errors import RecorderError
from recorder.core.events import Prompt
from recorder.history.markdown import blocks as template_files
from recorder.history.markdown.blocks import Blocks
from recorder.history.markdown.cleaning import describe
from recorder.history.markdown.sections import Sections
from recorder.history.markdown.selection import Selection
from recorder.redaction.exits import Exit
from recorder.store.files import store_folder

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


@dataclass(kw_only=True)
class Document:
    transcript: Transcript
    selection: Selection
    cleaner: Exit
    source: Path | None = None

    def write(
        self, file: IO[bytes], template: str = "default", tools_dir: Path | None = None
    ) -> None:
        """Raises RecorderError if a template is broken, or spends too much."""
        own = [] if template in template_files.BUILT_IN else [template]
        if template_files.overrides(tools_dir):
            own.append(str(tools_dir))
        if own:
            self._write_confined(file, template, tools_dir, " or ".join(own))
        else:
            self._write_shared(file, Blocks(template, None))

    def _write_shared(self, file: IO[bytes], blocks: Blocks) -> None:
        events = self.transcript.events
        later = range(
            len(events) // 2, len(events) if len(events) >= processes.SHARED_FROM else 0
        )
        turns = (
            place
            for place in later
            if isinstance(event := events[place], Prompt)
            and event.origin == "human"
            and self.selection.keeps(event)
        )
        middle = next(turns, None)
        if middle is None:
            _write(file, self._chunks(blocks))
            return
        with TemporaryFile(dir=store_folder()) as rest:
            processes.side_by_side(
                lambda: _write(file, self._chunks(blocks, 0, middle)),
                lambda: _write(rest, self._chunks(blocks, middle)),
                "rendering the Markdown was stopped. Check the free memory.",
            )
            rest.seek(0)
            shutil.copyfileobj(rest, file)
        file.flush()

    def _write_confined(
        self, file: IO[bytes], template: str, tools_dir: Path | None, culprit: str
    ) -> None:
        sizes = [
            len(describe(event)) + EVENT_OVERHEAD for event in self.transcript.events
        ]
        limit = OUTPUT + GROWTH * sum(sizes)

        def within_limit() -> Iterator[bytearray]:
            written = 0
            for chunk in self._chunks(Blocks(template, tools_dir)):
                written += len(chunk)
                if written > limit:
                    raise RecorderError(
                        f"{culprit} writes more than {limit // 10**6} MB. Simplify the template."
                    )
                yield chunk

        file.flush()
        seconds = SECONDS + sum(sizes) // BYTES_A_SECOND
        # A character can take four bytes.
        memory = MEMORY + 4 * GROWTH * max(sizes, default=0)
        failure = f"{culprit} took more than {seconds} seconds, or too much memory. Simplify the template."
        processes.confined(
            lambda: _write(file, within_limit()), seconds, memory, failure
        )

    def _chunks(
        self, blocks: Blocks, start: int = 0, stop: int | None = None
    ) -> Iterator[bytearray]:
        sections = Sections(self.transcript, self.cleaner, blocks)
        chunk = bytearray()
        for section in sections.of(self.selection, self.source, start, stop):
            if section and not section.isspace():
                chunk += section.encode(errors="replace")
                chunk += b"\n\n"
                if len(chunk) > CHUNK_SIZE:
                    yield chunk
                    chunk = bytearray()
        yield chunk


def _write(file: IO[bytes], chunks: Iterable[bytearray]) -> None:
    for chunk in chunks:
        data = chunk.translate(INERT)
        file.write(re.sub(HIGH_CONTROLS, b" ", data) if b"\xc2" in data else data)
    file.flush()
