"""The rate of requests that have no valid token."""

import threading
import time
from collections import Counter

from recorder.web.server.tokens import WINDOW_SECONDS

RATE = 60
ADDRESS_LIMIT = 10_000


class Strangers:
    """Counted in memory, so that a stranger causes no write to the database."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._requests: Counter[str] = Counter()

    def count_request(self, address: str) -> int:
        """0 if the request is within the rate; else the seconds to wait."""
        with self._lock:
            now = time.monotonic()
            if now - self._started >= WINDOW_SECONDS:
                self._started = now
                self._requests.clear()
            if address not in self._requests and len(self._requests) >= ADDRESS_LIMIT:
                address = ""
            self._requests[address] += 1
            if self._requests[address] <= RATE:
                return 0
            return WINDOW_SECONDS - int(now - self._started)
