"""Finding messages: the exact phrase before scattered words, and within each, what was
said, then what tools did, then what they merely read. Relevance and age decide the rest.
A question, or words that no message has, goes to relevance.py."""

import re
import sqlite3
import time
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from typing import NamedTuple

from recorder.core.events import Json
from recorder.history import session_info
from recorder.history.index.database import END, TEXT_TABLES, stored_events
from recorder.history.index.words import (
    FIELDS,
    FOLDED,
    ROLES,
    TABLES,
    composed,
    is_escaped,
    stands_alone,
    text_of,
)
from recorder.history.search.query import (
    Term,
    as_beginnings,
    expression,
    in_word,
    is_exact,
    is_sentence,
    parse,
    readings,
    without_short_beginnings,
)
from recorder.history.session_info import Filters, SessionInfo
from recorder.store.known_secrets import redactor

# A message of this age has lost half of a new one's advantage.
FRESH_SECONDS = 30 * 86_400
# For each hit that is wanted, so many matches are looked through for one that is no repeat.
MATCHES_FOR_A_HIT = 25
# bm25 is negative, and lowest for the best match.
RANKED = f"""
    SELECT key, session, position, looked, sessions.repository
    FROM {{table}}
    CROSS JOIN messages ON messages.id = {{table}}.rowid
    CROSS JOIN sessions ON sessions.number = messages.session
    WHERE {{table}} MATCH :match AND {{conditions}}
    ORDER BY looked != 0, bm25({{table}})
             * (1 + 1 / (1 + max(:now - messages.time, 0.0) / {FRESH_SECONDS})),
             messages.inherited
    LIMIT :limit
"""

Span = tuple[int, int]
# Of a snippet, in characters.
WIDTH = 200
LEAD = 60
LONGEST_MATCH = 400
# How many places of each term are weighed.
MOST_PLACES = 30


class Hit(NamedTuple):
    session: SessionInfo
    event_id: str
    # In Transcript.events.
    position: int
    role: str
    status: str
    ts: str
    tool: str
    # Redacted; `spans` are the matches within it.
    snippet: str
    spans: list[Span]
    # It has the query's very words, and is not merely the closest to them.
    exact: bool = True

    @property
    def session_id(self) -> str:
        return self.session.id

    def as_json(self) -> Json:
        session = self.session.as_json()
        message = self._asdict()
        del message["session"]
        about = {
            key: session[key] for key in ("agent", "project", "title", "parent_id")
        }
        return {"session_id": self.session_id, **about, **message}


class Hits(list[Hit]):
    # There are further hits beyond the limit.
    more = False


class Candidate(NamedTuple):
    # Copies in forks share it.
    key: int
    session: int
    position: int
    looked: bool = False
    # The words that it has; for a match by relevance, none, but stems.
    terms: Sequence[Term] = ()
    stems: Sequence[str] = ()


def search(
    database: sqlite3.Connection,
    query: str,
    filters: Filters,
    limit: int,
    as_you_type: bool,
) -> Hits:
    terms = parse(query, as_you_type=as_you_type)
    hits = Hits()
    keys: set[int] = set()
    shown: set[tuple[int, str]] = set()
    for found in _candidates(database, query, terms, filters, limit):
        if found.key in keys:
            continue
        keys.add(found.key)
        hit = _hit(database, found)
        if hit.role == "tool":
            # Line numbers and times differ between two runs or readings of one thing.
            passage = re.sub(r"\b\d+\b", "", hit.snippet)
            likeness = (0 if found.looked else found.session, passage)
            if likeness in shown:
                continue
            shown.add(likeness)
        if len(hits) == limit:
            hits.more = True
            break
        hits.append(hit)
    return hits


