"""What a person searches by: the words of each report, and filters.

The ranker's index leaves out common words and keeps only a report's most telling terms. A
person who types a word, or its start, wants every report that has it. So the database's
own full-text index holds all words.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize
from zlib import crc32

from recorder.core.actions import in_common
from recorder.core.events import Json
from recorder.library.matches import Solution
from recorder.store.engines import Engine
from recorder.text.json_text import strings
from recorder.wording.terms import stem

MIGRATIONS = {
    "sqlite": "CREATE VIRTUAL TABLE words USING fts5(text, tokenize=ascii, detail=none)",
    "postgresql": """
        CREATE TABLE words (rowid BIGINT PRIMARY KEY, text TSVECTOR NOT NULL);
        CREATE INDEX ON words USING gin (text) WITH (gin_pending_list_limit = 128)
    """,
}
# The condition, the mark after the start of a word, what joins two words, and the order.
# By the bare key, PostgreSQL would read the table backwards until it had enough.
SYNTAX = {
    "sqlite": ("words MATCH ?", "*", " AND ", "rowid"),
    "postgresql": ("text @@ CAST(? AS tsquery)", ":*", " & ", "rowid + 0"),
}
# Each word is stored behind the number of its report's era. A search goes back era by era
# until it has enough, so a common word costs no more in a large library than in a small one.
ERA = 16_384
BODY = ("error_message", "execution_plan", "context", "artifacts", "skills")
FIELD_LIMIT = 20_000
WORD_LIMIT = 40
MOST_STORED = 5_000
MOST_ASKED = 12
ERROR_WORDS = 6
FILLERS = {"a", "an", "the", "my", "our", "of", "in", "on", "to", "for", "and", "is"}
# A title's words are stored once more behind one mark, and its checksum behind another.
IN_TITLE, WHOLE_TITLE = "§", "¶"
# The similarity of a report that has the query as its title, in it, or anywhere.
AS_TITLE, TITLE_HAS, BODY_HAS = 1.0, 0.6, 0.3
UNSPACED = "\u0e01-\u0e30\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
WORD = rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)"
ASCII_WORD = rf"([a-z0-9]{{1,{WORD_LIMIT}}})[a-z0-9]*"
ERROR_LINE = r"(?i)\b\w{0,60}(?:error|exception|fatal|panic):.{0,200}"


class Filters(NamedTuple):
    """Empty means any. `since` and `until` are timestamps, and `until` is not included."""

    author: str = ""
    repository: str = ""
    outcome: str = ""
    since: str = ""
    until: str = ""

    def allow(self, solution: Solution) -> bool:
        return (
            (not self.author or _names(self.author, solution.author))
            and (not self.repository or _names(self.repository, solution.repository))
            and self.outcome in ("", solution.outcome)
            and solution.date >= self.since
            and (not self.until or "" < solution.date < self.until)
        )

    def tests(self, engine: Engine) -> dict[str, object]:
        """The same, as conditions on the table of solutions, each with its value."""
        tests: dict[str, object] = {
            "outcome = ?": self.outcome,
            "date >= ?": self.since,
            "date > '' AND date < ?": self.until,
        }
        for column, typed in (("author", self.author), ("repository", self.repository)):
            if typed:
                known = choices(engine, column)
                tests[f"{column} IN [?]"] = [n for n in known if _names(typed, n)]
        return {test: value for test, value in tests.items() if value != ""}


def _names(typed: str, name: str) -> bool:
    """In any case. The end of a path will do: `shop` names `example.com/acme/shop`."""
    return f"/{name}".casefold().endswith(f"/{typed.strip()}".casefold())


def choices(engine: Engine, column: str) -> list[str]:
    """Every author, or every repository. It hops along the index, and scans nothing."""
    return engine.column(
        f"WITH RECURSIVE seen (name) AS (SELECT CAST('' AS TEXT) UNION ALL SELECT"
        f" (SELECT min({column}) FROM solutions WHERE {column} > name) FROM seen"
        " WHERE name IS NOT NULL) SELECT name FROM seen WHERE name > ''"
    )


def add(engine: Engine, solutions: Mapping[int, Solution]) -> None:
    rows = (
        (number, _stored(number, each.report)) for number, each in solutions.items()
    )
    engine.insert("words", ("rowid", "text"), rows)


def erase_removed(engine: Engine) -> None:
    """SQLite only marks words as removed, until their lists are merged."""
    if engine.dialect == "sqlite":
        engine.execute("INSERT INTO words (words) VALUES ('optimize')")


def search(
    engine: Engine, query: str, tests: Mapping[str, object], limit: int
) -> dict[int, float]:
    """The similarity, by number, of the newest reports that pass and have all the words."""
    asked = _words(query, asking=True)
    if len(asked) > MOST_ASKED and (errors := re.findall(ERROR_LINE, query)):
        # Paths and line numbers differ from one traceback to the next; its error stays.
        asked = _words(errors[-1], asking=True)[:ERROR_WORDS]
    if not asked:
        return {}
    match, star, joiner, order = SYNTAX[engine.dialect]
    telling = [word for word in asked if word not in FILLERS] or asked
    starts = [_start(word, star) for word in telling[: 2 * MOST_ASKED]]
    if tests:
        allowed = " AND ".join(["number = words.rowid", *tests])
        match += f" AND EXISTS (SELECT 1 FROM solutions WHERE {allowed})"
    statement = f"SELECT rowid FROM words WHERE {match} ORDER BY {order} DESC LIMIT ?"

    def having(expression: str, most: int = limit) -> list[int]:
        return engine.column(statement, expression, *tests.values(), most)

    [last] = engine.column("SELECT coalesce(max(number), 0) FROM solutions")
    eras = list(range(last // ERA, -1, -1))
    if len(starts) > 3:
        # Each word costs as much as it is common. The longest mostly are rare, and
        # rule out most eras.
        longest = sorted(starts, key=len)[-2:]
        eras = [era for era in eras if having(_of_era(era, longest, joiner), 1)]
    found = dict.fromkeys(having(_checksum(_words(query))), AS_TITLE)
    in_title = [IN_TITLE + start for start in starts]
    for similarity, tokens in ((TITLE_HAS, in_title), (BODY_HAS, starts)):
        for era in eras:
            if len(found) < limit:
                numbers = having(_of_era(era, tokens, joiner))
                found = dict.fromkeys(numbers, similarity) | found
    return found


def _of_era(era: int, tokens: Sequence[str], joiner: str) -> str:
    return f"{era}·" + f"{joiner}{era}·".join(tokens)


def _stored(number: int, report: Json) -> str:
    title = _words(report["task_description"])
    marked = [IN_TITLE + word for word in title[: MOST_STORED // 10]]
    body = (_words(" ".join(strings([report.get(field)]))) for field in BODY)
    every = list(dict.fromkeys(chain(marked, title, *body)))[:MOST_STORED]
    return f"{_checksum(title)} {_of_era(number // ERA, every, ' ')}"


def _words(text: str, asking: bool = False) -> list[str]:
    folded = normalize("NFKC", text[:FIELD_LIMIT]).casefold()
    if folded.isascii():
        return re.findall(ASCII_WORD, folded)
    found: list[str] = []
    for run, word in re.findall(WORD, folded):
        found += [word[:WORD_LIMIT]] if word else _pairs(run, asking)
    return found


def _pairs(run: str, asking: bool) -> Iterator[str]:
    """Of a script without spaces. Each stored character starts a word, the last too."""
    count = max(len(run) - 1, 1) if asking else len(run)
    return (run[first : first + 2] for first in range(count))


def _start(word: str, star: str) -> str:
    """`failing` finds `failed`: the part that it shares with its stem must begin a word."""
    if word.isascii() and (len(word) == 1 or word.isdigit()):
        return word
    shared = word[: in_common(word, stem(word))]
    return (shared if len(shared) > 2 else word) + star


def _checksum(title: list[str]) -> str:
    return f"{WHOLE_TITLE}{crc32(' '.join(title).encode())}"
