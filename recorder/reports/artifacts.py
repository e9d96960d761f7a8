"""The documents, plans, decisions, findings and answers that a task left."""

import re
from collections.abc import Iterator

from recorder.core.entries import Answer, Decision, Finding, Interaction, Message
from recorder.core.events import Json
from recorder.redaction.exits import Exit
from recorder.reports.story.changes import FileChange
from recorder.reports.story.task import Story
from recorder.tasks.edits import DOCUMENT_SUFFIXES
from recorder.text import prose

PRIORITIES = {
    "design_spec": "P0",
    "adr": "P0",
    "implementation_plan": "P1",
    "review_findings": "P1",
    "technical_comparison": "P2",
    "requirement_qa": "P2",
    "custom": "P2",
}
# Words of a document's file name, title or folder, tried in that order.
DOCUMENT_WORDS = {
    "adr": r"\b(?:adrs?|decision records?|architecture decisions?|decisions)\b|决策",
    "design_spec": r"\b(?:designs?|specs?|specification|architecture|rfcs?|proposal)\b|设计|架构",
    "implementation_plan": r"\b(?:plans?|roadmap)\b|计划",
    "review_findings": r"\b(?:reviews?|audit|findings)\b|审查|评审",
    "technical_comparison": r"\b(?:comparison|compared|vs|versus|evaluation|trade ?offs)\b|对比|比较|选型",
    "requirement_qa": r"\b(?:requirements|prd|faq|questions)\b|需求|问答",
}
ADR_SECTIONS = r"(?ims)^#+ *(?:context|背景)\b.*^#+ *(?:decision|决策|决定)\b"
# A project's furniture, and a site's pages: changes to these are the work, not its record.
ORDINARY_DOCUMENTS = (
    r"(?i)(?:^|/)(?:readme|changelog|changes|history|license|contributing|code_of_conduct"
    r"|security|claude|agents|skill|memory|pull_request_template)(?:[._-][\w-]+)?\.\w+$"
    r"|(?:^|/)(?:\.[\w-]+|node_modules|content|_posts|fixtures|testdata)/"
)

ASKS_REVIEW = r"(?i)^/?(?:[\w-]+[: -]){0,3}(?:review|audit)\b|审查|评审"
ASKS_COMPARISON = (
    r"(?i)\b(?:compare|comparison|vs\.?|versus|trade-?offs?|pros and cons|difference between"
    r"|which (?:\w+ ){0,3}(?:is|should|would|to)|should (?:i|we) use)\b|对比|比较|选型|哪个|区别|还是"
)
TABLE = r"(?m)^ *\|? *:?-{3,}:? *\|"
WEIGHS = (
    r"(?im)^[#*| -]+(?:cons\b|缺点|(?:option|approach|方案) ?[b2二]\b)"
    r"|^\| *(?:approach|library|方案)|\| *(?:cons|缺点) *\|"
)

OFFER = (
    r"(?i)^(?!.*\bor\b)(?:.*\b(?:want|like) me to|shall i|should i (?:go|proceed|continue|commit))"
    r"|anything else|(?:look|sound)s? (?:good|right|ok)|还有什么|要不要我|需要我"
)
# The model passes on one of our own offers.
EARLIER_WORK = r"(?i)session-recorder|\b(?:earlier|previous|past) (?:solution|attempt)|(?:之前|以前|已有)的?(?:解决)?方案"
ONLY_CHANGES = "Only the passages that this task wrote into an existing document."

MOST_ARTIFACTS = 30
CONTENT_LIMIT = 20_000
# For the content of all artifacts together: each has at least an equal share.
BUDGET = 100_000
DIFF_LIMIT = 40_000
MOST_DIFFS = 100
# Less than this is a touch to a document, or an answer that the plan holds whole.
SUBSTANTIAL_CHANGE = 200
SUBSTANTIAL_ANSWER = 900


