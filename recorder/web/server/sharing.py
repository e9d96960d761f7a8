"""Who owns a shared report, and under which id it is stored."""

import hashlib
import json
from typing import Any

from recorder.core.redaction import Redactor
from recorder.reports.validation import validate_report
from recorder.solutions.library import Library, Solution
from recorder.solutions.library_records import without_library_keys

# Blind to this machine's environment: replicas must agree, and a member must not be
# able to test guesses at the server's own secrets.
REDACTOR = Redactor()


def share(library: Library, author: str, value: Any) -> Solution:
    """Store a report, or replace the author's earlier version. Raises RecorderError."""
    received = without_library_keys(validate_report(value))
    # Redaction can lengthen a report, or change a field that the schema fixes.
    report = validate_report(REDACTOR.redact_json(received))
    name = received.get("context", {}).get("report_id")
    id = _solution_id(author, name or json.dumps(report, sort_keys=True))
    library.put(id, report, author=author)
    return library.get(id) or Solution(id, report)


def find(library: Library, author: str, id: str) -> Solution | None:
    """By the server's id, or by the author's own report_id.

    An author whose receipt was lost knows only the second.
    """
    return library.get(id) or library.get(_solution_id(author, id))


def _solution_id(author: str, name: str) -> str:
    """The same on every replica, and out of any other author's reach."""
    return hashlib.sha256(json.dumps([author, name]).encode()).hexdigest()[:32]
