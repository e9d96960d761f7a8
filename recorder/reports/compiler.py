"""A task's entries become its report."""

from collections.abc import Sequence

from recorder.core.entries import Entry, Goal, StateChange
from recorder.core.events import Json
from recorder.redaction.exits import Exit
from recorder.reports.artifacts import artifacts_of
from recorder.reports.context import context_of
from recorder.reports.model import REPORT_VERSION, Context, KnownFix, Report
from recorder.reports.skills import skills_of
from recorder.reports.story.digest import error_lines
from recorder.reports.story.outcome import Evidence
from recorder.reports.story.plan import plan_lines
from recorder.reports.story.task import Origin, Story
from recorder.reports.story.title import title_of
from recorder.reports.validation import validate_report
from recorder.store.known_secrets import exit_to

MOST_FILES = 200
MOST_COMMITS = 50


def compile_report(
    entries: Sequence[Entry], report_id: str, origin: Origin, fixes: Sequence[Json] = ()
) -> Json:
    """Entries are redacted already; what is read from disk is redacted here."""
    story = Story(entries, origin)
    evidence = Evidence(story)
    exit = exit_to("record", origin.project)
    title = title_of(story)
    ending = evidence.outcome
    context = Context(
        **context_of(story, origin.project),
        report_id=report_id,
        outcome=ending,
        **{key: value for key, value in _circumstances(story, exit).items() if value},
    )
    if fixes:
        context.known_fixes = [KnownFix(**fix) for fix in fixes]
    report = Report(
        task_description=title,
        skills=skills_of(story, exit),
        execution_plan="\n".join(plan_lines(story, evidence)),
        is_successful=ending in ("verified", "unverified"),
        error_message="\n".join(error_lines(story)),
        report_version=REPORT_VERSION,
        artifacts=artifacts_of(story, title, exit),
        context=context,
    ).model_dump(exclude_unset=True)
    # The log keeps the paths in prompts and replies as they were written.
    for key in ("task_description", "execution_plan", "error_message"):
        report[key] = exit.relative(report[key])
    for artifact in report["artifacts"]:
        for key in ("title", "content"):
            artifact[key] = exit.relative(artifact[key])
    return validate_report(report)


def _circumstances(story: Story, exit: Exit) -> Json:
    origin, changes = story.origin, story.changes
    commits = story.commits[-MOST_COMMITS:]
    # A task may be declared over long after its last turn.
    active = (
        entry.ts
        for entry in story.every_entry
        if not isinstance(entry, StateChange | Goal) and entry.source != "note"
    )
    return {
        "kind": story.kind,
        "repository": exit.text(origin.repository),
        "repository_id": origin.repository_id,
        "branch": exit.text(_branch(story)),
        "commits": [
            {"sha": commit.sha, "subject": commit.subject} for commit in commits
        ],
        "pull_request": story.pull_request and story.pull_request._asdict(),
        "files": [each.path for each in changes if not each.is_outside][:MOST_FILES],
        "outside_files": [each.path for each in changes if each.is_outside][
            :MOST_FILES
        ],
        "agent": origin.agent,
        "session_id": origin.session_id,
        "started_at": story.opening.ts,
        "finished_at": max(active),
    }


def _branch(story: Story) -> str:
    """That of the last commit, or else the one on which the last edit was made."""
    named = [commit.branch for commit in story.commits if commit.branch != "detached"]
    ids = [story.opening.event_id, story.opening.prompt_id]
    ids += [call.call_id for call in story.calls if call.changed]
    known = [*map(story.origin.branches.get, ids), *named]
    return next((branch for branch in known[::-1] if branch and branch != "HEAD"), "")
