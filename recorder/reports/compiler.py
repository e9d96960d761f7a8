"""A task's entries become its report. references/report-schema.json is the contract."""

import re
from collections.abc import Iterator, Sequence

from recorder.agents import registry
from recorder.core.entries import Entry, Goal, SkillText, StateChange
from recorder.core.events import Json
from recorder.redaction.exits import Exit
from recorder.reports.artifacts import artifacts_of
from recorder.reports.context import context_of
from recorder.reports.story.digest import error_lines
from recorder.reports.story.outcome import Evidence
from recorder.reports.story.plan import plan_lines
from recorder.reports.story.task import Origin, Story
from recorder.reports.story.title import title_of
from recorder.reports.validation import storable
from recorder.store.known_secrets import exit_to
from recorder.text.prose import clip, one_line, prose_lines

REPORT_VERSION = "1.5.0"
MOST_FILES = 200
MOST_COMMITS = 50
MOST_SKILLS = 20
# For the content of one skill, and of all together.
SKILL_LIMIT, SKILLS_LIMIT = 20_000, 50_000
FRONT_MATTER = r"(?s)(?:---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$))?(.*)"
# Read by pattern: the client accepts descriptions that are not valid YAML.
DESCRIPTION = r"(?mi)^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n+[ \t]+.*)*)"


def compile_report(
    entries: Sequence[Entry], report_id: str, origin: Origin, fixes: Sequence[Json] = ()
) -> Json:
    """Entries are redacted already; what is read from disk is redacted here."""
    story = Story(entries, origin)
    evidence = Evidence(story)
    exit = exit_to("record", origin.project)
    title = title_of(story)
    known = {
        "report_id": report_id,
        "outcome": evidence.outcome,
        "known_fixes": list(fixes),
        **_circumstances(story, exit),
    }
    # The log keeps the paths in prompts and replies as they were written.
    report = {
        "task_description": exit.relative(title),
        "skills": list(_skills(story, exit)),
        "execution_plan": exit.relative("\n".join(plan_lines(story, evidence))),
        "is_successful": evidence.outcome in ("verified", "unverified"),
        "error_message": exit.relative("\n".join(error_lines(story))),
        "report_version": REPORT_VERSION,
        "artifacts": artifacts_of(story, title, exit),
        "context": context_of(story) | {key: known[key] for key in known if known[key]},
    }
    return storable(report)


def _circumstances(story: Story, exit: Exit) -> Json:
    origin, commits = story.origin, story.commits[-MOST_COMMITS:]
    outside = [change.path for change in story.changes if change.is_outside]
    # A task may be declared over long after its last turn.
    active = (
        entry.ts
        for entry in story.every_entry
        if not isinstance(entry, (StateChange, Goal)) and entry.source != "note"
    )
    return {
        "kind": story.kind,
        "repository": exit.text(origin.repository),
        "repository_id": origin.repository_id,
        "branch": exit.text(_branch(story)),
        "commits": [{"sha": each.sha, "subject": each.subject} for each in commits],
        "pull_request": story.pull_request and story.pull_request._asdict(),
        "files": [path for path in story.files if path not in outside][:MOST_FILES],
        "outside_files": outside[:MOST_FILES],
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


def _skills(story: Story, exit: Exit) -> Iterator[Json]:
    """With the text that the client loaded, or else that of the skill's file."""
    names = story.skills[:MOST_SKILLS]
    texts = {entry.skill.rpartition(":")[2]: entry for entry in story.of(SkillText)}
    for name in names:
        loaded = texts.get(name.rpartition(":")[2], SkillText(skill=name))
        agent = registry.agent(story.origin.agent)
        file = agent.skill_file(name, loaded.directory, exit.project)
        front_matter, body = re.findall(FRONT_MATTER, file.text)[0]
        content = loaded.content or body
        limit = min(SKILL_LIMIT, SKILLS_LIMIT // len(names))
        content = "" if file.is_linked_outside else exit.start(content.strip(), limit)
        first_lines = (line for line in prose_lines(content[:2_000]) if line[0] != "#")
        description = exit.line(_description(front_matter), 1_000)
        yield {
            "name": name,
            "description": description or clip(next(first_lines, ""), 300),
            "content": content,
            "install_command": file.install_command or None,
            "source": file.source or exit.relative(loaded.directory) or None,
        }


def _description(front_matter: str) -> str:
    text = one_line("".join(re.findall(DESCRIPTION, front_matter)[:1]))
    quoted = re.fullmatch(r"([\"'])(.*)\1", text)
    return quoted[2].replace('\\"', '"') if quoted else text
