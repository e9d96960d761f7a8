"""The passage of a message that shows why it was found."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, islice

from recorder.history.index.words import stands_alone
from recorder.history.search.query import Term, in_word
from recorder.text.folding import FOLDED, composed

Span = tuple[int, int]
WIDTH = 200
LEAD = 60
LONGEST_MATCH = 400
# How many places of each term are weighed.
MOST_PLACES = 30


def snippet(redacted: str, terms: list[Term]) -> tuple[str, list[Span]]:
    """One line around the most terms, and where the terms are in that line."""
    text = composed(redacted)
    first, last = _best_place(text, terms)
    start = max(first - LEAD, 0)
    stop = max(start + WIDTH, min(last, first + LONGEST_MATCH))
    if start and (gap := re.search(r"\s", text[start:first])):
        start += gap.end()
    if stop < len(text):
        gap_at = text.rfind(" ", max(last, stop - 20), stop)
        stop = stop if gap_at < 0 else gap_at
    line = " ".join(text[start:stop].split())
    line = "…" * bool(start) + line + "…" * (stop < len(text))
    return line, _merged([span for spans in _places(line, terms) for span in spans])


def _best_place(text: str, terms: list[Term]) -> Span:
    places = _places(text, terms, MOST_PLACES)

    def terms_shown(span: Span) -> int:
        shown = range(span[0], span[0] + WIDTH - LEAD)
        return sum(any(start in shown for start, _ in spans) for spans in places)

    candidates = sorted(span for spans in places for span in spans)
    return max(candidates[: 4 * MOST_PLACES], key=terms_shown, default=(0, 0))


def _places(text: str, terms: list[Term], most: int | None = None) -> list[list[Span]]:
    """Where each term is."""
    folded = text.lower() if text.isascii() else text.translate(FOLDED)
    places = [list(islice(_matches(folded, term), most)) for term in terms]
    if len(folded) == len(text):
        return places
    # A letter such as ß has become two.
    ends = list(accumulate(map(len, map(FOLDED.__getitem__, map(ord, text)))))
    return [
        [(bisect(ends, start), bisect(ends, stop - 1) + 1) for start, stop in spans]
        for spans in places
    ]


def _matches(folded: str, term: Term) -> Iterator[Span]:
    pattern = r"[\W_]*".join(map(re.escape, term.words))
    for match in re.finditer(pattern, folded):
        start, stop = match.span()
        if not _within_word(folded, start) and (
            term.prefix or not _within_word(folded, stop)
        ):
            yield start, stop


def _within_word(text: str, offset: int) -> bool:
    around = text[max(offset - 1, 0) : offset + 1]
    joined = all(in_word(letter) and not stands_alone(letter) for letter in around)
    return len(around) == 2 and joined


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged
