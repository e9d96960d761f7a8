"""One session, as read from a client's own files."""

from dataclasses import dataclass, field

from recorder.core.events import Event


@dataclass(kw_only=True)
class Usage:
    """The tokens of one model response. Copies in forks have the same `id`."""

    id: str
    ts: str
    model: str
    # Without the cached ones.
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # The part of cache_write_tokens that is kept for an hour, at a higher price.
    cache_write_hour_tokens: int = 0
    # Those that the vendor made for the model, for a fee.
    web_searches: int = 0
    # "fast", "priority" or "flex"; and where the model had to run, such as "us".
    tier: str = ""
    region: str = ""


@dataclass(kw_only=True)
class Transcript:
    """`events` are in the order in which they happened, rewound ones included."""

    id: str
    agent: str
    # The folder in which the session started.
    project: str = ""
    title: str = ""
    started_at: str = ""
    ended_at: str = ""
    # For a subagent, the session that started it.
    parent_id: str = ""
    # A subagent that retells its parent's work, such as the writer of a summary.
    summarises_parent: bool = False
    # The origin of a fork, where the file names it.
    forked_from: str = ""
    events: list[Event] = field(default_factory=list)
    # Where a shell keeps its `cd`: the folder in which each event began, by its id.
    folders: dict[str, str] = field(default_factory=dict)
    usage: list[Usage] = field(default_factory=list)
    # The client's own total, with the subagents, and with calls that it did not write down.
    stated_cost_usd: float = 0
    damaged_records: int = 0
    unknown_records: int = 0
    # Should it grow, its last turns can be read by themselves. That holds while no new
    # record is a loose end, which speaks of something unread, as a result without its call.
    can_go_on: bool = False
    loose_ends: int = 0