def _candidates(
    database: sqlite3.Connection,
    query: str,
    terms: list[Term],
    filters: Filters,
    limit: int,
) -> Iterator[Candidate]:
    """The best first. Each way of reading the query is tried only when it is needed."""
    if not terms:
        return
    matches = partial(_matches, database, filters, limit)
    related = partial(_related, database, query, filters)
    *as_a_phrase, apart = readings(terms)
    loose = not is_exact(query, terms)
    if loose and is_sentence(query, terms):
        from recorder.wording.terms import COMMON

        # What a question is about may stand only in a tool's output.
        telling = [term for term in terms if not COMMON.issuperset(term.words)]
        ways = [
            chain(matches(as_a_phrase, terms), related(True), matches([apart], terms)),
            matches([telling], telling),
            matches([as_beginnings(telling)], as_beginnings(telling)),
        ]
    else:
        ways = [matches([*as_a_phrase, apart], terms)]
        if (wider := as_beginnings(terms)) != terms:
            ways.append(matches(readings(wider), wider))
        if loose:
            ways.append(related(False))
    for way in ways:
        if best := next(way, None):
            yield best
            yield from way
            return


def _matches(
    database: sqlite3.Connection,
    filters: Filters,
    limit: int,
    ways: list[list[Term]],
    terms: list[Term],
) -> Iterator[Candidate]:
    conditions, values = filters.on_messages(database)
    most = min(limit * MATCHES_FOR_A_HIT, END)
    values |= {"limit": -1 if filters.may_miss_originals else most, "now": time.time()}
    seen = set()
    for reading in filter(None, ways):
        in_tools = without_short_beginnings(reading)
        for table, wanted in zip(TEXT_TABLES, (reading, in_tools), strict=True):
            if filters.role and TABLES.get(filters.role) != table:
                continue
            statement = RANKED.format(table=table, conditions=conditions)
            rows = database.execute(statement, values | {"match": expression(wanted)})
            for key, session, position, looked, repository in rows:
                if not looked or (looked, repository) not in seen:
                    seen.add((looked, repository))
                    yield Candidate(key, session, position, bool(looked), terms)


def _related(
    database: sqlite3.Connection, query: str, filters: Filters, is_question: bool
) -> Iterator[Candidate]:
    from recorder.history.search import relevance

    stems = relevance.wanted_stems(query)
    for turn in relevance.related(database, query, filters, is_question):
        yield Candidate(turn.key, turn.session, turn.position, stems=stems)


def _hit(database: sqlite3.Connection, found: Candidate) -> Hit:
    session, position = found.session, found.position
    [(kind, fields)] = stored_events(database, session, position, position + 1)
    [info] = session_info.select(database, "WHERE number = :key", {"key": session})
    # A key's name may be all that marks its value as a secret.
    clean = {"input": redactor().redact_json(fields.get("input"))}
    # Once unescaped, a secret in JSON might no longer be one line.
    for name in FIELDS:
        if isinstance(value := fields.get(name), str) and is_escaped(value):
            clean[name] = redactor().redact(value)
    text = redactor().redact(text_of(fields | clean))
    terms = list(found.terms)
    if found.stems:
        from recorder.history.search.relevance import terms_in

        terms = terms_in(text, found.stems)
    line, spans = snippet(text, terms)
    return Hit(
        session=info,
        event_id=fields["id"],
        position=position,
        role=ROLES[kind],
        status=fields["status"],
        ts=fields["ts"],
        tool=fields.get("name", ""),
        snippet=line,
        spans=spans,
        exact=not found.stems,
    )


def snippet(redacted: str, terms: list[Term]) -> tuple[str, list[Span]]:
    """Why a message was found: one line around the most terms, and their places in it."""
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
    places = [list(islice(_spans_of(folded, term), most)) for term in terms]
    if len(folded) == len(text):
        return places
    # A letter such as ß has become two.
    ends = list(accumulate(map(len, map(FOLDED.__getitem__, map(ord, text)))))
    return [
        [(bisect(ends, start), bisect(ends, stop - 1) + 1) for start, stop in spans]
        for spans in places
    ]


def _spans_of(folded: str, term: Term) -> Iterator[Span]:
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
