"""What compaction hid from the model, as much of it as a budget allows."""

from collections.abc import Iterator

from recorder import texts
from recorder.core.events import Event, LocalCommand, Prompt, Reply, ToolCall
from recorder.history.exporting import messages_of
from recorder.history.sessions import Filters, History
from recorder.redaction.exits import Exit
from recorder.text.prose import ELLIPSIS, cut

SHORTEST_EXCERPT = 240
TOPIC_LIMIT = 200
MOST_HITS = 30
LABELS = {Prompt: "User", Reply: "Assistant", LocalCommand: "Command", ToolCall: "Tool"}

# The hidden events, by their positions in the session.
Hidden = dict[int, Event]
# Positions, the most wanted first, each with the words that matched there.
Wanted = dict[int, str]


def recall(
    history: History, session_id: str, topic: str, budget: int, cleaner: Exit
) -> str:
    """At most `budget` characters, with the passages in the order in which they happened."""
    hidden = {
        position: event
        for position, event in enumerate(history.load(session_id).events)
        if event.status == "compacted" and type(event) in LABELS
    }
    if not hidden:
        return texts.render("recall-nothing-hidden")
    topic = topic[:TOPIC_LIMIT].strip()
    wanted = (
        _on_topic(history, session_id, topic, hidden) if topic else _outline(hidden)
    )
    if not wanted:
        return texts.render("recall-no-match", hidden=len(hidden))

    name = "recall-topic" if topic else "recall-outline"
    frame = texts.render(name, shown=len(hidden), hidden=len(hidden), passages="")
    room = budget - len(frame) - 2
    shown = {}
    for number, (position, match) in enumerate(wanted.items()):
        label = _label(hidden[position], cleaner)
        messages = messages_of(hidden[position], cleaner)
        text = "\n".join(message["text"] for message in messages).strip()
        # Each may take a share of what is left.
        sharers = min(len(wanted) - number, 6 if topic else 20)
        size = min(max(room // sharers, SHORTEST_EXCERPT), room - len(label) - 3)
        if size < min(len(text), SHORTEST_EXCERPT // 2):
            break
        shown[position] = f"{label}\n{_excerpt(text, size, match)}"
        room -= len(shown[position]) + 2
    passages = "\n\n".join(shown[position] for position in sorted(shown))
    return texts.render(name, shown=len(shown), hidden=len(hidden), passages=passages)


def _label(event: Event, cleaner: Exit) -> str:
    who = LABELS[type(event)]
    if isinstance(event, ToolCall) and event.result != "ok":
        who += f", {event.result}"
    elif isinstance(event, Prompt) and event.origin == "notification":
        who = "Notification"
    time = cleaner.text(event.ts[:16]).replace("T", " ")
    return f"[{who} {time}]" if time else f"[{who}]"


def _on_topic(history: History, session_id: str, topic: str, hidden: Hidden) -> Wanted:
    filters = Filters(session_id=session_id, status="compacted")
    wanted: Wanted = {}
    # As a question, it needs only some of its words; as words, tools' output counts too.
    for query in (f"{topic}?", topic):
        for hit in history.search(query, filters, MOST_HITS):
            matches = [hit.snippet[start:stop] for start, stop in hit.spans]
            # A word inside a secret must not count, or a topic could probe for it.
            is_shown = matches or not hit.exact
            if is_shown and hit.session_id == session_id and hit.position in hidden:
                wanted[hit.position] = max(matches, key=len, default="")
                for position in _exchange(hidden, hit.position):
                    wanted.setdefault(position, "")
    return wanted


def _exchange(hidden: Hidden, position: int) -> Iterator[int]:
    """The question that led to a match, and the answer that came of it."""
    prompts = [at for at, event in hidden.items() if isinstance(event, Prompt)]
    yield from [at for at in prompts if at <= position][-1:]
    for at, event in hidden.items():
        if at > position and isinstance(event, Prompt) and not event.queued:
            return
        if at >= position and isinstance(event, Reply) and event.final:
            yield at
            return


def _outline(hidden: Hidden) -> Wanted:
    """The first request, then from the newest back: requests and answers, then the rest."""

    def rank(position: int) -> tuple[bool, int]:
        event = hidden[position]
        is_request = isinstance(event, Prompt) and event.origin != "notification"
        return is_request or (isinstance(event, Reply) and event.final), position

    return dict.fromkeys([min(hidden), *sorted(hidden, key=rank, reverse=True)], "")


def _excerpt(text: str, size: int, match: str) -> str:
    """The opening, which says what the text is, and the part around the match."""
    place = text.find(match)
    if len(text) <= size or place < size * 3 // 4:
        return cut(text, size)
    opening = text[: size // 5] + f" {ELLIPSIS} "
    rest = size - len(opening)
    start = min(place - rest // 3, len(text) - rest)
    return opening + cut(text[start:], rest)
