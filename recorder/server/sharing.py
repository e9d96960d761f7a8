"""What members share: whose it is, who took it back, and whom it helped."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from recorder.core import clock
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.library import words
from recorder.library.matches import NAME_LIMIT, Solution, without_library_keys
from recorder.library.solutions import LOCK, Library
from recorder.redaction.redactor import Redactor
from recorder.reports.validation import validate_report
from recorder.server.tokens import Member, Tokens, lost_in_a_restore
from recorder.store.engines import Row
from recorder.text import json_text

MIGRATIONS = [
    """
    CREATE TABLE fixes (
        id TEXT NOT NULL,
        report_id TEXT NOT NULL,
        author TEXT NOT NULL,
        repository TEXT NOT NULL,
        date TEXT NOT NULL,
        fix TEXT NOT NULL,
        repository_id TEXT NOT NULL,
        PRIMARY KEY (id, report_id)
    );
    CREATE INDEX fixes_by_report ON fixes (report_id);
    CREATE INDEX fixes_by_repository ON fixes (repository_id, date);
    CREATE TABLE fix_votes (
        id TEXT NOT NULL,
        voter TEXT NOT NULL,
        up INTEGER NOT NULL,
        PRIMARY KEY (id, voter)
    ) {clustered};
    CREATE TABLE withdrawals (
        number {serial},
        kind TEXT NOT NULL,
        id TEXT NOT NULL,
        author TEXT NOT NULL,
        withdrawn_by TEXT NOT NULL,
        withdrawn_at TEXT NOT NULL,
        final INTEGER NOT NULL
    );
    CREATE INDEX withdrawals_by_id ON withdrawals (id)
    """
]
FIX = ("id", "report_id", "author", "repository", "date", "fix")
# No text is kept: it may be why it was withdrawn. No one undoes what is final.
WITHDRAWAL = ("kind", "id", "author", "withdrawn_by", "withdrawn_at", "final")
WITHDRAWALS = """
SELECT kind, id, author, withdrawn_by, withdrawn_at,
    coalesce((SELECT 0 FROM solutions WHERE id = withdrawals.id),
             (SELECT 0 FROM fixes WHERE id = withdrawals.id LIMIT 1), 1) AS gone
FROM withdrawals ORDER BY number DESC LIMIT ? OFFSET ?"""
# Of equal fixes the first is the original: the others may have been learnt from it.
FIRST_FIX = "WHERE fixes.id = {} ORDER BY date, report_id LIMIT 1"
MOST_HELPFUL = 100
# Blind to this machine's environment: replicas must agree, and a member must not be
# able to test guesses at the server's own secrets.
REDACTOR = Redactor()


class Missing(RecorderError):
    """There is no such solution or fix."""


class Forbidden(RecorderError):
    """It is another member's."""


class Withdrawn(RecorderError):
    """The report may not come back."""


class Help(NamedTuple):
    """A solution or a fix, and the members other than its author who used it."""

    subject: Any
    helped: list[str]
    failed: list[str]


