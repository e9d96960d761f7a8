"""Keeps the search index in step with the solutions.

The first of a set of near-copies is its leader. A later one is listed only under the
terms that its leader lacks, so copies make no word look common and fill no short list,
and each can still be found by what is its own.
"""

from collections import Counter
from collections.abc import Mapping

from recorder.solutions import library_postings
from recorder.solutions.engines import Connection
from recorder.solutions.library_records import Solution
from recorder.solutions.ranker import standing
from recorder.solutions.ranker_copies import are_copies, fingerprints
from recorder.solutions.ranker_documents import Document, analysis, describe

# Bounds on the work for one report, however many others resemble it.
RECENT_HOLDERS = 8
LEADERS_TRIED = 3

Entry = tuple[Document, float]


def is_current(connection: Connection) -> bool:
    return connection.row("SELECT analysis FROM index_state") == (analysis(),)


def reset(connection: Connection) -> None:
    connection.run("DELETE FROM postings")
    connection.run("DELETE FROM documents")
    connection.run("UPDATE index_state SET analysis = ?, leaders = 0", analysis())


def add(connection: Connection, solutions: Mapping[int, Solution]) -> None:
    entries = {
        number: (describe(solution.report), _standing(solution))
        for number, solution in solutions.items()
    }
    _add(connection, entries)


def remove(connection: Connection, numbers: list[int]) -> None:
    """The copies of a removed leader are added again, and find a new one."""
    columns = "RETURNING number, leader, standing, document"
    rows = connection.rows(
        f"DELETE FROM documents WHERE number IN [?] {columns}", numbers
    )
    orphans = connection.rows(
        f"DELETE FROM documents WHERE leader IN [?] AND leader <> number {columns}",
        numbers,
    )
    changes = library_postings.Changes()
    for number, _, _, text in [*rows, *orphans]:
        document = Document.decode(text)
        changes.remove(number, [*document.weights, *fingerprints(document)])
    changes.write(connection)
    _count_leaders(connection, -sum(row[0] == row[1] for row in rows))
    _add(connection, {row[0]: (Document.decode(row[3]), row[2]) for row in orphans})


def update_standing(connection: Connection, number: int, solution: Solution) -> None:
    statement = "UPDATE documents SET standing = ? WHERE number = ?"
    connection.run(statement, _standing(solution), number)


def _standing(solution: Solution) -> float:
    """Negative for a failed attempt, so that any success sorts before it."""
    value = standing(solution.outcome, solution.upvotes, solution.downvotes)
    return -1 / value if solution.failed else value


def _add(connection: Connection, entries: Mapping[int, Entry]) -> None:
    if not entries:
        return
    marks = {number: fingerprints(entry[0]) for number, entry in entries.items()}
    leaders = _Leaders(connection, {mark for own in marks.values() for mark in own})
    changes = library_postings.Changes()
    rows = []
    for number, (document, merit) in sorted(entries.items()):
        leader = leaders.of(number, document, marks[number])
        if leader == number:
            changes.add(number, document.weights)
            changes.add(number, dict.fromkeys(marks[number], 0))
        else:
            own = document.weights.keys() - leaders.document(leader).weights.keys()
            changes.add(number, {term: document.weights[term] for term in own})
        rows.append((number, leader, merit, document.encode()))
    connection.insert("documents", ("number", "leader", "standing", "document"), rows)
    changes.write(connection)
    _count_leaders(connection, sum(row[0] == row[1] for row in rows))


def _count_leaders(connection: Connection, change: int) -> None:
    connection.run("UPDATE index_state SET leaders = leaders + ?", change)


class _Leaders:
    """The leaders, stored or just added, that share a fingerprint with a new document."""

    def __init__(self, connection: Connection, marks: set[str]) -> None:
        self._connection = connection
        self._holders = library_postings.holders(connection, sorted(marks))
        self._documents: dict[int, Document] = {}

    def of(self, number: int, document: Document, marks: list[str]) -> int:
        """The leader of the document: itself, if it copies none."""
        near = [
            other for mark in marks for other in self._holders[mark][-RECENT_HOLDERS:]
        ]
        for other, _ in Counter(near).most_common(LEADERS_TRIED) if near else ():
            if are_copies(document, self.document(other)):
                return other
        self._documents[number] = document
        for mark in marks:
            self._holders[mark].append(number)
        return number

    def document(self, number: int) -> Document:
        if number not in self._documents:
            statement = "SELECT document FROM documents WHERE number = ?"
            [(text,)] = self._connection.rows(statement, number)
            self._documents[number] = Document.decode(text)
        return self._documents[number]
