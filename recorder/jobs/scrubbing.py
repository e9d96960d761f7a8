"""A secret that a session gave away only now leaves all that was recorded before."""

import json

from recorder.history.markdown import saved
from recorder.library.fixes import known
from recorder.live import log, owed, project_folder
from recorder.live.journal import Journal, LiveSession
from recorder.store.locks import locked_for
from recorder.store.remembered import Remembered
from recorder.text import json_text

# Each table's column of the session, and its column of JSON.
DOCUMENTS = {
    "entries": ("session_id", "entry"),
    "facts": ("session_id", "value"),
    "sessions": ("id", "state"),
}


def scrub(journal: Journal, session: LiveSession, _task: int) -> None:
    remembered = Remembered(session.id)

    def without(document: str) -> str:
        if remembered.without(document) == document:
            return document
        return json_text.dumps(remembered.without_in(json.loads(document)))

    saved.scrub(session.id, remembered)
    database = journal.database
    database.create_function("scrubbed", 1, without)
    with locked_for("session", session.id), journal.transaction():
        changes = database.total_changes
        for table, (owner, column) in DOCUMENTS.items():
            database.execute(
                f"UPDATE {table} SET {column} = scrubbed({column})"
                f" WHERE {owner} = ? AND {column} != scrubbed({column})",
                (session.id,),
            )
        if database.total_changes == changes:
            return
        # Before the commit, so that a killed run finds the entries and does it again.
        log.rewrite(project_folder.locate(session), session.id, without)
        known.forget([session.id])
        journal.owe(session.id, owed.SUMMARY)
        journal.owe(session.id, owed.SCRUB_CHANGES)
        for task in range(1, session.tracker.task_count + 1):
            journal.owe(session.id, owed.FIXES, task)
        for report in journal.reports(session.id, replaced=True):
            if not report.file:
                continue
            journal.owe(session.id, owed.REPORT, report.task)
            if remembered.without(report.title) != report.title:
                # Its file is named after its title.
                folder = project_folder.locate(report) / project_folder.REPORTS
                (folder / report.file).unlink(missing_ok=True)
                journal.save_reports([report._replace(file="")])
