"""Timestamps: ISO 8601 in UTC with milliseconds, so that they sort as text."""

import time
from datetime import UTC, datetime

DAY_SECONDS = 24 * 3600
# Near the year 9999, a local time may not exist.
LAST_SECOND = 2.5e11


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return timestamp(time.time())


def days_ago(days: int) -> str:
    return timestamp(time.time() - days * DAY_SECONDS)


def seconds(stamp: str) -> float:
    """Seconds since the epoch; 0 for a record that has no usable time."""
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return 0.0


def local_time(stamp: str) -> str:
    """For listings, to the minute."""
    moment = seconds(stamp)
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment else "-"
