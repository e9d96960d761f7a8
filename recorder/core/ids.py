"""What a typed name means: an id, the beginning of one, or `latest`."""

from collections.abc import Iterable
from itertools import islice

from recorder.core.errors import RecorderError

LATEST = "latest"
LONGEST_SHOWN = 80
MOST_SHOWN = 3


class NoMatch(RecorderError):
    """The name means nothing, as opposed to several things."""


def is_latest(name: str) -> bool:
    return name.strip().lower() == LATEST


def matching(name: str, ids: Iterable[str]) -> list[str]:
    """Those of `ids`, which come latest first, that `name` may mean, in any letter case."""
    if is_latest(name):
        return list(islice(ids, 1))
    typed = name.strip()
    start = typed.lower()
    found = dict.fromkeys(
        each for each in ids if start and each.lower().startswith(start)
    )
    if typed in found:
        return [typed]
    return [each for each in found if each.lower() == start] or list(found)


def resolve(name: str, ids: Iterable[str], noun: str, listing: str) -> str:
    """The one id that is meant. `listing` is the command that shows them all."""
    found = matching(name, ids)
    shown = name.strip()[:LONGEST_SHOWN]
    if not found and is_latest(name):
        raise NoMatch(f"there is no {noun} yet.")
    if not found:
        raise NoMatch(
            f'no {noun} matches "{shown}". `session-recorder {listing}` lists them.'
        )
    if len(found) > 1:
        some = ", ".join(sorted(found)[:MOST_SHOWN])
        raise RecorderError(
            f'more than one {noun} matches "{shown}" ({some}). Give more of the ID.'
        )
    return found[0]
