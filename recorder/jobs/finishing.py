"""A finished task becomes a report: in the journal, the library, the project and the outbox."""

import json
import re

from recorder.core import places
from recorder.jobs import compiling, submitting
from recorder.live import briefing, git_changes, offering, owed, project_folder
from recorder.live.journal import Fact, Journal, LiveSession, StoredReport, open_journal
from recorder.reports.story.task import Origin
from recorder.reports.validation import validate_report
from recorder.store.files import write_private
from recorder.store.locks import locked

SLUG_LIMIT = 48
# How many of a session's prompts and calls were known to be rewound.
REWOUND = Fact[int]("rewound")


def finish(journal: Journal, session: LiveSession, task: int) -> None:
    """Task 0 stands for the reports that an upgrade has replaced, and their successors."""
    if not task:
        for stored in journal.reports(session.id, replaced=True):
            if stored.replaced_by or not stored.task:
                _save(journal, stored, has_file=True)
        return
    session = git_changes.settled(journal, session)
    entries = compiling.finished_part(journal.entries(session.id, task))
    origin = compiling.live_origin(session)
    _heed_rewinds(journal, origin)
    stored = compiling.compiled(origin, session.project_key, entries)
    if earlier := journal.report_if_any(stored.id):
        stored = _in_place_of(journal, earlier, stored)
    stored = _save(journal, stored, has_file=True)
    # Only the report knows of rewinds and amendments. A reopened task has no outcome yet.
    if task != session.task or session.tracker.state != "ACTIVE":
        briefing.correct(journal, stored)
    submitting.queue_finished(journal, session, stored, entries, origin)
    offering.vote(journal, session, stored, entries)


def _in_place_of(
    journal: Journal, earlier: StoredReport, stored: StoredReport
) -> StoredReport:
    """A task that was replaced takes its place again, if the session has gone on with it."""
    if earlier.replaced_by and stored.finished_at <= earlier.finished_at:
        stored = stored._replace(replaced_by=earlier.replaced_by)
    elif successor := journal.report_if_any(earlier.replaced_by):
        _save(journal, successor._replace(replaced_by=stored.id))
    return stored._replace(file=earlier.file)


def _save(
    journal: Journal, stored: StoredReport, has_file: bool = False
) -> StoredReport:
    """The project's folder holds the reports that are listed, and no replaced one."""
    stored = compiling.amended(journal, stored)
    if stored.replaced_by and stored.file:
        folder = project_folder.prepare(stored) / project_folder.REPORTS
        (folder / stored.file).unlink(missing_ok=True)
        stored = stored._replace(file="")
    elif has_file and not (stored.file or stored.replaced_by):
        stored = stored._replace(file=_free_name(journal, stored))
    journal.save_reports([stored])
    compiling.shelve([stored])
    if stored.file:
        text = (
            json.dumps(validate_report(stored.report), ensure_ascii=False, indent=2)
            + "\n"
        )
        project_folder.write(stored, f"{project_folder.REPORTS}/{stored.file}", text)
    return stored


def _free_name(journal: Journal, stored: StoredReport) -> str:
    digits = re.sub(r"\D", "", stored.finished_at)
    words = "-".join(re.findall(r"[^\W_]+", stored.title.lower()))
    stem = f"{digits[:8]}-{digits[8:14]}-{words[:SLUG_LIMIT].strip('-') or 'task'}"
    if journal.has_report_file(f"{stem}.json"):
        stem += f"-{stored.id[:8]}"
    return f"{stem}.json"


def _heed_rewinds(journal: Journal, origin: Origin) -> None:
    """A new one may take back the work of tasks that have their reports."""
    session_id = origin.session_id
    if len(origin.rewound) != (journal.fact(session_id, REWOUND) or 0):
        with journal.transaction():
            for stored in journal.reports(session_id):
                if stored.file:
                    journal.owe(session_id, owed.REPORT, stored.task)
            journal.set_fact(session_id, REWOUND, len(origin.rewound))


def amend(journal: Journal, name: str, amendment: compiling.Amendment) -> StoredReport:
    """Correct a report wherever it is kept, and also the one that has replaced it."""
    with locked("reports"):
        named = journal.report(name)
        known = journal.fact(named.session_id, compiling.AMENDMENTS) or {}
        for stored in filter(None, (journal.report_if_any(named.replaced_by), named)):
            known[stored.started_at] = known.get(stored.started_at, {}) | amendment
            journal.set_fact(named.session_id, compiling.AMENDMENTS, known)
            corrected = _save(journal, stored)
            briefing.correct(journal, corrected)
        submitting.queue_corrected(journal, corrected)
    return corrected


def restore_library() -> None:
    """After it was set aside as damaged, the journal's reports go back in."""
    damaged = max(path.name for path in places.store().glob("library.db.damaged-*"))
    done = places.store() / "library.restored"
    if not done.exists() or done.read_text() != damaged:
        with open_journal() as journal:
            compiling.shelve(journal.reports())
        write_private(done, damaged)
