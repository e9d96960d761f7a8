"""Known fixes come from a session's commands, imported reports and communities."""

from contextlib import suppress

from recorder.community.membership import (
    ALL_PROJECTS,
    community_database,
    covering,
    memberships,
)
from recorder.core import clock
from recorder.core.entries import Call
from recorder.core.errors import RecorderError
from recorder.library.fixes import known
from recorder.live import ledger
from recorder.live.journal import Journal, LiveSession, open_journal
from recorder.store.projects import community_name, folder_of

# A repository's fixes are fetched while it has had a session this recently.
IN_USE_DAYS = 30


def learn(journal: Journal, session: LiveSession, task: int) -> None:
    """Keep what the task's commands show, and note which of our fixes it followed."""
    from recorder.library.fixes import learning

    entries = journal.entries(session.id, task)
    trials = list(learning.trials_in(entries))
    known.save(session.id, session.project_key, trials)
    worked = {trial.fix_id: trial.worked for trial in trials}
    calls = [entry for entry in entries if isinstance(entry, Call)]
    for told in ledger.of_session(journal, session.id):
        if told.kind not in ("hint", "warning"):
            continue
        if told.subject in worked:
            result: ledger.Result = "worked" if worked[told.subject] else "failed"
            ledger.mark_followed(journal, session.id, told.subject, result)
            if told.server and told.result != result:
                from recorder.community.outbox import queue_vote

                up = worked[told.subject]
                queue_vote(session.project, told.server, told.subject, up, "use")
        elif not told.followed_at:
            # A warning that is heeded leaves no failure, and so no trial.
            later = (call.command for call in calls if call.ts >= told.told_at)
            steps = {step for command in later for step in learning.steps_of(command)}
            fixes = known.fixes(ids=[told.subject])
            if any(steps.issuperset(fix.latest.remedy) for fix in fixes):
                ledger.mark_followed(journal, session.id, told.subject)


def take_imported() -> None:
    """After the imported reports of the library have changed."""
    from recorder.library.fixes import learning
    from recorder.library.solutions import open_library

    trials: list[known.Trial] = []
    with open_library() as library:
        for each in library.imported_with_fixes():
            fixes = each.context.get("known_fixes") or []
            trials += learning.from_report(fixes, each.id, each.date, each.author)
    known.replace_shared(known.IMPORTED, "", trials)


def fetch() -> None:
    """Bring the communities' fixes up to date, so that no failure waits for a server."""
    from recorder.community import asking
    from recorder.library.fixes import learning

    for server, key in known.shared_sources():
        if key and _server_of(key) != server:
            known.replace_shared(server, key, [])
    for key in _repositories_in_use():
        # What we have stays, until the server answers again.
        with suppress(RecorderError):
            if server := _server_of(key):
                folder = folder_of(key)
                trials: list[known.Trial] = []
                for each in asking.fixes(folder, community_name(folder)):
                    origin = each.report_id, each.date, each.author
                    trials += learning.from_report([each.fix], *origin)
                known.replace_shared(server, key, trials)


def forget_fetched(key: str) -> None:
    """What a community gave for a repository, since it holds that repository's path."""
    for server, repository in known.shared_sources():
        if repository == key:
            known.replace_shared(server, key, [])


def _server_of(key: str) -> str:
    with community_database() as database:
        membership = covering(database, key)
    return membership.server if membership else ""


def _repositories_in_use() -> set[str]:
    """Those that were joined by name, and those with a recent session."""
    since = clock.days_ago(IN_USE_DAYS)
    with open_journal() as journal:
        keys = {key for _, _, key, ts in journal.activity() if ts > since}
    return (keys | {each.project for each in memberships()}) - {ALL_PROJECTS}