class Sharing:
    def __init__(self, library: Library) -> None:
        self.library, self._engine = library, library.engine
        self.tokens = Tokens(self._engine)
        self._engine.migrate("sharing", MIGRATIONS)
        self._take_over()
        self.keep_withdrawals()

    def share(self, author: str, value: Any, *, automatic: bool) -> Solution:
        """Store a report, or replace the author's earlier version.

        What its author withdrew comes back only on request, and what an admin did, never.
        """
        received = without_library_keys(validate_report(value))
        # Redaction can lengthen a report, or change a field that the schema fixes.
        report = validate_report(REDACTOR.redact_json(received))
        name = received.get("context", {}).get("report_id")
        id = _solution_id(author, name or json.dumps(report, sort_keys=True))
        solution = Solution(id, report, author=author)
        barred = "SELECT 1 FROM withdrawals WHERE id = ? AND final >= ?"
        with self._engine.writing(LOCK):
            if earlier := self.library.get(id):
                solution.upvotes, solution.downvotes = (
                    earlier.upvotes,
                    earlier.downvotes,
                )
                solution.date = solution.date or earlier.date
            elif self._engine.rows(barred, id, int(not automatic)):
                raise Withdrawn(self._absence("solution", id))
            # A date in the future would keep it at the top of every list.
            solution.date = min(solution.date or clock.now(), clock.now())
            self._store(solution)
        return solution

    def solution(self, member: Member, id: str) -> Solution:
        """By the server's id, or by the report_id of an author whose receipt was lost."""
        own = _solution_id(member.name, id)
        if found := self.library.get(id) or self.library.get(own):
            return found
        raise Missing(self._absence("solution", id, own))

    def vote(self, member: Member, id: str, up: bool) -> Solution:
        with self._engine.writing(LOCK):
            self.library.vote(self.solution(member, id).id, member.name, up)
            return self.solution(member, id)

    def vote_on_fix(self, member: Member, id: str, worked: bool) -> None:
        with self._engine.writing(LOCK):
            self._authors_of_fix(id)
            self._engine.execute(
                "INSERT INTO fix_votes VALUES (?, ?, ?) "
                "ON CONFLICT (id, voter) DO UPDATE SET up = excluded.up",
                *(id, member.name, int(worked)),
            )

    def withdraw(self, member: Member, id: str) -> str:
        """Delete a report with its votes and fixes. Returns the server's id."""
        solution = self.solution(member, id)
        is_final = solution.author != member.name
        self._withdraw(member, "report", solution.id, [solution.author], is_final)
        return solution.id

    def withdraw_fix(self, member: Member, id: str) -> None:
        """Take a fix out of the member's reports, or an admin's out of everyone's."""
        self._withdraw(member, "fix", id, self._authors_of_fix(id), member.admin)

    def keep_withdrawals(self, *new: Row) -> None:
        """Carry out these, and any that the restore of a backup has undone."""
        engine, log = self._engine, f"SELECT {', '.join(WITHDRAWAL)} FROM withdrawals"
        with engine.writing(LOCK):
            engine.insert("withdrawals", WITHDRAWAL, new)
            lost = lost_in_a_restore(engine, "withdrawn", log)
            engine.insert(
                "withdrawals", WITHDRAWAL, sorted(lost, key=lambda row: row[4])
            )
            for kind, id, *_ in (*new, *lost):
                if kind == "report":
                    self.library.remove(id)
                    engine.execute("DELETE FROM fixes WHERE report_id = ?", id)
                else:
                    holds_it = "id IN (SELECT report_id FROM fixes WHERE fixes.id = ?)"
                    for solution in self.library.where(holds_it, id).values():
                        self._store(solution)
                    words.erase_removed(engine)
        if new or lost:
            engine.erase_freed()

    def fixes(self, repository: str | None, limit: int, offset: int = 0) -> list[Json]:
        """Newest first; of one repository, or of all."""
        order = "ORDER BY date DESC, id, report_id LIMIT ? OFFSET ?"
        if repository is None:
            return self._fixes(order, limit, offset)
        return self._fixes(
            f"WHERE repository_id = ? {order}", repository, limit, offset
        )

    def withdrawals(self, limit: int, offset: int = 0) -> list[Json]:
        """Newest first. One is not `gone` if it was shared again, or by others too."""
        rows = self._engine.records(WITHDRAWALS, limit, offset)
        return [row | {"gone": bool(row["gone"])} for row in rows]

    def what_helped(self) -> tuple[list[Help], list[Help]]:
        """Solutions, and fixes: first those that helped the most members."""
        with self._engine.reading():
            solutions = self._most_helpful(
                "SELECT solution_id, voter, up FROM votes"
                " WHERE voter <> (SELECT author FROM solutions WHERE id = solution_id)",
                self.library.get,
            )
            fixes = self._most_helpful(
                "SELECT id, voter, up FROM fix_votes WHERE voter <>"
                f" (SELECT author FROM fixes {FIRST_FIX.format('fix_votes.id')})",
                lambda id: self._fixes(FIRST_FIX.format("?"), id)[0],
            )
        return solutions, fixes

    def _most_helpful(self, votes: str, subject: Callable[[str], Any]) -> list[Help]:
        helped: dict[str, list[str]] = defaultdict(list)
        failed: dict[str, list[str]] = defaultdict(list)
        for id, voter, up in sorted(self._engine.rows(votes)):
            (helped if up else failed)[id].append(voter)
        best = sorted(helped, key=lambda id: -len(helped[id]))[:MOST_HELPFUL]
        return [Help(subject(id), helped[id], failed[id]) for id in best]

    def _withdraw(
        self, member: Member, kind: str, id: str, authors: list[str], is_final: bool
    ) -> None:
        if not (own := list(filter(member.may_withdraw, authors))):
            raise Forbidden(f"Only its author or an admin may withdraw a {kind}.")
        act = (member.name, clock.now(), int(is_final))
        self.keep_withdrawals(*((kind, id, author, *act) for author in own))

    def _fixes(self, which: str, *values: object) -> list[Json]:
        rows = self._engine.records(
            f"SELECT {', '.join(FIX)} FROM fixes {which}", *values
        )
        return [row | {"fix": json.loads(row["fix"])} for row in rows]

    def _authors_of_fix(self, id: str) -> list[str]:
        if authors := self._engine.column("SELECT author FROM fixes WHERE id = ?", id):
            return sorted(set(authors))
        raise Missing(self._absence("fix", id))

    def _store(self, solution: Solution) -> None:
        """Without the fixes that its author or an admin has withdrawn."""
        if withdrawn := self._engine.column(
            "SELECT id FROM withdrawals WHERE id IN [?] AND (final = 1 OR author = ?)",
            *(list(solution.fixes), solution.author),
        ):
            fixes = solution.context["known_fixes"]
            fixes[:] = [fix for fix in fixes if fix.get("id") not in withdrawn]
        self.library.put_many([solution])
        self._engine.execute("DELETE FROM fixes WHERE report_id = ?", solution.id)
        # Teammates' clones agree on the id, whatever they call the folder.
        key = str(solution.context.get("repository_id") or solution.repository)
        origin = (solution.id, solution.author, solution.repository, solution.date)
        rows = [
            (id, *origin, json_text.dumps(fix), key[:NAME_LIMIT])
            for id, fix in solution.fixes.items()
        ]
        self._engine.insert("fixes", (*FIX, "repository_id"), rows)

    def _absence(self, noun: str, *ids: str) -> str:
        for name, moment in self._engine.rows(
            "SELECT withdrawn_by, withdrawn_at FROM withdrawals WHERE id IN [?]"
            " ORDER BY number DESC LIMIT 1",
            list(ids),
        ):
            return f"This {noun} was withdrawn by {name} on {moment[:10]}."
        return f"No {noun} has this id."

    def _take_over(self) -> None:
        """An earlier server gave votes to tokens, and did not list newer clients' fixes."""
        engine = self._engine
        with engine.writing(LOCK):
            votes = engine.rows(
                "SELECT solution_id, name, up FROM votes JOIN tokens ON tokens.id = voter"
                " ORDER BY created_at"
            )
            engine.execute("DELETE FROM votes WHERE voter IN (SELECT id FROM tokens)")
            # Of one member's, the newest token's stays.
            for id, name, up in votes:
                self.library.vote(id, name, bool(up))
            if not engine.rows("SELECT 1 FROM fixes LIMIT 1"):
                for each in self.library.where("report LIKE ?", '%"remedy"%').values():
                    self._store(each)


def _solution_id(author: str, name: str) -> str:
    """The same on every replica, and out of any other author's reach."""
    return hashlib.sha256(json.dumps([author, name]).encode()).hexdigest()[:32]
