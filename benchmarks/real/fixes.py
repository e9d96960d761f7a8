"""Known fixes, replayed in time order: each session meets what the earlier ones taught.

Nothing is fitted, so no repository needs to be left out.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure
from benchmarks.real import corpus
from benchmarks.real.corpus import Json
from recorder.agents import discovery, reading
from recorder.agents.registry import action_of
from recorder.agents.transcript import Transcript
from recorder.core.actions import Run
from recorder.core.events import ToolCall
from recorder.core.settings import Settings
from recorder.jobs import compiling
from recorder.library.fixes import known, learning
from recorder.live import hints
from recorder.live.journal import open_journal

KEY = "repository"


def run(scratch: Path, scale: int) -> Iterator[Figure]:
    counts: Counter[str] = Counter()
    for repository in corpus.repositories():
        os.environ["SESSION_RECORDER_HOME"] = str(scratch / repository.name)
        kinds = list(corpus.labels("recurring", repository))
        files = repository.glob("claude/projects/*/*.jsonl")
        sessions = [reading.read(discovery.session_files(path)) for path in files]
        met: set[str] = set()
        for session in sorted(sessions, key=lambda each: each.started_at):
            met |= _judge(session, kinds, met, counts, is_labelled=bool(kinds))
            events = compiling.as_hooks_saw(session)
            for task in compiling.replay(session, events, Settings(lenient=True)):
                known.save(session.id, KEY, list(learning.trials_in(task)))
    yield corpus.share("Hints right", counts["right"], counts["hints"], at_least=85)
    repeats = counts["repeats"]
    yield corpus.share(
        "Repeated failures helped", counts["helped"], repeats, at_least=55
    )
    yield corpus.share("Warned of at the start", counts["warned"], repeats, at_least=30)
    yield Figure("Hints in repositories with no labels", counts["unlabelled"], "")


def _judge(
    session: Transcript,
    kinds: list[Json],
    met: set[str],
    counts: Counter[str],
    *,
    is_labelled: bool,
) -> set[str]:
    """Count what the session would be told. The kinds of failure that it meets."""
    with open_journal() as journal:
        start = hints.warnings(journal, session.id, KEY, session.project)
    given: set[str] = set()
    met_now: set[str] = set()
    for call in session.events:
        if not isinstance(call, ToolCall) or call.result != "failed":
            continue
        if not isinstance(action := action_of(call), Run):
            continue
        command, told = action.command, ""
        own = [
            kind
            for kind in kinds
            if re.search(kind["error"], call.output)
            and re.search(kind["command"] or "", command)
        ]
        hint = hints.for_error(session.project, KEY, call.output, command)
        if hint and hint.fix.id not in given:
            given.add(hint.fix.id)
            told = hint.text
            is_right = any(_gives(told, kind, command) for kind in own)
            counts.update(
                {"hints" if is_labelled else "unlabelled": 1, "right": is_right}
            )
            if not is_right:
                corpus.wrong(
                    f"{session.id} `{command[:100]}`: {hint.error()}: {hint.advice}"
                )
        for kind in own:
            if kind["about"] in met - met_now:
                warned = _gives(start, kind, command)
                helped = warned or _gives(told, kind, command)
                counts.update({"repeats": 1, "warned": warned, "helped": helped})
                if not helped:
                    corpus.wrong(f"{session.id}: no help with: {kind['about']}")
            met_now.add(kind["about"])
    return met_now


def _gives(text: str, kind: Json, failed: str) -> bool:
    spans = set(re.findall("`([^`]+)`", text)) - {failed.strip()}
    return any(re.search(kind["remedy"], span) for span in spans)
