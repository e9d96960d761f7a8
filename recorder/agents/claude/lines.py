"""The fields that we read in Claude Code's records. All others are skipped unparsed."""

from typing import Any, Generic, TypedDict

from recorder.agents.decoding import Bulk

# Records that hold nothing of the conversation. Any other type is counted as unknown.
BOOKKEEPING = {
    "agent-color",
    "agent-name",
    "agent-setting",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "relocated",
    "result",
    "started",
    "tag",
    "tools-used",
    "worktree-state",
}


class Block(TypedDict, Generic[Bulk], total=False):
    type: str
    text: str
    thinking: str
    id: str
    name: str
    input: dict[str, Any]
    tool_use_id: str
    is_error: bool | None
    content: Bulk
    source: Bulk


class Message(TypedDict, Generic[Bulk], total=False):
    id: str
    model: str
    content: str | list[Block[Bulk]]
    stop_reason: str | None
    usage: dict[str, Any]


class Origin(TypedDict, total=False):
    kind: str


class Attachment(TypedDict, Generic[Bulk], total=False):
    type: str
    prompt: str | list[Block[Bulk]]
    source_uuid: str
    origin: Origin
    isMeta: bool


class Segment(TypedDict, total=False):
    headUuid: str
    tailUuid: str


class Preserved(TypedDict, total=False):
    uuids: list[str]


class CompactMetadata(TypedDict, total=False):
    trigger: str
    preservedSegment: Segment
    preservedMessages: Preserved


class SummarizeMetadata(TypedDict, total=False):
    direction: str


class TurnPosition(TypedDict, total=False):
    turnIndex: int


class ForkOrigin(TypedDict, total=False):
    sessionId: str


class Line(TypedDict, Generic[Bulk], total=False):
    type: str
    subtype: str
    uuid: str
    parentUuid: str | None
    logicalParentUuid: str | None
    timestamp: str
    cwd: str
    gitBranch: str | None
    sessionId: str
    requestSessionId: str
    forkedFrom: ForkOrigin
    agentId: str
    promptId: str
    turnPromptId: str
    turnPosition: TurnPosition
    totalCostUSD: Any
    hasUnknownModelCost: Any
    version: Any
    origin: Origin
    isSidechain: bool
    isMeta: bool
    isCompactSummary: bool
    isApiErrorMessage: bool
    toolDenialKind: str
    message: Message[Bulk]
    toolUseResult: Any
    attachment: Attachment[Bulk]
    content: Bulk
    error: Bulk
    compactMetadata: CompactMetadata
    summarizeMetadata: SummarizeMetadata
    data: Bulk
    parentToolUseID: str
    leafUuid: str
    summary: str
    customTitle: str
    aiTitle: str
