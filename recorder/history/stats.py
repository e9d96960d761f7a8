"""Tokens and their cost. A subagent's count towards the session that started it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple

from recorder.core import clock
from recorder.core.events import Json
from recorder.history.prices import WEB_SEARCH_USD, Prices, Terms
from recorder.history.session_info import Filters

TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
GROUPS = {
    "session": "sessions.id",
    "project": "sessions.project",
    "repository": "sessions.repository",
    "model": "spending.model",
    "day": "iif(spending.time, date(spending.time, 'unixepoch', 'localtime'), '')",
}
# Prices change between days, as UTC has them.
SUMS = """
    SELECT {group}, model, tier, region, context, date(spending.time, 'unixepoch'),
           total(input_tokens), total(output_tokens), total(cache_read_tokens),
           total(cache_write_tokens), total(cache_write_hour_tokens), total(web_searches)
    FROM spending JOIN sessions ON sessions.number = spending.session
    WHERE {conditions} GROUP BY 1, 2, 3, 4, 5, 6
"""
# A fork's stated cost begins with what its origin's was then, which is at most what it is now.
STATED = """
    SELECT sessions.id, {group}, model, sessions.stated_cost_usd - ifnull(origin.stated_cost_usd, 0)
    FROM sessions JOIN spending ON spending.session = sessions.number
    LEFT JOIN sessions origin ON origin.id = sessions.forked_from
    WHERE sessions.stated_cost_usd AND (sessions.forked_from = '' OR origin.stated_cost_usd)
    AND {conditions}
    AND (spending.time, model, tier, region, context) = (
        SELECT time, model, tier, region, context FROM spending last
        WHERE last.session = sessions.number ORDER BY time DESC, output_tokens DESC LIMIT 1
    )
"""


class Spending(NamedTuple):
    key: str
    model: str
    # In the order of TOKENS.
    tokens: tuple[int, int, int, int]
    cost_usd: float | None


@dataclass
class Totals:
    # The session, project, model or day.
    key: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # The cost of the tokens whose price is known.
    known_cost_usd: float = 0
    unpriced_models: set[str] = field(default_factory=set)

    @property
    def cost_usd(self) -> float | None:
        """None only if nothing has a price."""
        if self.unpriced_models and not self.known_cost_usd:
            return None
        return round(self.known_cost_usd, 6)

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in TOKENS} | {
            "cost_usd": self.cost_usd,
            "known_cost_usd": round(self.known_cost_usd, 6),
            "unpriced_models": sorted(self.unpriced_models),
        }

    def add(self, spending: Spending) -> None:
        fresh, output, read, written = spending.tokens
        self.input_tokens += fresh
        self.output_tokens += output
        self.cache_read_tokens += read
        self.cache_write_tokens += written
        if spending.cost_usd is None:
            self.unpriced_models.add(spending.model or "unknown")
        else:
            self.known_cost_usd += spending.cost_usd


def total(database: sqlite3.Connection, filters: Filters) -> Totals:
    totals = Totals(filters.session_id or "")
    for spending in _spendings(database, "''", filters):
        totals.add(spending)
    return totals


def grouped(database: sqlite3.Connection, by: str, filters: Filters) -> list[Totals]:
    """Days in their order; anything else with the dearest first."""
    roots = _roots(database) if by == "session" else {}
    groups: dict[str, Totals] = {}
    for spending in _spendings(database, GROUPS[by], filters):
        key = roots.get(spending.key, spending.key)
        groups.setdefault(key, Totals(key)).add(spending)
    if by == "day":
        return [groups[day] for day in sorted(groups)]
    return sorted(
        groups.values(), key=lambda group: (-group.known_cost_usd, -group.output_tokens)
    )


def _spendings(
    database: sqlite3.Connection, group: str, filters: Filters
) -> Iterator[Spending]:
    conditions, values = filters.on_sessions(database)
    if filters.since:
        conditions += " AND spending.time >= :since"
        values["since"] = clock.seconds(filters.since)
    if filters.until:
        conditions += " AND spending.time < :until"
        values["until"] = clock.seconds(filters.until)
    prices, parts = Prices(), {"group": group, "conditions": conditions}
    yield from _priced(database.execute(SUMS.format(**parts), values), prices)
    if stated := database.execute(STATED.format(**parts), values).fetchall():
        yield from _unwritten(database, stated, prices)


def _priced(rows: Iterable[Any], prices: Prices) -> Iterator[Spending]:
    for key, model, tier, region, step, day, *sums in rows:
        fresh, output, read, written, for_an_hour, searches = map(int, sums)
        cost = None
        if price := prices.of(Terms(model, tier, region, step), day or "9999"):
            charged = (fresh, output, read, max(written - for_an_hour, 0), for_an_hour)
            cost = sum(map(mul, charged, price)) / 1e6 + searches * WEB_SEARCH_USD
        yield Spending(key or "", model, (fresh, output, read, written), cost)


def _unwritten(
    database: sqlite3.Connection, stated: list[Any], prices: Prices
) -> Iterator[Spending]:
    """What a client's own total has beyond the responses that it wrote down: compactions,
    titles, searches. It goes with the session's last response."""
    left = {session: cost for session, _, _, cost in stated}
    roots = _roots(database)
    family = [*left, *(child for child, root in roots.items() if root in left)]
    among = "sessions.id IN (SELECT value FROM json_each(?))"
    query = SUMS.format(group=GROUPS["session"], conditions=among)
    for spending in _priced(database.execute(query, [json.dumps(family)]), prices):
        session = spending.key if spending.key in left else roots[spending.key]
        if spending.cost_usd is None or prices.own(spending.model):
            # The client has other prices than we do.
            left[session] = 0
        else:
            left[session] -= spending.cost_usd
    for session, key, model, _ in stated:
        if left[session] > 0:
            yield Spending(key or "", model, (0, 0, 0, 0), left[session])


def _roots(database: sqlite3.Connection) -> dict[str, str]:
    rows = database.execute(
        """
        WITH RECURSIVE tree (id, root) AS (
            SELECT id, id FROM sessions WHERE parent_id NOT IN (SELECT id FROM sessions)
            UNION SELECT child.id, root
            FROM sessions child JOIN tree ON child.parent_id = tree.id
        ) SELECT id, root FROM tree WHERE id != root
        """
    )
    return dict(map(tuple, rows))
