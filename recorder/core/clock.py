"""Timestamps: ISO 8601 in UTC with milliseconds, so that they sort as text."""

import time
from datetime import UTC, datetime

DAY_SECONDS = 24 * 3600
STAMP_LENGTH = len("2027-01-02T16:40:24.000Z")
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


def uniform(stamp: str) -> str:
    """A client's time as `timestamp` writes it; empty if it is of no use."""
    if len(stamp) == STAMP_LENGTH and stamp[-1] == "Z":
        return stamp
    return timestamp(moment) if 0 < (moment := seconds(stamp)) < 1e11 else ""


def local_time(stamp: str) -> str:
    """For listings, to the minute."""
    moment = seconds(stamp)
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment else "-"
