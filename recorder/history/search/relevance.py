"""The sessions that bear most on a question, each with its best message.

A turn is a request with all that was said and decided in answer. Its score is BM25 over
the whole turn, plus that of its best message, since words that stand together say more.
The reports of a session's tasks add to that: they alone know of notes and amended titles.
"""

import json
import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recorder.core import clock
from recorder.history.index.stems import stems_of
from recorder.history.index.words import spaced, stands_alone
from recorder.history.search.query import Term, parse
from recorder.history.session_info import Filters

MOST_STEMS = 40
# BM25's two constants: how soon a repeated word stops counting, and how much length costs.
SATURATION = 1.2
LENGTH_COST = 0.75
# These ask for what the model explained, and not for the request that has their words.
EXPLANATION = r"(?i)^\W*(?:why|how|what (?:caused|went))\b|为什么|怎么|なぜ|どうして"
# So many words or fewer, if they are no question, must all be there.
FEW_WORDS = 3
# Of the question's weight, the share that a turn must have; of the best score, the share
# that another must reach.
LEAST_COVERAGE = 0.25
WEAKEST_SHARE = 0.5
# What a report's similarity adds, where the best turn has 1; and from which similarity a
# report counts even if none of its messages does.
REPORT_WEIGHT = 0.4
TELLING_REPORT = 0.4
MOST_REPORTS = 20

# A session's number, and a position in it.
Place = tuple[int, int]
# Of messages, which are told by the fields of a `Related` that follow its score.
Scores = dict[tuple[int, int, int, str, str], float]

TURNS = """
    SELECT session, turn, total(size), count(*)
    FROM sessions CROSS JOIN passages ON session = number
    WHERE {conditions} GROUP BY number, turn
"""
OCCURRENCES = """
    SELECT term, count, passages.session, turn, passages.position, size, kind, messages.key,
           iif(parent_id = '', sessions.id, parent_id)
    FROM (
        SELECT term, doc, count(*) AS count FROM stem_places
        WHERE term IN (SELECT value FROM json_each(:stems)) GROUP BY term, doc
    )
    CROSS JOIN passages ON passages.id = doc
    CROSS JOIN sessions ON sessions.number = passages.session
    CROSS JOIN messages USING (session, position)
    WHERE {conditions}
"""
LAST_REPLY = """
    SELECT key, position FROM sessions CROSS JOIN passages ON session = number
    CROSS JOIN messages USING (session, position)
    WHERE number = :session AND turn = :turn AND kind = 'Reply' AND {conditions}
    ORDER BY position DESC LIMIT 1
"""
# A hook hears of a prompt, and opens its task, a moment after it is written down.
OPENING_PROMPT = """
    SELECT key, session, position, sessions.id
    FROM sessions CROSS JOIN messages ON session = number
    WHERE sessions.id = :id AND kind = 'Prompt' AND time >= :started - 2 AND {conditions}
    ORDER BY abs(time + 1 - :started), position LIMIT 1
"""


class Related(NamedTuple):
    score: float
    key: int
    session: int
    position: int
    # The id of the session that the user had: for a subagent, its parent's.
    family: str
    kind: str = "Prompt"
    # Where the message is the request: its turn's best reply, if one matches half as well.
    reply: "Related | None" = None


def wanted_stems(query: str) -> list[str]:
    return list(dict.fromkeys(stems_of(query).split()))[:MOST_STEMS]


def related(
    database: sqlite3.Connection, query: str, filters: Filters, is_question: bool
) -> Iterator[Related]:
    """The best first. Within one session every turn counts; else each session's best."""
    conditions, values = filters.on_messages(database)
    turns = _scored_turns(database, wanted_stems(query), filters, is_question)
    top = max((turn.score for turn in turns), default=1)
    turns = [turn._replace(score=turn.score / top) for turn in turns]
    bonus: dict[str, float] = {}
    # Opening the library would slow a search for a word that is nowhere.
    reports = _reports(query, filters) if is_question or " " in query.strip() else ()
    for session_id, started, similarity in reports:
        bonus.setdefault(session_id, REPORT_WEIGHT * similarity)
        if similarity >= TELLING_REPORT:
            task = values | {"id": session_id, "started": started}
            rows = database.execute(OPENING_PROMPT.format(conditions=conditions), task)
            turns += [Related(similarity, *row) for row in rows]
    turns = [
        turn._replace(score=turn.score + bonus.get(turn.family, 0)) for turn in turns
    ]
    turns.sort(key=lambda turn: (-turn.score, -turn.session, -turn.position))
    best: dict[object, Related] = {}
    for turn in turns:
        if turn.score >= WEAKEST_SHARE * turns[0].score:
            best.setdefault(turn if filters.session_id else turn.family, turn)
    for turn in best.values():
        if turn.kind != "Prompt" or not re.search(EXPLANATION, query):
            yield turn
            continue
        place = values | {"session": turn.session, "turn": turn.position}
        rows = database.execute(LAST_REPLY.format(conditions=conditions), place)
        last = (turn._replace(key=key, position=position) for key, position in rows)
        yield turn.reply or next(last, turn)


