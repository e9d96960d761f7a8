"""A task's story in a few steps: problem, cause, change, proof and dead ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from recorder.core import entries
from recorder.core.entries import Call, Entry, Interaction
from recorder.reports.story import passages
from recorder.reports.story.changes import FileChange, telling_lines
from recorder.reports.story.outcome import Evidence
from recorder.reports.story.passages import joined, statements
from recorder.reports.story.task import Story
from recorder.reports.story.title import names_work
from recorder.shell.effect import effect_of, shown
from recorder.shell.failures import failing_tests
from recorder.shell.programs import SCRIPT_WRITES
from recorder.shell.verdicts import is_not_set_up, summary_in, verdict_of
from recorder.tasks.edits import gist
from recorder.text.prose import clip, listing, unique

MOST_STEPS = 12
MOST_FILES_TOLD = 3
MOST_DEAD_ENDS = 2
PROBLEM_LIMIT = 320
CAUSE_LIMIT = 320
RESULT_LIMIT = 400
ANSWER_LIMIT = 800
LINE_LIMIT = 1_000
# A change of more lines than this is told by its size and its new names.
SMALL_CHANGE = 8
PLAN_BACKGROUND = r"(?ims)^#+ *(?:context|problem|background|summary|overview|goal|背景|概要|目的)[^\n]*\n(.+?)(?=^#|\Z)"
NAMES_CHOICE = r"(?i)\b(?:chose|decided|opted|deliberately|intentionally|(?:instead of|rather than)\b.*\b(?:because|since|so|to avoid))\b"
CRASH = r"\w(?:Error|Exception)\b|^panic"
PROBE = r"(?i)^import\b|^\W*\w+\W*$|\b(?:\w*print\w*|console\.\w+|log\w*|debug\w*|dbg|puts|inspect)\b"


class Step(NamedTuple):
    phase: str
    detail: str
    skills: str = ""
    decisions: str = ""
    outcome: str = ""
    errors: str = ""

    def line(self, number: int) -> str:
        parts = zip(self._fields[2:], self[2:], strict=True)
        told = " | ".join(f"{name}: {_safe(text)}" for name, text in parts if text)
        head = (
            f"{number}. {clip(self.phase, 100).replace(':', ',')}: {_safe(self.detail)}"
        )
        return f"{head} — {told}" if told else head


def _safe(text: str) -> str:
    """Without the dash that ends a line's detail."""
    return clip(text, LINE_LIMIT).replace(" — ", " - ")


def plan_lines(story: Story, evidence: Evidence) -> list[str]:
    opening = _kept(*_account(story))
    decided = listing(decisions_of(story), 3, "; ") or _choice(story, opening)
    ending = _kept(
        Step("Decision", decided),
        _proof(story, evidence),
        _shipped(story),
        Step("Dead end", "; ".join(unique(_dead_ends(story))[-MOST_DEAD_ENDS:])),
        Step("Open", listing(_open_points(story, evidence), 3, "; ")),
    )
    room = MOST_STEPS - len(opening) - len(ending)
    noted = _fitted(_kept(*_noted(story)), room - bool(story.changes or story.setup))
    changes = _fitted(_kept(*_changes(story)), room - len(noted))
    steps = [*opening, *changes, *noted, *ending] or [
        Step("Result", "nothing was changed")
    ]
    steps[0] = steps[0]._replace(skills=steps[0].skills or ", ".join(story.skills))
    return [step.line(number) for number, step in enumerate(steps, 1)]


def _kept(*steps: Step) -> list[Step]:
    return [step for step in steps if step.detail]


def _fitted(steps: list[Step], room: int) -> list[Step]:
    """The last step takes in those that have no room."""
    if len(steps) <= room:
        return steps
    rest = "; ".join(step.detail for step in steps[room - 1 :])
    return [*steps[: room - 1], steps[room - 1]._replace(detail=rest)]


