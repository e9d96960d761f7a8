"""The reader of a session that is one log of plain JSON records."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from recorder.agents.files import Locate, SessionFiles
from recorder.agents.jsonl import Records
from recorder.agents.timeline import Timeline
from recorder.agents.transcript import Transcript, Usage
from recorder.core.events import Compaction, Image, Json


class Replay(Timeline, ABC):
    def __init__(self, records: Iterable[Json], images: bool = False) -> None:
        super().__init__()
        self.project = self.title = self.parent_id = ""
        self.usage: list[Usage] = []
        self._images = images
        self.replay(records)

    @abstractmethod
    def replay(self, records: Iterable[Json]) -> None:
        """Add the events and their usage, and set what the records tell of the session."""

    @classmethod
    def read(cls, files: SessionFiles, images: bool, _: Locate | None) -> Transcript:
        records = Records(files.parts()[0].lines())
        found = cls(records, images)
        return Transcript(
            id=files.id,
            agent=files.agent,
            project=found.project,
            title=found.title,
            parent_id=found.parent_id or files.parent_id,
            events=found.events,
            usage=found.usage,
            damaged_records=records.damaged,
        )

    def attached(self, media_type: str, data: str, id: str) -> None:
        if media_type.startswith("image/"):
            self.add(
                Image(media_type=media_type, data=data if self._images else ""), id
            )

    def count(
        self,
        id: str,
        model: str,
        *,
        fresh: int,
        output: int,
        read: int,
        written: int = 0,
    ) -> None:
        """One response's tokens. Its input was `fresh`, or `read` or `written` by a cache."""
        if fresh or output or read:
            usage = Usage(id=id, ts=self.ts, model=model, input_tokens=max(fresh, 0))
            usage.output_tokens = output
            usage.cache_read_tokens, usage.cache_write_tokens = read, written
            self.usage.append(usage)

    def mark_compacted(self) -> None:
        """For a client whose summary replaces all that came before it."""
        is_summarised = False
        for event in reversed(self.events):
            if event.status == "live":
                event.status = "compacted" if is_summarised else "live"
                is_summarised |= isinstance(event, Compaction)
