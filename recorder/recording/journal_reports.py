"""The journal's table of reports."""

import json
import sqlite3
import sys
from collections.abc import Sequence
from typing import NamedTuple

from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.database import transaction
from recorder.store.projects import project_key


class StoredReport(NamedTuple):
    """`file` is the name under the project's reports/; a backfilled report has none."""

    id: str
    session_id: str
    task: int
    project: str
    project_key: str
    started_at: str
    finished_at: str
    first_event_id: str
    prompt_id: str
    title: str
    outcome: str
    file: str
    text: str

    @property
    def report(self) -> Json:
        report: Json = json.loads(self.text)
        return report


class ReportTable:
    database: sqlite3.Connection

    def save_reports(self, reports: Sequence[StoredReport]) -> None:
        marks = ", ".join("?" * len(StoredReport._fields))
        with transaction(self.database):
            self.database.executemany(
                f"INSERT OR REPLACE INTO reports VALUES ({marks})", reports
            )

    def reports(
        self,
        session_id: str | None = None,
        project: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        outcome: str | None = None,
    ) -> list[StoredReport]:
        """The newest first. `project` is any folder of the project."""
        filters = {
            "session_id": session_id,
            "project_key": project and project_key(project),
            "outcome": outcome,
        }
        given = {name: value for name, value in filters.items() if value}
        condition = " AND ".join(["1", *(f"{name} = ?" for name in given)])
        rows = self.database.execute(
            f"SELECT * FROM reports WHERE {condition}"
            " ORDER BY finished_at DESC, task DESC LIMIT ? OFFSET ?",
            (*given.values(), min(limit or -1, sys.maxsize), offset),
        )
        return [StoredReport(*row) for row in rows]

    def remove_reports(self, report_ids: Sequence[str]) -> None:
        self.database.executemany("DELETE FROM reports WHERE id = ?", zip(report_ids))

    def outcomes_by_day(self, since: str = "") -> list[tuple[str, str, int]]:
        """Local days, each outcome with its count."""
        rows = self.database.execute(
            "SELECT date(finished_at, 'localtime') AS day, outcome, count(*) FROM reports"
            " WHERE finished_at >= ? AND day IS NOT NULL GROUP BY 1, 2 ORDER BY 1",
            (since,),
        )
        return [(day, outcome, count) for day, outcome, count in rows]

    def count_reports(self, project_key: str) -> int:
        query = "SELECT count(*) FROM reports WHERE project_key = ?"
        return int(self.database.execute(query, (project_key,)).fetchone()[0])

    def report_ids(self, session_id: str) -> list[str]:
        query = "SELECT id FROM reports WHERE session_id = ?"
        return [row[0] for row in self.database.execute(query, (session_id,))]

    def report_file(self, report_id: str) -> str:
        query = "SELECT file FROM reports WHERE id = ?"
        row = self.database.execute(query, (report_id,)).fetchone()
        return str(row[0]) if row else ""

    def has_report_file(self, name: str) -> bool:
        query = "SELECT 1 FROM reports WHERE file = ? AND file != ''"
        return bool(self.database.execute(query, (name,)).fetchone())

    def report(self, id_or_prefix: str) -> StoredReport:
        """Raises RecorderError unless exactly one report is meant."""
        wanted = id_or_prefix.strip().lower()
        if wanted == "latest":
            found = self.reports(limit=1)
        else:
            query = "SELECT * FROM reports WHERE id BETWEEN ? AND ? LIMIT 2"
            rows = self.database.execute(query, (wanted, wanted + "\uffff"))
            found = [StoredReport(*row) for row in rows]
        if len(found) != 1:
            problem = "more than one report matches" if found else "no report matches"
            raise RecorderError(
                f'{problem} "{id_or_prefix}". `session-recorder reports` lists them.'
            )
        return found[0]