def _account(story: Story) -> Iterator[Step]:
    """The problem, its cause and the result, in the words of those who were there."""
    problem = _problem(story)
    yield Step("Problem", problem, errors=_reproduced(story))
    said = statements(story.closing.content) if story.closing else []
    phase, limit, cause = "Answer", ANSWER_LIMIT, passages.cause_in(said)
    if story.kind != "investigation":
        phase, limit = "Result", RESULT_LIMIT
        commit = max(story.commits, key=lambda commit: commit.weight, default=None)
        body = commit.body if commit else ""
        others = [
            reply.content for reply in story.replies if reply is not story.closing
        ]
        for text in (body, *story.plans[:1], *others[:3]):
            cause = cause or passages.cause_in(statements(text))
        cause = [sentence for sentence in cause if sentence[:60] not in problem]
        # A commit message is written for those who were not there.
        if sum(map(len, statements(body))) > 80 or not said:
            said = statements(body)
    yield Step("Cause", joined(cause, CAUSE_LIMIT))
    if cause:
        said = [each for each in said if not re.fullmatch(passages.CAUSE_LABEL, each)]
    yield Step(
        phase, joined([each for each in said if not each.endswith(tuple(cause))], limit)
    )


def _problem(story: Story) -> str:
    """The first request that says something, or the background that the plan gives."""
    for plan in story.plans[:1]:
        if background := re.search(PLAN_BACKGROUND, plan[:8_000]):
            return joined(statements(background[1]), PROBLEM_LIMIT)
    last_turn = story.main_turn
    requests = (words for turn, words in story.typed.items() if turn <= last_turn)
    told = (
        passages.told_message(words, PROBLEM_LIMIT) or clip(words, PROBLEM_LIMIT)
        for words in requests
    )
    first = next(filter(names_work, told), "")
    # The work may have come of a later request.
    last = passages.told_message(story.typed.get(last_turn, ""), PROBLEM_LIMIT // 2)
    is_new = story.changes and last[:40] not in first and names_work(last, 3)
    return f"{first} Then: {last}".removeprefix(" Then: ") if is_new else first


def _reproduced(story: Story) -> str:
    """The failure that was seen before anything was changed."""
    passing = {effect.key for call, effect in story.commands if call.ok}
    for call in takewhile(lambda call: not call.changed, story.calls):
        effect = effect_of(call.command)
        is_check = effect.proves or effect.key in passing
        if (
            call.error
            and is_check
            and not effect.is_housekeeping
            and story.kind == "change"
        ):
            return f"{shown(call.command, 80)}: {clip(call.error, 200)}"
    return ""


def _changes(story: Story) -> Iterator[Step]:
    alone = MOST_FILES_TOLD - (len(story.changes) > MOST_FILES_TOLD)
    yield from (Step("Change", _told(change)) for change in story.changes[:alone])
    if rest := story.files[alone:]:
        if sum(map(len, rest)) >= 160:
            rest = [path.rpartition("/")[2] for path in rest]
        yield Step("Change", f"also {listing(rest, 6)}")
    ran = [call.command for call in story.setup if story.kind == "change"]
    if ran := [shown(each, 140) for each in ran if not re.search(SCRIPT_WRITES, each)]:
        yield Step("Change", f"run {listing(unique(ran), 3)}")


def _told(change: FileChange) -> str:
    if change.deleted:
        return f"delete {change.path}"
    name = f"rename {change.old_path} to" if change.old_path else "edit"
    name = "create" if change.created else name
    old, new = "\n".join(change.removed), "\n".join(change.added)
    told = gist(change.path, old, new) if change.hunks else change.calls[-1].change
    if change.size > SMALL_CHANGE:
        size = f"+{len(change.added)} -{len(change.removed)}"
        told = size if "`" in told or not told else f"{size}, {told}"
    return f"{name} {change.path}" + (f" ({told})" if told else "")


def _noted(story: Story) -> Iterator[Step]:
    for entry in story.entries:
        if isinstance(entry, entries.Step):
            yield Step(
                entry.phase,
                entry.detail or entry.phase,
                ", ".join(entry.skills_used),
                "; ".join(entry.key_decisions),
                entry.outcome,
                "; ".join(entry.errors),
            )
        elif isinstance(entry, entries.Remark) and entry.source == "note":
            yield Step("Note", entry.content)
    findings = [clip(each.finding, 160) for each in story.of(entries.Finding)]
    yield Step("Review", listing(findings, 3, "; "))


def decisions_of(story: Story) -> list[str]:
    """Those that were noted, and what the user answered or asked for instead."""
    return unique(map(_decision, story.entries))


def _decision(entry: Entry) -> str:
    match entry:
        case entries.Decision():
            return clip(entry.content + (entry.reason and f" ({entry.reason})"), 300)
        case Interaction(action="refusal") if names_work(entry.content, 2):
            return f"the user said “{clip(entry.content, 160)}”"
        case Interaction() if entry.answer:
            return f"{clip(entry.question, 120)} → {clip(entry.answer, 100)}"
    return ""


def _choice(story: Story, told: list[Step]) -> str:
    """One that the model gives in its answer or its commit message."""
    texts = [story.closing.content] if story.closing else []
    texts += [commit.body for commit in story.commits[:3]]
    for sentence in chain(*map(statements, texts)) if story.kind == "change" else ():
        is_choice = re.search(NAMES_CHOICE, sentence)
        if is_choice and not any(sentence[:40] in step.detail for step in told):
            return clip(sentence, 200)
    return ""


def _proof(story: Story, evidence: Evidence) -> Step:
    """The strongest check, and one that a reader can run again."""
    if evidence.outcome in ("failed", "abandoned"):
        return Step("Proof", "")
    if not evidence.proofs:
        none = "none: no check passed after the last change" if story.changes else ""
        confirmed = "the user confirmed that it works"
        return Step("Proof", confirmed if evidence.outcome == "verified" else none)
    best = max(
        reversed(evidence.proofs),
        key=lambda call: (verdict_of(call).proves == "test", not call.commit),
    )
    is_red = verdict_of(best) == ("test", False)
    result = "fails only what failed before" if is_red else "passes"
    # Go's line tells of one package only.
    if summary := re.sub(r"^ok\b.*|^PASS.*", "", clip(summary_in(best.output), 80)):
        result += f" ({summary})"
    if evidence.outcome == "unverified":
        result += ", but see what is open"
    if best.commit:
        return Step("Proof", "the commit's hook ran the tests", outcome=result)
    return Step("Proof", f"run {shown(best.command, 140)}", outcome=result)


def _shipped(story: Story) -> Step:
    commits = [f"{each.sha} {clip(each.subject, 80)}".strip() for each in story.commits]
    told = [f"commit {listing(commits, 2, '; ')}"] if commits else []
    if opened := story.pull_request:
        told.append(f"pull request {opened.url or opened.title}".strip())
    return Step("Shipped", "; ".join(told))


def _dead_ends(story: Story) -> Iterator[str]:
    """Edits that were taken back, with what spoke against them."""
    every = story.every_entry
    order = {entry: place for place, entry in enumerate(every)}
    attempts = {call: _objection(every[order[call] :][:20]) for call in story.undone}
    for change in story.touched.values():
        kept = set(map(str.strip, change.added))
        for call, later in (
            () if change.created or change.rank else pairwise(change.calls)
        ):
            lines = (line for line in telling_lines(call) if not re.search(PROBE, line))
            if {line in kept for line in lines} == {False}:
                objection = _objection(every[order[call] : order[later]][:200])
                if objection or (change.is_void and call is change.calls[0]):
                    attempts[call] = objection or _objection(every[order[call] :][:20])
    for call in sorted(attempts, key=order.__getitem__):
        told = call.change and f" ({clip(call.change, 140)})"
        reason = attempts[call] and f" after {attempts[call]}"
        yield f"edit {story.path(call.changed[0])}{told}, undone{reason}"


def _objection(since: Sequence[Entry]) -> str:
    """A failed test or the user's complaint. A compiler's is about a slip, not an idea."""
    for entry in since:
        match entry:
            case entries.Error(source="user_reported" | "user_correction") if (
                entry.content
            ):
                return "the user objected"
            case Call() if entry.error and entry.command and not is_not_set_up(entry):
                proves = verdict_of(entry).proves
                ran = failing_tests(entry.output) or "build failed" not in entry.output
                crashed = not proves and re.search(CRASH, entry.error)
                if crashed or (proves == "test" and ran):
                    return clip(entry.error, 120)
    return ""


def _open_points(story: Story, evidence: Evidence) -> list[str]:
    """The checks that are still red, and what is left of the model's task list."""
    failing = [
        f"{shown(red.call.command, 80)} last failed: {clip(red.call.error, 140)}"
        for red in evidence.open_reds
        if red.proves or evidence.outcome == "failed"
    ]
    return [*failing[-2:], *(clip(item, 80) for item in story.open_items)]
