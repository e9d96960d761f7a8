"""A report as Markdown, for people and for offers. Its text may be a stranger's."""

import re

from recorder import texts
from recorder.core.events import Json
from recorder.reports.reading import is_diff
from recorder.text.escaping import fenced
from recorder.text.prose import listing, one_line

# Terminal codes, and the marks that reorder or hide text.
CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
FACTS = {
    "repository": "Repository",
    "branch": "Branch",
    "commits": "Commits",
    "pull_request": "Pull request",
    "files": "Files",
    "outside_files": "Files outside the repository",
    "agent": "Agent",
    "session_id": "Session",
    "finished_at": "Finished",
    "tech_stack": "Stack",
    "project_type": "Project type",
    "domain": "Domain",
}
MOST_LISTED = 20


def report_markdown(report: Json) -> str:
    """Any valid report, of any version. The caller has redacted it."""
    context = report.get("context") or {}
    verdict = "successful" if report["is_successful"] else "not successful"
    outcome = f"{context['outcome']} ({verdict})" if "outcome" in context else verdict
    facts = [("Outcome", outcome + ", amended" * bool(context.get("amended")))]
    facts += [
        (label, one_line(_fact(context[key])))
        for key, label in FACTS.items()
        if context.get(key)
    ]
    sections = {
        "Plan": _plan(report["execution_plan"]),
        "Errors": _quoted(report["error_message"]),
        "Known fixes": "\n".join(map(_fix, context.get("known_fixes", ()))),
        "Skills": "\n\n".join(map(_skill, report["skills"])),
        "Artifacts": "\n\n".join(map(_artifact, report.get("artifacts", ()))),
    }
    parts = [
        f"# {one_line(report['task_description'])}",
        "\n".join(f"- {label}: {text}" for label, text in facts),
        *(f"## {heading}\n\n{body}" for heading, body in sections.items() if body),
    ]
    return re.sub(CONTROLS, "", "\n\n".join(parts)) + "\n"


def _fact(value: object) -> str:
    if isinstance(value, list):
        return listing(list(map(_fact, value)), MOST_LISTED)
    if isinstance(value, dict):
        return " ".join(map(_fact, value.values()))
    return str(value)


def _plan(plan: str) -> str:
    """Numbered lines are a list. Other text is quoted, lest it pose as our own."""
    steps = [line for line in plan.splitlines() if line.strip()]
    if all(re.match(r"\d+\. ", step) for step in steps):
        return "\n".join(steps)
    return _quoted(plan)


def _fix(fix: Json) -> str:
    values = {key: one_line(fix[key]) for key in ("error", "command", "fix")}
    return texts.render("report-fix", **values)


def _skill(skill: Json) -> str:
    command = _quoted(skill.get("install_command") or "")
    install = command and texts.render("report-install", command=command)
    body = [install, _quoted(skill["content"])]
    return _entry(skill["name"], [skill.get("source")], skill["description"], body)


def _artifact(artifact: Json) -> str:
    path = (artifact.get("source") or {}).get("file_path")
    body = [_quoted(artifact["content"], "diff" if is_diff(artifact) else "")]
    if artifact.get("content_truncated"):
        body.append("(Cut here: the original is longer.)")
    labels = [artifact["type"], artifact["priority"], path]
    return _entry(
        artifact["title"], labels, artifact.get("content_summary") or "", body
    )


def _entry(name: str, labels: list[str | None], summary: str, body: list[str]) -> str:
    told, summary = one_line(", ".join(filter(None, labels))), one_line(summary)
    heading = f"### {one_line(name)}" + (f" ({told})" if told else "")
    return "\n\n".join(filter(None, [heading, summary and f"> {summary}", *body]))


def _quoted(text: str, language: str = "") -> str:
    """In a fence that nothing inside can close."""
    text = re.sub(CONTROLS, "", text)
    return fenced(text, language) if text.strip() else ""
