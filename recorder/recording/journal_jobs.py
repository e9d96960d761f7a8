"""The journal's table of work that is still owed."""

import sqlite3
from typing import NamedTuple

ATTEMPTS = 5


class Job(NamedTuple):
    id: int
    session_id: str
    kind: str
    task: int
    failures: int


class JobTable:
    database: sqlite3.Connection

    def owe(self, session_id: str, kind: str, task: int = 0) -> None:
        """Owing a job again gives it a new id, so that a run under way does not clear it."""
        self.database.execute(
            "INSERT OR REPLACE INTO jobs (session_id, kind, task) VALUES (?, ?, ?)",
            (session_id, kind, task),
        )

    def owes(self, session_id: str, kind: str) -> bool:
        query = "SELECT 1 FROM jobs WHERE session_id = ? AND kind = ?"
        return bool(self.database.execute(query, (session_id, kind)).fetchone())

    def jobs(self, kind: str) -> list[Job]:
        """Without those that keep failing; they wait for `retry_failed_jobs`."""
        query = "SELECT * FROM jobs WHERE kind = ? AND failures < ? ORDER BY id"
        return [Job(*row) for row in self.database.execute(query, (kind, ATTEMPTS))]

    def retry_failed_jobs(self) -> None:
        self.database.execute("UPDATE jobs SET failures = 0 WHERE failures")

    def clear(self, job: Job) -> None:
        self.database.execute("DELETE FROM jobs WHERE id = ?", (job.id,))

    def count_failure(self, job: Job) -> None:
        query = "UPDATE jobs SET failures = failures + 1 WHERE id = ?"
        self.database.execute(query, (job.id,))
