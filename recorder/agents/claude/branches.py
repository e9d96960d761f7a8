"""Which of a Claude transcript's events are live, compacted or rewound.

Each event is a node, whose parent is always an earlier node, so there are no cycles. A
record that gave no event stands for its nearest ancestor that did.
"""

from typing import Any

from recorder.agents.claude.lines import CompactMetadata, Line
from recorder.core.events import Compaction, Event, LocalCommand, Prompt, Status

ROOT = -1
WORST_FIRST: tuple[Status, ...] = ("rewound", "compacted", "live")


class Tree:
    def __init__(self, events: list[Event]) -> None:
        self._events = events
        # For each node: its parent, its place in `events` and its model response.
        self._parents: list[int] = []
        self._places: list[int] = []
        self._responses: list[str] = []
        # A record's last node, and for a record without events, its ancestor.
        self.nodes: dict[str, int] = {}
        self._eventless: set[str] = set()
        # Records without events that were written before their parent, by its uuid.
        self._early: dict[str, str] = {}
        # Records of the client's own words, and whether a command has followed each.
        self._caveats: dict[str, bool] = {}
        self._leaf = ROOT
        self._placed = 0
        self._compactions: dict[int, CompactMetadata] = {}
        self._before_compaction = ROOT
        self._chained = False
        self._numbered_turns = False
        self._client_left = False
        # Prompts that began again from nothing, and the parents that they name.
        self.restarts: dict[int, int] = {}
        # Records whose parent was not read before them, and turns that count from 1.
        self.loose_ends = 0

    def add(self, record: Line[Any]) -> None:
        """Add a record, with the events that have appeared since the last one."""
        uuid = record.get("uuid", "")
        parent = self.nodes.get(record.get("parentUuid") or "")
        has_events = self._placed < len(self._events)
        if has_events and self._follows_a_spent_caveat(record):
            parent = self._leaf
        if parent is None:
            self.loose_ends += 1
            parent = self._missing_parent(record) if has_events else self._leaf
            if not has_events and (awaited := record.get("parentUuid")):
                self._early[awaited] = uuid
        else:
            self._chained = True
        if has_events:
            response = record.get("message", {}).get("id", "")
            while self._placed < len(self._events):
                parent = self._leaf = self._node(parent, self._placed, response)
                self._placed += 1
        else:
            self._eventless.add(uuid)
            if record.get("isMeta"):
                self._caveats[uuid] = False
        if uuid:
            self.nodes[uuid] = parent
            while uuid in self._early:
                uuid = self._early.pop(uuid)
                self.nodes[uuid] = parent
        if record.get("isCompactSummary"):
            self._summarised(record, parent)
        elif "turnPosition" in record:
            self._turn_numbered(record["turnPosition"].get("turnIndex"), parent)

    def repeat(self, record: Line[Any]) -> None:
        """A record written again, which may now hang elsewhere: after a boundary, say."""
        uuid = record["uuid"]
        first = self.nodes[uuid]
        parent = self.nodes.get(record.get("parentUuid") or "")
        if parent is None or parent == first:
            return
        if uuid in self._eventless:
            self.nodes[uuid] = parent
        elif parent != self._parents[first]:
            place, response = self._places[first], self._responses[first]
            self.nodes[uuid] = self._node(parent, place, response)

    def client_left(self) -> None:
        self._client_left = True

    def label(self) -> None:
        """Set the status of every event."""
        statuses: list[Status | None] = [None] * len(self._parents)
        successors = self._label_path(statuses)
        labelled = self._label_branches(statuses, successors)
        for node in self._preserved(labelled):
            labelled[node] = "live"
        placed = 0
        for place, status in zip(self._places, labelled, strict=True):
            event = self._events[place]
            if place == placed:
                event.status = status
                placed += 1
            else:
                event.status = max(event.status, status, key=WORST_FIRST.index)

    def _node(self, parent: int, place: int, response: str) -> int:
        self._parents.append(parent)
        self._places.append(place)
        self._responses.append(response)
        return len(self._parents) - 1

    def _follows_a_spent_caveat(self, record: Line[Any]) -> bool:
        """Old versions write one caveat, and hang every later command from it."""
        caveat = record.get("parentUuid") or ""
        is_command = isinstance(self._events[self._placed], LocalCommand)
        if not is_command or caveat not in self._caveats:
            return False
        was_spent, self._caveats[caveat] = self._caveats[caveat], True
        return was_spent

    def _missing_parent(self, record: Line[Any]) -> int:
        """Bridge by file order, unless the record says where it belongs."""
        event = self._events[self._placed]
        if isinstance(event, Compaction):
            metadata = record.get("compactMetadata", {})
            self._compactions[len(self._parents)] = metadata
            self._before_compaction = self._leaf
            tail = metadata.get("preservedSegment", {}).get("tailUuid", "")
            logical = record.get("logicalParentUuid") or ""
            return self.nodes.get(logical, self.nodes.get(tail, self._leaf))
        # Older clients start a second root when the first prompt is rewound.
        is_root = record.get("parentUuid", "") is None and self._chained
        return ROOT if is_root and isinstance(event, Prompt) else self._leaf

    def _summarised(self, record: Line[Any], node: int) -> None:
        """A summary "from here" names an early parent, but compacts all since."""
        self.restarts.clear()
        direction = record.get("summarizeMetadata", {}).get("direction")
        if direction == "from" and node in self._compactions and node == self._leaf:
            self._parents[node] = self._before_compaction

    def _turn_numbered(self, number: int | None, node: int) -> None:
        """A rewind to the start makes no branch, and only counts from 1 again."""
        if self._client_left:
            self._client_left = False
            # A resumed client follows the chain, and so forgets rewinds to the start.
            while self.restarts:
                restart, parent = self.restarts.popitem()
                self._parents[restart] = parent
        self.loose_ends += number == 1
        if number == 1 and self._numbered_turns:
            node = self._same_record(node).start if node != ROOT else ROOT
            if (
                node != ROOT
                and self._opens_branch(node)
                and node not in self._compactions
            ):
                self.restarts.setdefault(node, self._parents[node])
                self._parents[node] = ROOT
        self._numbered_turns = True

    def _label_path(self, statuses: list[Status | None]) -> dict[int, int]:
        """Walk from the last event to the first; return each node's successor."""
        successors = {}
        status: Status = "live"
        node = self._leaf
        while node != ROOT:
            statuses[node] = status
            if isinstance(self._events[self._places[node]], Compaction):
                status = "compacted"
            successors[self._parents[node]] = node
            node = self._parents[node]
        return successors

    def _label_branches(
        self, statuses: list[Status | None], successors: dict[int, int]
    ) -> list[Status]:
        """Off the path, only what the user took back or the client retried is rewound.

        Parallel calls and progress records branch too, and share their parent's fate.
        """
        labelled: list[Status] = []
        forks: set[int] = set()
        for node, status in enumerate(statuses):
            if status is None:
                parent = self._parents[node]
                if self._opens_branch(node) or self._retried(node, successors):
                    status = "rewound"
                    if parent in forks or parent in successors:
                        self._events[self._places[node]].opens_branch = True
                    forks.add(parent)
                else:
                    status = "live" if parent == ROOT else labelled[parent]
            labelled.append(status)
        return labelled

    def _opens_branch(self, node: int) -> bool:
        event = self._events[self._places[node]]
        if isinstance(event, LocalCommand):
            return event.command.startswith("!")
        if isinstance(event, Prompt):
            return not event.queued
        return isinstance(event, Compaction)

    def _retried(self, node: int, successors: dict[int, int]) -> bool:
        """Whether the path goes on from the same place with another response."""
        parent, response = self._parents[node], self._responses[node]
        if not response or parent == ROOT or parent not in successors:
            return False
        rival = self._responses[successors[parent]]
        return rival not in ("", response) and self._responses[parent] != response

    def _preserved(self, labelled: list[Status]) -> list[int]:
        """The nodes that the latest compaction kept word for word."""
        live = [node for node in self._compactions if labelled[node] == "live"]
        metadata = self._compactions[live[-1]] if live else {}
        uuids = set(metadata.get("preservedMessages", {}).get("uuids", ()))
        kept = [
            self.nodes[uuid] for uuid in uuids - self._eventless if uuid in self.nodes
        ]
        segment = metadata.get("preservedSegment", {})
        head, tail = segment.get("headUuid", ""), segment.get("tailUuid", "")
        if not uuids and head in self.nodes and tail in self.nodes:
            first = self.nodes[head] + (head in self._eventless)
            span = range(first, self.nodes[tail] + 1)
            kept = [node for node in span if labelled[node] == "compacted"]
        return [sibling for node in kept for sibling in self._same_record(node)]

    def _same_record(self, node: int) -> range:
        """A record's further events have its uuid and a number as their id."""
        _, colon, number = self._events[self._places[node]].id.rpartition(":")
        further = int(number) if colon and number.isdecimal() and len(number) < 6 else 0
        return range(max(node - further, 0), node + 1)
