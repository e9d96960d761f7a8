"""What tokens cost, in US dollars for a million: the user's own prices, else list prices.

List prices are those that come with the package genai-prices; it is never asked to fetch
any. Importing it takes longer than all else that `stats` does, so its answers are kept.
"""

import json
import os
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from hashlib import sha256
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from recorder.core import places
from recorder.core.events import Json
from recorder.core.settings import Settings
from recorder.store.files import write_private

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

KEPT = "list-prices.json"
# A response may cost more where its context is longer than one of these. The index sums
# responses by the greatest that they exceed.
CONTEXT_STEPS = (512_000, 272_000, 200_000, 128_000, 100_000)
# What Claude Code charges, where the package is silent or differs.
PRICED_AS = {
    "claude-mythos-5": "claude-fable-5",
    "claude-mythos-5-1": "claude-fable-5-1",
}
FAST_FACTORS = {"claude-opus-4-6": 6, "claude-opus-4-7": 6}
WITHOUT_SURCHARGE = ("claude-sonnet-4-5",)
REGION_FACTORS = {"us": 1.1}
WEB_SEARCH_USD = 0.01
# Ollama's tags. The price of the same model at its maker's does not apply.
SELF_HOSTED = r":(?:latest|[\d.x]+b)\b"
# How gateways and clouds dress a model's name, and what takes the place of each.
SPELLINGS = (
    # anthropic/claude-…, models/gemini-…, and Bedrock's ARNs
    (r"^.*/", ""),
    # Claude Code's and Copilot's marks for the large context window
    (r"\[\w+\]$|-1m$", ""),
    # Bedrock: us.anthropic.claude-…-v1:0
    (r"^(?:[a-z-]+\.)+([a-z].*?)(?:-v\d+(?::\w+)*|-\d:\d)?$", r"\1"),
    # Vertex: claude-…-v2@20241022
    (r"(?:-v\d+)?@(\d{8})$", r"-\1"),
    (r"@\w+$", ""),
    # databricks-claude-…, and SAP's anthropic--claude-…
    (r"^[a-z]+[-_:]+(?=claude-|gpt-\d|gemini-\d)", ""),
    # Copilot: claude-sonnet-4.5
    (r"^(claude-.*\d)\.(\d)", r"\1-\2"),
    # SAP: claude-4.5-sonnet. The maker's own names had that order until version 3.7.
    (r"^claude-([4-9](?:-\d)?)-(opus|sonnet|haiku)", r"claude-\2-\1"),
)


class Price(NamedTuple):
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_hour: float


class Terms(NamedTuple):
    """All that a response's price depends on, but for its day."""

    model: str
    tier: str = ""
    region: str = ""
    context_step: int = 0


# Each price with the day from which it holds, the latest first. Empty if none is known.
Schedule = list[tuple[str, Price]]


class Prices:
    """As the settings have them now."""

    def __init__(self) -> None:
        own = Settings().prices
        self._own = {name.strip().lower(): _price(own[name]) for name in own}
        self._schedules: dict[Terms, Schedule] = {}

    def of(self, terms: Terms, day: str) -> Price | None:
        if terms not in self._schedules:
            own = self.own(terms.model)
            self._schedules[terms] = [("", own)] if own else _kept(terms)
        for since, price in self._schedules[terms]:
            if since <= day:
                return price
        return None

    def own(self, model: str) -> Price | None:
        if self._own:
            name = plain_name(model)
            for spelling in (model.lower(), name, re.sub(r"-\d{8}$", "", name)):
                if spelling in self._own:
                    return self._own[spelling]
        return None


def plain_name(model: str) -> str:
    """The name that the model's maker gives it."""
    name = model.strip().lower()[-200:]
    for pattern, replacement in SPELLINGS:
        name = re.sub(pattern, replacement, name)
    return name


def _price(rates: dict[str, float]) -> Price:
    """Cached tokens without a rate of their own cost what other input does."""
    written = rates.get("cache_write", rates["input"])
    return Price(
        rates["input"],
        rates["output"],
        rates.get("cache_read", rates["input"]),
        written,
        rates.get("cache_write_hour", written),
    )


def _kept(terms: Terms) -> Schedule:
    """The file holds no model's name, which may tell of the user's account."""
    path = places.store() / KEPT
    edition, key = _edition(), sha256(ascii(terms).encode()).hexdigest()[:16]
    kept: Json = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = dict(json.loads(path.read_bytes())[edition])
        return [(since, Price(*rates)) for since, rates in kept[key]]
    kept[key] = schedule = _listed(terms)
    with suppress(OSError):
        write_private(path, json.dumps({edition: kept}))
    return schedule


def _edition() -> str:
    """It changes whenever the package, or this file, is installed anew."""
    package = find_spec("genai_prices")
    files = (package and package.origin) or __file__, __file__
    return " ".join(str(os.stat(file).st_ctime_ns) for file in files)


def _listed(terms: Terms) -> Schedule:
    name, tier = plain_name(terms.model), terms.tier
    if re.search(SELF_HOSTED, name):
        return []
    if name.endswith((":free", "-free")):
        return [("", Price(0, 0, 0, 0, 0))]
    if name.startswith("claude") and name.endswith("-fast"):
        name, tier = name.removesuffix("-fast"), "fast"
    model = _model(PRICED_AS.get(name, name)) or _model(terms.model, "openrouter")
    if not (model := model or _model(terms.model.rpartition("/")[2], "aws")):
        return []
    factor = REGION_FACTORS.get(terms.region, 1.0)
    if tier == "fast":
        factor *= FAST_FACTORS.get(model.id, 1)
    context_step = 0 if model.id in WITHOUT_SURCHARGE else terms.context_step
    schedule = []
    for day in _changes(model):
        noon = datetime.combine(day, time(12), UTC)
        listed = model.get_prices(noon, {"speed": tier, "service_tier": tier})
        rates = _rates(listed, context_step, factor)
        if {"input", "output"} <= rates.keys():
            schedule.append((day.isoformat(), _price(rates)))
    return schedule


def _model(name: str, provider: str | None = None) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(name, None, provider, None)[1]
    except LookupError:
        return None


def _changes(model: "ModelInfo") -> list[date]:
    """The days on which its price changed, the latest first."""
    dated = model.prices if isinstance(model.prices, list) else []
    limits = [each.constraint for each in dated]
    limits += [each.constraint for each in model.price_variants or ()]
    days = {getattr(limit, "start_date", date.min) for limit in limits}
    return sorted({date.min, *days}, reverse=True)


def _rates(listed: "ModelPrice", context_step: int, factor: float) -> dict[str, float]:
    from genai_prices.types import TieredPrices

    rates = {}
    for name in Price._fields:
        rate = getattr(listed, f"{name.replace('hour', '1h')}_mtok")
        if isinstance(rate, TieredPrices):
            reached = [tier.price for tier in rate.tiers if tier.start <= context_step]
            rate = reached[-1] if reached else rate.base
        if rate is not None:
            rates[name] = float(rate) * factor
    return rates
