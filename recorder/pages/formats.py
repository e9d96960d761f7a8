"""Numbers, times and names as pages show them. Times are in this machine's zone."""

from datetime import date, datetime, time, timedelta
from pathlib import PureWindowsPath

from recorder.core import clock

# A date field reports each key of a year that is being typed: 0002, 0020, 0202.
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(9000, 1, 1)
MAGNITUDES = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
MOMENTS = {
    "time": "%H:%M",
    "day": "%-d %b %Y",
    "weekday": "%A, %-d %B %Y",
    "full": "%-d %b %Y, %H:%M",
    "iso": "%Y-%m-%d",
}


def moment(stamp: str, style: str = "full") -> str:
    seconds = clock.seconds(stamp)
    if not 0 < seconds < clock.LAST_SECOND:
        return ""
    return datetime.fromtimestamp(seconds).strftime(MOMENTS[style])


def start_of(day: date, later_by: int = 0) -> str:
    day = min(max(day, FIRST_DAY), LAST_DAY) + timedelta(later_by)
    return clock.timestamp(datetime.combine(day, time()).timestamp())


def duration(start: str, end: str) -> str:
    """Empty under a second, and where either time is unknown."""
    first = clock.seconds(start)
    seconds = int(clock.seconds(end) - first) if first else 0
    if seconds < 60:
        return f"{seconds}s" if seconds > 0 else ""
    if seconds < 3600:
        return f"{seconds // 60}m"
    if seconds < 86_400:
        return f"{seconds // 3600}h {seconds % 3600 // 60}m"
    return f"{seconds // 86_400}d {seconds % 86_400 // 3600}h"


def amount(number: float) -> str:
    for size, letter in MAGNITUDES:
        if number >= size:
            return f"{number / size:.1f}".removesuffix(".0") + letter
    return f"{number:g}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "–"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def folder_name(path: str) -> str:
    # A Windows path takes either slash.
    return PureWindowsPath(path).name or path
