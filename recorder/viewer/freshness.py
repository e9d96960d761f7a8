"""Catching up on new work while the viewer answers."""

import threading
import time

from recorder.agents.discovery import Homes
from recorder.core.errors import RecorderError
from recorder.history.indexing import catch_up, is_behind
from recorder.jobs.syncing import sync
from recorder.store import error_log
from recorder.store.files import is_read_only
from recorder.store.known_secrets import redactor

# A page waits this long for new work, and then shows what there is.
PATIENCE_SECONDS = 0.3
PAUSE_SECONDS = 1.0


class Freshness:
    def __init__(self, homes: Homes) -> None:
        self._homes = homes
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._finished.set()
        self._finished_at = float("-inf")
        self.done = self.total = 0
        self.problem = ""

    @property
    def running(self) -> bool:
        return not self._finished.is_set()

    def start(self) -> None:
        with self._lock:
            if self.running or time.monotonic() - self._finished_at < PAUSE_SECONDS:
                return
            self._finished.clear()
            self.done = self.total = 0
        threading.Thread(target=self._catch_up, daemon=True).start()

    def is_behind(self) -> bool:
        """Whether some session is still to be read. If so, that has now been asked for."""
        behind = not is_read_only() and is_behind(self._homes)
        if behind:
            self.start()
        return behind

    def refresh(self) -> None:
        self.start()
        self._finished.wait(PATIENCE_SECONDS)

    def _catch_up(self) -> None:
        try:
            with error_log.contained("catching up for the viewer"):
                sync()
            catch_up(self._homes, progress=self._advance)
            self.problem = ""
        except Exception as error:
            error_log.record_exception("indexing for the viewer", error)
            known = isinstance(error, RecorderError | OSError)
            self.problem = redactor().redact(str(error) if known else repr(error))
        finally:
            self._finished_at = time.monotonic()
            self._finished.set()

    def _advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total