def artifacts_of(story: Story, goal: str, exit: Exit) -> list[Json]:
    distinct: dict[str, Json] = {}
    for found in (*_documents(story, exit), *_noted(story), *_answers(story, goal)):
        distinct.setdefault(found["content"].strip(), found)
    order = list(PRIORITIES)
    kept = sorted(distinct.values(), key=lambda found: order.index(found["type"]))
    del kept[MOST_ARTIFACTS:]
    for artifact in kept:
        title, whole = artifact["title"], artifact["content"]
        limit = min(CONTENT_LIMIT, BUDGET // len(kept))
        artifact["title"] = exit.relative(prose.clip(title, 160))
        artifact["content"] = exit.relative(whole[:limit])
        if len(whole) > limit:
            headings = "; ".join(re.findall(r"(?m)^#{1,3} (.+)", whole)) or whole
            artifact["content_truncated"] = True
            artifact.setdefault(
                "content_summary", exit.relative(prose.clip(headings, 600))
            )
    return [*_net_change(story, exit), *kept]


def _artifact(
    type: str, title: str, content: str, origin: str = "conversation"
) -> Json:
    artifact: Json = {"type": type, "title": title, "content": content}
    return artifact | {"priority": PRIORITIES[type], "source": {"origin": origin}}


def _net_change(story: Story, exit: Exit) -> Iterator[Json]:
    """Short of room, the small changes stay whole and the largest are cut."""
    changes = [change for change in story.changes if not change.is_outside]
    diffs = {
        change.path: change.diff()
        for change in changes[:MOST_DIFFS]
        if change.hunks or change.deleted or change.old_path
    }
    if not diffs:
        return
    cut, room = [], DIFF_LIMIT
    for place, path in enumerate(sorted(diffs, key=lambda path: len(diffs[path]))):
        share = room // (len(diffs) - place)
        if len(diffs[path]) > share:
            diffs[path] = diffs[path][:share].rpartition("\n")[0] + "\n"
            cut.append(path)
        room -= len(diffs[path])
    # An edit may have put a value beside the name that shows it to be secret.
    content = exit.text("".join(diffs.values()))
    artifact = _artifact("custom", "Net change", content, "compiled")
    if cut:
        artifact["content_truncated"] = True
    cut += [
        change.path
        for change in changes
        if change.path not in diffs or (change.is_partly_unseen and not change.deleted)
    ]
    if names := prose.listing(prose.unique(cut), 10):
        artifact["content_summary"] = f"Not shown whole: {names}."
    yield artifact | {"priority": "P0", "format": "diff"}


def _documents(story: Story, exit: Exit) -> Iterator[Json]:
    for change in story.changes:
        path = change.path
        if change.deleted or not path.lower().endswith(DOCUMENT_SUFFIXES):
            continue
        if change.is_outside or re.search(ORDINARY_DOCUMENTS, path):
            continue
        whole = _whole_text(change)
        text = whole or "\n".join(change.added)
        kind = _document_type(path, text)
        is_slight = len(text) < SUBSTANTIAL_CHANGE or kind == "custom"
        if text.strip() and (whole or not is_slight):
            found = _artifact(
                kind, prose.heading(whole) or path, exit.text(text), "file"
            )
            found["source"]["file_path"] = path
            yield found if whole else found | {"content_summary": ONLY_CHANGES}
    for plan in story.plans:
        title = prose.heading(plan) or "Approved plan"
        yield _artifact("implementation_plan", title, plan)


def _whole_text(change: FileChange) -> str:
    """Empty unless the task wrote the document whole."""
    whole = FileChange(change.path) if change.created else None
    for call in change.calls:
        if call.document:
            whole = FileChange(change.path)
            call = call.replaced(created=True, hunks=[("", call.document, 1)])
        if whole:
            whole.take(call)
    return "\n".join(whole.passages[0].new) if whole and whole.passages else ""


def _document_type(path: str, text: str) -> str:
    if re.search(r"(?i)(?:^|/)adrs?/", path) or re.search(ADR_SECTIONS, text[:8_000]):
        return "adr"
    folder, _, name = path.rpartition("/")
    for label in (name, prose.heading(text), folder):
        words = re.sub(r"[_./-]", " ", label.lower())
        for kind, pattern in DOCUMENT_WORDS.items():
            if re.search(pattern, words):
                return kind
    return "custom"


def _noted(story: Story) -> Iterator[Json]:
    """Decisions, findings and questions. What auto-execute left to the model is none."""
    if noted := [each for each in story.of(Decision) if each.source != "auto_execute"]:
        title = noted[0].content if len(noted) == 1 else "Decisions"
        yield _artifact("adr", title, "\n\n".join(map(_decision, noted)), "compiled")
    if findings := "\n".join(prose.unique(map(_finding, story.of(Finding)))):
        yield _artifact("review_findings", "Review findings", findings, "compiled")
    if questions := "\n\n".join(_questions(story)):
        yield _artifact("requirement_qa", "Questions and answers", questions)


def _decision(entry: Decision) -> str:
    lines = [f"Decision: {entry.content}", entry.reason and f"Reason: {entry.reason}"]
    for other in entry.alternatives:
        lines.append(
            _labelled("Rejected", other["option"], other.get("rejected_reason"))
        )
    return "\n".join(filter(None, lines))


def _finding(entry: Finding) -> str:
    line = f"[{entry.severity}] " * bool(entry.severity) + entry.finding
    return f"- {line} → {entry.resolution}" if entry.resolution else f"- {line}"


def _labelled(*parts: str | None) -> str:
    return ": ".join(filter(None, parts))


def _answers(story: Story, goal: str) -> Iterator[Json]:
    """Replies, also of subagents, that are themselves what was asked for."""
    for call in story.calls:
        answer, job = call.answer, call.target
        if answer and ("review" in (call.agent or "") or re.search(ASKS_REVIEW, job)):
            yield _artifact("review_findings", job, answer)
    changing = {call.turn for call in story.calls if call.changed}
    for reply in story.replies:
        text, request = reply.content, story.typed.get(reply.turn, "")[:500]
        if not request or len(text) < 120:
            continue
        title = goal if reply is story.replies[0] else request
        is_pure = reply.turn not in changing
        has_table = "|" in text and re.search(TABLE, text)
        is_long = has_table or text.count("\n") > 2
        if is_pure and not story.of(Finding) and re.search(ASKS_REVIEW, request):
            yield _artifact("review_findings", title, text)
        elif (is_pure or has_table) and (
            (is_long and re.search(ASKS_COMPARISON, request)) or re.search(WEIGHS, text)
        ):
            yield _artifact("technical_comparison", title, text)
        elif not changing and (len(text) > SUBSTANTIAL_ANSWER or "```" in text):
            yield _artifact("custom", title, text)


def _questions(story: Story) -> Iterator[str]:
    """Each with the user's answer."""
    reply = ""
    for entry in story.entries:
        if isinstance(entry, Interaction) and entry.answer:
            options = [f"- {_labelled(*option)}" for option in entry.options]
            yield "\n".join([f"Q: {entry.question}", *options, f"A: {entry.answer}"])
        elif isinstance(entry, Answer):
            reply = entry.content
        elif type(entry) is Message:
            answers = entry.intent == "follow_up" and entry.verdict != "broken"
            if answers and (question := _closing_question(reply[-1_500:])):
                yield f"Q: {question}\nA: {prose.clip(story.typed[entry.turn], 600)}"
            reply = ""


def _closing_question(ending: str) -> str:
    """What the model needed to know. An offer to do more is no requirement."""
    if not re.search("[?？]", ending) or re.search(EARLIER_WORK, ending[-400:]):
        return ""
    lines = map(prose.without_mark, list(prose.prose_lines(ending))[-6:])
    said = (sentence for line in lines for sentence in prose.sentences(line))
    asked = [each for each in said if each[-1] in "?？" and not re.search(OFFER, each)]
    return prose.clip(" ".join(asked), 600)
