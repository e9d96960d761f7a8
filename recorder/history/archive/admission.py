"""Which sessions may be archived, and which only in part."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cache

from recorder.agents import reading, registry
from recorder.agents.files import SessionFiles
from recorder.agents.paths import is_excluded
from recorder.agents.timeline import ended_at
from recorder.agents.transcript import Transcript
from recorder.core import clock
from recorder.core.events import Compaction, Event, Prompt, ToolCall
from recorder.core.settings import Settings
from recorder.history.archive import folders as archive
from recorder.history.archive import reading as archive_reading
from recorder.history.archive.filtering import OnRecord, marked_turns
from recorder.store.pauses import OffRecord, mark_sessions, mark_turn
from recorder.store.projects import settings_for

# File times are coarser than the clock.
LEEWAY_SECONDS = 2


class Admission:
    """The settings and the pauses, as of one run."""

    def __init__(self) -> None:
        self._settings = Settings(lenient=True)
        self._settings_for = cache(settings_for)
        self._discovered = cache(_discovered)
        self._excluded: dict[str, list[Event]] = {}
        self._read_off_record()

    def is_forgotten(self, *session_ids: str) -> bool:
        return not self._off_record.sessions.isdisjoint(session_ids)

    def admits(self, transcript: Transcript) -> bool:
        if self.is_forgotten(transcript.parent_id) or self._is_expired(transcript):
            return False
        if transcript.summarises_parent and archive.is_filtered(transcript.parent_id):
            return False
        if transcript.parent_id and self._works_for_a_paused_turn(transcript):
            return False
        project = transcript.project
        if not project or "\0" in project:
            # It may be of an excluded folder. A subagent goes by its parent.
            return bool(transcript.parent_id) or not self._settings.has_exclusions
        if self._settings.excludes(project):
            return False
        if not self._settings_for(project).excludes(project):
            return True
        # The file that says so goes with the project's folder; its word must outlast it.
        if not archive.folder_of(transcript.id).exists():
            mark_sessions(transcript.id)
        return False

    def _works_for_a_paused_turn(self, subagent: Transcript) -> bool:
        """It may start after the pause, and most agents give it turns of its own."""
        parent = subagent.parent_id
        if parent not in self._off_record.turns and not archive.is_filtered(parent):
            return False
        kept = archive_reading.read(parent).events if archive.versions(parent) else []
        prompts = (event.ts for event in kept if isinstance(event, Prompt))
        asked_at = max((ts for ts in prompts if ts <= subagent.started_at), default="")
        return self._off_record.touches("", asked_at, subagent.started_at) or any(
            asked_at <= event.ts <= ended_at(event) <= subagent.started_at
            for event in self._excluded_in(subagent.agent, parent)
        )

    def excluded(self, files: SessionFiles, transcript: Transcript) -> list[Event]:
        """What met an excluded path, itself or through a subagent, and the notifications
        of hidden work. From each, its turn is off the record."""
        project, agent = transcript.project, transcript.agent
        if not project or "\0" in project:
            return []
        settings = self._settings_for(project)
        if settings.has_exclusions:
            if files.parent_id:
                files = self._discovered(agent).get(files.parent_id, files)
            events = [event.replaced() for event in transcript.events]
            transcript = replace(transcript, events=events)
            outputs = registry.agent(agent).outputs_folder(files)
            archive_reading.add_long_outputs(transcript, outputs)
        found: list[Event] = []
        # Each call so far, and whether its turn was hidden by then.
        calls: dict[ToolCall, bool] = {}
        for event in transcript.events:
            cwd = transcript.folders.get(event.id, project)
            is_hidden = is_excluded(event, cwd, settings)
            if isinstance(event, ToolCall):
                if event.subagent and settings.has_exclusions:
                    is_hidden |= bool(self._excluded_in(agent, event.subagent))
                follows = bool(found) and found[-1].prompt_id == event.prompt_id
                is_marked = event.prompt_id in self.marked_turns
                calls[event] = is_hidden or follows or is_marked
            elif isinstance(event, Prompt) and event.origin == "notification":
                if not (found or self.marked_turns or self._off_record.pauses):
                    continue
                named = [call for call in calls if call.call_id in event.text]
                is_hidden = any(
                    calls[call] or self._off_record.paused_between(call.ts, event.ts)
                    for call in named or list(calls)[-1:]
                )
            if is_hidden:
                found.append(event)
        return found

    def needs_earlier_turns(self, last_turns: Transcript, started_at: str) -> bool:
        """A notification is judged by the call that began its work, however long ago."""
        return any(
            isinstance(event, Prompt) and event.origin == "notification"
            for event in last_turns.events
        ) and (
            self._settings_for(last_turns.project).has_exclusions
            or self._off_record.touches(last_turns.id, started_at, last_turns.ended_at)
        )

    def _excluded_in(self, agent: str, session_id: str) -> list[Event]:
        if session_id not in self._excluded:
            # A subagent's copy of its parent's records may name itself.
            self._excluded[session_id] = []
            if files := self._discovered(agent).get(session_id):
                with suppress(OSError):
                    found = self.excluded(files, reading.read(files))
                    self._excluded[session_id] = found
        return self._excluded[session_id]

    def filter_for(
        self, files: SessionFiles, transcript: Transcript
    ) -> OnRecord | None:
        """None for a session without paused or excluded work."""
        changed_at = max(path.stat().st_mtime for path in files.paths)
        # A database's own file may be older than its last row.
        changed_at = max(changed_at, clock.seconds(transcript.ended_at))
        if changed_at >= self._read_at - LEEWAY_SECONDS:
            self._read_off_record()
        if moments := {event.ts for event in self.excluded(files, transcript)}:
            self._off_record.moments[files.id] = moments
        if self._may_inherit_pause(transcript):
            return OnRecord(files, self._off_record, after_pause=True)
        last = max(transcript.ended_at, clock.timestamp(changed_at))
        if self._off_record.touches(files.id, transcript.started_at, last) or any(
            event.prompt_id in self.marked_turns for event in transcript.events
        ):
            on_record = OnRecord(files, self._off_record)
            if on_record.is_needed():
                if on_record.rules.forks_change_times:
                    self._mark_paused_turns(transcript)
                return on_record
        # The client may have dropped the paused records and kept a summary of them.
        if archive.is_filtered(files.id):
            return OnRecord(files, self._off_record, after_pause=True)
        return None

    def _mark_paused_turns(self, transcript: Transcript) -> None:
        """So that a fork's copy of one is known by its id."""
        for event in transcript.events:
            turn = event.prompt_id
            if (
                not isinstance(event, Prompt)
                or event.queued
                or turn in self.marked_turns
            ):
                continue
            if turn and self._off_record.covers("", event.ts):
                mark_turn(transcript.id, turn)
                self._read_off_record()

    def _may_inherit_pause(self, transcript: Transcript) -> bool:
        """A fork may have none of its origin's paused records, but a summary of them."""
        summaries = [
            event for event in transcript.events if isinstance(event, Compaction)
        ]
        if not summaries:
            return False
        if transcript.forked_from:
            return archive.is_filtered(transcript.forked_from)
        unnamed_fork = transcript.events[0] is summaries[0]
        return unnamed_fork and (
            self._off_record.touches("", "", summaries[0].ts)
            or self._settings_for(transcript.project).has_exclusions
        )

    def _is_expired(self, transcript: Transcript) -> bool:
        days = self._settings.retention_days
        ended = clock.seconds(transcript.ended_at)
        return bool(days and ended and ended < time.time() - days * clock.DAY_SECONDS)

    def _read_off_record(self) -> None:
        self._read_at = time.time()
        self._off_record = OffRecord()
        self.marked_turns = marked_turns(self._off_record)


def _discovered(name: str) -> dict[str, SessionFiles]:
    agent = registry.agent(name)
    return {files.id: files for files in agent.discover(agent.home())}
