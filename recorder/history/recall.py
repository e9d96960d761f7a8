"""What compaction hid from the model, as much of it as a budget allows."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from recorder import texts
from recorder.agents.transcript import Transcript
from recorder.core import events
from recorder.history.exporting import messages_of
from recorder.history.index.words import text_of
from recorder.library.ranking.terms import terms
from recorder.redaction.exits import Exit
from recorder.text.prose import ELLIPSIS, cut
from recorder.wording.terms import stem

SHORTEST_EXCERPT = 240
TOPIC_LIMIT = 200
WORD_LIMIT = 16
# What people said tells more than what tools printed.
CONVERSATION_WEIGHT = 1.5
# A match far weaker than the best one would only fill the budget.
WEAKEST_SHARE = 0.35
CANDIDATE_LIMIT = 200
FIRST_UNSPACED = "\u0e00"
LABELS = {
    events.Prompt: "User",
    events.Reply: "Assistant",
    events.LocalCommand: "Command",
}


@dataclass
class Passage:
    """A hidden event. `text` is redacted."""

    position: int
    label: str
    text: str


def recall(transcript: Transcript, topic: str, budget: int, cleaner: Exit) -> str:
    """At most `budget` characters, with the passages in the order in which they happened."""
    hidden = [event for event in transcript.events if _is_hidden(event)]
    if not hidden:
        return texts.render("recall-nothing-hidden")
    needles = _needles(topic[:TOPIC_LIMIT])
    weights: dict[str, float] = {}
    if needles:
        wanted, weights = _by_topic(hidden, needles, cleaner)
    else:
        wanted = _outline(hidden)
    if not wanted:
        return texts.render("recall-no-match", hidden=len(hidden))

    name = "recall-topic" if needles else "recall-outline"
    frame = texts.render(name, shown=len(hidden), hidden=len(hidden), passages="")
    room = budget - len(frame) - 2
    passages = [
        Passage(
            position,
            _label(hidden[position], cleaner),
            _text(hidden[position], cleaner),
        )
        for position in wanted[: max(room // SHORTEST_EXCERPT, 1) * 8]
    ]
    shown = sorted(_fitted(passages, room, weights))
    return texts.render(
        name,
        shown=len(shown),
        hidden=len(hidden),
        passages="\n\n".join(text for _, text in shown),
    )


def _is_hidden(event: events.Event) -> bool:
    return event.status == "compacted" and (
        type(event) in LABELS or isinstance(event, events.ToolCall)
    )


def _label(event: events.Event, cleaner: Exit) -> str:
    if isinstance(event, events.ToolCall):
        who = "Tool" if event.result == "ok" else f"Tool, {event.result}"
    elif isinstance(event, events.Prompt) and event.origin == "notification":
        who = "Notification"
    else:
        who = LABELS[type(event)]
    time = cleaner.text(event.ts[:16]).replace("T", " ")
    return f"[{who} {time}]" if time else f"[{who}]"


def _text(event: events.Event, cleaner: Exit) -> str:
    return "\n".join(message["text"] for message in messages_of(event, cleaner)).strip()


def _needles(topic: str) -> list[str]:
    """Substrings to look for: the whole topic, its words' stems, and pairs of letters
    where a script has no spaces."""
    topic = " ".join(topic.casefold().split())
    words = re.findall(
        r"[a-z0-9]+|[^\W\x00-\x7f]+"
        if max(topic or " ") >= FIRST_UNSPACED
        else r"[^\W_]+",
        topic,
    )
    telling = [word for word in words if terms(word)] or words
    needles = [topic] * bool(topic)
    for word in telling[:WORD_LIMIT]:
        if word.isascii():
            needles.append(
                root
                if len(root := stem(word).rstrip("iy")) > 3 and word.startswith(root)
                else word
            )
        elif max(word) >= FIRST_UNSPACED and len(word) > 2:
            needles += [word[start : start + 2] for start in range(len(word) - 1)]
        else:
            needles.append(word[: max(len(word) - 2, 5)])
    return list(dict.fromkeys(needles))[: 2 * WORD_LIMIT]


def _find(needle: str, folded: str) -> int:
    """A short word must stand alone: "db" is not in "feedback"."""
    if len(needle) > 3 or not needle.isascii() or needle not in folded:
        return folded.find(needle)
    found = re.search(rf"(?<![a-z]){re.escape(needle)}s?(?![a-z])", folded)
    return found.start() if found else -1


def _by_topic(
    hidden: list[events.Event], needles: list[str], cleaner: Exit
) -> tuple[list[int], dict[str, float]]:
    """Positions, best first, and each needle's weight: the rarer, the higher."""
    found = [_present(needles, text_of(vars(event))) for event in hidden]
    counts = {needle: sum(needle in each for each in found) for needle in needles}
    weights = {
        needle: math.log(1 + len(hidden) / count)
        for needle, count in counts.items()
        if count
    }

    def score(position: int) -> tuple[float, int]:
        is_tool = isinstance(hidden[position], events.ToolCall)
        total = sum(weights.get(needle, 0) for needle in found[position])
        return total * (1 if is_tool else CONVERSATION_WEIGHT), position

    best = sorted(range(len(hidden)), key=score, reverse=True)[:CANDIDATE_LIMIT]
    for position in best:
        if found[position]:
            # A word inside a secret must not count, or a topic could probe for it.
            found[position] = _present(needles, _text(hidden[position], cleaner))
    best.sort(key=score, reverse=True)
    floor = WEAKEST_SHARE * score(best[0])[0]
    matches = [position for position in best if score(position)[0] > floor]
    wanted = (each for position in matches for each in _exchange(hidden, position))
    return list(dict.fromkeys(wanted)), weights


