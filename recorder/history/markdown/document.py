"""A session's events, redacted, through the blocks of a template."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from recorder.core.errors import RecorderError
from recorder.history.markdown import template_files
from recorder.history.markdown.blocks import Blocks
from recorder.history.markdown.cleaning import Cleaner, describe
from recorder.history.markdown.sections import Sections
from recorder.history.markdown.selection import Selection
from recorder.sources.transcript import Transcript

# A template may write this much, plus so much for each event and each byte it is given.
OUTPUT_LIMIT = 5_000_000
OUTPUT_FOR_EVENT = 2_000
OUTPUT_FOR_CHARACTER = 10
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
        for data in _chunks(
            Sections(self.transcript, self.cleaner, blocks).of(
                self.selection, self.source
            )
        ):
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
