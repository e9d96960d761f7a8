"""Where one task ends and the next begins.

A prompt's plain cues place it at once. Any other turn is judged when it is over, from
the files that it changed and from whether the work before it had landed.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from recorder.core import clock
from recorder.core.entries import Call, Message
from recorder.shell.effect import effect_of
from recorder.tasks import state
from recorder.tasks.state import OPEN_STAGES, TaskState, Turn, Work, latest
from recorder.text.patterns import pattern
from recorder.wording.cues import Cues, ends_in_question
from recorder.wording.terms import terms

Move = Literal["small_talk", "request", "follow_up", "undecided", "closing", "cancel"]

PAUSE_SECONDS = 20 * 60
WORDS_READ = 600
PATH_LIMIT = 100
# Of the terms of a prompt that has a subject of its own, this share is new.
NEW_SHARE = 0.5
# They say what to do with work, and not which work.
ROUTINE = frozenset(
    terms(
        "add fix update change create write run check test doc commit push merge rebase amend"
        " branch pull request draft open review continue proceed ahead implement plan"
        " コミット プッシュ 修正 確認 作成 提交 推送 代码 继续 测试"
    )
)
# What comes back from shipping.
FEEDBACK = (
    r"(?i)\b(?:ci|lint\w*|pipeline|checks?|build)\b.{0,30}\b(?:fail|red\b|error|broke|complain)"
    r"|\b(?:fix|failing|red) (?:the |all |any )?(?:ci|lint\w*|pipeline|checks|build)\b"
    r"|\b(?:review(?:er'?s?)?|pr|pull request)[ -](?:comment|feedback|review)|\breviewers?\b"
    r"|code.review|merge conflict|/pull/\d|レビュー.{0,8}(?:指摘|コメント)|(?:ci|lint).{0,6}(?:落|失敗|エラー|失败|报错|挂)"
    r"|(?:评审|审查)意见"
)
READS_FEEDBACK = r"\bgh (?:pr checks|run (?:view|watch)|pr view.*(?:comments|reviews)|api .*/pulls/\d)"
# Every task may touch these, so they tell none from another.
COMPANIONS = (
    r"(?:^|/)(?:(?:change(?:log|s)|readme|agents|claude)(?:\.(?:md|rst|txt))?|\.gitignore)$"
    r"|[.-]lock(?:\.json|\.yaml)?$"
)
FINISHED = ("completed", "deleted", "cancelled")
TESTS = r"(?:^|/)(?:tests?/|test_|__tests__/)|[._-](?:test|spec)\."
TEST_MARK = r"^test_|[._-]?(?:test|spec)s?$"
# Such a file is known by its folder.
GENERIC_NAMES = ("", "index", "main", "__init__", "mod", "page", "route", "skill")


def begin_turn(
    words: str, cues: Cues, said: Message, ts: str, session: TaskState
) -> Turn:
    asked = set(terms(words[:WORDS_READ] if cues.rest else "")) - ROUTINE
    subject = session.subject
    new = asked.difference(subject.terms)
    if new:
        new.difference_update(terms(" ".join([session.last_reply, *subject.changed])))
    since = clock.seconds(session.last_active_at)
    return Turn(
        turn=session.turn,
        goal=words[: state.GOAL_LIMIT],
        is_cut=said.content_truncated,
        event_id=said.event_id,
        prompt_id=said.prompt_id,
        # A picture or an attachment comes with no words.
        asks=bool(cues.rest) or not words,
        terms=latest((), sorted(asked), state.MOST_TERMS),
        leans=cues.leans or not (session.is_answered or subject.landed),
        complains=cues.verdict == "broken",
        confirms=cues.verdict == "works",
        cancels=cues.cancels,
        takes_leave=cues.takes_leave,
        moves_on=cues.moves_on,
        new_terms=len(new),
        after_pause=bool(since) and clock.seconds(ts) - since > PAUSE_SECONDS,
        is_feedback=bool(pattern(FEEDBACK).search(words[:200]))
        or (cues.pastes_error and not subject.landed),
    )


def move_for(cues: Cues, queued: bool, session: TaskState) -> Move:
    """What the prompt alone settles."""
    turn = session.running
    if not session.task:
        return "request" if turn.asks else "small_talk"
    if cues.announces_task:
        return "request"
    if not turn.asks:
        return _without_request(cues, queued, session)
    if queued or cues.corrects:
        return "follow_up"
    if turn.complains and (cues.leans or not _has_subject(turn, state.FEW_TERMS)):
        return "follow_up"
    has_begun = session.is_answered or session.subject.changed or session.subject.landed
    is_retyped = session.stage in OPEN_STAGES and not (has_begun or cues.cancels)
    return "follow_up" if is_retyped else "undecided"


def _without_request(cues: Cues, queued: bool, session: TaskState) -> Move:
    was_asked = ends_in_question(session.last_reply) and session.is_answered
    is_open = session.stage in OPEN_STAGES
    if cues.verdict == "broken":
        return "follow_up"
    if cues.cancels and is_open:
        # After an offer of more, it declines only that.
        return "closing" if was_asked and session.subject.changed else "cancel"
    # "Thanks" and, after trying it, "yes, that works".
    is_news = cues.verdict == "works" and session.stage != "DONE_cancelled"
    approves = was_asked and not session.subject.changed and not is_news
    if cues.takes_leave and not (queued or approves) and (is_open or is_news):
        return "closing"
    return "follow_up" if session.stage == "ACTIVE" else "undecided"


def observe(session: TaskState, call: Call) -> None:
    turn = session.running
    turn.calls += not call.subagent
    if changed := call.changed:
        turn.changed, turn.landed = latest(turn.changed, _shortened(changed)), False
    elif call.paths:
        turn.read = latest(turn.read, _shortened(call.paths))
    if call.command:
        effect = effect_of(call.command)
        turn.ran = turn.ran or effect.role != "look"
        turn.ships = turn.ships or effect.ships or effect.commits
        turn.landed = turn.landed or call.commit
        if not turn.changed and re.search(READS_FEEDBACK, call.command[:300]):
            turn.is_feedback = True
    if call.todos is not None and not call.subagent:
        session.open_todos = _open_todos(session.open_todos, call)
        turn.has_plan = turn.has_plan or len(session.open_todos) > 1


def begins_task(session: TaskState) -> bool:
    """Whether the running turn, as it stands, is other work than the session's task."""
    turn, task = session.running, session.subject
    if not session.task:
        return bool(turn.changed or turn.ran)
    if (turn.is_feedback and (task.changed or task.landed)) or earlier_task(session):
        return False
    changed = _names(turn.changed)
    # Until a task changes anything, what it has read stands for it.
    own = _names(task.changed or task.read)
    if changed and 2 * len(changed & own) >= len(changed):
        is_apart = session.is_closed or turn.after_pause or turn.has_plan
        return is_apart and not turn.complains and _has_subject(turn, state.SOME_TERMS)
    if not _names(path for path in turn.changed if not re.search(TESTS, path)):
        if turn.ships or (turn.complains and not turn.calls):
            return False
        if session.is_over or turn.after_pause:
            return _has_subject(turn, state.FEW_TERMS)
        looks_elsewhere = bool(task.changed and turn.calls and not turn.leans)
        return looks_elsewhere and _has_subject(turn, state.MANY_TERMS)
    if session.is_over:
        return not _only_goes_on(turn, session)
    if not task.changed or turn.leans:
        # Talk comes first, and then the work that it was about.
        return _has_subject(turn, state.SOME_TERMS)
    return turn.new_terms >= state.FEW_TERMS