def _reports(query: str, filters: Filters) -> Iterator[tuple[str, float, float]]:
    """The session, the start and the similarity of each report that resembles the query."""
    from recorder.library.solutions import open_library

    with open_library() as library:
        matches = library.search(
            query, limit=MOST_REPORTS, min_similarity=0, projects=filters.repositories
        )
    for match in matches:
        started = (match.solution.report.get("context") or {}).get("started_at", "")
        yield match.solution.session_id, clock.seconds(str(started)), match.similarity


def _scored_turns(
    database: sqlite3.Connection, stems: list[str], filters: Filters, is_question: bool
) -> list[Related]:
    conditions, values = filters.on_messages(database)
    values["stems"] = json.dumps(stems)
    rows = database.execute(
        OCCURRENCES.format(conditions=conditions), values
    ).fetchall()
    if not rows:
        return []
    counts: dict[Place, Counter[str]] = defaultdict(Counter)
    for stem, count, session, turn, *_ in rows:
        counts[session, turn][stem] += count
    sizes, turn_size, message_size = _sizes(database, filters)
    spread = Counter(stem for present in counts.values() for stem in present)
    if is_question:
        # A pair of characters that is nowhere was most likely no word.
        stems = [stem for stem in stems if spread[stem] or not stands_alone(stem[0])]
    weights = {
        stem: math.log(1 + len(sizes) / (spread.get(stem, 1) + 0.5)) for stem in stems
    }

    messages: dict[Place, Scores] = defaultdict(lambda: defaultdict(float))
    for stem, count, session, turn, position, size, kind, key, family in rows:
        score = weights[stem] * _strength(count, size / message_size)
        messages[session, turn][key, session, position, family, kind] += score

    needs_all = len(stems) <= FEW_WORDS and not is_question
    fewest = len(stems) if needs_all else (1 if len(stems) <= 2 else 2)
    lightest = LEAST_COVERAGE * sum(weights.values())
    found = []
    for place, present in counts.items():
        if (
            len(present) >= fewest
            and sum(map(weights.__getitem__, present)) >= lightest
        ):
            lead, length = _lead(messages[place]), sizes[place] / turn_size
            score = sum(
                weights[stem] * _strength(present[stem], length) for stem in present
            )
            found.append(lead._replace(score=score + lead.score))
    return found


def _lead(scores: Scores) -> Related:
    """The best of a turn's messages."""
    messages = [Related(score, *message) for message, score in scores.items()]
    best = max(messages)
    replies = (each for each in messages if each.kind == "Reply")
    telling = (each for each in replies if each.score >= best.score / 2)
    return best._replace(reply=max(telling, default=None))


def _sizes(
    database: sqlite3.Connection, filters: Filters
) -> tuple[dict[Place, float], float, float]:
    """The words of each turn, and the average of a turn and of a message."""
    conditions, values = filters.on_sessions(database)
    rows = database.execute(TURNS.format(conditions=conditions), values).fetchall()
    sizes = {(session, turn): size for session, turn, size, _ in rows}
    total = sum(sizes.values())
    return sizes, total / len(rows), total / sum(row[3] for row in rows)


def _strength(count: int, length: float) -> float:
    """Of a word that a text has `count` times. `length` is 1 for an average text."""
    return count / (count + SATURATION * (1 - LENGTH_COST + LENGTH_COST * length))


def terms_in(text: str, stems: Sequence[str]) -> list[Term]:
    """The forms in which `text` has the stems, for its snippet."""
    wanted = set(stems)
    forms = [stem for stem in stems if not stem.isascii()]
    for word in dict.fromkeys(re.findall(r"[^\W_]+", spaced(text))):
        if not wanted.isdisjoint(stems_of(word).split()):
            forms.append(word)
    return list(dict.fromkeys(parse(" ".join(forms))))
