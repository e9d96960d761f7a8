"""What the index keeps of a report."""

import json
import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from math import hypot, log, sqrt
from typing import Any, NamedTuple, Self
from zlib import crc32

from recorder.core.events import Json
from recorder.library.ranking.terms import lexicon, terms
from recorder.reports.reading import diff_of
from recorder.text.prose import unique

# Raise it when the same text would give other terms, weights or words: indexes are rebuilt.
ANALYSIS_VERSION = 7
FULL_WEIGHT = 1000
TITLE_LIMIT = 200
FIELD_LIMIT = 6_000
TERM_LIMIT = 200
ERROR_LINES = 12
ERROR_LIMIT = 300
TITLE_WEIGHT = 1.7
REPEAT_WEIGHT = 0.5
BODY_REACH = 2.5
ERROR_REACH = 1.7
SHORT_TITLE = 5
# The words that every compiled plan and error line has.
LABELS = r"(?m)^\d+\. (?:\w+: )?|\b(?:skills|decisions|outcome|errors): "
ERROR_LABEL = r"(?m)^\[Turn \d+\] \w+: "
FILE_NAME = r"(?<![\w.-])[\w.-]{1,100}\.[A-Za-z]\w{0,5}(?![\w/])"
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class Document(NamedTuple):
    """`weights` has the length FULL_WEIGHT. `errors` holds the terms of each error."""

    title: str
    title_terms: list[str]
    weights: dict[str, int]
    errors: list[list[str]]
    # The names of the files that the task changed.
    files: list[str]
    branch: str

    def encode(self) -> str:
        return _ENCODER.encode(self)

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(*json.loads(text))


def analysis() -> int:
    return ANALYSIS_VERSION << 32 | lexicon().checksum


def split_title(text: str) -> tuple[str, str]:
    """The first line, or as much of it as a title may have; and the rest."""
    title, _, rest = text.strip().partition("\n")
    if len(title) <= TITLE_LIMIT:
        return title, rest
    cut = title.rfind(" ", TITLE_LIMIT // 2, TITLE_LIMIT)
    cut = cut if cut > 0 else TITLE_LIMIT
    return title[:cut], f"{title[cut:]}\n{rest}"


def weigh_terms(
    title_terms: list[str], others: list[str], errors: Iterable[str] = ()
) -> dict[str, float]:
    """No length of text drowns the title, nor a long plan the errors."""
    title = dict.fromkeys(title_terms)
    size = sqrt(max(len(title), SHORT_TITLE))
    weights = _within(others, BODY_REACH * size)
    for term, weight in _within(errors, ERROR_REACH * size).items():
        weights[term] = max(weight, weights.get(term, 0))
    for term in title:
        weights[term] = TITLE_WEIGHT + weights.get(term, 0) * REPEAT_WEIGHT
    return weights


def _within(repeated: Iterable[str], reach: float) -> dict[str, float]:
    """Weights of at most this length together, in which repeats count less and less."""
    weights = {term: 1 + log(count) for term, count in Counter(repeated).items()}
    if (length := hypot(*weights.values())) <= reach:
        return weights
    return {term: weight * reach / length for term, weight in weights.items()}


def describe(report: Json) -> Document:
    title, rest = split_title(_text(report["task_description"]))
    title_terms = terms(title)
    context = report.get("context") or {}
    fixes = _items(context.get("known_fixes"))
    # Each error once; first those whose fix is known.
    lines = [_text(fix["error"]) for fix in fixes]
    lines += re.sub(ERROR_LABEL, "", _text(report["error_message"])).splitlines()
    errors = [terms(line[:ERROR_LIMIT]) for line in unique(lines)[:ERROR_LINES]]
    files = "\n".join(map(_text, _items(context.get("files"))))
    commits = [
        each for each in _items(context.get("commits")) if isinstance(each, dict)
    ]
    details = [
        rest,
        re.sub(LABELS, " ", _text(report["execution_plan"])),
        files,
        *(fix["fix"][:ERROR_LIMIT] for fix in fixes),
        *(_text(commit.get("subject"))[:TITLE_LIMIT] for commit in commits),
        " ".join(map(_text, _items(context.get("tech_stack")))),
        *(each["title"][:TITLE_LIMIT] for each in _items(report.get("artifacts"))),
        *(each["name"][:TITLE_LIMIT] for each in _items(report["skills"])),
    ]
    others = terms("\n".join(details))
    weights = weigh_terms(title_terms, others, chain.from_iterable(errors))
    if len(weights) > TERM_LIMIT:
        needed = set(title_terms).union(*errors)
        heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:TERM_LIMIT]
        needed.update(heaviest)
        weights = {term: weights[term] for term in weights if term in needed}
    scale = FULL_WEIGHT / (hypot(*weights.values()) or 1)
    return Document(
        title,
        list(dict.fromkeys(title_terms)),
        {term: round(weight * scale) for term, weight in weights.items()},
        [list(dict.fromkeys(error)) for error in errors if error],
        sorted(file_names(files)),
        _text(context.get("branch"))[:TITLE_LIMIT],
    )


def file_names(text: str) -> set[str]:
    """Without their folders, which a request often leaves out."""
    return set(re.findall(FILE_NAME, text))


def changed_lines(report: Json, signs: str = "+-") -> str:
    """Of the report's diff, without their signs."""
    return "\n".join(re.findall(rf"(?m)^[{signs}](?![+-]{{2}} )(.*)", diff_of(report)))


def _items(value: Any) -> list[Any]:
    return value[:30] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return value[:FIELD_LIMIT] if isinstance(value, str) else ""


# Which reports are near-copies of one another.

TITLE_OVERLAP = 0.7
COSINE = 0.82
# MinHash on a circle: a set's sample at a point is its first hash after that point.
BANDS = [
    [(step * 0x9E3779B1) % 2**32 for step in range(first, first + 4)]
    for first in (1, 5, 9)
]


def title_overlap(one: Document, other: Document) -> float:
    size = len(one.title_terms) + len(other.title_terms)
    shared = set(one.title_terms).intersection(other.title_terms)
    return 2 * len(shared) / size if size else 1.0


def are_copies(one: Document, other: Document) -> bool:
    """The same task done the same way: both the titles and the whole texts agree."""
    if title_overlap(one, other) < TITLE_OVERLAP:
        return False
    shared = one.weights.keys() & other.weights.keys()
    product = sum(one.weights[term] * other.weights[term] for term in shared)
    return product >= COSINE * FULL_WEIGHT**2


def fingerprints(document: Document) -> list[str]:
    """Keys of which near-copies very likely share one, and other documents seldom."""
    return sorted({*_keys(document.title_terms), *_keys(document.weights)})


def _keys(terms: Collection[str]) -> list[str]:
    # Copies often differ in just a number: of a line, a version or an attempt.
    hashes = sorted([crc32(term.encode()) for term in terms if not term[0].isdigit()])
    if not hashes:
        return []
    keys = []
    for band in BANDS:
        key = 0
        for point in band:
            key = key * 31 + hashes[bisect(hashes, point) % len(hashes)]
        keys.append(f"#{key:x}")
    return keys