def earlier_task(session: TaskState) -> Work | None:
    """The task that the running turn goes back to."""
    turn, current = session.running, session.subject
    changed = _names(turn.changed)
    if not session.earlier or changed & _names(current.changed):
        return None
    last = session.earlier[-1]
    if last.changed and not current.changed:
        # A question came between the work and its next step.
        ships = turn.is_feedback or (turn.ships and not changed)
        if ships or (not last.landed and changed & _names(last.changed)):
            return last
    for task in reversed(session.earlier) if changed else ():
        if changed & _names(task.changed):
            shared = set(turn.terms).intersection(task.terms)
            if shared and 2 * len(shared) >= len(turn.terms):
                return task
    return None


def _has_subject(turn: Turn, least: int) -> bool:
    return turn.new_terms >= max(least, NEW_SHARE * len(turn.terms))


def _only_goes_on(turn: Turn, session: TaskState) -> bool:
    """It accepts an offer, or asks for a routine step. "#412" names other work."""
    if ends_in_question(session.last_reply) and not turn.new_terms:
        return True
    names_more = set(turn.terms).difference(session.subject.terms)
    return bool(turn.goal) and not names_more and not re.search(r"\d\d", turn.goal)


def _open_todos(before: list[str], call: Call) -> list[str]:
    kept = [] if call.whole_list else before
    items = call.todos or ()
    status = {item["id"] or item["text"][:40]: item["status"] for item in items}
    return [name for name in latest(kept, status) if status.get(name) not in FINISHED]


def _shortened(paths: Iterable[str]) -> list[str]:
    return [path[-PATH_LIMIT:].lower() for path in paths]


def _names(paths: Iterable[str]) -> set[str]:
    return {name for path in paths if (name := _name(path)) is not None}


@lru_cache(maxsize=1_024)
def _name(path: str) -> str | None:
    """A file, its test and its style sheet have one name."""
    if re.search(COMPANIONS, path):
        return None
    *folders, file = re.split(r"[/\\]", path)
    name = re.sub(TEST_MARK, "", file.partition(".")[0])
    return f"{''.join(folders[-1:])}/{file}" if name in GENERIC_NAMES else name
