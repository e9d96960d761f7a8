"""A secret that a session gave away only now leaves all that was recorded before."""

import json

from recorder.history.markdown import saved
from recorder.library.fixes import known
from recorder.live import log, owed, project_folder
from recorder.live.journal import Journal, LiveSession, StoredReport
from recorder.store.locks import locked_for
from recorder.store.remembered import Remembered
from recorder.text import json_text

# Each table's column of the session, and its column of JSON.
DOCUMENTS = {
    "entries": ("session_id", "entry"),
    "facts": ("session_id", "value"),
    "sessions": ("id", "state"),
}
# What it was told, and what others were told of it.
SCRUB_TOLD = """
    UPDATE told SET title = plain(title), text = plain(text), notice = plain(notice)
    WHERE session_id = :id OR (origin_session = :id AND origin_session != '')
"""


def scrub(journal: Journal, session: LiveSession, _task: int) -> None:
    remembered = Remembered(session.id)

    def without(document: str) -> str:
        if remembered.without(document) == document:
            return document
        return json_text.dumps(remembered.without_in(json.loads(document)))

    saved.scrub(session.id, remembered)
    database = journal.database
    database.create_function("scrubbed", 1, without)
    database.create_function("plain", 1, remembered.without)
    with locked_for("session", session.id), journal.transaction():
        database.execute(SCRUB_TOLD, {"id": session.id})
        changes = database.total_changes
        for table, (owner, column) in DOCUMENTS.items():
            database.execute(
                f"UPDATE {table} SET {column} = scrubbed({column})"
                f" WHERE {owner} = ? AND {column} != scrubbed({column})",
                (session.id,),
            )
        reports = journal.reports(session.id, replaced=True)
        # Also those that no hook will compile again: of past sessions, and replaced ones.
        if cleaned := [
            report._replace(title=remembered.without(report.title), text=text)
            for report in reports
            if (text := without(report.text)) != report.text
        ]:
            _replace(journal, cleaned)
        if database.total_changes == changes:
            return
        # Before the commit, so that a killed run finds the entries and does it again.
        log.rewrite(project_folder.locate(session), session.id, without)
        known.forget([session.id])
        journal.owe(session.id, owed.SUMMARY)
        journal.owe(session.id, owed.SCRUB_CHANGES)
        for task in range(1, session.tracker.task_count + 1):
            journal.owe(session.id, owed.FIXES, task)
        for report in reports:
            if not report.file:
                continue
            journal.owe(session.id, owed.REPORT, report.task)
            if remembered.without(report.title) != report.title:
                # Its file is named after its title.
                folder = project_folder.locate(report) / project_folder.REPORTS
                (folder / report.file).unlink(missing_ok=True)
                journal.save_reports([journal.report(report.id)._replace(file="")])


def _replace(journal: Journal, reports: list[StoredReport]) -> None:
    from recorder.jobs import compiling
    from recorder.library.solutions import open_library

    with open_library() as library:
        # It also keeps those that it no longer offers.
        kept = [report for report in reports if library.get(report.id)]
        library.put_many(map(compiling.solution_of, kept))
        compiling.shelve(reports)
        library.erase_removed()
    journal.save_reports(reports)
