"""What the pages over many sessions are made of: projects, days and charts."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple, TypeVar

from recorder.pages.formats import moment
from recorder.pages.links import project_tag
from recorder.redaction.exits import Exit
from recorder.store.projects import folder_of
from recorder.text.prose import one_line

Row = TypeVar("Row")
NO_PROJECT = "(no folder)"
MOST_BARS = 92
# A bar covers the fewest of these days that keep a chart within MOST_BARS.
BAR_DAYS = (1, 7, 30, 365)
SHORTEST_DAYS = 14
OUTCOMES = ("verified", "unverified", "failed", "abandoned")

# A local day, a series, and an amount.
Point = tuple[str, str, float]


class Project(NamedTuple):
    tag: str
    # These two are redacted.
    name: str
    folder: str
    sessions: int

    @property
    def option(self) -> tuple[str, str]:
        return self.tag, self.name


class Projects(dict[str, Project]):
    """Repositories by their keys. One that is not listed goes by its folder's name."""

    def __init__(self, counts: Iterable[tuple[str, int]], scrub: Exit) -> None:
        self._scrub = scrub
        sessions = dict(counts)
        folders = {key: scrub.text(folder_of(key)) for key in sessions}
        for key, name in _distinct_names(folders).items():
            self[key] = Project(project_tag(key), name, folders[key], sessions[key])

    def __missing__(self, key: str) -> Project:
        return Projects([(key, 0)], self._scrub)[key]

    def key_of(self, tag: str) -> str:
        """A tag that no repository has is no repository's key either."""
        return next((key for key, each in self.items() if each.tag == tag), tag)


def _distinct_names(folders: dict[str, str]) -> dict[str, str]:
    """The shortest end of each path that no other has. Those at one path are numbered."""
    # A Windows path takes either slash.
    parts = {
        folder: re.split(r"[\\/]", folder.rstrip("/")) for folder in folders.values()
    }
    ends = Counter(
        tuple(path[first:]) for path in parts.values() for first in range(len(path))
    )
    names = {}
    taken: Counter[str] = Counter()
    for key, folder in folders.items():
        path = parts[folder]
        candidates = (path[-length:] for length in range(1, len(path)))
        end = next((each for each in candidates if ends[tuple(each)] == 1), path)
        name = "/".join(end) or folder or NO_PROJECT
        taken[name] += 1
        names[key] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return names


def has_terms(query: str, texts: Iterable[str]) -> bool:
    """Whether each word and "quoted phrase" is in one of the texts, in any letter case."""
    whole = one_line(" ".join(texts)).casefold()
    terms = re.findall(r'"([^"]+)"|([^\s"]+)', one_line(query).casefold())
    return all(phrase + word in whole for phrase, word in terms)


def by_day(
    rows: Sequence[Row], stamp: Callable[[Row], str]
) -> list[tuple[str, list[Row]]]:
    days = groupby(rows, key=lambda row: moment(stamp(row), "weekday"))
    return [(day, list(group)) for day, group in days]


class Piece(NamedTuple):
    """`top` and `height` are percentages of the chart."""

    bar: int
    series: str
    amount: float
    top: float
    height: float


class Chart(NamedTuple):
    pieces: list[Piece]
    ceiling: float
    totals: dict[str, float]


class Period:
    """Bars from `first`, or else from the earliest of the points, to today."""

    def __init__(self, first: date | None, points: Iterable[Point]) -> None:
        today = date.today()
        if first is None:
            days = (date.fromisoformat(day) for day, _, _ in points if day)
            first = min([*days, today - timedelta(SHORTEST_DAYS - 1)])
        length = (today - first).days + 1
        fitting = (days for days in BAR_DAYS if length <= days * MOST_BARS)
        self.bar_days = next(fitting, BAR_DAYS[-1])
        # The first day of each.
        self.bars = [
            first + timedelta(days) for days in range(0, length, self.bar_days)
        ]

    def chart(self, points: Iterable[Point], order: Sequence[str]) -> Chart:
        amounts: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for day, series, amount in points:
            if day and amount:
                bar = (date.fromisoformat(day) - self.bars[0]).days // self.bar_days
                # Another machine's clock may be ahead of ours.
                amounts[min(max(bar, 0), len(self.bars) - 1)][series] += amount
        highest = max((sum(bar.values()) for bar in amounts.values()), default=0)
        chart = Chart([], _round_up(highest), {})
        for bar, stack in amounts.items():
            top = 100.0
            for series in filter(stack.__contains__, order):
                height = 100 * stack[series] / chart.ceiling
                top -= height
                chart.pieces.append(Piece(bar, series, stack[series], top, height))
        for series in order:
            if total := sum(stack.get(series, 0) for stack in amounts.values()):
                chart.totals[series] = total
        return chart


def _round_up(highest: float) -> float:
    """To a round number whose half is round too."""
    if highest <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(highest))
    return next(
        factor * unit for factor in (2, 4, 6, 8, 10) if factor * unit >= highest
    )
