"""Regular expressions for text that we do not control: RE2's, which take linear time.

Each is compiled on first use, since a hook needs few of those that it imports.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import re2

BYTEWISE = re2.Options()
BYTEWISE.encoding = re2.Options.Encoding.LATIN1
BYTEWISE.log_errors = False
# RE2 builds its states as a text needs them, and begins anew whenever they fill this.
BYTEWISE.max_mem = 64 << 20


@cache
def pattern(source: str) -> Any:
    return re2.compile(source)


@cache
def bytewise(source: str) -> Any:
    """For UTF-8 bytes, which need not be valid."""
    return re2.compile(source.encode(), BYTEWISE)


def bytewise_set(sources: Iterable[str]) -> Callable[[bytes], list[int] | None]:
    """A function that tells, in one pass, which of the patterns some bytes hold."""
    patterns = re2.Set.SearchSet(BYTEWISE)
    for source in sources:
        patterns.Add(source.encode())
    patterns.Compile()
    return patterns.Match  # type: ignore[no-any-return]
