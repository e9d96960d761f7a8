"""One offer of earlier work as a task begins, and a vote if the task then used it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from recorder.behaviour.preferences import Preferences
from recorder.community import asking, outbox
from recorder.core import clock
from recorder.core.entries import Call, Entry
from recorder.core.errors import RecorderError
from recorder.library import offers
from recorder.library.matches import Match, Solution, merge
from recorder.library.ranking.documents import changed_lines
from recorder.library.ranking.earlier_work import Work
from recorder.library.solutions import LOCAL_VOTER, Library, open_library
from recorder.live import auto_execute, ledger, mailbox, reach
from recorder.live.journal import Fact, Journal, LiveSession, StoredReport
from recorder.shell.effect import effect_of
from recorder.store import git
from recorder.store.known_secrets import redactor
from recorder.store.projects import folder_now, visible_keys, work_tree
from recorder.tasks.state import Opening
from recorder.wording.recurring import open_recurring

TARGET_LIMIT = 200
CANDIDATES = 3
IMPORTED = ("",)
ADOPTED_FROM = 0.5
FILES_COMPARED = 30
RESULTS: dict[str, ledger.Result] = {"verified": "worked", "failed": "failed"}
# The last task whose request went to the community.
SEARCHED = Fact[int]("community searched")


def work_of(request: str, calls: Sequence[Call], branch: str) -> Work | None:
    """None for a chore."""
    ships = any(call.commit or effect_of(call.command).role == "ship" for call in calls)
    if ships or offers.is_chore(request):
        return None
    touched = [call.target[:TARGET_LIMIT] for call in calls if not call.subagent]
    return Work(request, touched, branch)


def offer(journal: Journal, session: LiveSession, opening: Opening) -> None:
    """The user's own work comes first."""
    with open_recurring() as recurring:
        opening = opening._replace(request=recurring.own_words(opening.request))
    entries = journal.entries_since_turn(session.id, opening.turn)
    calls = [entry for entry in entries if isinstance(entry, Call)]
    if not (work := work_of(opening.request, calls, git.branch(_work_folder(session)))):
        return
    told = [each.subject for each in ledger.of_session(journal, session.id)]
    projects = visible_keys(session.project_key)
    with open_library() as library:
        own = offers.OwnReports(library, projects, session.id, told)
        if solution := own.likeliest(work):
            match = Match(solution, 0)
            text, notice = offers.pointer(
                solution, _files(session, solution), redactor()
            )
        elif others := _others(journal, session, library, opening, entries, told):
            match = others[0]
            is_adopted = _is_adopted(journal, session, match)
            text, notice = offers.mention(match, is_adopted, redactor())
        else:
            return
    mailbox.post(
        journal,
        session.id,
        "offer",
        text,
        task=opening.task,
        notice=notice,
        subject=match.solution.id,
        title=offers.title_of(match.solution, redactor()),
        origin_session=match.solution.session_id,
        server=match.server,
    )


def _others(
    journal: Journal,
    session: LiveSession,
    library: Library,
    opening: Opening,
    entries: Sequence[Entry],
    told: list[str],
) -> list[Match]:
    """Imported reports, and the community's, which is asked once for a task."""
    imported = library.search(
        opening.request, limit=CANDIDATES, exclude=told, projects=IMPORTED
    )
    shared = []
    is_due = journal.fact(session.id, SEARCHED) != opening.task
    if is_due and reach.may_search(session, entries):
        journal.set_fact(session.id, SEARCHED, opening.task)
        own = journal.report_ids(session.id)
        shared = [
            match
            for match in asking.search(_folder(session), opening.request, CANDIDATES)
            if match.solution.id not in told
            and match.solution.context.get("report_id") not in own
        ]
    return merge(imported, shared, CANDIDATES)


def _work_folder(session: LiveSession) -> str:
    """The worktree that it entered last, if any."""
    return [session.project, *session.work_trees][-1]


def _folder(session: LiveSession) -> str:
    return folder_now(session.project, session.project_key)


def _is_adopted(journal: Journal, session: LiveSession, match: Match) -> bool:
    if match.solution.outcome != "verified" or match.similarity < ADOPTED_FROM:
        return False
    if is_on := bool(auto_execute.scope(journal, session.id, Preferences())):
        auto_execute.log_adoption(session.id, match.solution.id, match.similarity)
    return is_on


def _files(session: LiveSession, solution: Solution) -> str:
    """Whether those that an earlier task changed are as it left them; empty if unknown."""
    names = solution.context.get("files", [])[:FILES_COMPARED]
    if not names or not solution.date or solution.project != session.project_key:
        return ""
    top = work_tree(_work_folder(session))
    paths = [(top or Path(session.project)) / name for name in names]
    ended = clock.seconds(solution.date)
    # One that is missing may be one that the task deleted.
    newer = [
        str(path) for path in paths if not path.exists() or path.stat().st_mtime > ended
    ]
    if newer and top:
        # A checkout makes files newer without changing them.
        ask = (top, "--literal-pathspecs")
        edits = git.ask(*ask, "status", "--porcelain", "--ignored", "--", *newer)
        last = git.ask(*ask, "log", "-1", "--format=%ct", "--", *newer)
        newer = newer if edits or not last or int(last) > ended else []
    return f"its files {'have changed' if newer else 'are unchanged'} since"


def vote(
    journal: Journal,
    session: LiveSession,
    stored: StoredReport,
    entries: Sequence[Entry],
) -> None:
    """Reading a solution is not using it: the task's own changes and commands decide."""
    for told in ledger.of_session(journal, session.id):
        if told.kind != "offer" or told.task != stored.task or not told.opened_at:
            continue
        solution = _offered(session, told)
        if not solution or solution.failed:
            continue
        calls = [entry for entry in entries if isinstance(entry, Call)]
        done = [changed_lines(stored.report, "+")]
        done += [f"{call.command} {call.change}" for call in calls]
        request = getattr(entries[0], "content", "")
        if not offers.was_used(solution.report, request, "\n".join(done)):
            continue
        result = RESULTS.get(stored.outcome, "")
        ledger.mark_followed(journal, session.id, told.subject, result)
        if result and told.server:
            outbox.queue_vote(
                _folder(session), told.server, told.subject, result == "worked"
            )
        elif result:
            with open_library() as library:
                library.vote(told.subject, LOCAL_VOTER, result == "worked")


def _offered(session: LiveSession, told: ledger.Told) -> Solution | None:
    """None if it is gone, or its server is away: a vote is not worth a report's delay."""
    if told.server:
        with suppress(RecorderError):
            return asking.fetch(_folder(session), told.subject)
        return None
    with open_library() as library:
        return library.get(told.subject)