def _present(needles: list[str], text: str) -> set[str]:
    folded = text.casefold()
    return {needle for needle in needles if _find(needle, folded) >= 0}


def _exchange(hidden: list[events.Event], position: int) -> Iterator[int]:
    """A match, with the question that led to it and the answer that came of it."""
    yield position
    prompts = (
        place
        for place in range(position, -1, -1)
        if isinstance(hidden[place], events.Prompt)
    )
    if (question := next(prompts, None)) is not None:
        yield question
    for place in range(position + 1, len(hidden)):
        event = hidden[place]
        if isinstance(event, events.Prompt) and not event.queued:
            return
        if isinstance(event, events.Reply) and event.final:
            yield place
            return


def _outline(hidden: list[events.Event]) -> list[int]:
    """The first request, then from the newest back: requests and answers, then the rest."""

    def rank(position: int) -> tuple[bool, int]:
        event = hidden[position]
        is_request = isinstance(event, events.Prompt) and event.origin != "notification"
        return is_request or (isinstance(event, events.Reply) and event.final), position

    return list(dict.fromkeys([0, *sorted(range(len(hidden)), key=rank, reverse=True)]))


def _fitted(
    passages: list[Passage], room: int, weights: dict[str, float]
) -> Iterator[tuple[int, str]]:
    """Those that are wanted most come first, and may each take a share of what is left."""
    for number, passage in enumerate(passages):
        sharers = min(len(passages) - number, 6 if weights else 20)
        size = min(
            max(room // sharers, SHORTEST_EXCERPT), room - len(passage.label) - 3
        )
        if size < min(len(passage.text), SHORTEST_EXCERPT // 2):
            return
        text = f"{passage.label}\n{_excerpt(passage.text, size, weights)}"
        room -= len(text) + 2
        yield passage.position, text


def _excerpt(text: str, size: int, weights: dict[str, float]) -> str:
    """The opening, which says what the text is, and the part around the rarest word."""
    if len(text) <= size:
        return text
    # Folding may change the length, by too little to matter for an excerpt.
    folded = text.casefold()
    places_found = (
        _find(needle, folded)
        for needle in sorted(weights, key=weights.__getitem__, reverse=True)
    )
    place = next((place for place in places_found if place >= 0), 0)
    if place < size * 3 // 4:
        return cut(text, size)
    opening = text[: size // 5] + f" {ELLIPSIS} "
    rest = size - len(opening)
    start = min(place - rest // 3, len(text) - rest)
    return opening + cut(text[start:], rest)
