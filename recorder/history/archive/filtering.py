"""A session's records without its paused work, by its agent's rules."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from recorder.agents import jsonl, registry
from recorder.agents.files import Part, SessionFiles
from recorder.core import clock
from recorder.core.events import Json
from recorder.store.pauses import OffRecord


def marked_turns(off_record: OffRecord) -> set[str]:
    """Of all sessions: a fork or a subagent carries the prompt ids of another."""
    return {turn for turns in off_record.turns.values() for turn in turns if turn}


class OnRecord:
    """The filter for one session, which may begin `after_pause` in another."""

    def __init__(
        self, files: SessionFiles, off_record: OffRecord, *, after_pause: bool = False
    ) -> None:
        self._after_pause = after_pause
        self._files = files
        self._off_record = off_record
        self._transcripts = [part for part in files.parts() if part.is_transcript]
        self._agent = registry.agent(files.agent)
        self.rules = self._agent.pause_rules(self._records)

    def is_needed(self) -> bool:
        """A session that only lay idle during a pause is copied whole."""
        return any(
            hidden for part in self._transcripts for _, hidden in self._judged(part)
        )

    def keeps_something(self) -> bool:
        return any(
            record and not hidden and self.rules.turn_opened_by(record) is not None
            for part in self._transcripts
            for record, hidden in self._judged(part)
        )

    def lines(self, part: Part) -> Iterator[bytes]:
        after_pause = self._after_pause or self.rules.continues_another(part.name)
        for record, hidden in self._judged(part):
            after_pause |= hidden
            if record is None:
                yield jsonl.DAMAGED
            elif kept := self.rules.kept(record, hidden, after_pause):
                line = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
                yield line.encode() + b"\n"

    def keeps_output(self, path: Path) -> bool:
        """A long output belongs to the record that names its file or its folder."""
        return not self._outputs.isdisjoint({path.name, path.parent.name})

    @cached_property
    def _outputs(self) -> set[str]:
        folder = self._agent.outputs_folder(self._files) or Path()
        mention = re.escape(folder.name).encode() + rb"/([\w.-]*\w)"
        return {
            name.decode()
            for part in self._transcripts
            for line in self.lines(part)
            for name in re.findall(mention, line)
        }

    def _records(self) -> Iterator[Json]:
        for part in self._transcripts:
            for line in part.lines():
                yield from jsonl.parse(line)[0]

    def _judged(self, part: Part) -> Iterator[tuple[Json | None, bool]]:
        """Each record, and whether it is paused work. A turn that meets a pause stays so
        to its end. None stands for damage, whose text may be paused work too."""
        marked = marked_turns(self._off_record)
        turn: str | None = None
        hidden, begun_at = False, ""
        for line in part.lines():
            whole, damaged = jsonl.parse(line)
            if damaged and line.endswith(b"\n"):
                yield None, False
            for record in whole:
                opened = self.rules.turn_opened_by(record)
                if opened is not None and (opened != turn or not opened):
                    turn, hidden = opened, opened in marked
                for time in map(clock.uniform, self.rules.times_of(record)):
                    hidden |= self._off_record.covers(self._files.id, time)
                    begun_at = begun_at or time
                    # A compaction may have kept the end of a turn, without what hid it.
                    hidden |= (
                        self._after_pause and turn is None and "" < time < begun_at
                    )
                yield record, hidden
