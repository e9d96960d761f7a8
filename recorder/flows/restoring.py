"""Mending the library, which a hook has no time for."""

from recorder.core import places
from recorder.solutions.library import open_library
from recorder.store.files import write_private


def restore_library() -> None:
    """Opening it rebuilds an index that an upgrade has outdated. After it was set aside
    as damaged, the journal's reports go back in."""
    open_library().close()
    damaged = max(
        (path.name for path in places.store().glob("library.db.damaged-*")), default=""
    )
    done = places.store() / "library.restored"
    if not damaged or (done.exists() and done.read_text() == damaged):
        return
    from recorder.flows.finishing import solution_of
    from recorder.recording.journal import open_journal

    with open_journal() as journal, open_library() as library:
        library.put_many(map(solution_of, journal.reports()))
    write_private(done, damaged)
